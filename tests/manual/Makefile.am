# The manual and the man pages. docs/developing.md says what these check.
tests += $(call app,manual_pages,cpu) $(call app,manual_commands,cpu) $(call mpi,fragments,cpu-1) \
	$(call app,manual_steps,cpu) $(call app,porting,gpu nccl ncclloop peerloop)

# extract PAGE NAME: the block of code that a comment names, or with no name the first.
extract = $(MKDIR_P) $(@D) && $(AWK) -f $(srcdir)/tests/manual/extract.awk -v program=$(2) $(1) \
	>$@.tmp && mv $@.tmp $@
pages = $(wildcard $(srcdir)/docs/*.md)
EXTRA_DIST += tests/manual/extract.awk

# The blocks of C that are no whole programs.
fragments = $(patsubst %,tests/manual/%.inc,files handler load maxwell probes queue rule save \
	step watched weights)
$(fragments): tests/manual/%.inc: $(pages) tests/manual/extract.awk
	$(AM_V_GEN)$(call extract,"$$(grep -lx '<!-- $* -->' $(pages))",$*)
tests/manual/fragments.o: $(fragments)
if HAVE_HDF5
if HAVE_PNG
test_programs += tests/manual/fragments
endif
endif

check_PROGRAMS += tests/manual/library
nodist_tests_manual_library_SOURCES = tests/manual/library.c
tests/manual/library.c: docs/library.md tests/manual/extract.awk
	$(AM_V_GEN)$(call extract,$<)

porting_sources = $(patsubst %,tests/manual/porting_%.cu,before after graph)
$(porting_sources): tests/manual/porting_%.cu: docs/porting.md tests/manual/extract.awk
	$(AM_V_GEN)$(call extract,$<,$*)
tests/manual/porting_after.o tests/manual/porting_graph.o: lib/overlap.h

if HAVE_CUDA
check_PROGRAMS += tests/manual/porting_before tests/manual/porting_after tests/manual/porting_graph
nodist_tests_manual_porting_before_SOURCES = tests/manual/porting_before.cu
tests_manual_porting_before_LDADD = $(CUDART_LIBS)
nodist_tests_manual_porting_after_SOURCES = tests/manual/porting_after.cu
tests_manual_porting_after_LDADD = lib/liboverlap.la $(CUDART_LIBS)
nodist_tests_manual_porting_graph_SOURCES = tests/manual/porting_graph.cu
tests_manual_porting_graph_LDADD = lib/liboverlap.la $(CUDART_LIBS)
endif

CLEANFILES += $(fragments) tests/manual/library.c $(porting_sources)
