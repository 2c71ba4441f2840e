# The manual and the man pages. docs/developing.md says what these check.
manual_tests = tests/manual_pages-cpu.app tests/manual_commands-cpu.app tests/fragments-cpu-1.mpi
$(manual_tests):
TESTS += $(manual_tests)

# The blocks of C that are no whole programs, by the names in their comments.
fragment_pages = docs/checkpoints.md docs/formats.md docs/halos.md docs/library.md docs/rules.md \
	docs/troubleshooting.md
fragments = tests/manual/files.inc tests/manual/handler.inc tests/manual/load.inc \
	tests/manual/probes.inc tests/manual/rule.inc tests/manual/save.inc tests/manual/step.inc \
	tests/manual/watched.inc tests/manual/weights.inc
$(fragments): $(fragment_pages) tests/usage/extract.awk
	$(AM_V_GEN)$(MKDIR_P) tests/manual && name=$$(basename $@ .inc) && \
		page=$$(grep -lx "<!-- $$name -->" $(srcdir)/docs/*.md) && \
		$(AWK) -f $(srcdir)/tests/usage/extract.awk -v program=$$name "$$page" >$@.tmp && \
		mv $@.tmp $@
tests/manual/fragments.$(OBJEXT): $(fragments)

if HAVE_CHECK
if HAVE_HDF5
if HAVE_PNG
check_PROGRAMS += tests/fragments
tests_fragments_SOURCES = tests/manual/fragments.c tests/faults/scratch.c tests/faults/scratch.h \
	$(harness)
tests_fragments_LDADD = lib/liboverlap-io.la lib/liboverlap.la $(CHECK_LIBS)
endif
endif
endif

EXTRA_DIST += tests/manual/manual_commands.py tests/manual/manual_pages.py \
	tests/manual/manual_support.py
CLEANFILES += $(fragments)
