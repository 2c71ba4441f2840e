# The package reads the mirror of the headers, and MPI's constants, from the library that it loads.
lib_liboverlap_la_SOURCES += lib/python/mirror.c lib/python/mpi_facts.c lib/python/rule_text.c \
	lib/python/support.h
include lib/mirror/Makefile.am

python_files = \
	lib/python/overlap/__init__.py lib/python/overlap/_abi.py lib/python/overlap/_apply.py \
	lib/python/overlap/_arrays.py lib/python/overlap/_axes.py lib/python/overlap/_borrowed.py \
	lib/python/overlap/_complex_ufuncs.py lib/python/overlap/_context.py \
	lib/python/overlap/_dlpack.py lib/python/overlap/_driver.py lib/python/overlap/_errors.py \
	lib/python/overlap/_field.py lib/python/overlap/_files.py lib/python/overlap/_fit.py \
	lib/python/overlap/_function_rule.py lib/python/overlap/_graph.py \
	lib/python/overlap/_grid.py lib/python/overlap/_group.py lib/python/overlap/_guard.py \
	lib/python/overlap/_halo.py lib/python/overlap/_ingredients.py lib/python/overlap/_kept.py \
	lib/python/overlap/_keys.py lib/python/overlap/_library.py lib/python/overlap/_mpi.py \
	lib/python/overlap/_numpy_calls.py lib/python/overlap/_object.py \
	lib/python/overlap/_parameter.py lib/python/overlap/_plan.py lib/python/overlap/_points.py \
	lib/python/overlap/_progress.py lib/python/overlap/_real_ufuncs.py \
	lib/python/overlap/_reduction.py lib/python/overlap/_repeat.py \
	lib/python/overlap/_request.py lib/python/overlap/_rule.py lib/python/overlap/_run.py \
	lib/python/overlap/_schedule.py lib/python/overlap/_stack.py \
	lib/python/overlap/_stage_text.py lib/python/overlap/_stages.py \
	lib/python/overlap/_stencil.py lib/python/overlap/_step.py lib/python/overlap/_storage.py \
	lib/python/overlap/_streams.py lib/python/overlap/_system.py lib/python/overlap/_totals.py \
	lib/python/overlap/_traced.py lib/python/overlap/_tracer.py lib/python/overlap/_values.py \
	lib/python/overlap/_version.py lib/python/overlap/_views.py lib/python/overlap/_walls.py \
	lib/python/overlap/py.typed
EXTRA_DIST += $(python_files) apps/examples/jacobi.py apps/bench/python_jacobi.py

if INSTALL_PYTHON
python_packagedir = $(pythondir)/overlap
python_package_DATA = $(python_files)
python_install = install-python
python_uninstall = uninstall-python
endif

# The package finds its library by the way there, so that both may be moved, or else by its path.
install-data-local: $(python_install)
install-python:
	$(MKDIR_P) '$(DESTDIR)$(python_packagedir)'
	{ realpath -ms --relative-to='$(python_packagedir)' '$(libdir)'; echo '$(libdir)'; } \
		>'$(DESTDIR)$(python_packagedir)/libdir.txt'
	chmod 644 '$(DESTDIR)$(python_packagedir)/libdir.txt'

# Python would import an empty folder, so that goes too.
uninstall-local: $(python_uninstall)
uninstall-python: uninstall-python_packageDATA
	rm -rf '$(DESTDIR)$(python_packagedir)/libdir.txt' '$(DESTDIR)$(python_packagedir)/__pycache__'
	rmdir '$(DESTDIR)$(python_packagedir)' 2>/dev/null || :
.PHONY: install-python uninstall-python
