# Each folder's fragment declares its programs and tests. docs/developing.md has an example.
#
#   tests          the names of tests, which are no files: support/runner.py explains them
#   early_tests    tests that mostly compile. They go first, and fill the cache for the others.
#   test_programs  programs that need Check. Those that do not are in check_PROGRAMS.
#
# A program is its .c file and $(LDADD), unless it has _SOURCES or _LDADD of its own.
unit = $(1:%=tests/%.unit)
mpi = $(2:%=tests/$(1)-%.mpi)
app = $(2:%=tests/$(1)-%.app)
tests = $(call app,layers,cpu)
early_tests =
test_programs =

LDADD = $(test_support) lib/liboverlap-io.la lib/liboverlap.la $(CHECK_LIBS)
with_internals = $(test_support) lib/libinternal.la $(CHECK_LIBS)

include tests/support/Makefile.am
include tests/codegen/Makefile.am
include tests/codegen/emulation/Makefile.am
include tests/stencil/Makefile.am
include tests/rule/Makefile.am
include tests/core/Makefile.am
include tests/comm/Makefile.am
include tests/grid/Makefile.am
include tests/device/Makefile.am
include tests/transport/Makefile.am
include tests/field/Makefile.am
include tests/observe/Makefile.am
include tests/halo/Makefile.am
include tests/halo/patterns/Makefile.am
include tests/reduce/Makefile.am
include tests/io/Makefile.am
include tests/io/hdf5/Makefile.am
include tests/faults/Makefile.am
include tests/apps/Makefile.am
include tests/apps/bench/Makefile.am
include tests/apps/examples/Makefile.am
include tests/apps/info/Makefile.am
include tests/apps/scale/Makefile.am
include tests/python/Makefile.am
include tests/fortran/Makefile.am
include tests/packaging/Makefile.am
include tests/manual/Makefile.am

if HAVE_CHECK
check_PROGRAMS += $(test_programs)
endif

# The installations must run alone, so they go first, while they have no long test to wait for.
all_tests = $(install_tests) $(early_tests) $(tests)
TESTS = @ALL_TESTS@
$(TESTS):

TEST_EXTENSIONS = .unit .mpi .app .install
runner = $(PYTHON) $(srcdir)/tests/support/runner.py
UNIT_LOG_COMPILER = $(runner)
MPI_LOG_COMPILER = $(runner)
APP_LOG_COMPILER = $(runner)
INSTALL_LOG_COMPILER = $(runner)
AM_TESTS_ENVIRONMENT = export MPIEXEC='$(MPIEXEC)' PYTHON='$(PYTHON)' SOURCE='$(abs_srcdir)' \
	OVERLAP_REQUIRE_GPU='$(OVERLAP_REQUIRE_GPU)' TEST_PROGRAMS='$(check_PROGRAMS)' \
	BUILD_CC='$(CC)' BUILD_CFLAGS='$(CFLAGS)' MPI_INCLUDEDIR='$(MPI_INCLUDEDIR)' \
	BUILD_FC='$(working_fc)' FORTRAN_SANITIZERS='$(FORTRAN_SANITIZERS)' \
	BUILD_NVCC='$(working_nvcc)' NVCCFLAGS='$(NVCCFLAGS)' BUILD_MAKE='$(MAKE)' \
	BINDIR='$(bindir)' LIBDIR='$(libdir)' INCLUDEDIR='$(includedir)' VERSION='$(VERSION)';
if HAVE_CUDA
working_nvcc = $(NVCC)
endif
if HAVE_FORTRAN
working_fc = $(FC)
endif

# Headers and scripts need not be listed.
EXTRA_DIST += tests/pytest.ini \
	$(wildcard $(foreach end,h py sh,$(addprefix $(srcdir)/tests/,*.$(end) */*.$(end) */*/*.$(end))))

clean-local:
	rm -rf tests/cache tests/fuzz tests/locales
