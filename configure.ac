AC_PREREQ([2.69])
AC_INIT([liboverlap], [1.0.0])
AC_CONFIG_SRCDIR([lib/overlap.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall -Werror])
AM_SILENT_RULES([yes])
AM_MAINTAINER_MODE([enable])

AC_PROG_CC([mpicc mpicc.mpich gcc cc])
OVL_MPI
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG
OVL_OPENMP
AC_SEARCH_LIBS([sqrt], [m])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([pthread_mutex_lock], [pthread])
OVL_SLEEF
OVL_CUDA
OVL_NCCL
OVL_HDF5
OVL_NETCDF
OVL_PNG
OVL_FORTRAN
OVL_TEST_TOOLS
OVL_PYTHON

AC_ARG_VAR([LOWDOWN], [lowdown, which makes the man pages in a build from git])
AC_CHECK_PROGS([LOWDOWN], [lowdown])
AS_IF([test -n "$LOWDOWN" || test -f "$srcdir/packaging/man/overlap-jacobi.1"],
    [ovl_man_summary=yes], [ovl_man_summary="no: they need lowdown"])
AM_CONDITIONAL([HAVE_MAN_PAGES], [test "$ovl_man_summary" = yes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AS_ECHO(["
liboverlap $PACKAGE_VERSION
  prefix     $prefix
  compiler   $CC $CFLAGS
  launcher   $MPIEXEC
  CUDA       $ovl_cuda_summary
  NCCL       $ovl_nccl_summary
  SLEEF      $ovl_sleef_summary
  HDF5       $ovl_hdf5_summary
  netCDF     $ovl_netcdf_summary
  libpng     $ovl_png_summary
  Fortran    $ovl_fortran_summary
  Python     $ovl_python_summary
  man pages  $ovl_man_summary
  tests      $ovl_tests_summary
"])
