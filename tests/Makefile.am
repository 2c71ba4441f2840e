# tests/launch explains these names. They are no files.
unit_tests = tests/cuda_kernels.unit tests/cuda_plans.unit tests/arithmetic.unit
# These spend their time in a compiler. They go first, and fill the cache for the others.
compiling_tests = \
	tests/drawn_rules-cpu-1.mpi tests/stencil-cpu-1.mpi tests/rule_faults-cpu-1.mpi \
	tests/rule_language-cpu-1.mpi tests/rule_maths-cpu-1.mpi tests/rule_fields-cpu-1.mpi \
	tests/rule_weights-cpu-1.mpi
cpu_tests = \
	tests/stencil-cpu-2.mpi tests/stencil-cpu-3.mpi \
	tests/stencil-cpu-4.mpi tests/stencil-cpu-5.mpi tests/stencil-cpu-6.mpi \
	tests/stencil-cpuloop-1.mpi \
	tests/rounds-cpu-1.mpi tests/rounds-cpu-2.mpi tests/rounds-cpu-4.mpi \
	tests/halo-cpu-1.mpi tests/halo-cpu-2.mpi tests/halo-cpu-4.mpi tests/halo-cpuloop-2.mpi \
	tests/cases-cpu-1.mpi tests/cases-cpu-2.mpi tests/cases-cpu-3.mpi tests/cases-cpu-4.mpi \
	tests/cases-cpu-5.mpi tests/cases-cpu-6.mpi tests/cases-cpu-7.mpi tests/cases-cpu-8.mpi \
	tests/cases-cpu-9.mpi tests/cases-cpuloop-1.mpi \
	tests/property-cpu-1.mpi tests/property-cpu-2.mpi tests/property-cpu-4.mpi \
	tests/property-cpu-6.mpi tests/property-cpu-8.mpi tests/property-cpuloop-1.mpi \
	tests/kernels-cpu-1.mpi tests/kernels-cpu-4.mpi tests/kernels-cpuloop-1.mpi \
	tests/fields-cpu-1.mpi tests/fields-cpu-3.mpi tests/fields-cpu-4.mpi \
	tests/reduce-cpu-1.mpi tests/reduce-cpu-2.mpi tests/reduce-cpu-3.mpi \
	tests/reduce-cpu-4.mpi tests/reduce-cpu-6.mpi \
	tests/delay-cpu-2.mpi tests/delay-cpuloop-1.mpi tests/fill-cpu-1.mpi tests/fill-cpu-4.mpi \
	tests/large-cpu-1.mpi tests/large-cpu-4.mpi \
	tests/refusals-cpu-2.mpi tests/misuse-cpu-2.mpi tests/misuse-cpu-3.mpi \
	tests/kernel_results-cpu.app tests/kernel_options-cpu.app tests/jacobi_results-cpu.app \
	tests/jacobi_options-cpu.app tests/jacobi_files-cpu.app
gpu_tests = \
	tests/stencil-ncclloop-1.mpi tests/stencil-nccl-2.mpi tests/stencil-nccl-3.mpi \
	tests/stencil-nccl-4.mpi tests/stencil-gpuloop-1.mpi tests/stencil-gpu-1.mpi \
	tests/stencil-gpu-2.mpi tests/stencil-gpu-3.mpi tests/stencil-gpu-4.mpi \
	tests/stencil-gpu-5.mpi tests/stencil-gpu-6.mpi \
	tests/rounds-ncclloop-1.mpi tests/rounds-nccl-2.mpi tests/rounds-gpu-1.mpi \
	tests/rounds-gpu-4.mpi \
	tests/halo-ncclloop-1.mpi tests/halo-nccl-2.mpi tests/halo-nccl-4.mpi \
	tests/halo-gpu-1.mpi tests/halo-gpu-4.mpi \
	tests/cases-ncclloop-1.mpi tests/cases-nccl-2.mpi tests/cases-nccl-4.mpi \
	tests/cases-gpuloop-1.mpi tests/cases-gpu-4.mpi tests/cases-gpu-6.mpi \
	tests/property-ncclloop-1.mpi tests/property-nccl-2.mpi tests/property-nccl-4.mpi \
	tests/property-gpu-1.mpi tests/property-gpu-4.mpi \
	tests/kernels-ncclloop-1.mpi tests/kernels-nccl-2.mpi tests/kernels-gpu-2.mpi \
	tests/fields-ncclloop-1.mpi tests/fields-nccl-3.mpi tests/fields-gpu-2.mpi \
	tests/reduce-ncclloop-1.mpi tests/reduce-nccl-3.mpi tests/reduce-gpu-2.mpi \
	tests/delay-ncclloop-1.mpi tests/delay-nccl-2.mpi tests/delay-gpuloop-1.mpi \
	tests/fill-gpu-1.mpi tests/fill-gpu-2.mpi \
	tests/large-ncclloop-1.mpi \
	tests/refusals-gpu-2.mpi tests/misuse-nccl-2.mpi tests/misuse-gpu-2.mpi \
	tests/kernel_results-gpu.app tests/kernel_results-nccl.app tests/jacobi_results-gpu.app \
	tests/jacobi_gpus-nccl.app
$(unit_tests) $(compiling_tests) $(cpu_tests) $(gpu_tests):

# The tests that must run alone go first, while they have no long one to wait for.
TESTS = $(install_tests) tests/exports.sh \
	$(unit_tests) $(compiling_tests) $(cpu_tests) $(gpu_tests)
LOG_COMPILER = $(SHELL) $(srcdir)/tests/launch
AM_TESTS_ENVIRONMENT = export MPIEXEC='$(MPIEXEC)' PYTHON='$(PYTHON)' SOURCE='$(abs_srcdir)' \
	OVERLAP_REQUIRE_GPU='$(OVERLAP_REQUIRE_GPU)' BUILD_CFLAGS='$(CFLAGS)';

# Without CFLAGS: every process of a test loads it, and must not get a sanitizer with it.
check_DATA = tests/yield.so
tests/yield.so: tests/yield.c
	$(AM_V_CC)$(MKDIR_P) tests && $(CC) -std=gnu11 -O -fPIC -shared -Wl,--as-needed -o $@ \
		$(srcdir)/tests/yield.c -ldl
CLEANFILES += tests/yield.so

# The serial loops touch none of the library's memory, and every rank repeats them.
oracles = tests/model.o tests/patterns/serial.o tests/rules/formula.o tests/rules/oracle.o
$(oracles): CFLAGS += -O3 -fno-sanitize=all -fno-math-errno

if HAVE_CHECK
check_PROGRAMS += tests/arithmetic tests/cases tests/delay tests/fields tests/fill tests/halo \
	tests/kernels tests/large tests/misuse tests/property tests/reduce tests/refusals \
	tests/rounds tests/stencil
AM_CPPFLAGS += $(CHECK_CFLAGS)
harness = tests/harness.c tests/harness.h
arrays = tests/arrays.c tests/arrays.h $(harness)
trial = tests/model.c tests/model.h tests/trial.c tests/trial.h $(harness)
exchange_model = tests/exchange_model.c tests/exchange_model.h $(arrays)

tests_arithmetic_SOURCES = tests/arithmetic.c $(harness)
tests_arithmetic_LDADD = lib/libinternal.la $(CHECK_LIBS)
tests_cases_SOURCES = tests/cases.c $(exchange_model)
tests_cases_LDADD = lib/libinternal.la $(CHECK_LIBS)
tests_cases_LDFLAGS = \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=ovl_memory_allocate,--wrap=MPI_Isend
tests_delay_SOURCES = tests/delay.c $(exchange_model)
tests_delay_LDADD = lib/liboverlap.la $(CHECK_LIBS)
tests_fields_SOURCES = tests/fields.c $(exchange_model)
tests_fields_LDADD = lib/liboverlap.la $(CHECK_LIBS)
tests_fill_SOURCES = tests/fill.c $(arrays)
tests_fill_LDADD = lib/liboverlap.la $(CHECK_LIBS)
tests_halo_SOURCES = tests/halo.c $(harness)
tests_halo_LDADD = lib/liboverlap.la $(CHECK_LIBS)
tests_kernels_SOURCES = tests/kernels.c $(exchange_model)
tests_kernels_LDADD = lib/liboverlap.la $(CHECK_LIBS)
tests_large_SOURCES = tests/large.c $(harness)
tests_large_LDADD = lib/liboverlap.la $(CHECK_LIBS)
tests_misuse_SOURCES = tests/misuse.c $(exchange_model)
tests_misuse_LDADD = lib/liboverlap.la $(CHECK_LIBS)
tests_property_SOURCES = tests/property.c $(exchange_model)
tests_property_LDADD = lib/liboverlap.la $(CHECK_LIBS)
tests_reduce_SOURCES = tests/reduce.c $(arrays)
tests_reduce_LDADD = lib/liboverlap.la $(CHECK_LIBS)
tests_refusals_SOURCES = tests/refusals.c $(harness)
tests_refusals_LDADD = lib/liboverlap.la $(CHECK_LIBS)
tests_rounds_SOURCES = tests/rounds.c $(trial)
tests_rounds_LDADD = lib/libinternal.la $(CHECK_LIBS)
tests_rounds_LDFLAGS = -Wl,--wrap=ovl_halo_pack,--wrap=ovl_halo_fill_seams
tests_stencil_SOURCES = tests/stencil.c $(trial)
tests_stencil_LDADD = lib/liboverlap.la $(CHECK_LIBS)

if HAVE_CUDA
check_PROGRAMS += tests/cuda_kernels tests/cuda_plans
tests_cuda_kernels_SOURCES = tests/cuda_kernels.c tests/gpus.h $(harness)
tests_cuda_kernels_LDADD = lib/libinternal.la $(CHECK_LIBS)
tests_cuda_plans_SOURCES = tests/cuda_plans.c tests/gpus.h $(harness)
tests_cuda_plans_LDADD = lib/libinternal.la $(CHECK_LIBS)
endif
endif

include tests/checkpoints/Makefile.am
include tests/deadlines/Makefile.am
include tests/faults/Makefile.am
include tests/files/Makefile.am
include tests/patterns/Makefile.am
include tests/rules/Makefile.am
include tests/streams/Makefile.am
include tests/timers/Makefile.am

EXTRA_DIST += tests/launch tests/lean_cc.sh tests/quick_cc.sh tests/sanitized_cc.sh tests/yield.c \
	tests/exports.sh tests/app_support.py tests/jacobi_files.py \
	tests/jacobi_gpus.py tests/jacobi_options.py tests/jacobi_results.py \
	tests/kernel_models.py tests/kernel_options.py tests/kernel_results.py

clean-local:
	rm -rf tests/cache
