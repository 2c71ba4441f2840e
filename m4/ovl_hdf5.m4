# OVL_MPI_LOADED: the MPI libraries that the program just linked would load.
AC_DEFUN([OVL_MPI_LOADED],
         [`ldd conftest$EXEEXT 2>/dev/null | grep -Eo 'lib(mpi|mpich)\.so[[.0-9]]*' | sort -u`])

# OVL_HDF5_TRY(CFLAGS, LIBS): takes these flags, unless earlier ones have worked. An HDF5 that was
# built with another MPI links well and then crashes, so its libraries are compared with ours.
AC_DEFUN([OVL_HDF5_TRY], [
AS_IF([test "$ovl_hdf5" = no], [
    HDF5_CFLAGS=$1 HDF5_LIBS=$2
    ovl_cppflags=$CPPFLAGS ovl_libs=$LIBS
    CPPFLAGS="$CPPFLAGS $HDF5_CFLAGS" LIBS="$HDF5_LIBS $LIBS"
    AC_LINK_IFELSE(
        [AC_LANG_PROGRAM([[#include <hdf5.h>
                           #if !defined H5_HAVE_PARALLEL || !H5_VERSION_GE(1, 10, 2)
                           #error HDF5 is serial or too old
                           #endif]],
                         [[return MPI_Init(0, 0) + H5Pset_fapl_mpio(0, MPI_COMM_WORLD, MPI_INFO_NULL);]])],
        [AS_IF([test "OVL_MPI_LOADED" = "$ovl_our_mpi"], [ovl_hdf5=yes],
               [ovl_hdf5_lack="the parallel HDF5 here was built with another MPI"])])
    CPPFLAGS=$ovl_cppflags LIBS=$ovl_libs])
])

# OVL_HDF5_TRY_ROOT(DIR)
AC_DEFUN([OVL_HDF5_TRY_ROOT], [
for ovl_dir in lib lib64; do
    AS_IF([test -f "$1/include/hdf5.h" && test -d "$1/$ovl_dir"],
          [OVL_HDF5_TRY(["-I$1/include"], ["-L$1/$ovl_dir -Wl,-rpath,$1/$ovl_dir -lhdf5"])])
done
])

# OVL_HDF5: a parallel HDF5 for the MPI in use. Call it after OVL_MPI.
AC_DEFUN([OVL_HDF5], [
AC_ARG_WITH([hdf5],
    [AS_HELP_STRING([--with-hdf5@<:@=DIR@:>@],
                    [use parallel HDF5, 1.10.2 or later, for checkpoints and .h5 files @<:@if found@:>@])],
    [], [with_hdf5=auto])
AC_ARG_VAR([HDF5_CFLAGS], [compiler flags for parallel HDF5, instead of a search])
AC_ARG_VAR([HDF5_LIBS], [linker flags for parallel HDF5, instead of a search])

ovl_hdf5=no ovl_hdf5_lack="no parallel HDF5, 1.10.2 or later, was found for this MPI"
AS_IF([test "$with_hdf5" != no], [
    AC_MSG_CHECKING([for parallel HDF5])
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]], [[return MPI_Init(0, 0);]])],
                   [ovl_our_mpi=OVL_MPI_LOADED])
    AS_IF([test "$with_hdf5" != yes && test "$with_hdf5" != auto && test "$with_hdf5" != /usr],
          [OVL_HDF5_TRY_ROOT([$with_hdf5])],
          [test -n "$HDF5_CFLAGS$HDF5_LIBS"],
          [OVL_HDF5_TRY(["$HDF5_CFLAGS"], ["${HDF5_LIBS:--lhdf5}"])],
          [for ovl_root in $HDF5_ROOT $HDF5_DIR; do
               OVL_HDF5_TRY_ROOT([$ovl_root])
           done
           for ovl_package in hdf5-mpich hdf5-openmpi hdf5; do
               AS_IF([$PKG_CONFIG --exists $ovl_package 2>/dev/null],
                     [OVL_HDF5_TRY([`$PKG_CONFIG --cflags-only-I $ovl_package`],
                                   ["`$PKG_CONFIG --libs-only-L $ovl_package` -lhdf5"])])
           done
           OVL_HDF5_TRY([], [-lhdf5])])
    AC_MSG_RESULT([$ovl_hdf5])
])

AS_IF([test "$ovl_hdf5" = yes],
      [ovl_hdf5_summary=yes
       AC_DEFINE([OVL_HAVE_HDF5], [1], [Whether liboverlap-io has HDF5.])],
      [test "$with_hdf5" != auto && test "$with_hdf5" != no],
      [AC_MSG_ERROR([$ovl_hdf5_lack; install libhdf5-mpich-dev or libhdf5-openmpi-dev to match $CC, or give --with-hdf5=DIR])],
      [HDF5_CFLAGS= HDF5_LIBS= ovl_hdf5_summary="no: no checkpoints, .h5 or netCDF files"
       test "$with_hdf5" = no || ovl_hdf5_summary="$ovl_hdf5_summary ($ovl_hdf5_lack)"])
AM_CONDITIONAL([HAVE_HDF5], [test "$ovl_hdf5" = yes])
])
