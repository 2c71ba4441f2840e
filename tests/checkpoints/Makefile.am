# Tests of checkpoints and of other HDF5 files. tests/launch explains these names.
checkpoint_tests = \
	tests/restarts-cpu-4.mpi tests/checkpoint_fields-cpu-4.mpi tests/checkpoint_damage-cpu-1.mpi \
	tests/checkpoint_disk-cpu-2.mpi tests/checkpoint_format-cpu.app tests/hdf5_inputs-cpu.app \
	tests/hdf5_outputs-cpu.app \
	tests/restarts-gpu-2.mpi tests/restarts-ncclloop-1.mpi tests/checkpoint_fields-gpu-1.mpi
$(checkpoint_tests):
TESTS += $(checkpoint_tests)

check_PROGRAMS += tests/save_samples
tests_save_samples_SOURCES = tests/checkpoints/save_samples.c
tests_save_samples_LDADD = lib/liboverlap-io.la lib/liboverlap.la

if HAVE_CHECK
if HAVE_HDF5
check_PROGRAMS += tests/checkpoint_damage tests/checkpoint_disk tests/checkpoint_fields \
	tests/restarts
scratch = tests/checkpoints/scratch.c tests/checkpoints/scratch.h $(harness)
saved_wave = tests/checkpoints/wave.c tests/checkpoints/wave.h $(scratch)
with_checkpoints = lib/liboverlap-io.la lib/liboverlap.la $(CHECK_LIBS)
tests_checkpoint_damage_SOURCES = tests/checkpoints/damage.c $(scratch)
tests_checkpoint_damage_LDADD = $(with_checkpoints)
tests_checkpoint_disk_SOURCES = tests/checkpoints/disk.c $(saved_wave)
tests_checkpoint_disk_LDADD = $(with_checkpoints) $(HDF5_LIBS)
tests_checkpoint_disk_LDFLAGS = -export-dynamic
tests_checkpoint_fields_SOURCES = tests/checkpoints/fields.c $(scratch)
tests_checkpoint_fields_LDADD = $(with_checkpoints) $(HDF5_LIBS)
tests_restarts_SOURCES = tests/checkpoints/restarts.c $(saved_wave)
tests_restarts_LDADD = $(with_checkpoints)
endif
endif

EXTRA_DIST += \
	tests/checkpoints/checkpoint_format.py tests/checkpoints/hdf5_inputs.py \
	tests/checkpoints/hdf5_outputs.py tests/checkpoints/hdf5_support.py \
	tests/checkpoints/version1.h5 tests/checkpoints/version2.h5
