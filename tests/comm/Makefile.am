tests += $(call mpi,agreement,cpu-3) $(call mpi,timeouts,cpu-4 gpu-2 nccl-2 peer-2) \
	$(call mpi,cuda_timeouts,nccl-2 peer-2)

test_programs += tests/comm/agreement tests/comm/timeouts
tests_comm_timeouts_SOURCES = tests/comm/timeouts.c tests/comm/stage.c
tests_comm_timeouts_LDADD = $(with_internals)

if HAVE_NCCL
test_programs += tests/comm/cuda_timeouts
tests_comm_cuda_timeouts_SOURCES = tests/comm/cuda_timeouts.c tests/comm/stage.c
tests_comm_cuda_timeouts_LDADD = $(with_internals) $(CUDART_LIBS)
tests_comm_cuda_timeouts_LDFLAGS = -Wl,--wrap=ovl_group_broadcast
endif
