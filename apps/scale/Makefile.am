scaledir = $(pkgdatadir)/overlap_scale
dist_scale_DATA = \
	apps/scale/overlap_scale/__init__.py apps/scale/overlap_scale/cli.py \
	apps/scale/overlap_scale/jobs.py apps/scale/overlap_scale/launcher.py \
	apps/scale/overlap_scale/layouts.py apps/scale/overlap_scale/outcome.py \
	apps/scale/overlap_scale/process.py apps/scale/overlap_scale/program.py \
	apps/scale/overlap_scale/results.py apps/scale/overlap_scale/runner.py \
	apps/scale/overlap_scale/schedulers.py \
	apps/scale/overlap_scale/sheets.py apps/scale/overlap_scale/site.py \
	apps/scale/overlap_scale/store.py apps/scale/overlap_scale/study.py \
	apps/scale/overlap_scale/text.py apps/scale/overlap_scale/values.py
include apps/scale/overlap_scale/report/Makefile.am

# Writes $$script, with the way from its folder to $$packages, so that both may be moved together.
write_scale_script = folder=$$(dirname "$$script") && $(MKDIR_P) "$$folder" && \
	literal() { sed 's/[\\"]/\\&/g; s/[\\&|]/\\&/g'; } && \
	way=$$(realpath -m --relative-to="$$folder" "$$packages" | literal) && \
	mpiexec=$$(printf '%s\n' '$(MPIEXEC)' | literal) && rm -f "$$script" && \
	sed "s|@packages[@]|$$way|; s|@version[@]|$(PACKAGE_VERSION)|; s|@mpiexec[@]|$$mpiexec|" \
		$(srcdir)/apps/scale/overlap-scale.in >"$$script" && chmod 755 "$$script"

all-local: apps/overlap-scale
apps/overlap-scale: apps/scale/overlap-scale.in Makefile
	$(AM_V_GEN)script=$@ packages=$(srcdir)/apps/scale && $(write_scale_script)

install-exec-local: install-scale
install-scale:
	script="$(DESTDIR)$(bindir)/overlap-scale" packages="$(DESTDIR)$(pkgdatadir)" && \
		$(write_scale_script)

uninstall-local: uninstall-scale
uninstall-scale:
	rm -f "$(DESTDIR)$(bindir)/overlap-scale"
.PHONY: install-scale uninstall-scale

EXTRA_DIST += apps/scale/overlap-scale.in
CLEANFILES += apps/overlap-scale
