# What a cluster would show, with mocks in its place. tests/launch explains these names.
cluster_tests = \
	tests/cluster_gpus-cpu-1.mpi tests/cluster_gpus-cpu-3.mpi tests/cluster_network-cpu-2.mpi \
	tests/cluster_network-nccl-2.mpi
$(cluster_tests):
TESTS += $(cluster_tests)

if HAVE_CHECK
check_PROGRAMS += tests/cluster_network
tests_cluster_network_SOURCES = tests/cluster/network.c $(harness)
tests_cluster_network_LDADD = lib/libinternal.la $(CHECK_LIBS)
tests_cluster_network_LDFLAGS = -Wl,--wrap=MPI_Iprobe
if HAVE_CUDA
check_PROGRAMS += tests/cluster_gpus
tests_cluster_gpus_SOURCES = tests/cluster/gpus.c $(harness)
tests_cluster_gpus_LDADD = lib/libinternal.la $(CHECK_LIBS)
tests_cluster_gpus_LDFLAGS = -export-dynamic \
	-Wl,--wrap=ovl_driver_open,--wrap=ovl_cuda_load_builtin,--wrap=MPI_Get_library_version
endif
endif
