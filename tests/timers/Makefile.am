# Tests of the timers, the report and the simulation. tests/launch explains these names.
timer_tests = \
	tests/phases-cpu-3.mpi tests/simulation-cpu-1.mpi tests/run_report-cpu.app \
	tests/phases-ncclloop-1.mpi tests/phases-nccl-2.mpi tests/phases-gpu-2.mpi \
	tests/simulation-nccl-1.mpi tests/run_report-gpu.app
$(timer_tests):
TESTS += $(timer_tests)

check_PROGRAMS += tests/reporter
tests_reporter_SOURCES = tests/timers/reporter.c
tests_reporter_LDADD = lib/liboverlap.la

if HAVE_CHECK
workload = tests/timers/workload.c tests/timers/workload.h $(harness)
check_PROGRAMS += tests/phases tests/simulation
tests_simulation_SOURCES = tests/timers/simulation.c $(workload)
tests_simulation_LDADD = lib/liboverlap.la $(CHECK_LIBS)
tests_phases_SOURCES = tests/timers/phases.c $(workload)
tests_phases_LDADD = lib/libinternal.la $(CHECK_LIBS)
endif

if HAVE_CUDA
check_DATA += tests/profiler.so
tests/profiler.so: tests/timers/profiler.c
	$(AM_V_CC)$(MKDIR_P) tests && $(CC) $(CUDA_CPPFLAGS) -std=gnu11 -fPIC -shared -Wl,--as-needed \
		-o $@ $(srcdir)/tests/timers/profiler.c
CLEANFILES += tests/profiler.so
endif

EXTRA_DIST += tests/timers/profiler.c tests/timers/run_report.py
