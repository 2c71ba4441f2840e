bench_basics = bench/basics.c bench/basics.h
bench_problems = bench/problems.c bench/problems.h bench/arguments.c bench/arguments.h \
	apps/common/values.c apps/common/values.h

check_PROGRAMS += bench/cpu
bench_cpu_SOURCES = bench/cpu.c bench/plain_loop.c bench/plain_loop.h $(bench_problems) \
	$(bench_basics)
bench_cpu_LDADD = lib/liboverlap.la

# A rule of its own, because a program's flags come before CFLAGS, whose -O2 would win.
bench/plain_loop.$(OBJEXT): bench/plain_loop.c bench/plain_loop.h bench/basics.h
	$(AM_V_CC)$(MKDIR_P) bench && $(COMPILE) -O3 -c -o $@ $(srcdir)/bench/plain_loop.c \
		`test $(host_cpu) = x86_64 && echo -march=native || echo -mcpu=native`

bench-cpu: bench/cpu$(EXEEXT)
	$(MPIEXEC) -n 1 bench/cpu

if HAVE_NCCL
noinst_SCRIPTS = bench/copy-rate

bench/copy-rate: bench/copy_rate.cu Makefile
	$(AM_V_GEN)$(MKDIR_P) bench && $(NVCC) $(NVCCFLAGS) $(CUDA_GENCODE) -o $@ \
		`test -z '$(CUDA_LIBDIR)' || echo '-L$(CUDA_LIBDIR)'` $(srcdir)/bench/copy_rate.cu

bench_support = $(bench_basics) bench/kernels.cu bench/kernels.h bench/support.c bench/support.h
bench/kernels.o: bench/kernels.h lib/overlap.h

bench_programs = bench/exchange bench/overlap bench/reduce bench/rules
check_PROGRAMS += $(bench_programs)
bench_exchange_SOURCES = bench/exchange.c bench/by_hand.c bench/by_hand.h $(bench_support)
bench_exchange_LDADD = lib/liboverlap.la $(NCCL_LIBS) $(CUDART_LIBS)
bench_overlap_SOURCES = bench/overlap.c bench/by_hand.c bench/by_hand.h $(bench_support)
bench_overlap_LDADD = lib/liboverlap.la $(NCCL_LIBS) $(CUDART_LIBS)
bench_reduce_SOURCES = bench/reduce.c $(bench_support)
bench_reduce_LDADD = lib/liboverlap.la $(CUDART_LIBS)
bench_rules_SOURCES = bench/rules.c $(bench_problems) $(bench_support)
bench_rules_LDADD = lib/liboverlap.la $(CUDART_LIBS)

bench: all $(bench_programs)
	for program in $(bench_programs); do $(MPIEXEC) -n 1 $$program || exit; echo; done
	$(PYTHON) $(srcdir)/bench/jacobi.py --launcher '$(MPIEXEC)'
else
bench:
	@echo 'The benchmarks measure a GPU and NCCL, and this build lacks one.' >&2; exit 1
endif

.PHONY: bench bench-cpu
EXTRA_DIST += bench/copy_rate.cu bench/jacobi.py bench/peer_devito.py
CLEANFILES += bench/copy-rate
