# OVL_MPI: checks that CC builds MPI programs, and finds the launcher that goes with it.
# A CC that is no MPI wrapper gets its flags from pkg-config.
AC_DEFUN([OVL_MPI], [
AC_ARG_VAR([MPIEXEC], [MPI launcher for the tests])
AS_CASE([$CC], [*mpicc*], [ovl_launcher=`AS_ECHO(["$CC"]) | sed 's/\(.*\)mpicc/\1mpiexec/'`],
        [ovl_launcher=mpiexec])
: "${MPIEXEC:=$ovl_launcher}"

AC_MSG_CHECKING([for MPI 3])
ovl_mpi=no
for ovl_package in "" mpich ompi-c; do
    ovl_cppflags=$CPPFLAGS ovl_libs=$LIBS
    AS_IF([test -n "$ovl_package"], [
        CPPFLAGS="$CPPFLAGS `${PKG_CONFIG:-pkg-config} --cflags-only-I $ovl_package 2>/dev/null`"
        LIBS="`${PKG_CONFIG:-pkg-config} --libs $ovl_package 2>/dev/null` $LIBS"])
    AC_LINK_IFELSE(
        [AC_LANG_PROGRAM([[#include <mpi.h>]],
                         [[MPI_Comm c; MPI_Request r; return MPI_Comm_idup(MPI_COMM_WORLD, &c, &r);]])],
        [ovl_mpi=${ovl_package:-yes}; break])
    CPPFLAGS=$ovl_cppflags LIBS=$ovl_libs
done
AC_MSG_RESULT([$ovl_mpi])
AS_IF([test "$ovl_mpi" = no],
      [AC_MSG_ERROR([no MPI found; install MPICH (mpich, libmpich-dev) or set CC to its mpicc])])

dnl nvcc is no MPI wrapper, so it must be told where mpi.h is.
AS_ECHO(["#include <mpi.h>"]) >conftest.c
ovl_mpi_include=`$CC $CPPFLAGS -E conftest.c | sed -n 's|^# [[0-9]]* "\(.*\)/mpi\.h".*|\1|p' | sed 1q`
rm -f conftest.c
AS_CASE([$ovl_mpi_include], [""|/usr/include], [], [MPI_CPPFLAGS="-isystem $ovl_mpi_include"])
AC_SUBST([MPI_CPPFLAGS])
AC_SUBST([MPI_INCLUDEDIR], [$ovl_mpi_include])

dnl The installed package files name this MPI. They take only its libraries and their folders from
dnl the wrapper's command, since nvcc refuses such flags as -Wl and -pthread.
MPI_LIBDIRS= MPI_LIBNAMES= MPI_RPATH=no
for ovl_word in `$CC -show 2>/dev/null` $LDFLAGS $LIBS; do
    case $ovl_word in
    -L/*) MPI_LIBDIRS="${MPI_LIBDIRS:+$MPI_LIBDIRS }${ovl_word@%:@-L}" ;;
    -l?*) MPI_LIBNAMES="${MPI_LIBNAMES:+$MPI_LIBNAMES }${ovl_word@%:@-l}" ;;
    -rpath* | -Wl,-rpath*) MPI_RPATH=yes ;;
    esac
done
AC_SUBST([MPI_LIBDIRS])
AC_SUBST([MPI_LIBNAMES])
AC_SUBST([MPI_RPATH])
])
