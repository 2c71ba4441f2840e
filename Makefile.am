ACLOCAL_AMFLAGS = -I m4
# The build needs GNU make.
AUTOMAKE_OPTIONS = -Wno-portability

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(srcdir)/lib -I$(srcdir)/apps \
	$(NCCL_CPPFLAGS) $(CUDA_CPPFLAGS)
# Without contraction, so that starting values, exact sums and the tests' oracle round as written.
# Without errno, so that a loop with sqrt can be vectorised.
AM_CFLAGS = -std=c11 -ffp-contract=off -fno-math-errno -fvisibility=hidden $(OPENMP_CFLAGS) \
	-Wall -Wextra -Wshadow -Wno-unused-parameter -Wno-missing-field-initializers $(WARNINGS_FAIL)

# Kernels of apps, tests and benchmarks. Their programs link $(CUDART_LIBS), and list the headers
# that each object depends on.
SUFFIXES = .cu
.cu.o:
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(NVCC) $(NVCCFLAGS) $(CUDA_GENCODE) -std=c++17 --fmad=false \
		-O2 -Xcompiler -ffp-contract=off -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX $(MPI_CPPFLAGS) \
		$(NCCL_CPPFLAGS) -I. -I$(srcdir)/lib -I$(srcdir)/apps -c -o $@ $<

noinst_PROGRAMS =
check_PROGRAMS =
CLEANFILES =
EXTRA_DIST = CHANGELOG.md LICENSE README.md quickstart docs

include kernels/Makefile.am
include lib/Makefile.am
include lib/python/Makefile.am
include lib/fortran/Makefile.am
include apps/Makefile.am
include apps/examples/Makefile.am
include apps/info/Makefile.am
include apps/scale/Makefile.am
include packaging/Makefile.am
include packaging/abi/Makefile.am
include packaging/man/Makefile.am
include apps/bench/Makefile.am
include tests/Makefile.am

lint-flags:
	@echo $(DEFS) -I. $(AM_CPPFLAGS) $(CPPFLAGS) $(AM_CFLAGS)
.PHONY: lint-flags
