#!/bin/sh
# Includes point one way, and only the back ends know their vendors. docs/architecture.md has the
# folders' jobs.
set -eu
cd "$SOURCE"
status=0
sources=$(find lib kernels apps -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh')

# What a file may include of the tree beside the public headers, as a pattern of paths.
allow() {
    case $1 in
    lib/core/*) allowed='lib/core/' ;;
    lib/grid/*) allowed='lib/(core|grid)/' ;;
    lib/watch/*) allowed='lib/(core|watch)/' ;;
    kernels/*) allowed='kernels/' ;;
    lib/device/*) allowed='kernels/|lib/(core|grid|device)/' ;;
    lib/transport/*) allowed='lib/(core|watch|transport)/|lib/device/device.h' ;;
    lib/domain/*) allowed='lib/(core|grid|watch|domain)/|lib/(device/device|transport/transport).h' ;;
    lib/halo/*) allowed='lib/(core|grid|domain|halo)/' ;;
    lib/reduce/*) allowed='lib/(core|grid|domain|reduce)/' ;;
    lib/rule/*) allowed='lib/(core|rule)/' ;;
    lib/stencil/*) allowed='lib/(core|grid|watch|domain|halo|reduce|rule|stencil)/|lib/device/(device|embedded).h' ;;
    lib/io/*) allowed='lib/io/|lib/grid/box.h|lib/core/(arithmetic|file|group|hash|loader|match|sized|status|text).h' ;;
    apps/bench/*) allowed='apps/(common|kernel|bench)/' ;;
    apps/examples/*) allowed='apps/examples/' ;;
    apps/common/*) allowed='apps/common/' ;;
    apps/*/*) allowed="apps/(common|kernel)/|${1%/*}/" ;;
    apps/*) allowed='apps/common/' ;;
    *) allowed="${1%/*}/" ;;
    esac
}

# Prints a line for each include of a file of the tree: the includer, that file, and what is allowed.
includes() {
    # shellcheck disable=SC2086 # no name has a blank
    grep -H '^ *# *include' $sources | sed -n 's/:[^"<]*["<]\([^">]*\).*/ \1/p' |
        while read -r file name; do
            for folder in "${file%/*}" lib kernels apps; do
                header=$folder/$name
                [ -f "$header" ] || continue
                case $name in *..*) header=$(realpath --relative-to=. "$header") ;; esac
                allow "$file"
                echo "$file $header $allowed"
                break
            done
        done
}

includes | awk '$2 !~ "^(lib/overlap(_io)?.h|" $3 ")" { print $1 " may not include " $2; bad = 1 }
    END { exit bad || !NR }' || status=1

# Within the libraries, only files that match the second pattern have lines that match the first.
confine() {
    # shellcheck disable=SC2086 # no name has a blank
    files=$(grep -lE "$1" $sources | grep -E '^(lib|kernels)/') || {
        echo "no file has $1, so this rule is out of date"
        status=1
    }
    if printf %s "$files" | grep -vE "^lib/($2)"; then
        echo "^ these may not have $1"
        status=1
    fi
}

confine 'include *[<"](device/)?(cuda|nvrtc)' 'device/cuda'
confine 'include *[<"](transport/)?nccl' 'transport/nccl'
confine 'include *[<"](io/)?hdf5' 'io/hdf5/'
confine 'include *[<"](io/)?netcdf' 'io/netcdf/'
confine 'include *[<"](io/)?png' 'io/png/'
confine 'include *<nvtx|HAVE_(CUDA|NCCL|HDF5|PNG)' 'core/ranges.c'
# The others ask the tables what a back end can do. These choose one, or describe it.
confine '[=!]= OVL_(DEVICE_[CG]PU|TRANSPORT_(NCCL|MPI))' 'domain/(budget|choices|context|place|report).c'
exit $status
