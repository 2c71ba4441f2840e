# Tests of the files that liboverlap-io reads and writes. tests/launch explains these names.
file_tests = tests/npy-cpu-1.mpi tests/npy-cpu-4.mpi tests/npy_table-cpu-2.mpi tests/npy-gpu-1.mpi
$(file_tests):
TESTS += $(file_tests)

if HAVE_CHECK
check_PROGRAMS += tests/npy tests/npy_table
tests_npy_SOURCES = tests/files/npy.c $(harness)
tests_npy_LDADD = lib/liboverlap-io.la lib/liboverlap.la $(CHECK_LIBS)
tests_npy_table_SOURCES = tests/files/npy_table.c $(harness)
tests_npy_table_LDADD = lib/liboverlap-io.la lib/liboverlap.la $(CHECK_LIBS)
endif
