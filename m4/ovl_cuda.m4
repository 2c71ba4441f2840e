# OVL_CUDA: nvcc for the built-in kernels, and the headers of the driver and of NVRTC.
# liboverlap links none of them: it opens those libraries at run time.
AC_DEFUN([OVL_CUDA], [
AC_ARG_WITH([cuda],
    [AS_HELP_STRING([--with-cuda@<:@=DIR@:>@], [use the CUDA toolkit, 12.0 or later @<:@if found@:>@])],
    [], [with_cuda=auto])
AC_ARG_WITH([cuda-archs],
    [AS_HELP_STRING([--with-cuda-archs=LIST],
        [GPUs for the built-in kernels, as in "80 90" @<:@each generation that nvcc knows@:>@])])
AC_ARG_VAR([NVCC], [CUDA compiler])
AC_ARG_VAR([NVCCFLAGS], [its flags, such as -ccbin])

ovl_cuda=no ovl_cuda_libdir=
AS_CASE([$with_cuda],
    [no], [NVCC=],
    [yes|auto], [AC_PATH_PROG([NVCC], [nvcc], [],
        [$PATH:${CUDA_HOME:-/usr/local/cuda}/bin:${CUDA_PATH:-/opt/cuda}/bin])],
    [NVCC=
     AC_PATH_PROG([NVCC], [nvcc], [], [$with_cuda/bin])])

AS_IF([test -n "$NVCC"], [
    ovl_cuda_root=`AS_DIRNAME(["$NVCC"])`
    ovl_cuda_root=`AS_DIRNAME(["$ovl_cuda_root"])`
    for ovl_dir in "$ovl_cuda_root"/targets/*/ "$ovl_cuda_root/"; do
        test -f "${ovl_dir}include/cuda.h" && ovl_cuda_root=${ovl_dir%/}
    done
    test "$ovl_cuda_root" = /usr || CUDA_CPPFLAGS="-isystem $ovl_cuda_root/include"
    for ovl_dir in lib lib64; do
        test -f "$ovl_cuda_root/$ovl_dir/libnvrtc.so" && ovl_cuda_libdir=$ovl_cuda_root/$ovl_dir
    done

    AS_CASE([$with_cuda_archs], [""|yes], [
        with_cuda_archs=
        for ovl_arch in 70 75 80 90 100 120; do
            "$NVCC" --list-gpu-code | grep -qx "sm_$ovl_arch" &&
                with_cuda_archs="$with_cuda_archs $ovl_arch"
        done])
    for ovl_arch in `AS_ECHO(["$with_cuda_archs"]) | sed 's/sm_//g; s/,/ /g'`; do
        CUDA_GENCODE="$CUDA_GENCODE -gencode arch=compute_$ovl_arch,code=sm_$ovl_arch"
    done
    dnl PTX too, which the driver compiles for a later GPU.
    CUDA_GENCODE="$CUDA_GENCODE -gencode arch=compute_$ovl_arch,code=compute_$ovl_arch"

    AC_MSG_CHECKING([whether CUDA is 12.0 or later and works])
    ovl_cppflags=$CPPFLAGS
    CPPFLAGS="$CPPFLAGS $CUDA_CPPFLAGS"
    AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#include <cuda.h>
                                         #include <nvrtc.h>
                                         _Static_assert(CUDA_VERSION >= 12000, "too old");]])], [
        AS_ECHO(["__global__ void k() {}"]) >conftest.cu
        "$NVCC" $NVCCFLAGS $CUDA_GENCODE -fatbin -o conftest.fatbin conftest.cu \
            >&AS_MESSAGE_LOG_FD 2>&1 && ovl_cuda=yes
        rm -f conftest.cu conftest.fatbin])
    AC_MSG_RESULT([$ovl_cuda])
    ovl_cuda_major=`AS_ECHO(["#include <cuda.h>"]) | $CC $CPPFLAGS -E -dM - 2>/dev/null |
        sed -n 's/^#define CUDA_VERSION \(.*\)...$/\1/p'`
    CPPFLAGS=$ovl_cppflags
])

AS_IF([test "$ovl_cuda" = yes], [ovl_cuda_summary="$NVCC, for sm:$with_cuda_archs"],
      [test "$with_cuda" != auto && test "$with_cuda" != no],
      [AC_MSG_ERROR([no working CUDA toolkit, 12.0 or later, was found; put its nvcc in PATH, or see config.log. To build for CPUs only, give --without-cuda, or to pip -C cuda=none])],
      [CUDA_CPPFLAGS= ovl_cuda_summary="no${NVCC:+ ($NVCC is too old or fails)}: CPU only"])
AC_DEFINE_UNQUOTED([OVL_CUDA_LIBDIR], ["$ovl_cuda_libdir"], [Where else to look for NVRTC.])
dnl For programs with kernels of their own. The static run-time loads with no driver.
AS_IF([test "$ovl_cuda" = yes], [
    CUDART_LIBS="${ovl_cuda_libdir:+-L$ovl_cuda_libdir }-lcudart_static -lstdc++ -lrt"
    AC_DEFINE_UNQUOTED([OVL_CUDA_MAJOR], [$ovl_cuda_major], [The generation of CUDA and NVRTC.])
    AC_DEFINE([HAVE_CUDA], [1], [Define if .cu files are built.])])
AC_SUBST([CUDART_LIBS])
AC_SUBST([CUDA_CPPFLAGS])
AC_SUBST([CUDA_GENCODE])
AC_SUBST([CUDA_LIBDIR], [$ovl_cuda_libdir])
AM_CONDITIONAL([HAVE_CUDA], [test "$ovl_cuda" = yes])
])
