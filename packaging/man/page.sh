#!/bin/sh
# page.sh PROGRAM SOURCE VERSION: prints a program's man page, which lowdown makes from the manual.
# The README's list of programs has its summary. Its section is the one in docs/ that has its name
# as the heading, and the first indented block there is its synopsis.
set -eu
program=$1 source=$2 version=$3
page=$(grep -lE "^#+ $program(:|\$)" "$source"/docs/*.md)
summary=$(grep "^- \`$program\`: " "$source/README.md")

# The program's section, with each of its subsections as a section of the man page.
own_sections() {
    awk -v title="^#+ $program(:|\$)" '
        /^#+ / && length($1) <= level { exit }
        $0 ~ title { level = length($1) }
        !level { next }
        !described && /^    / { synopsis = synopsis $0 "\n"; next }
        $0 !~ title { text = text $0 "\n" }
        synopsis { described = 1 }
        END { printf "# Synopsis\n\n%s\n# Description\n%s\n", synopsis, text }' "$page"
}

# What apps.md says of all apps comes before the first of them.
common_sections() {
    [ "${page##*/}" != apps.md ] || sed -n '/^## overlap-/q; /^## /,$p' "$page"
}

# Tables of options become lists of definitions, and a link to another page names that page.
# shellcheck disable=SC2016 # the backquotes are Markdown's
markdown() {
    printf '# NAME\n\n%s - %s\n\n' "$program" "${summary#*: }"
    { own_sections && common_sections; } | sed -E '
        /^\| Option \|/,/^$/ {
            /^\| `/!s/.*//
            s/^\| ([^|]*(\\\|[^|]*)*) \| (.*) \|$/\1\n: \3\n/
            s/: \| /: /
            s/: ([^|]*) \| (.*)\n/: \2 Default: \1.\n/
        }
        s/\\\|/|/g
        s/\[([^]]*)\]\(([a-z]+\.md)[^)]*\)/\1 \\[*\2*\\]/g
        s/^#+ (.*)/# \U\1/'
    printf '# SEE ALSO\n\n**mpiexec**(1). Pages such as *environment.md* are in the manual, which is\n'
    printf 'installed in *share/doc/liboverlap/docs*.\n'
}

# Options must not be hyphenated or get typographic hyphens. mandoc lacks lowdown's font C, and warns
# of a paragraph that follows a heading.
roff=$(markdown | "${LOWDOWN:-lowdown}" -s -tman --nroff-nolinks --out-no-smarty --parse-no-super \
    -M title="$(echo "$program" | tr '[:lower:]' '[:upper:]')" -M section=1 \
    -M source="liboverlap $version" -M date="$(date -u -r "$page" +%Y-%m-%d)")
printf '%s\n' "$roff" | sed -E '
    /^\.TH/s/$/\n.nh\n.ad l/
    /^\./!s/\\?-/\\-/g
    s/\\fC/\\fB/g
    /^\.SH$/ { N; N; s/\n/ /; s/\n\.LP$//; }'
