# OVL_FORTRAN_TRY(FLAGS): whether FC builds a program with these, and with what the module needs of
# Fortran 2008 and of MPI.
AC_DEFUN([OVL_FORTRAN_TRY],
         [$FC $FCFLAGS $1 $FORTRAN_SANITIZERS $LDFLAGS conftest.f90 -o conftest$EXEEXT \
          >&AS_MESSAGE_LOG_FD 2>&1])

# OVL_FORTRAN_FIND: sets FC and FORTRAN_MODULE_FLAG, or else ovl_fortran_lack.
AC_DEFUN([OVL_FORTRAN_FIND], [
ovl_wrappers=$FC
AS_IF([test -z "$FC"], [
    for ovl_name in mpifort mpif90; do
        AS_CASE([$CC], [*mpicc*],
                [ovl_name=`AS_ECHO(["$CC"]) | sed "s/\(.*\)mpicc\([[^ ]]*\).*/\1$ovl_name\2/; s/.* //"`])
        AS_IF([test -z "$FC" && command -v "$ovl_name" >/dev/null], [FC=$ovl_name])
        ovl_wrappers="${ovl_wrappers:+$ovl_wrappers or }$ovl_name"
    done])
cat >conftest.f90 <<'END'
module conftest_module
contains
    logical function dense(a)
        real, pointer, intent(in) :: a(:)
        dense = is_contiguous(a)
    end function
end module
program conftest
    use conftest_module
    use mpi_f08
    real, target :: a(2) = 0
    if (dense(a)) call MPI_Init()
end program
END
mkdir -p conftest.modules
ovl_fortran_lack="$FC cannot build Fortran 2008 with mpi_f08; see config.log"
for FORTRAN_MODULE_FLAG in -J -module; do
    AS_IF([test -z "$FC"], [ovl_fortran_lack="$ovl_wrappers was not found"],
          [OVL_FORTRAN_TRY([$FORTRAN_MODULE_FLAG conftest.modules]) &&
           test -f conftest.modules/conftest_module.mod], [ovl_fortran_lack=; break])
done
dnl Two MPIs link well together, and then crash.
AS_IF([test -z "$ovl_fortran_lack"], [
    ovl_their_mpi=OVL_MPI_LOADED
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]], [[return MPI_Init(0, 0);]])],
                   [test "OVL_MPI_LOADED" = "$ovl_their_mpi" ||
                    ovl_fortran_lack="$FC belongs to another MPI than $CC"])])
rm -rf conftest.f90 conftest.modules conftest_module.mod conftest$EXEEXT
])

# OVL_FORTRAN: the Fortran compiler of the MPI in use. Call it after OVL_MPI. AC_PROG_FC would have
# libtool set itself up for Fortran, which a static library does not need.
AC_DEFUN([OVL_FORTRAN], [
AC_ARG_WITH([fortran],
    [AS_HELP_STRING([--with-fortran], [build the Fortran module @<:@if a compiler is found@:>@])],
    [], [with_fortran=auto])
AC_ARG_VAR([FC], [MPI's Fortran compiler, such as mpifort])
AC_ARG_VAR([FCFLAGS], [Fortran compiler flags; by default the -O and -g of CFLAGS])
AS_CASE([$with_fortran], [yes|no|auto], [],
        [AC_MSG_ERROR([--with-fortran takes no value; name the compiler with FC=$with_fortran])])

ovl_fcflags= FORTRAN_SANITIZERS=
for ovl_word in $CFLAGS; do
    case $ovl_word in
    -O | -O[[0-3]] | -g | -g[[0-3]]) ovl_fcflags="${ovl_fcflags:+$ovl_fcflags }$ovl_word" ;;
    -fsanitize=* | -fno-sanitize*) FORTRAN_SANITIZERS="$FORTRAN_SANITIZERS $ovl_word" ;;
    esac
done
: "${FCFLAGS=$ovl_fcflags}"

ovl_fortran=no ovl_fortran_summary=no
AS_IF([test "$with_fortran" != no], [
    AC_MSG_CHECKING([for a Fortran 2008 compiler with mpi_f08])
    OVL_FORTRAN_FIND
    AS_IF([test -z "$ovl_fortran_lack"], [ovl_fortran=yes ovl_fortran_summary="$FC $FCFLAGS"],
          [ovl_fortran_summary="no ($ovl_fortran_lack)"])
    AC_MSG_RESULT([$ovl_fortran])
    AS_IF([test "$ovl_fortran:$with_fortran" = no:yes],
          [AC_MSG_ERROR([$ovl_fortran_lack. Install gfortran, or set FC to the mpifort that goes with $CC])])
])

AS_IF([test "$ovl_fortran" = yes], [
    AC_COMPUTE_INT([ovl_comm_bytes], [sizeof(MPI_Comm)], [[#include <mpi.h>]],
                   [AC_MSG_ERROR([cannot find the size of MPI_Comm])])
    FORTRAN_FLAGS="-fPIC -DOVL_COMM_BYTES=$ovl_comm_bytes"
    AS_IF([$FC --version 2>/dev/null | grep 'GNU Fortran' >/dev/null],
          [FORTRAN_FLAGS="-std=f2008 -Wall -ffp-contract=off $FORTRAN_FLAGS"
           FORTRAN_CALLBACK_FLAGS=-Wno-unused-dummy-argument])
    dnl For the package files, as in OVL_MPI.
    for ovl_word in `$FC -show 2>/dev/null`; do
        case $ovl_word in
        -I/*) MPI_FORTRAN_INCLUDEDIRS="$MPI_FORTRAN_INCLUDEDIRS ${ovl_word@%:@-I}" ;;
        -L/* | -l?*) MPI_FORTRAN_LIBS="$MPI_FORTRAN_LIBS $ovl_word" ;;
        esac
    done
])
AC_SUBST([FORTRAN_FLAGS])
AC_SUBST([FORTRAN_CALLBACK_FLAGS])
AC_SUBST([FORTRAN_MODULE_FLAG])
AC_SUBST([FORTRAN_SANITIZERS])
AC_SUBST([MPI_FORTRAN_INCLUDEDIRS])
AC_SUBST([MPI_FORTRAN_LIBS])
AM_CONDITIONAL([HAVE_FORTRAN], [test "$ovl_fortran" = yes])
])
