fortran_tests = tests/fortran_mirror-cpu.app tests/fortran_programs-cpu.app \
	tests/fortran_calls-cpu-2.mpi tests/fortran_calls-gpu-2.mpi
$(fortran_tests):
TESTS += $(fortran_tests)
AM_TESTS_ENVIRONMENT += export BUILD_FC='$(working_fc)' \
	FORTRAN_SANITIZERS='$(FORTRAN_SANITIZERS)';

if HAVE_FORTRAN
working_fc = $(FC)
check_PROGRAMS += tests/fortran_calls
tests_fortran_calls_SOURCES = \
	tests/fortran/arrays.f90 tests/fortran/contexts.f90 tests/fortran/files.f90 \
	tests/fortran/halos.f90 tests/fortran/main.f90 tests/fortran/stencils.f90 \
	tests/fortran/support.f90
tests_fortran_calls_LDADD = lib/liboverlap-fortran.a lib/liboverlap-io.la lib/liboverlap.la

fortran_cases = tests/fortran/arrays.o tests/fortran/contexts.o tests/fortran/files.o \
	tests/fortran/halos.o tests/fortran/stencils.o
tests/fortran/support.o: lib/fortran/overlap.o
$(fortran_cases): tests/fortran/support.o
tests/fortran/stencils.o: tests/fortran/files.o
tests/fortran/main.o: $(fortran_cases)
tests/fortran/support.o $(fortran_cases): AM_FCFLAGS += $(FORTRAN_CALLBACK_FLAGS)
CLEANFILES += tests/fortran/*.mod
endif

EXTRA_DIST += tests/fortran/fortran_mirror.py tests/fortran/fortran_programs.py
