# Prints a program's man page from its page in docs/, and then the sections of any further pages.
#   LC_ALL=C awk -v version=1.0.0 -v date=2000-01-31 -f page.awk PAGE.md [FURTHER.md]...
# The page starts with "# PROGRAM: summary", the synopsis as an indented block, and the description.
# It may have headings, paragraphs, flat lists, tables, code, links and emphasis.
# Of a further page, what precedes its first section is left out, as are the options that an earlier
# table has. So is a paragraph that starts with a link to it, which only points there.

BEGIN {
    for (i = 1; i < 256; i++)
        byte[sprintf("%c", i)] = i
    for (i = 1; i < ARGC; i++)
        included[base(ARGV[i])] = i
    split("⁰ ¹ ² ³ ⁴ ⁵ ⁶ ⁷ ⁸ ⁹", superscript, " ")
    LINE_BYTES = 78
    TABLE_COLUMNS = 71
    GAP = 3
}

function base(path) {
    sub(/.*\//, "", path)
    return path
}

function replaced(text, old, new,    at, done) {
    for (done = ""; (at = index(text, old)); text = substr(text, at + length(old)))
        done = done substr(text, 1, at - 1) new
    return done text
}

# Terminals' fonts often lack these.
function plain_maths(text,    digit) {
    for (digit = 0; digit <= 9; digit++)
        text = replaced(text, superscript[digit + 1], "^" digit "\001")
    text = replaced(replaced(text, "\001^", ""), "\001", "")
    return replaced(replaced(text, "⌊", "floor("), "⌋", ")")
}

# From UTF-8 to roff's ASCII.
function escaped(text, literal,    done, i, code, more) {
    text = replaced(plain_maths(text), "\\", "\\e")
    text = replaced(replaced(text, "^", "\\(ha"), "~", "\\(ti")
    if (literal)
        text = replaced(replaced(text, "-", "\\-"), "'", "\\(aq")
    done = ""
    for (i = 1; i <= length(text); i++) {
        code = byte[substr(text, i, 1)]
        if (code < 128) {
            done = done substr(text, i, 1)
            continue
        }
        more = code >= 240 ? 3 : code >= 224 ? 2 : 1
        for (code %= more == 3 ? 8 : more == 2 ? 16 : 32; more--; )
            code = code * 64 + byte[substr(text, ++i, 1)] % 64
        done = done sprintf("\\[u%04X]", code)
    }
    return done
}

# An option's value is in italics.
function code_span(text,    space) {
    space = index(text, " ")
    if (text !~ /^-[^ ]+ [A-Z][^ ]*$/)
        return "\\fB" escaped(text, 1) "\\fR"
    return code_span(substr(text, 1, space - 1)) " \\fI" escaped(substr(text, space + 1), 1) "\\fR"
}

function link(text, target,    program) {
    sub(/#.*/, "", target)
    program = replaced(text, "`", "")
    if (target == "" || target in included)
        return inline(text)
    if (program == "overlap-" replaced(target, ".md", ""))
        return code_span(program) "(1)"
    if (target !~ /\.md$/)
        return inline(text)
    return inline(text) " [\\fI" escaped(target, 1) "\\fR]"
}

function inline(text,    done, span, at) {
    done = ""
    while (match(text, /`[^`]+`|\[[^][]+\]\([^)]+\)|\*\*[^*]+\*\*|\*[A-Za-z][A-Za-z -]*\*/)) {
        span = substr(text, RSTART, RLENGTH)
        done = done escaped(substr(text, 1, RSTART - 1))
        text = substr(text, RSTART + RLENGTH)
        at = index(span, "](")
        if (span ~ /^`/)
            done = done code_span(substr(span, 2, length(span) - 2))
        else if (span ~ /^\[/)
            done = done link(substr(span, 2, at - 2), substr(span, at + 2, length(span) - at - 2))
        else
            done = done (span ~ /^\*\*/ ? "\\fB" : "\\fI") escaped(replaced(span, "*", "")) "\\fR"
    }
    return done escaped(text)
}

function put(line) {
    print (line ~ /^[.']/ ? "\\&" : "") line
    after_heading = 0
}

function fill(text,    words, count, i, line) {
    count = split(text, words, " ")
    line = words[1]
    for (i = 2; i <= count; i++) {
        if (length(line " " words[i]) <= LINE_BYTES) {
            line = line " " words[i]
        } else {
            put(line (line ~ /\.$/ ? "\\&" : "")) # or roff would add a space
            line = words[i]
        }
    }
    put(line)
}

function heading(macro, text) {
    print macro " " escaped(macro == ".SH" ? toupper(text) : text)
    after_heading = 1
}

function new_paragraph() {
    if (!after_heading)
        print ".PP"
}

function print_synopsis(    i) {
    heading(".SH", "Synopsis")
    for (i = 1; i <= lines; i++) {
        print ".HP 4"
        fill(replaced(escaped(block[i], 1), escaped(name, 1), code_span(name)))
    }
    heading(".SH", "Description")
}

function print_code(    i) {
    new_paragraph()
    print ".RS 4\n.nf"
    for (i = 1; i <= lines; i++)
        put(escaped(block[i], 1))
    print ".fi\n.RE"
}

function print_text(    text, i, target) {
    text = block[1]
    for (i = 2; i <= lines; i++)
        text = text " " block[i]
    target = match(text, /^\[[^]]+\]\([^)]+\)/) ? substr(text, 1, RLENGTH - 1) : ""
    sub(/.*\(/, "", target)
    if (target in included)
        return
    if (match(text, /^(-|[0-9]+\.) /)) {
        print ".IP " (text ~ /^-/ ? "\\(bu 2" : substr(text, 1, RLENGTH) "3")
        text = substr(text, RLENGTH + 1)
    } else {
        new_paragraph()
    }
    fill(inline(text))
}

# Fills cell[row, column], and returns the columns. Row 1 has the titles, and row 2 only dashes.
function read_table(    row, column, count, parts) {
    for (row = 1; row <= lines; row++) {
        count = split(replaced(block[row], "\\|", "\002"), parts, "|") - 2
        for (column = 1; column <= count; column++) {
            gsub(/^ +| +$/, "", parts[column + 1])
            cell[row, column] = replaced(parts[column + 1], "\002", "|")
        }
    }
    return count
}

function title(column) {
    return "\\fI" escaped(replaced(cell[1, column], "`", ""), cell[1, column] ~ /^`/) "\\fR"
}

function width(text) {
    gsub(/\\f./, "", text)
    gsub(/\\\[[^]]*\]|\\\(..|\\./, "x", text)
    return length(text)
}

# Fills widest[column], and returns the width of the table.
function measure_table(columns,    column, row, total) {
    total = -GAP
    for (column = 1; column <= columns; column++) {
        widest[column] = 0
        for (row = 1; row <= lines; row++)
            if (width(inline(cell[row, column])) > widest[column])
                widest[column] = width(inline(cell[row, column]))
        total += widest[column] + GAP
    }
    return total
}

function print_grid(columns,    row, column, line, text) {
    new_paragraph()
    print ".nf"
    for (row = 1; row <= lines; row += row == 1 ? 2 : 1) {
        line = ""
        for (column = 1; column <= columns; column++) {
            text = row == 1 ? title(column) : inline(cell[row, column])
            line = line text sprintf("%" (widest[column] + GAP - width(text)) "s", "")
        }
        sub(/ +$/, "", line)
        put(line)
    }
    print ".fi"
}

# Whether an earlier page has described all the options that this cell names.
function overridden(text,    all, option) {
    for (all = 1; match(text, /`-[-a-z]+/); text = substr(text, RSTART + RLENGTH)) {
        option = substr(text, RSTART + 1, RLENGTH - 1)
        if (!(option in described))
            described[option] = page
        all = all && described[option] < page
    }
    return all
}

function print_item(row, columns,    column, text, default_value, started) {
    print ".TP"
    put(inline(cell[row, 1]))
    default_value = ""
    started = 0
    for (column = 2; column <= columns; column++) {
        text = inline(cell[row, column])
        if (cell[1, column] == "Default") {
            default_value = text
        } else if (text != "") {
            if (started++)
                print ".br"
            if (columns > 2 && cell[1, column] != "Meaning")
                text = inline(cell[1, column]) ": " text
            fill(text)
        }
    }
    if (default_value != "" && default_value != "off") {
        print ".br"
        fill("Default: " default_value)
    }
}

# A table that is too wide becomes a list, as does one of options.
function print_table(    columns, row, options) {
    columns = read_table()
    options = cell[1, 1] == "Option"
    if (!options && measure_table(columns) <= TABLE_COLUMNS) {
        print_grid(columns)
        return
    }
    if (columns == 2 && cell[1, 1] !~ /^(Option|Key|Status)$/) {
        print ".TP"
        put(title(1))
        put(title(2))
    }
    for (row = 3; row <= lines; row++)
        if (!options || !overridden(cell[row, 1]))
            print_item(row, columns)
}

function end_block() {
    if (lines && !blocks++)
        print_synopsis()
    else if (lines && kind == "code")
        print_code()
    else if (lines && kind == "table")
        print_table()
    else if (lines)
        print_text()
    lines = 0
}

function add(new_kind, line) {
    if (new_kind != kind)
        end_block()
    kind = new_kind
    block[++lines] = line
}

NR == 1 {
    if (!match($0, /^# [-a-z]+: /)) {
        print FILENAME ": the first line must be \"# PROGRAM: summary\"" >"/dev/stderr"
        exit failed = 1
    }
    page = 1
    name = substr($0, 3, RLENGTH - 4)
    summary = substr($0, RLENGTH + 1)
    print ".\\\" Made from docs/" base(FILENAME) "; edit that instead."
    printf ".TH %s 1 %s \"liboverlap %s\"\n", escaped(toupper(name), 1), date, version
    print ".nh\n.ad l"
    heading(".SH", "Name")
    put(escaped(name, 1) " \\- " escaped(summary))
    next
}
FNR == 1 { end_block(); page++; skipping = 1 }
/^## / { skipping = 0 }
skipping || /^<!--.*-->$/ { next }
/^```/ { end_block(); fenced = !fenced; next }
fenced { add("code", $0); next }
/^$/ { end_block(); next }
/^##+ / { end_block(); heading($1 == "##" ? ".SH" : ".SS", substr($0, length($1) + 2)); next }
/^    / && (!lines || kind == "code") { add("code", substr($0, 5)); next }
/^\|/ { add("table", $0); next }
/^(-|1\.) / || /^[0-9]+\. / && block[1] ~ /^[0-9]+\. / { end_block() }
{ add("text", $0) }

END {
    if (failed)
        exit 1
    end_block()
    heading(".SH", "See also")
    fill("\\fBmpiexec\\fR(1)" (name == "overlap-info" ? "" : ", " code_span("overlap-info") "(1)"))
    new_paragraph()
    fill("A name such as [\\fIenvironment.md\\fR] is a page of the manual, which is in \\fIdocs\\fR" \
         " of the source, and by default in \\fIshare/doc/liboverlap/docs\\fR of an installation.")
}
