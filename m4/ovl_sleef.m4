# OVL_SLEEF: SLEEF, whose maths functions let rules on x86-64 be vectorised.
AC_DEFUN([OVL_SLEEF], [
AC_ARG_WITH([sleef],
    [AS_HELP_STRING([--with-sleef@<:@=DIR@:>@], [use SLEEF, 3.5 or later, for maths functions on the CPU @<:@if found@:>@])],
    [], [with_sleef=auto])

ovl_sleef=no
AS_IF([test "$with_sleef" != no], [
    AC_MSG_CHECKING([for SLEEF 3.5 or later, on x86-64])
    AS_CASE([$with_sleef],
            [yes|auto|/usr], [SLEEF_LIBS=`$PKG_CONFIG --libs sleef 2>/dev/null`],
            [ovl_dir=$with_sleef/lib
             test -f "$with_sleef/lib64/libsleef.so" && ovl_dir=$with_sleef/lib64
             SLEEF_LIBS="-L$ovl_dir -Wl,-rpath,$ovl_dir -lsleef"])
    : "${SLEEF_LIBS:=-lsleef}"
    ovl_libs=$LIBS
    LIBS="$SLEEF_LIBS $LIBS"
    AC_LINK_IFELSE([AC_LANG_CALL([], [Sleef_finz_expd8_u10avx512f])], [ovl_sleef=yes])
    LIBS=$ovl_libs
    AC_MSG_RESULT([$ovl_sleef])
])

AS_IF([test "$ovl_sleef" = yes],
      [ovl_sleef_summary=yes
       AC_DEFINE([OVL_HAVE_SLEEF], [1], [Whether rules on the CPU get SLEEF's maths functions.])],
      [test "$with_sleef" != auto && test "$with_sleef" != no],
      [AC_MSG_ERROR([no SLEEF, 3.5 or later, was found for x86-64; install libsleef-dev or give --with-sleef=DIR])],
      [SLEEF_LIBS= ovl_sleef_summary="no: exp, sin and the like are slow on the CPU"])
AC_SUBST([SLEEF_LIBS])
])
