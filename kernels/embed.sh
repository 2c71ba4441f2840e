#!/bin/sh
# Prints C that defines each file as an array, ovl_embedded_NAME_EXT, followed by a zero byte.
set -eu
echo '#include "device/embedded.h"'
for file in "$@"; do
    name=$(basename "$file" | tr . _)
    bytes=$(od -An -v -tx1 "$file")
    echo "_Alignas(16) const char ovl_embedded_${name}[] ="
    echo "$bytes" | sed 's/ /\\x/g; s/.*/"&"/'
    echo ';'
done
