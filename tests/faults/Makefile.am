# Tests of disagreement, limits, odd surroundings and failing calls. tests/launch explains the names.
fault_tests = \
	tests/cache_safety.unit tests/host_memory.unit tests/agreement-cpu-3.mpi tests/budget-cpu-2.mpi \
	tests/compiler-cpu-1.mpi tests/limits-cpu-1.mpi tests/locale-cpu-1.mpi \
	tests/injection-cpuloop-1.mpi tests/injection-cpu-2.mpi tests/growth-cpuloop-1.mpi \
	tests/budget-gpu-2.mpi tests/limits-gpu-1.mpi tests/injection-ncclloop-1.mpi \
	tests/growth-ncclloop-1.mpi
$(fault_tests):
TESTS += $(fault_tests)

if HAVE_CHECK
own_folder = tests/faults/scratch.c tests/faults/scratch.h $(harness)
typical = tests/faults/typical.c tests/faults/typical.h $(own_folder)

check_PROGRAMS += tests/agreement tests/budget tests/cache_safety tests/compiler tests/growth \
	tests/host_memory tests/injection tests/limits tests/locale
tests_agreement_SOURCES = tests/faults/agreement.c $(harness)
tests_agreement_LDADD = lib/liboverlap.la $(CHECK_LIBS)
tests_budget_SOURCES = tests/faults/budget.c $(harness)
tests_budget_LDADD = lib/libinternal.la $(CHECK_LIBS)
tests_cache_safety_SOURCES = tests/faults/cache_safety.c $(own_folder)
tests_cache_safety_LDADD = lib/libinternal.la $(CHECK_LIBS)
tests_compiler_SOURCES = tests/faults/compiler.c $(own_folder)
tests_compiler_LDADD = lib/liboverlap.la $(CHECK_LIBS)
tests_growth_SOURCES = tests/faults/growth.c $(typical)
tests_growth_LDADD = lib/libio.la lib/libinternal.la $(CHECK_LIBS)
tests_host_memory_SOURCES = tests/faults/host_memory.c $(own_folder)
tests_host_memory_LDADD = lib/libinternal.la $(CHECK_LIBS)
tests_injection_SOURCES = tests/faults/injection.c tests/faults/injector.c tests/faults/injector.h \
	tests/faults/injector_mpi.c tests/faults/injector_tables.c $(typical)
tests_injection_LDADD = lib/libio.la lib/libinternal.la $(CHECK_LIBS)
tests_injection_LDFLAGS = \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup,--wrap=posix_memalign,--wrap=free \
	-Wl,--wrap=pthread_create,--wrap=MPI_Isend,--wrap=MPI_Irecv,--wrap=MPI_Test,--wrap=MPI_Iprobe \
	-Wl,--wrap=MPI_Ibarrier,--wrap=MPI_Ibcast,--wrap=MPI_Iallreduce,--wrap=MPI_Iallgather \
	-Wl,--wrap=MPI_Comm_idup,--wrap=MPI_Comm_split_type,--wrap=MPI_Comm_free \
	-Wl,--wrap=ovl_cpu_device,--wrap=ovl_cuda_device,--wrap=ovl_thread_finish \
	-Wl,--wrap=ovl_mpi_transport,--wrap=ovl_nccl_transport
tests_limits_SOURCES = tests/faults/limits.c $(harness)
tests_limits_LDADD = lib/liboverlap.la $(CHECK_LIBS)
tests_locale_SOURCES = tests/faults/locale.c $(own_folder)
tests_locale_LDADD = lib/libinternal.la $(CHECK_LIBS)
endif
