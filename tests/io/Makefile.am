tests += $(call mpi,npy,cpu-1 cpu-4 gpu-1) $(call mpi,npy_table,cpu-2) $(call app,npy_inputs,cpu) \
	$(call mpi,pictures,cpu-1 cpu-4 gpu-2) $(call mpi,comma_locale,cpu-1) $(call unit,replay_npy) \
	$(call mpi,bands,cpu-4) $(call mpi,large_writes,cpu-4 gpu-2)

check_PROGRAMS += tests/io/copy_arrays tests/io/replay_npy
tests_io_replay_npy_SOURCES = tests/support/replay.c tests/io/fuzz_npy.c
tests_io_replay_npy_LDADD = lib/libio.la lib/libshared.la lib/liboverlap.la
fuzz-npy: tests/io/fuzz_npy.c lib/io/npy_format.c lib/io/array.c lib/io/element.c \
	lib/core/status.c lib/core/text.c

test_programs += tests/io/comma_locale tests/io/npy tests/io/npy_table
tests_io_comma_locale_SOURCES = tests/io/comma_locale.c apps/common/values.c

test_programs += tests/io/bands tests/io/large_writes
tests_io_bands_LDADD = $(test_support) lib/libio.la lib/libshared.la lib/liboverlap.la $(CHECK_LIBS)
tests_io_bands_LDFLAGS = -Wl,--wrap=malloc
tests_io_large_writes_LDFLAGS = -export-dynamic

if HAVE_PNG
test_programs += tests/io/pictures
tests_io_pictures_LDADD = $(LDADD) $(PNG_LIBS)
endif

EXTRA_DIST += tests/io/seeds
