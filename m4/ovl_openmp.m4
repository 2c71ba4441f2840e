# OVL_OPENMP: the CPU back end's threads.
AC_DEFUN([OVL_OPENMP], [
AC_OPENMP
AS_IF([test -z "$OPENMP_CFLAGS"],
      [AC_MSG_ERROR([the CPU back end needs OpenMP; with clang, install libomp-dev])])
])
