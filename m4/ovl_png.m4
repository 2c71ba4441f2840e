# OVL_PNG: libpng, for pictures of fields.
AC_DEFUN([OVL_PNG], [
AC_ARG_WITH([png],
    [AS_HELP_STRING([--with-png@<:@=DIR@:>@], [use libpng, 1.6 or later, for .png files @<:@if found@:>@])],
    [], [with_png=auto])
AC_ARG_VAR([PNG_CFLAGS], [compiler flags for libpng, instead of a search])
AC_ARG_VAR([PNG_LIBS], [linker flags for libpng, instead of a search])

ovl_png=no
AS_IF([test "$with_png" != no], [
    AC_MSG_CHECKING([for libpng 1.6 or later])
    ovl_png_header=yes
    AS_IF([test "$with_png" != yes && test "$with_png" != auto && test "$with_png" != /usr],
          [test -f "$with_png/include/png.h" || ovl_png_header=no
           ovl_dir=$with_png/lib
           test -f "$with_png/lib64/libpng.so" && ovl_dir=$with_png/lib64
           PNG_CFLAGS="-I$with_png/include" PNG_LIBS="-L$ovl_dir -Wl,-rpath,$ovl_dir -lpng"],
          [test -z "$PNG_CFLAGS$PNG_LIBS"],
          [PNG_CFLAGS=`$PKG_CONFIG --cflags libpng 2>/dev/null`
           PNG_LIBS=`$PKG_CONFIG --libs libpng 2>/dev/null`])
    : "${PNG_LIBS:=-lpng}"
    ovl_cppflags=$CPPFLAGS ovl_libs=$LIBS
    CPPFLAGS="$CPPFLAGS $PNG_CFLAGS" LIBS="$PNG_LIBS $LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <png.h>]], [[png_image_free((png_image *)0);]])],
                   [ovl_png=$ovl_png_header])
    CPPFLAGS=$ovl_cppflags LIBS=$ovl_libs
    AC_MSG_RESULT([$ovl_png])
])

AS_IF([test "$ovl_png" = yes],
      [ovl_png_summary=yes
       AC_DEFINE([OVL_HAVE_PNG], [1], [Whether liboverlap-io has libpng.])],
      [test "$with_png" != auto && test "$with_png" != no],
      [AC_MSG_ERROR([no libpng, 1.6 or later, was found; install libpng-dev or give --with-png=DIR])],
      [PNG_CFLAGS= PNG_LIBS= ovl_png_summary="no: no .png files"])
AM_CONDITIONAL([HAVE_PNG], [test "$ovl_png" = yes])
])
