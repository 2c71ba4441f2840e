bin_PROGRAMS += apps/overlap-bench
apps_overlap_bench_SOURCES = $(device_sources) \
	apps/bench/arrays.c apps/bench/baseline.c apps/bench/bench.c apps/bench/calls.c \
	apps/bench/cpu.c apps/bench/exchange.c apps/bench/ghosts.c apps/bench/halo.c \
	apps/bench/instance.c apps/bench/main.c apps/bench/options.c apps/bench/overlap.c \
	apps/bench/problems.c apps/bench/reduce.c \
	apps/bench/report.c apps/bench/rules.c apps/bench/schemes.c apps/bench/slabs.c \
	apps/bench/timeout.c apps/bench/timer.c apps/bench/trial.c apps/bench/volumes.c
apps_overlap_bench_LDADD = apps/libcommon.a lib/liboverlap.la $(CUDART_LIBS)

if HAVE_CUDA
apps_overlap_bench_SOURCES += apps/bench/gpu.cu
else
apps_overlap_bench_SOURCES += apps/bench/gpu_absent.c
endif
apps/bench/gpu.$(OBJEXT): apps/bench/cells.h apps/bench/kernels.h $(kernel_headers)

bench-cpu: apps/overlap-bench$(EXEEXT)
	$(MPIEXEC) -n 1 apps/overlap-bench rules --device cpu --rule polybench --type f64 \
		--fuse auto,1 --repeats 5

if HAVE_NCCL
apps_overlap_bench_SOURCES += apps/bench/swap.c

bench: all
	@$(AM_TESTS_ENVIRONMENT) $(SHELL) $(srcdir)/apps/bench/figures.sh $(PARTS)
else
apps_overlap_bench_SOURCES += apps/bench/swap_absent.c

bench:
	@echo 'The benchmarks measure a GPU and NCCL, and this build lacks one.' >&2; exit 1
endif

.PHONY: bench bench-cpu
EXTRA_DIST += apps/bench/figures.sh apps/bench/peer_devito.py apps/bench/choices.py \
	apps/bench/drawn_rules.py apps/bench/features.py apps/bench/python_calls.py apps/bench/wide.py
