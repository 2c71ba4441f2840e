# The files that tell pkg-config and CMake about an installed copy. They are filled in during the
# installation, because only then are its folders final.
pkgconfigdir = $(libdir)/pkgconfig
cmakedir = $(libdir)/cmake/overlap

fill_package = VERSION='$(VERSION)' PREFIX='$(prefix)' LIBDIR='$(libdir)' \
	INCLUDEDIR='$(includedir)' CMAKEDIR='$(cmakedir)' PRIVATE_LIBS='$(OPENMP_CFLAGS) $(SLEEF_LIBS) $(LIBS)' \
	MPI_INCLUDEDIR='$(MPI_INCLUDEDIR)' MPI_LIBDIRS='$(MPI_LIBDIRS)' \
	MPI_LIBNAMES='$(MPI_LIBNAMES)' MPI_RPATH='$(MPI_RPATH)' FMODDIR='$(fmoddir)' \
	MPI_FORTRAN_INCLUDEDIRS='$(MPI_FORTRAN_INCLUDEDIRS)' MPI_FORTRAN_LIBS='$(MPI_FORTRAN_LIBS)' \
	$(SHELL) $(srcdir)/packaging/fill.sh

pkgconfig_files = overlap.pc overlap-io.pc
if HAVE_FORTRAN
pkgconfig_files += overlap-fortran.pc overlap-fortran-io.pc
endif

install-data-local: install-package
install-package:
	$(fill_package) '$(DESTDIR)$(pkgconfigdir)' $(pkgconfig_files)
	$(fill_package) '$(DESTDIR)$(cmakedir)' overlap-config.cmake overlap-config-version.cmake

uninstall-local: uninstall-package
uninstall-package:
	for name in $(pkgconfig_files); do rm -f '$(DESTDIR)$(pkgconfigdir)'/$$name; done
	rm -f '$(DESTDIR)$(cmakedir)/overlap-config.cmake' \
		'$(DESTDIR)$(cmakedir)/overlap-config-version.cmake'
	rmdir '$(DESTDIR)$(cmakedir)' 2>/dev/null || :

# The loader finds a library in a folder such as /usr/local/lib only through its cache.
install-exec-hook:
	if test -z '$(DESTDIR)' && test "$$(id -u)" -eq 0 && \
		/sbin/ldconfig -vNX 2>/dev/null | grep -q '^$(libdir):'; then /sbin/ldconfig; fi

.PHONY: install-package uninstall-package
EXTRA_DIST += packaging/fill.sh packaging/overlap.pc.in packaging/overlap-io.pc.in \
	packaging/overlap-fortran.pc.in packaging/overlap-fortran-io.pc.in \
	packaging/overlap-config.cmake.in packaging/overlap-config-version.cmake.in

EXTRA_DIST += pyproject.toml $(wildcard $(srcdir)/packaging/pip_backend/*.py) \
	packaging/spack/spack_repo/overlap/repo.yaml \
	packaging/spack/spack_repo/overlap/packages/liboverlap/package.py
