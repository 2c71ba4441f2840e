# Tests of runs that must stop. tests/launch explains these names.
deadline_tests = \
	tests/timeouts-cpu-4.mpi tests/divergence-cpu-2.mpi \
	tests/timeouts-gpu-2.mpi tests/timeouts-nccl-2.mpi tests/cuda_timeouts-nccl-2.mpi \
	tests/divergence-ncclloop-1.mpi
$(deadline_tests):
TESTS += $(deadline_tests)

if HAVE_CHECK
stage = tests/deadlines/stage.c tests/deadlines/stage.h $(harness)
check_PROGRAMS += tests/divergence tests/timeouts
tests_divergence_SOURCES = tests/deadlines/divergence.c $(harness)
tests_divergence_LDADD = lib/liboverlap.la $(CHECK_LIBS)
tests_timeouts_SOURCES = tests/deadlines/timeouts.c $(stage)
tests_timeouts_LDADD = lib/libinternal.la $(CHECK_LIBS)

if HAVE_NCCL
check_PROGRAMS += tests/cuda_timeouts
tests_cuda_timeouts_SOURCES = tests/deadlines/cuda_timeouts.c $(stage)
tests_cuda_timeouts_LDADD = lib/libinternal.la $(CHECK_LIBS) $(CUDART_LIBS)
tests_cuda_timeouts_LDFLAGS = -Wl,--wrap=ovl_group_broadcast
endif
endif
