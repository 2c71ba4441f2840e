# OVL_NETCDF: netCDF's header, and the name under which its library is opened at run time.
AC_DEFUN([OVL_NETCDF], [
AC_ARG_WITH([netcdf],
    [AS_HELP_STRING([--with-netcdf@<:@=DIR@:>@], [use netCDF-C, 4.4 or later, for netCDF inputs @<:@if found@:>@])],
    [], [with_netcdf=auto])

ovl_netcdf=no
AS_IF([test "$with_netcdf" != no], [
    AC_MSG_CHECKING([for netCDF 4.4 or later])
    AS_CASE([$with_netcdf],
            [yes|auto|/usr],
            [NETCDF_CFLAGS=`$PKG_CONFIG --variable=includedir netcdf 2>/dev/null | sed '\,^/usr/include$,d; s/^./-isystem &/'`
             ovl_netcdf_libdir=`$PKG_CONFIG --variable=libdir netcdf 2>/dev/null`],
            [NETCDF_CFLAGS="-isystem $with_netcdf/include" ovl_netcdf_libdir=$with_netcdf/lib
             test -f "$with_netcdf/lib64/libnetcdf.so" && ovl_netcdf_libdir=$with_netcdf/lib64])
    ovl_file=`$CC -print-file-name=libnetcdf.so`
    test -z "$ovl_netcdf_libdir" || ovl_file=$ovl_netcdf_libdir/libnetcdf.so
    ovl_netcdf_soname=`$OBJDUMP -p "$ovl_file" 2>/dev/null | sed -n 's/^ *SONAME  *//p'`
    ovl_cppflags=$CPPFLAGS
    CPPFLAGS="$CPPFLAGS $NETCDF_CFLAGS"
    AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#include <netcdf.h>]], [[return NC_FORMAT_CDF5;]])],
                      [test -z "$ovl_netcdf_soname" || ovl_netcdf=yes])
    CPPFLAGS=$ovl_cppflags
    AC_MSG_RESULT([$ovl_netcdf])
])

AS_IF([test "$ovl_netcdf" = yes],
      [ovl_netcdf_summary=yes
       AC_DEFINE_UNQUOTED([OVL_NETCDF_SONAME], ["$ovl_netcdf_soname"], [The name of netCDF's library.])
       AC_DEFINE_UNQUOTED([OVL_NETCDF_LIBDIR], ["$ovl_netcdf_libdir"], [Where else to look for it.])],
      [test "$with_netcdf" != auto && test "$with_netcdf" != no],
      [AC_MSG_ERROR([no netCDF, 4.4 or later, was found; install libnetcdf-dev or give --with-netcdf=DIR])],
      [NETCDF_CFLAGS= ovl_netcdf_summary="no: no netCDF inputs; --with-netcdf=DIR says where it is"])
AC_SUBST([NETCDF_CFLAGS])
AM_CONDITIONAL([HAVE_NETCDF], [test "$ovl_netcdf" = yes])
])
