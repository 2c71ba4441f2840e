# The Fortran layer is a static library. Its procedures gain optional arguments as the C structs
# grow, and a program takes in only the parts that it calls: liboverlap-io is needed only for files.
EXTRA_DIST += lib/fortran/arrays.f90.in lib/fortran/expand.awk

AM_FCFLAGS = $(FORTRAN_FLAGS) $(WARNINGS_FAIL) -Ilib/fortran $(FORTRAN_MODULE_FLAG) $(@D)
FCLINK = $(LIBTOOL) $(AM_V_lt) --tag=CC $(LIBTOOLFLAGS) --mode=link $(FC) $(FCFLAGS) \
	$(FORTRAN_SANITIZERS) $(LDFLAGS) -o $@

if HAVE_FORTRAN
lib_LIBRARIES = lib/liboverlap-fortran.a
lib_liboverlap_fortran_a_SOURCES = \
	lib/fortran/base.f90 lib/fortran/callbacks.f90 lib/fortran/calls.f90 \
	lib/fortran/checkpoints.f90 lib/fortran/constants.f90 lib/fortran/contexts.f90 \
	lib/fortran/copies.f90 lib/fortran/fields.f90 lib/fortran/files.f90 lib/fortran/grids.f90 \
	lib/fortran/halos.f90 lib/fortran/names.f90 lib/fortran/overlap.f90 \
	lib/fortran/reductions.f90 lib/fortran/runs.f90 lib/fortran/shim.c lib/fortran/stencils.f90 \
	lib/fortran/structs.F90 lib/fortran/views.f90
lib_liboverlap_fortran_a_AR = $(AR) cr
nodist_lib_liboverlap_fortran_a_SOURCES = lib/fortran/arrays.f90

lib/fortran/arrays.f90: lib/fortran/arrays.f90.in lib/fortran/expand.awk
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(AWK) -f $(srcdir)/lib/fortran/expand.awk \
		$(srcdir)/lib/fortran/arrays.f90.in >$@.tmp && mv $@.tmp $@

lib/fortran/shim.o: AM_CFLAGS += -fPIC

# Each object stands for its module.
lib/fortran/structs.o: lib/fortran/constants.o
lib/fortran/calls.o: lib/fortran/structs.o
lib/fortran/base.o: lib/fortran/calls.o
lib/fortran/callbacks.o lib/fortran/names.o: lib/fortran/base.o
lib/fortran/contexts.o: lib/fortran/callbacks.o
lib/fortran/grids.o: lib/fortran/contexts.o
lib/fortran/fields.o: lib/fortran/grids.o
lib/fortran/files.o lib/fortran/halos.o lib/fortran/reductions.o lib/fortran/stencils.o \
	lib/fortran/views.o: lib/fortran/fields.o
lib/fortran/copies.o: lib/fortran/views.o
lib/fortran/arrays.o: lib/fortran/copies.o
lib/fortran/checkpoints.o lib/fortran/runs.o: lib/fortran/stencils.o
lib/fortran/overlap.o: lib/fortran/arrays.o lib/fortran/checkpoints.o lib/fortran/files.o \
	lib/fortran/halos.o lib/fortran/names.o lib/fortran/reductions.o lib/fortran/runs.o

# Some compilers read the inner modules too.
fortran_modules = \
	lib/fortran/overlap.mod lib/fortran/overlap_arrays.mod lib/fortran/overlap_base.mod \
	lib/fortran/overlap_callbacks.mod lib/fortran/overlap_calls.mod \
	lib/fortran/overlap_checkpoints.mod lib/fortran/overlap_constants.mod \
	lib/fortran/overlap_contexts.mod lib/fortran/overlap_copies.mod \
	lib/fortran/overlap_fields.mod lib/fortran/overlap_files.mod lib/fortran/overlap_grids.mod \
	lib/fortran/overlap_halos.mod lib/fortran/overlap_names.mod \
	lib/fortran/overlap_reductions.mod lib/fortran/overlap_runs.mod \
	lib/fortran/overlap_stencils.mod lib/fortran/overlap_structs.mod \
	lib/fortran/overlap_views.mod
fmoddir = $(libdir)/fortran/overlap
nodist_fmod_DATA = $(fortran_modules)
$(fortran_modules): lib/fortran/overlap.o ;
CLEANFILES += lib/fortran/arrays.f90 $(fortran_modules)

noinst_PROGRAMS += apps/examples/heat-fortran
apps_examples_heat_fortran_SOURCES = apps/examples/heat.f90
apps_examples_heat_fortran_LDADD = lib/liboverlap-fortran.a lib/liboverlap.la
apps/examples/heat.o: lib/fortran/overlap.o
apps/examples/heat.o: AM_FCFLAGS += $(FORTRAN_CALLBACK_FLAGS)
CLEANFILES += apps/examples/heat_problem.mod
endif
