#!/bin/sh
# Usage: embed.sh NAME FOLDER FILE...
# Prints C that defines the array ovl_embedded_NAME: the files, one after another, and a zero byte.
set -eu
name=$1
bytes=$(cd "$2" && shift 2 && od -An -v -tx1 "$@")
echo "_Alignas(16) const char ovl_embedded_${name}[] ="
echo "$bytes" | sed 's/ /\\x/g; s/.*/"&"/'
echo ';'
