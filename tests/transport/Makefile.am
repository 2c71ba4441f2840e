tests += $(call mpi,delay,cpu-2 cpuloop-1 gpuloop-1 ncclloop-1 nccl-2 peerloop-1) \
	$(call mpi,cluster_network,cpu-2 nccl-2)

test_programs += tests/transport/cluster_network tests/transport/delay
tests_transport_cluster_network_LDADD = $(with_internals)
tests_transport_cluster_network_LDFLAGS = -Wl,--wrap=MPI_Iprobe

tests += $(call mpi,peer,peerloop-1 peer-2 peer-3 peernodes-4) $(call mpi,shared_peer,cpuloop-1 cpu-4) \
	$(call mpi,shared_halos,cpu-4 cpuloop-1) $(call mpi,shared_sums,cpu-3) \
	$(call mpi,shared_rounds,cpu-4) $(call app,mailbox_model,cpu)
EXTRA_DIST += tests/transport/mailbox.pml
test_programs += tests/transport/peer tests/transport/shared_peer tests/transport/shared_halos \
	tests/transport/shared_sums tests/transport/shared_rounds
tests_transport_peer_SOURCES = tests/transport/peer.c tests/comm/stage.c
tests_transport_peer_LDADD = $(with_internals)

# Other folders' tests, over the peer transport on the host.
shared_host = -Wl,--wrap=ovl_cpu_device
tests_transport_shared_peer_SOURCES = $(tests_transport_peer_SOURCES) tests/transport/shared_host.c
tests_transport_shared_peer_LDADD = $(with_internals)
tests_transport_shared_peer_LDFLAGS = $(shared_host)
tests_transport_shared_halos_SOURCES = tests/halo/property.c tests/transport/shared_host.c
tests_transport_shared_halos_LDADD = $(with_internals)
tests_transport_shared_halos_LDFLAGS = $(shared_host)
tests_transport_shared_sums_SOURCES = tests/reduce/reduce.c tests/transport/shared_host.c
tests_transport_shared_sums_LDADD = $(with_internals)
tests_transport_shared_sums_LDFLAGS = $(shared_host)
tests_transport_shared_rounds_SOURCES = tests/stencil/rounds.c tests/transport/shared_host.c
tests_transport_shared_rounds_LDADD = $(with_internals)
tests_transport_shared_rounds_LDFLAGS = $(tests_stencil_rounds_LDFLAGS) $(shared_host)
