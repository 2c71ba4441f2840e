if HAVE_CUDA
noinst_SCRIPTS = bench/copy-rate

bench/copy-rate: bench/copy_rate.cu Makefile
	$(AM_V_GEN)$(MKDIR_P) bench && $(NVCC) $(NVCCFLAGS) $(CUDA_GENCODE) -o $@ \
		`test -z '$(CUDA_LIBDIR)' || echo '-L$(CUDA_LIBDIR)'` $(srcdir)/bench/copy_rate.cu

bench: all
	$(PYTHON) $(srcdir)/bench/jacobi.py --launcher '$(MPIEXEC)'
else
bench:
	@echo 'The benchmark measures a GPU, and this build has no CUDA.' >&2; exit 1
endif

.PHONY: bench
EXTRA_DIST += bench/copy_rate.cu bench/jacobi.py
CLEANFILES += bench/copy-rate
