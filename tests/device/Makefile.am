tests += $(call unit,host_memory) $(call mpi,cluster_gpus,cpu-1 cpu-3)

test_programs += tests/device/host_memory
tests_device_host_memory_LDADD = $(with_internals)

if HAVE_CUDA
test_programs += tests/device/cluster_gpus
tests_device_cluster_gpus_LDADD = $(with_internals)
tests_device_cluster_gpus_LDFLAGS = -export-dynamic \
	-Wl,--wrap=ovl_driver_open,--wrap=ovl_cuda_load_builtin,--wrap=MPI_Get_library_version
endif
