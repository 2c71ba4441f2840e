#!/bin/sh
# fill.sh FOLDER NAME...: writes each NAME in FOLDER from the template NAME.in beside this script.
# The Makefile passes the values in the environment.
set -eu
folder=$1
shift

# pkg-config can move a package whose folders are given by its prefix.
by_prefix() {
    case $1 in
    "$PREFIX"/*) echo "\${prefix}${1#"$PREFIX"}" ;;
    *) echo "$1" ;;
    esac
}

# -Xlinker is the one way to pass a run path that both cc and nvcc take.
mpi_flags() {
    rpath=
    for dir in $MPI_LIBDIRS; do
        printf ' -L%s' "$dir"
        rpath=${rpath:+$rpath:}$dir
    done
    [ "$MPI_RPATH" = no ] || [ -z "$rpath" ] || printf ' -Xlinker -rpath=%s' "$rpath"
    for library in $MPI_LIBNAMES; do
        printf ' -l%s' "$library"
    done
}

PC_LIBDIR=$(by_prefix "$LIBDIR")
PC_INCLUDEDIR=$(by_prefix "$INCLUDEDIR")
PC_MPI_CFLAGS=${MPI_INCLUDEDIR:+ -I$MPI_INCLUDEDIR}
PC_MPI_LIBS=$(mpi_flags)
PC_FMODDIR=$(by_prefix "$FMODDIR")
PC_MPI_FORTRAN_CFLAGS=$(for dir in $MPI_FORTRAN_INCLUDEDIRS; do printf ' -I%s' "$dir"; done)
export PC_LIBDIR PC_INCLUDEDIR PC_MPI_CFLAGS PC_MPI_LIBS PC_FMODDIR PC_MPI_FORTRAN_CFLAGS

umask 022
mkdir -p "$folder"
for name; do
    rm -f "$folder/$name"
    awk -F@ -v OFS= '{ for (i = 2; i < NF; i += 2) $i = ENVIRON[$i]; print }' \
        "${0%/*}/$name.in" >"$folder/$name"
done
