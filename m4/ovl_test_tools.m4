# OVL_TEST_TOOLS: Check and a Python with NumPy. The tests that need one skip without it.
AC_DEFUN([OVL_TEST_TOOLS], [
PKG_CHECK_MODULES([CHECK], [check >= 0.13], [ovl_check=yes], [ovl_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$ovl_check" = yes])
dnl This keeps Automake from reading the list of tests, as it cannot expand make's functions.
AC_SUBST([ALL_TESTS], ['$(all_tests)'])

AC_ARG_VAR([PYTHON], [Python 3 with NumPy, for the tests of the apps])
AC_MSG_CHECKING([for a Python with NumPy])
ovl_numpy=no
for ovl_python in $PYTHON python3 /usr/bin/python3; do
    AS_IF(["$ovl_python" -c 'import numpy' 2>/dev/null], [PYTHON=$ovl_python ovl_numpy=yes; break])
done
AC_MSG_RESULT([$ovl_numpy])
: "${PYTHON:=python3}"
ovl_tests_summary="Check: $ovl_check; NumPy: $ovl_numpy"
])
