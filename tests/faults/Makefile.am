# What cuts across the library: refusals, limits, failing calls, growth and the order of streams.
tests += $(call mpi,creation,cpu-1) $(call mpi,refusals,cpu-2 gpu-2) \
	$(call mpi,limits,cpu-1 gpu-1) $(call mpi,injection,cpuloop-1 cpu-2 ncclloop-1 peerloop-1) \
	$(call mpi,growth,cpuloop-1 ncclloop-1 peerloop-1) \
	$(call mpi,stream_order,cpu-1 cpu-2 gpuloop-1 ncclloop-1 peerloop-1) \
	$(call mpi,queued_runs,cpu-1 cpu-3 gpu-1 gpu-2 ncclloop-1 nccl-2 peerloop-1 peer-2)

test_programs += tests/faults/creation tests/faults/growth tests/faults/injection \
	tests/faults/limits tests/faults/queued_runs tests/faults/refusals tests/faults/stream_order
tests_faults_growth_SOURCES = tests/faults/growth.c tests/faults/typical.c
tests_faults_growth_LDADD = lib/libio.la $(with_internals)
tests_faults_injection_SOURCES = tests/faults/injection.c tests/faults/injector.c \
	tests/faults/injector_mpi.c tests/faults/injector_tables.c tests/faults/typical.c
tests_faults_injection_LDADD = lib/libio.la $(with_internals)
tests_faults_injection_LDFLAGS = \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup,--wrap=posix_memalign,--wrap=free \
	-Wl,--wrap=pthread_create,--wrap=MPI_Isend,--wrap=MPI_Irecv,--wrap=MPI_Test,--wrap=MPI_Iprobe \
	-Wl,--wrap=MPI_Ibarrier,--wrap=MPI_Ibcast,--wrap=MPI_Iallreduce,--wrap=MPI_Iallgather \
	-Wl,--wrap=MPI_Comm_idup,--wrap=MPI_Comm_split_type,--wrap=MPI_Comm_free \
	-Wl,--wrap=ovl_cpu_device,--wrap=ovl_cuda_device,--wrap=ovl_thread_finish \
	-Wl,--wrap=ovl_cpu_codegen,--wrap=ovl_cuda_codegen,--wrap=ovl_thread_start_with \
	-Wl,--wrap=ovl_mpi_transport,--wrap=ovl_nccl_transport,--wrap=ovl_peer_transport
tests_faults_stream_order_SOURCES = tests/faults/stream_order.c tests/faults/lag.c
tests_faults_stream_order_LDADD = $(with_internals)
tests_faults_stream_order_LDFLAGS = -Wl,--wrap=ovl_cpu_device,--wrap=ovl_cuda_device \
	-Wl,--wrap=ovl_cpu_codegen,--wrap=ovl_cuda_codegen
tests_faults_queued_runs_SOURCES = tests/faults/queued_runs.c tests/faults/lag.c
tests_faults_queued_runs_LDADD = $(with_internals)
tests_faults_queued_runs_LDFLAGS = $(tests_faults_stream_order_LDFLAGS) \
	-Wl,--wrap=MPI_Iallreduce,--wrap=ovl_halo_fill_seams
