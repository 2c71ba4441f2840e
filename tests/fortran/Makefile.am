tests += $(call app,fortran_mirror,cpu) $(call app,fortran_programs,cpu) \
	$(call mpi,fortran_calls,cpu-2 gpu-2)

if HAVE_FORTRAN
check_PROGRAMS += tests/fortran/fortran_calls
tests_fortran_fortran_calls_SOURCES = \
	tests/fortran/arrays.f90 tests/fortran/contexts.f90 tests/fortran/files.f90 \
	tests/fortran/halos.f90 tests/fortran/main.f90 tests/fortran/stencils.f90 \
	tests/fortran/steps.f90 tests/fortran/support.f90 tests/fortran/axes.f90
tests_fortran_fortran_calls_LDADD = lib/liboverlap-fortran.a lib/liboverlap-io.la lib/liboverlap.la

fortran_cases = tests/fortran/arrays.o tests/fortran/contexts.o tests/fortran/files.o \
	tests/fortran/halos.o tests/fortran/stencils.o tests/fortran/steps.o tests/fortran/axes.o
tests/fortran/support.o: lib/fortran/overlap.o
$(fortran_cases): tests/fortran/support.o
tests/fortran/stencils.o: tests/fortran/files.o
tests/fortran/main.o: $(fortran_cases)
tests/fortran/support.o $(fortran_cases): AM_FCFLAGS += $(FORTRAN_CALLBACK_FLAGS)
CLEANFILES += tests/fortran/*.mod
endif
