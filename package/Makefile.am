# The files that tell pkg-config and CMake about an installed copy. They are filled in during the
# installation, because only then are its folders final.
pkgconfigdir = $(libdir)/pkgconfig
cmakedir = $(libdir)/cmake/overlap

fill_package = VERSION='$(VERSION)' PREFIX='$(prefix)' LIBDIR='$(libdir)' \
	INCLUDEDIR='$(includedir)' CMAKEDIR='$(cmakedir)' PRIVATE_LIBS='$(OPENMP_CFLAGS) $(LIBS)' \
	MPI_INCLUDEDIR='$(MPI_INCLUDEDIR)' MPI_LIBDIRS='$(MPI_LIBDIRS)' \
	MPI_LIBNAMES='$(MPI_LIBNAMES)' MPI_RPATH='$(MPI_RPATH)' $(SHELL) $(srcdir)/package/fill.sh

install-data-local: install-package
install-package:
	$(fill_package) '$(DESTDIR)$(pkgconfigdir)' overlap.pc overlap-io.pc
	$(fill_package) '$(DESTDIR)$(cmakedir)' overlap-config.cmake overlap-config-version.cmake

uninstall-local: uninstall-package
uninstall-package:
	rm -f '$(DESTDIR)$(pkgconfigdir)/overlap.pc' '$(DESTDIR)$(pkgconfigdir)/overlap-io.pc' \
		'$(DESTDIR)$(cmakedir)/overlap-config.cmake' \
		'$(DESTDIR)$(cmakedir)/overlap-config-version.cmake'
	rmdir '$(DESTDIR)$(cmakedir)' 2>/dev/null || :

.PHONY: install-package uninstall-package
EXTRA_DIST += package/fill.sh package/overlap.pc.in package/overlap-io.pc.in \
	package/overlap-config.cmake.in package/overlap-config-version.cmake.in
