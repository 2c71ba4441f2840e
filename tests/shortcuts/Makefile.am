# Tests of the calls and macros that stand for several others. tests/launch explains these names.
shortcut_tests = tests/shorthand-cpu-3.mpi tests/must-cpu.app \
	tests/shorthand-ncclloop-1.mpi tests/shorthand-nccl-2.mpi
$(shortcut_tests):
TESTS += $(shortcut_tests)

check_PROGRAMS += tests/failing
tests_failing_SOURCES = tests/shortcuts/failing.c
tests_failing_LDADD = lib/liboverlap.la

if HAVE_CHECK
check_PROGRAMS += tests/shorthand
tests_shorthand_SOURCES = tests/shortcuts/shorthand.c $(arrays)
tests_shorthand_LDADD = lib/liboverlap.la $(CHECK_LIBS)
endif

EXTRA_DIST += tests/shortcuts/must.py
