tests += $(call mpi,phases,cpu-3 gpu-2 ncclloop-1 nccl-2 peerloop-1) $(call mpi,simulation,cpu-1 nccl-1) \
	$(call mpi,simulated_saves,cpu-1) $(call app,run_report,cpu gpu)

check_PROGRAMS += tests/observe/reporter
test_programs += tests/observe/phases tests/observe/simulated_saves tests/observe/simulation
tests_observe_phases_SOURCES = tests/observe/phases.c tests/observe/workload.c
tests_observe_phases_LDADD = $(with_internals)
tests_observe_simulation_SOURCES = tests/observe/simulation.c tests/observe/workload.c

if HAVE_CUDA
check_DATA += tests/observe/profiler.so
endif
EXTRA_DIST += tests/observe/profiler.c
