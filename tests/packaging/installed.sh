#!/bin/sh
# Installs into a temporary folder, and tests that copy. The argument is one of:
#   files          what is installed, and that uninstall removes it
#   TOOL_LANGUAGE  outside.c as c, cxx or cuda, built through pkgconfig or cmake, on two ranks
#   fortran        the programs of docs/fortran.md, through both
# shellcheck disable=SC2046,SC2086 # commands and flags are lists of words
# shellcheck disable=SC2153 # the Makefile sets BUILD_CC and its like
set -eu
tool=${1%_*} language=${1#*_}
warnings='-Wall -Wextra -Werror'
unset MAKEFLAGS MFLAGS MAKELEVEL

skip() {
    echo "$1"
    exit 77
}

fail() {
    echo "$1"
    exit 1
}

need() {
    command -v "$1" >/dev/null || skip "this test needs $1"
}

check_needs() {
    need "${BUILD_CC%% *}"
    [ -f "${MPI_INCLUDEDIR:-/usr/include}/mpi.h" ] ||
        skip "this test needs the headers of the MPI that the library was built with"
    [ -f lib/.libs/liboverlap.so ] || skip "this test needs shared libraries"
    case $tool in
    pkgconfig) need pkg-config ;;
    cmake) need cmake ;;
    fortran)
        [ -n "${BUILD_FC:-}" ] || skip "this test needs the Fortran module"
        need "${BUILD_FC%% *}" && need pkg-config && need cmake
        ;;
    esac
    case $language in
    c) need cc ;;
    cxx) need c++ ;;
    cuda) [ -x "$BUILD_NVCC" ] || skip "this test needs CUDA" ;;
    esac
    if [ "$OVERLAP_DEVICE" = gpu ]; then
        [ "$OVERLAP_REQUIRE_GPU" = 1 ] || $MPIEXEC -n 1 apps/overlap-jacobi --size 64 --steps 0 ||
            skip "this test needs a GPU"
        NVCCFLAGS="$NVCCFLAGS -arch=native"
    fi
}

staged() {
    $BUILD_MAKE -s "$1" DESTDIR="$stage" libdir="$LIBDIR"
}

check_files() {
    for file in "$INCLUDEDIR/overlap.h" "$INCLUDEDIR/overlap_io.h"; do
        [ -f "$stage$file" ] || fail "$file is not installed"
    done
    for program in jacobi heat wave life conduction lbm bench info scale; do
        [ -x "$stage$BINDIR/overlap-$program" ] || fail "overlap-$program is not installed"
        command -v lowdown >/dev/null || [ -f "$SOURCE/packaging/man/overlap-$program.1" ] || continue
        find "$stage" -path "*/man1/overlap-$program.1" -size +0 | grep -q . ||
            fail "overlap-$program has no man page"
    done
    for library in liboverlap liboverlap-io; do
        soname=$(readelf -d "$libdir/$library.so" | sed -n 's/.*SONAME.*\[\(.*\)\]/\1/p')
        case $soname in "$library".so.[0-9]*) ;; *) fail "$library has no version" ;; esac
        [ -f "$libdir/$soname" ] || fail "$soname is not installed"
        ! readelf -d "$libdir/$library.so" | grep -F "$PWD/lib" || fail "it needs the build folder"
    done
    ! readelf -d "$libdir"/*.so | grep 'NEEDED.*fort' || fail "a C library needs Fortran's"
    ! grep -rF "$stage" "$libdir/pkgconfig" "$libdir/cmake" || fail "these lines name DESTDIR"
    ! find "$stage" -name smallest -o -name prk-stencil -o -name heat-fortran |
        grep . || fail "examples are installed"
    staged uninstall
    ! find "$stage" ! -type d | grep . || fail "uninstall left these"
}

use_staged_pkgconfig() {
    export PKG_CONFIG_LIBDIR="$libdir/pkgconfig" PKG_CONFIG_PATH=
    sed -i "s|^[a-z]*=/|&$stage/|" "$PKG_CONFIG_LIBDIR"/*.pc
}

on_two_ranks() {
    LD_LIBRARY_PATH=$libdir${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} $MPIEXEC -n 2 "$1"
}

build_by_pkgconfig() {
    use_staged_pkgconfig
    pkg-config --exact-version="$VERSION" overlap
    flags=$(pkg-config --cflags --libs overlap-io)
    case $language in
    c) cc -std=c11 -Wpedantic $warnings outside.c $flags -o outside ;;
    cxx)
        c++ -std=c++20 -Wpedantic $warnings -fsyntax-only outside.cxx $(pkg-config --cflags overlap)
        c++ -std=c++17 $warnings outside.cxx $flags -o outside
        # nvcc 12.0 would miscompile a config in C++20.
        c++ -std=c++20 -D__NVCC__ -D__CUDACC_VER_MAJOR__=12 -D__CUDACC_VER_MINOR__=0 -E outside.cxx \
            $(pkg-config --cflags overlap) 2>&1 | grep -q 'error.*nvcc 12.0'
        ;;
    cuda)
        "$BUILD_NVCC" $NVCCFLAGS -Werror all-warnings -Xcompiler -Wall,-Wextra,-Werror outside.cu \
            $flags -o outside
        ;;
    esac
}

build_by_cmake() {
    cp "$SOURCE/tests/packaging/CMakeLists.txt" .
    CC=cc CXX=c++ CUDACXX=$BUILD_NVCC CFLAGS=$warnings CXXFLAGS=$warnings CUDAFLAGS=$NVCCFLAGS \
        cmake . --no-warn-unused-cli -DCMAKE_PREFIX_PATH="$libdir/cmake" -DVERSION="$VERSION" \
        -DLANGUAGE="$(echo "$language" | tr '[:lower:]' '[:upper:]')" -DPROGRAM="$program" \
        -DCMAKE_CUDA_ARCHITECTURES=OFF
    cmake --build .
}

# With the compiler behind MPI's wrapper, as the packages must bring MPI's flags. Each program is
# linked both ways, and run from one.
check_fortran() {
    manual=$SOURCE/docs/fortran.md
    compiler=$($BUILD_FC -show 2>/dev/null) || compiler=$BUILD_FC
    compiler=${compiler%% *}
    for program in smooth relax; do
        awk -v program=$program -f "$SOURCE/tests/manual/extract.awk" "$manual" |
            sed '/^#line/d' >$program.f90
    done
    cp "$SOURCE/tests/packaging/fortran.cmake" CMakeLists.txt
    FC=$compiler FFLAGS=$FORTRAN_SANITIZERS cmake -B cmake . -DCMAKE_PREFIX_PATH="$libdir/cmake"
    cmake --build cmake
    use_staged_pkgconfig
    $compiler $FORTRAN_SANITIZERS -Wl,--no-as-needed smooth.f90 -o smooth \
        $(pkg-config --cflags --libs overlap-fortran)
    $compiler $FORTRAN_SANITIZERS relax.f90 -o relax \
        $(pkg-config --cflags --libs overlap-fortran-io)
    ! readelf -d smooth cmake/smooth | grep -E 'overlap-io|hdf5' || fail "smooth uses no files"
    for program in ./smooth cmake/relax; do
        said=$(on_two_ranks $program | paste -s -)
        grep -qF "It prints \`$said\`" "$manual" || fail "$program said: $said"
    done
    [ -s u.npy ] || fail "relax saved nothing"
}

check_needs
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
# C++ gets a libdir outside the prefix. libtool wants it to end as the configured one does.
[ "$language" != cxx ] || LIBDIR=/elsewhere$LIBDIR
libdir=$stage$LIBDIR
staged install
flock --unlock 9 || : # only the installation needs tests/launch's lock
if [ "$tool" = files ]; then
    check_files
    exit
fi

# A library that was built with ASan needs a program that is.
if readelf -d "$libdir/liboverlap.so" | grep -q 'NEEDED.*libasan'; then
    warnings="$warnings -fsanitize=address" NVCCFLAGS="$NVCCFLAGS -Xcompiler=-fsanitize=address"
    [ "$language" != cuda ] || export LDFLAGS=-fsanitize=address
fi

mkdir "$stage/project"
cd "$stage/project"
if [ "$tool" = fortran ]; then
    check_fortran
    exit
fi
case $language in cuda) program=outside.cu ;; *) program=outside.$language ;; esac
cp "$SOURCE/tests/packaging/outside.c" "$program"
"build_by_$tool"
said=$(on_two_ranks ./outside)
[ "$said" = "$VERSION on 2 ranks, $OVERLAP_DEVICE" ] || fail "the program said: $said"
