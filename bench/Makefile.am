bench_cells = bench/draw.h bench/suite/cells.h bench/suite/kernels.h

bin_PROGRAMS += apps/overlap-bench
apps_overlap_bench_SOURCES = $(app_basics) $(bench_cells) $(kernel_headers) bench/swap.h \
	$(app_job) $(app_reporting) apps/kernel/cpu.c apps/kernel/device.h \
	bench/suite/baseline.c bench/suite/baseline.h bench/suite/bench.c bench/suite/bench.h \
	bench/suite/copy_rate.c bench/suite/cpu.c bench/suite/cpu_kernels.c bench/suite/device.h \
	bench/suite/exchange.c bench/suite/instance.c bench/suite/instance.h bench/suite/main.c \
	bench/suite/option_table.c bench/suite/option_table.h bench/suite/options.c \
	bench/suite/options.h bench/suite/pass.c bench/suite/problems.c bench/suite/problems.h \
	bench/suite/report.c bench/suite/report.h bench/suite/rules.c bench/suite/sections.h \
	bench/suite/slabs.c bench/suite/slabs.h bench/suite/targets.c bench/suite/timer.c \
	bench/suite/timer.h bench/suite/trial.c bench/suite/trial.h bench/suite/trial_report.c
apps_overlap_bench_LDADD = lib/liboverlap.la $(CUDART_LIBS)

if HAVE_CUDA
apps_overlap_bench_SOURCES += apps/kernel/gpu.c bench/suite/gpu.c bench/suite/gpu_kernels.cu
else
apps_overlap_bench_SOURCES += bench/suite/gpu_absent.c
endif
bench/suite/gpu_kernels.$(OBJEXT): $(bench_cells) $(kernel_headers) lib/overlap.h

bench-cpu: apps/overlap-bench$(EXEEXT)
	$(MPIEXEC) -n 1 apps/overlap-bench rules --device cpu --rule polybench --type f64 \
		--fuse auto,1 --repeats 5

if HAVE_NCCL
apps_overlap_bench_SOURCES += bench/swap.c

# These measure halos and reductions for kernels of the user's own.
bench_support = $(app_basics) bench/draw.h bench/kernels.cu bench/kernels.h \
	bench/support.c bench/support.h
bench_by_hand = bench/by_hand.c bench/by_hand.h bench/swap.c bench/swap.h
bench/kernels.o: bench/kernels.h bench/draw.h apps/kernel/kernel.h lib/overlap.h

bench_programs = bench/exchange bench/overlap bench/reduce bench/timeout
check_PROGRAMS += $(bench_programs)
bench_exchange_SOURCES = bench/exchange.c $(bench_by_hand) $(bench_support)
bench_exchange_LDADD = lib/liboverlap.la $(CUDART_LIBS)
bench_overlap_SOURCES = bench/overlap.c $(bench_by_hand) $(bench_support)
bench_overlap_LDADD = lib/liboverlap.la $(CUDART_LIBS)
bench_reduce_SOURCES = bench/reduce.c $(bench_support)
bench_reduce_LDADD = lib/liboverlap.la $(CUDART_LIBS)
bench_timeout_SOURCES = bench/timeout.c $(bench_support)
bench_timeout_LDADD = lib/liboverlap.la $(CUDART_LIBS)

bench: all $(bench_programs)
	@$(AM_TESTS_ENVIRONMENT) $(SHELL) $(srcdir)/bench/figures.sh $(PARTS)
else
apps_overlap_bench_SOURCES += bench/swap_absent.c

bench:
	@echo 'The benchmarks measure a GPU and NCCL, and this build lacks one.' >&2; exit 1
endif

.PHONY: bench bench-cpu
EXTRA_DIST += bench/figures.sh bench/peer_devito.py
