tests += $(call mpi,locale,cpu-1) $(call app,must,cpu)

check_PROGRAMS += tests/core/failing
test_programs += tests/core/locale
tests_core_locale_LDADD = $(with_internals)
