#!/bin/sh
# The libraries keep their names, export what the headers declare and nothing else, and need no
# vendor's library.
set -eu
status=0
for pair in 'liboverlap:overlap.h python/support.h' liboverlap-io:overlap_io.h; do
    library=lib/.libs/${pair%:*}.so
    [ -f "$library" ] || exit 77
    # shellcheck disable=SC2086 # a list of headers
    declared=$(cd "$SOURCE/lib" && sed -n 's/^OVL_API.*[ *]\(ovl_[a-z0-9_]*\)(.*/\1/p' ${pair#*:} | sort)
    exported=$(nm -D --defined-only "$library" | awk '$3 !~ /^[_.]/ { print $3 }' | sort)
    if [ -z "$declared" ] || [ "$declared" != "$exported" ]; then
        echo "$library and its header differ in:"
        printf '%s\n%s\n' "$declared" "$exported" | sort | uniq -u
        status=1
    fi
    if ! readelf -d "$library" | grep -q "SONAME.*\[${pair%:*}\.so\.0\]"; then
        echo "$library has a new soname, which programs that were linked before will not find"
        status=1
    fi
    if readelf -d "$library" | grep -E 'NEEDED.*lib(cuda|nvrtc|nccl)'; then
        status=1
    fi
done
exit $status
