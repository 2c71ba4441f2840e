bench_cells = apps/bench/draw.h apps/bench/suite/cells.h apps/bench/suite/kernels.h

bin_PROGRAMS += apps/overlap-bench
apps_overlap_bench_SOURCES = $(app_basics) $(bench_cells) $(kernel_headers) apps/bench/swap.h \
	$(app_job) $(app_reporting) apps/kernel/cpu.c apps/kernel/device.h \
	apps/bench/suite/baseline.c apps/bench/suite/baseline.h apps/bench/suite/bench.c apps/bench/suite/bench.h \
	apps/bench/suite/copy_rate.c apps/bench/suite/cpu.c apps/bench/suite/cpu_kernels.c apps/bench/suite/device.h \
	apps/bench/suite/exchange.c apps/bench/suite/instance.c apps/bench/suite/instance.h apps/bench/suite/main.c \
	apps/bench/suite/option_table.c apps/bench/suite/option_table.h apps/bench/suite/options.c \
	apps/bench/suite/options.h apps/bench/suite/pass.c apps/bench/suite/problems.c apps/bench/suite/problems.h \
	apps/bench/suite/report.c apps/bench/suite/report.h apps/bench/suite/rules.c apps/bench/suite/sections.h \
	apps/bench/suite/slabs.c apps/bench/suite/slabs.h apps/bench/suite/targets.c apps/bench/suite/timer.c \
	apps/bench/suite/timer.h apps/bench/suite/trial.c apps/bench/suite/trial.h apps/bench/suite/trial_report.c
apps_overlap_bench_LDADD = lib/liboverlap.la $(CUDART_LIBS)

if HAVE_CUDA
apps_overlap_bench_SOURCES += apps/kernel/gpu.c apps/bench/suite/gpu.c apps/bench/suite/gpu_kernels.cu
else
apps_overlap_bench_SOURCES += apps/bench/suite/gpu_absent.c
endif
apps/bench/suite/gpu_kernels.$(OBJEXT): $(bench_cells) $(kernel_headers) lib/overlap.h

bench-cpu: apps/overlap-bench$(EXEEXT)
	$(MPIEXEC) -n 1 apps/overlap-bench rules --device cpu --rule polybench --type f64 \
		--fuse auto,1 --repeats 5

if HAVE_NCCL
apps_overlap_bench_SOURCES += apps/bench/swap.c

# These measure halos and reductions for kernels of the user's own.
bench_support = $(app_basics) apps/bench/draw.h apps/bench/kernels.cu apps/bench/kernels.h \
	apps/bench/support.c apps/bench/support.h
bench_by_hand = apps/bench/by_hand.c apps/bench/by_hand.h apps/bench/swap.c apps/bench/swap.h
apps/bench/kernels.o: apps/bench/kernels.h apps/bench/draw.h apps/kernel/kernel.h lib/overlap.h

bench_programs = apps/bench/exchange apps/bench/overlap apps/bench/reduce apps/bench/timeout
check_PROGRAMS += $(bench_programs)
apps_bench_exchange_SOURCES = apps/bench/exchange.c $(bench_by_hand) $(bench_support)
apps_bench_exchange_LDADD = lib/liboverlap.la $(CUDART_LIBS)
apps_bench_overlap_SOURCES = apps/bench/overlap.c $(bench_by_hand) $(bench_support)
apps_bench_overlap_LDADD = lib/liboverlap.la $(CUDART_LIBS)
apps_bench_reduce_SOURCES = apps/bench/reduce.c $(bench_support)
apps_bench_reduce_LDADD = lib/liboverlap.la $(CUDART_LIBS)
apps_bench_timeout_SOURCES = apps/bench/timeout.c $(bench_support)
apps_bench_timeout_LDADD = lib/liboverlap.la $(CUDART_LIBS)

bench: all $(bench_programs)
	@$(AM_TESTS_ENVIRONMENT) $(SHELL) $(srcdir)/apps/bench/figures.sh $(PARTS)
else
apps_overlap_bench_SOURCES += apps/bench/swap_absent.c

bench:
	@echo 'The benchmarks measure a GPU and NCCL, and this build lacks one.' >&2; exit 1
endif

.PHONY: bench bench-cpu
EXTRA_DIST += apps/bench/figures.sh apps/bench/peer_devito.py
