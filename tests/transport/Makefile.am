tests += $(call mpi,delay,cpu-2 cpuloop-1 gpuloop-1 ncclloop-1 nccl-2) \
	$(call mpi,cluster_network,cpu-2 nccl-2)

test_programs += tests/transport/cluster_network tests/transport/delay
tests_transport_cluster_network_LDADD = $(with_internals)
tests_transport_cluster_network_LDFLAGS = -Wl,--wrap=MPI_Iprobe
