# OVL_NCCL: NCCL's header. The library is opened at run time. Call it after OVL_CUDA.
AC_DEFUN([OVL_NCCL], [
AC_ARG_WITH([nccl],
    [AS_HELP_STRING([--with-nccl@<:@=DIR@:>@], [use NCCL, 2.14 or later @<:@if found@:>@])],
    [], [with_nccl=auto])

ovl_nccl=no ovl_nccl_libdir=$ovl_cuda_libdir
AS_CASE([$with_nccl], [yes|auto|no], [ovl_nccl_root=$NCCL_HOME], [ovl_nccl_root=$with_nccl])
AS_IF([test "$with_nccl" != no && test "$ovl_cuda" = yes], [
    AS_IF([test -n "$ovl_nccl_root"], [
        test "$ovl_nccl_root" = /usr || NCCL_CPPFLAGS="-isystem $ovl_nccl_root/include"
        for ovl_dir in lib lib64; do
            test -f "$ovl_nccl_root/$ovl_dir/libnccl.so.2" && ovl_nccl_libdir=$ovl_nccl_root/$ovl_dir
        done])
    AC_MSG_CHECKING([for NCCL 2.14 or later])
    ovl_cppflags=$CPPFLAGS
    CPPFLAGS="$CPPFLAGS $NCCL_CPPFLAGS $CUDA_CPPFLAGS"
    AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#include <nccl.h>]], [[return ncclInProgress;]])],
                      [ovl_nccl=yes])
    test -z "$ovl_nccl_root" || test -f "$ovl_nccl_root/include/nccl.h" || ovl_nccl=no
    CPPFLAGS=$ovl_cppflags
    AC_MSG_RESULT([$ovl_nccl])
])

AS_IF([test "$ovl_nccl" = yes], [ovl_nccl_summary=yes],
      [test "$with_nccl" != auto && test "$with_nccl" != no],
      [AC_MSG_ERROR([NCCL needs CUDA and nccl.h, 2.14 or later; give its folder as --with-nccl=DIR, or see config.log])],
      [NCCL_CPPFLAGS= ovl_nccl_summary="no: halos travel by MPI"
       test "$with_nccl" = no || test "$ovl_cuda" != yes ||
           ovl_nccl_summary="not found, so halos travel by MPI; --with-nccl=DIR says where it is"])
AC_DEFINE_UNQUOTED([OVL_NCCL_LIBDIR], ["$ovl_nccl_libdir"], [Where else to look for NCCL.])
AC_SUBST([NCCL_CPPFLAGS])
AM_CONDITIONAL([HAVE_NCCL], [test "$ovl_nccl" = yes])
])
