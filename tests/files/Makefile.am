# Tests of the files that liboverlap-io reads and writes, and of options' values. tests/launch
# explains these names.
file_tests = \
	tests/npy-cpu-1.mpi tests/npy-cpu-4.mpi tests/npy_table-cpu-2.mpi tests/npy_inputs-cpu.app \
	tests/pictures-cpu-1.mpi tests/pictures-cpu-4.mpi tests/comma_locale-cpu-1.mpi \
	tests/option_values.unit tests/replay_npy.unit tests/replay_values.unit \
	tests/npy-gpu-1.mpi tests/pictures-gpu-2.mpi
$(file_tests):
TESTS += $(file_tests)

with_io = lib/liboverlap-io.la lib/liboverlap.la

check_PROGRAMS += tests/copy_arrays tests/replay_npy tests/replay_values
tests_copy_arrays_SOURCES = tests/files/copy_arrays.c
tests_copy_arrays_LDADD = $(with_io)
tests_replay_npy_SOURCES = tests/files/replay.c tests/files/fuzz.h tests/files/fuzz_npy.c
tests_replay_npy_LDADD = lib/libio.la lib/libshared.la lib/liboverlap.la
tests_replay_values_SOURCES = tests/files/replay.c tests/files/fuzz_values.c apps/common/values.c

if HAVE_CHECK
check_PROGRAMS += tests/comma_locale tests/npy tests/npy_table tests/option_values
tests_comma_locale_SOURCES = tests/files/comma_locale.c apps/common/values.c $(harness)
tests_comma_locale_LDADD = $(with_io) $(CHECK_LIBS)
EXTRA_tests_comma_locale_DEPENDENCIES = tests/locales/made
tests_npy_SOURCES = tests/files/npy.c $(harness)
tests_npy_LDADD = $(with_io) $(CHECK_LIBS)
tests_npy_table_SOURCES = tests/files/npy_table.c $(harness)
tests_npy_table_LDADD = $(with_io) $(CHECK_LIBS)
tests_option_values_SOURCES = tests/files/option_values.c apps/common/values.c $(harness)
tests_option_values_LDADD = lib/liboverlap.la $(CHECK_LIBS)
if HAVE_PNG
check_PROGRAMS += tests/pictures
tests_pictures_SOURCES = tests/files/pictures.c $(harness)
tests_pictures_LDADD = $(with_io) $(PNG_LIBS) $(CHECK_LIBS)
endif
endif

# localedef fails for the categories that are left out, but writes the locale.
tests/locales/made: tests/files/comma.locale
	$(AM_V_GEN)$(MKDIR_P) tests/locales && \
		localedef -c -i $(srcdir)/tests/files/comma.locale tests/locales/comma >$@ 2>&1 || :

# `make fuzz` runs each harness under libFuzzer. The inputs that it finds stay in tests/fuzz/.
FUZZ_CC = clang
FUZZ_SECONDS = 180
fuzz: fuzz-npy fuzz-values
fuzz-npy: tests/files/fuzz_npy.c lib/io/npy_format.c lib/io/array.c lib/io/element.c \
	lib/core/status.c lib/core/text.c
fuzz-values: tests/files/fuzz_values.c apps/common/values.c
fuzz-npy fuzz-values:
	$(MKDIR_P) tests/fuzz/$@.inputs
	$(FUZZ_CC) -std=c11 -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		$(AM_CPPFLAGS) $(MPI_CPPFLAGS) -o tests/fuzz/$@ $^ -lm
	target=$@ && tests/fuzz/$@ -max_total_time=$(FUZZ_SECONDS) -max_len=1024 -use_value_profile=1 \
		-artifact_prefix=tests/fuzz/ tests/fuzz/$@.inputs $(srcdir)/tests/files/seeds/$${target#fuzz-}

clean-local: clean-file-tests
clean-file-tests:
	rm -rf tests/locales tests/fuzz
.PHONY: fuzz fuzz-npy fuzz-values clean-file-tests

EXTRA_DIST += tests/files/comma.locale tests/files/npy_inputs.py tests/files/seeds
