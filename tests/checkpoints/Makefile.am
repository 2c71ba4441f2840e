# Tests of checkpoints and of other HDF5 files. tests/launch explains these names.
checkpoint_tests = \
	tests/restarts-cpu-4.mpi tests/hdf5_inputs-cpu.app tests/hdf5_outputs-cpu.app \
	tests/restarts-gpu-2.mpi
$(checkpoint_tests):
TESTS += $(checkpoint_tests)

check_PROGRAMS += tests/save_samples
tests_save_samples_SOURCES = tests/checkpoints/save_samples.c
tests_save_samples_LDADD = lib/liboverlap-io.la lib/liboverlap.la

if HAVE_CHECK
if HAVE_HDF5
check_PROGRAMS += tests/restarts
scratch = tests/checkpoints/scratch.c tests/checkpoints/scratch.h $(harness)
with_hdf5 = lib/liboverlap-io.la lib/liboverlap.la $(HDF5_LIBS) $(CHECK_LIBS)
tests_restarts_SOURCES = \
	tests/checkpoints/restarts.c tests/checkpoints/wave.c tests/checkpoints/wave.h $(scratch)
tests_restarts_LDADD = $(with_hdf5)
endif
endif

EXTRA_DIST += \
	tests/checkpoints/hdf5_inputs.py tests/checkpoints/hdf5_outputs.py \
	tests/checkpoints/hdf5_support.py tests/checkpoints/version1.h5
