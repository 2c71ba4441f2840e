# The libraries' interface, an installed copy, and `make confirm`.
install_tests = $(patsubst %,tests/%.install,files-cpu fortran-cpu \
	$(foreach tool,pkgconfig cmake,$(addprefix $(tool)_,c-cpu cxx-cpu cuda-cpu cuda-gpu)))
tests += $(call app,exports,cpu) $(call app,abi_changes,cpu) $(call app,confirm_verdicts,cpu)
tests += $(call app,pip_routes,cpu)

confirm:
	@echo 'Building what is out of date' && $(MAKE) $(AM_MAKEFLAGS) check TESTS= >/dev/null
	@$(AM_TESTS_ENVIRONMENT) $(SHELL) $(srcdir)/tests/packaging/confirm.sh $(TESTS)
.PHONY: confirm

EXTRA_DIST += tests/packaging/CMakeLists.txt tests/packaging/fortran.cmake tests/packaging/outside.c
