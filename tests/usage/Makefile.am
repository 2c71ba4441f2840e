# The library as a user meets it: installed, in the examples and in the manual.
install_tests = \
	tests/files-cpu.install tests/fortran-cpu.install \
	tests/pkgconfig_c-cpu.install tests/pkgconfig_cxx-cpu.install \
	tests/pkgconfig_cuda-cpu.install tests/pkgconfig_cuda-gpu.install \
	tests/cmake_c-cpu.install tests/cmake_cxx-cpu.install \
	tests/cmake_cuda-cpu.install tests/cmake_cuda-gpu.install
usage_tests = \
	tests/examples-cpu.app tests/examples-gpu.app tests/examples-nccl.app \
	tests/porting-gpu.app tests/porting-nccl.app tests/porting-ncclloop.app
$(install_tests) $(usage_tests):

# tests/Makefile.am puts the installations first.
TESTS += $(usage_tests)
AM_TESTS_ENVIRONMENT += export MPI_INCLUDEDIR='$(MPI_INCLUDEDIR)' \
	BUILD_CC='$(CC)' BUILD_MAKE='$(MAKE)' \
	BINDIR='$(bindir)' LIBDIR='$(libdir)' INCLUDEDIR='$(includedir)' VERSION='$(VERSION)' \
	BUILD_NVCC='$(working_nvcc)' NVCCFLAGS='$(NVCCFLAGS)';

extract = $(MKDIR_P) tests/usage && $(AWK) -f $(srcdir)/tests/usage/extract.awk

check_PROGRAMS += tests/usage/library
nodist_tests_usage_library_SOURCES = tests/usage/library.c
tests_usage_library_LDADD = lib/liboverlap-io.la lib/liboverlap.la

tests/usage/library.c: docs/library.md tests/usage/extract.awk
	$(AM_V_GEN)$(extract) $(srcdir)/docs/library.md >$@.tmp && mv $@.tmp $@

porting_sources = \
	tests/usage/porting_before.cu tests/usage/porting_after.cu tests/usage/porting_graph.cu
$(porting_sources): docs/porting.md tests/usage/extract.awk
	$(AM_V_GEN)name=$(@F) && name=$${name#porting_} && \
		$(extract) -v program=$${name%.cu} $(srcdir)/docs/porting.md >$@.tmp && mv $@.tmp $@
tests/usage/porting_after.o tests/usage/porting_graph.o: lib/overlap.h

if HAVE_CUDA
working_nvcc = $(NVCC)
check_PROGRAMS += tests/usage/porting_before tests/usage/porting_after tests/usage/porting_graph
nodist_tests_usage_porting_before_SOURCES = tests/usage/porting_before.cu
tests_usage_porting_before_LDADD = $(CUDART_LIBS)
nodist_tests_usage_porting_after_SOURCES = tests/usage/porting_after.cu
tests_usage_porting_after_LDADD = lib/liboverlap.la $(CUDART_LIBS)
nodist_tests_usage_porting_graph_SOURCES = tests/usage/porting_graph.cu
tests_usage_porting_graph_LDADD = lib/liboverlap.la $(CUDART_LIBS)
endif

EXTRA_DIST += tests/usage/CMakeLists.txt tests/usage/extract.awk tests/usage/installed.sh \
	tests/usage/fortran.cmake tests/usage/outside.c tests/examples.py tests/porting.py \
	tests/usage_support.py
CLEANFILES += tests/usage/library.c $(porting_sources)
