tests += $(call mpi,restarts,cpu-4 gpu-2 ncclloop-1) $(call mpi,checkpoint_fields,cpu-4 gpu-1) \
	$(call mpi,staged_restarts,cpu-4 gpu-2) \
	$(call mpi,checkpoint_damage,cpu-1) $(call mpi,checkpoint_disk,cpu-2) \
	$(call app,checkpoint_format,cpu) $(call app,hdf5_inputs,cpu) $(call app,hdf5_outputs,cpu)

check_PROGRAMS += tests/io/hdf5/save_samples

if HAVE_HDF5
test_programs += tests/io/hdf5/checkpoint_damage tests/io/hdf5/checkpoint_disk \
	tests/io/hdf5/checkpoint_fields tests/io/hdf5/restarts tests/io/hdf5/staged_restarts
saving = tests/io/hdf5/saving.c
tests_io_hdf5_checkpoint_damage_SOURCES = tests/io/hdf5/checkpoint_damage.c $(saving)
tests_io_hdf5_checkpoint_disk_SOURCES = tests/io/hdf5/checkpoint_disk.c tests/io/hdf5/wave.c $(saving)
tests_io_hdf5_checkpoint_disk_LDADD = $(LDADD) $(HDF5_LIBS)
tests_io_hdf5_checkpoint_disk_LDFLAGS = -export-dynamic
tests_io_hdf5_checkpoint_fields_SOURCES = tests/io/hdf5/checkpoint_fields.c $(saving)
tests_io_hdf5_checkpoint_fields_LDADD = $(LDADD) $(HDF5_LIBS)
tests_io_hdf5_restarts_SOURCES = tests/io/hdf5/restarts.c tests/io/hdf5/wave.c $(saving)
tests_io_hdf5_staged_restarts_SOURCES = tests/io/hdf5/staged_restarts.c $(saving)
endif

EXTRA_DIST += tests/io/hdf5/version1.h5 tests/io/hdf5/version2.h5
