# The tarball has what generate.py writes, so that it builds without Python.
mirror_generator = lib/mirror/c_header.py lib/mirror/fortran_mirror.py \
	lib/mirror/fortran_templates.py lib/mirror/fortran_wrappers.py lib/mirror/generate.py \
	lib/mirror/python_mirror.py
mirror_outputs = lib/python/mirror.c $(fortran_generated)

$(mirror_outputs): $(mirror_generator) lib/overlap.h lib/overlap_io.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(PYTHON) -B $(srcdir)/lib/mirror/generate.py $(@F) >$@.tmp && \
		mv $@.tmp $@

EXTRA_DIST += $(mirror_generator)
CLEANFILES += $(mirror_outputs:=.tmp)
MAINTAINERCLEANFILES = $(mirror_outputs)
