# OVL_PYTHON: where the package overlap is installed. Nothing is built, so it needs no Python.
# By default that is the folder under the prefix in which PYTHON looks, or would look.
AC_DEFUN([OVL_PYTHON], [
AC_REQUIRE([OVL_TEST_TOOLS])
AC_ARG_WITH([python-dir],
    [AS_HELP_STRING([--with-python-dir=DIR],
        [install the Python package in DIR @<:@PREFIX/lib/pythonX.Y/site-packages@:>@])],
    [], [with_python_dir=yes])
AS_CASE([$with_python_dir], [no], [ovl_python_summary=no], [yes], [
    AS_IF([test "$prefix" = NONE], [ovl_prefix=$ac_default_prefix], [ovl_prefix=$prefix])
    ovl_site=`"$PYTHON" -c 'import os, site, sys
folders = (os.path.relpath(folder, sys.argv[[1]]) for folder in site.getsitepackages())
usual = "lib/python%d.%d/site-packages" % sys.version_info[[:2]]
print(next((folder for folder in folders if folder.startswith("lib")), usual))' \
        "$ovl_prefix" 2>/dev/null` || ovl_site=lib/python3/site-packages
    pythondir='${prefix}'/$ovl_site ovl_python_summary=$ovl_prefix/$ovl_site],
    [/* | '$'*], [pythondir=$with_python_dir ovl_python_summary=$with_python_dir],
    [AC_MSG_ERROR([--with-python-dir needs an absolute path])])
AC_SUBST([pythondir])
AM_CONDITIONAL([INSTALL_PYTHON], [test "$with_python_dir" != no])
])
