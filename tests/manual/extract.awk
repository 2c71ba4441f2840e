# Prints a program from a Markdown page. With -v program=NAME, that is each code block that follows
# a comment such as <!-- NAME OTHER -->; without, it is the first block of C.
/^```/ && inside { inside = wanted = 0; next }
/^```/ {
    inside = 1
    if (program == "")
        wanted = $0 == "```c" && !blocks
    if (wanted) {
        blocks++
        printf "#line %d \"%s\"\n", NR + 1, FILENAME
    }
    next
}
inside && wanted { print }
!inside && /^<!--.*-->$/ { wanted = index($0, " " program " ") }
END { exit !blocks }
