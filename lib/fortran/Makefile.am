# The Fortran layer is a static library. Its procedures gain optional arguments as the C structs
# grow, and a program takes in only the parts that it calls: liboverlap-io is needed only for files.
fortran_by_hand = \
	lib/fortran/base.f90 lib/fortran/callbacks.f90 lib/fortran/contexts.f90 lib/fortran/copies.f90 \
	lib/fortran/fields.f90 lib/fortran/grids.f90 lib/fortran/halos.f90 lib/fortran/objects.f90 \
	lib/fortran/points.f90 lib/fortran/reductions.f90 lib/fortran/runs.f90 lib/fortran/steps.f90 \
	lib/fortran/views.f90
fortran_templates = lib/fortran/arrays.f90.in lib/fortran/checkpoints.f90.in \
	lib/fortran/files.f90.in lib/fortran/stencils.f90.in
fortran_expanded = $(fortran_templates:.f90.in=.f90)
fortran_wrappers = lib/fortran/io_wrappers.f90 lib/fortran/wrappers.f90
fortran_inner = $(fortran_by_hand) $(fortran_expanded) $(fortran_wrappers)
fortran_generated = lib/fortran/mirror.F90 $(fortran_expanded) $(fortran_wrappers) \
	lib/fortran/overlap.f90

lib/fortran/mirror.F90: lib/fortran/shim.h
$(fortran_expanded): $(fortran_templates)
$(fortran_wrappers) lib/fortran/overlap.f90: $(fortran_by_hand) $(fortran_templates)
EXTRA_DIST += $(fortran_templates)

AM_FCFLAGS = $(FORTRAN_FLAGS) $(WARNINGS_FAIL) -Ilib/fortran $(FORTRAN_MODULE_FLAG) $(@D)
FCLINK = $(LIBTOOL) $(AM_V_lt) --tag=CC $(LIBTOOLFLAGS) --mode=link $(FC) $(FCFLAGS) \
	$(FORTRAN_SANITIZERS) $(LDFLAGS) -o $@

if HAVE_FORTRAN
lib_LIBRARIES = lib/liboverlap-fortran.a
lib_liboverlap_fortran_a_SOURCES = $(fortran_by_hand) $(fortran_generated) lib/fortran/shim.c \
	lib/fortran/shim.h
lib_liboverlap_fortran_a_AR = $(AR) cr

lib/fortran/shim.o: AM_CFLAGS += -fPIC

# Each object stands for its module.
lib/fortran/base.o: lib/fortran/mirror.o
lib/fortran/callbacks.o: lib/fortran/base.o
lib/fortran/objects.o: lib/fortran/callbacks.o
lib/fortran/checkpoints.o lib/fortran/io_wrappers.o lib/fortran/reductions.o \
	lib/fortran/stencils.o lib/fortran/wrappers.o: lib/fortran/objects.o
lib/fortran/contexts.o lib/fortran/fields.o lib/fortran/grids.o: lib/fortran/wrappers.o
lib/fortran/halos.o lib/fortran/steps.o lib/fortran/views.o: lib/fortran/fields.o
lib/fortran/copies.o lib/fortran/files.o: lib/fortran/views.o
lib/fortran/arrays.o: lib/fortran/copies.o
lib/fortran/points.o lib/fortran/runs.o lib/fortran/steps.o: lib/fortran/stencils.o
lib/fortran/overlap.o: $(fortran_inner:.f90=.o)

# Some compilers read the inner modules too.
fortran_modules = lib/fortran/overlap.mod lib/fortran/overlap_mirror.mod \
	$(fortran_inner:lib/fortran/%.f90=lib/fortran/overlap_%.mod)
fmoddir = $(libdir)/fortran/overlap
nodist_fmod_DATA = $(fortran_modules)
$(fortran_modules): lib/fortran/overlap.o ;
CLEANFILES += $(fortran_modules)

noinst_PROGRAMS += apps/examples/heat-fortran
apps_examples_heat_fortran_SOURCES = apps/examples/heat.f90
apps_examples_heat_fortran_LDADD = lib/liboverlap-fortran.a lib/liboverlap.la
apps/examples/heat.o: lib/fortran/overlap.o
apps/examples/heat.o: AM_FCFLAGS += $(FORTRAN_CALLBACK_FLAGS)
CLEANFILES += apps/examples/heat_problem.mod
endif
