# All of liboverlap-io. The tests of its inner parts link this.
noinst_LTLIBRARIES += lib/libio.la
lib_libio_la_SOURCES = \
	lib/io/array.c lib/io/array.h lib/io/dense.c lib/io/dense.h lib/io/temporary.c lib/io/temporary.h \
	lib/io/temporary_name.c lib/io/temporary_name.h lib/io/held.h \
	lib/io/element.c lib/io/element.h lib/io/input.c lib/io/input.h lib/io/load.c \
	lib/io/npy_format.c lib/io/npy_format.h lib/io/npy_load.c lib/io/npy_save.c \
	lib/io/number.c lib/io/number.h lib/io/output.c lib/io/output.h lib/io/ranks.c \
	lib/io/ranks.h lib/io/recognise.c lib/io/catalogue.c lib/io/catalogue.h lib/io/conventions.c \
	lib/io/conventions.h lib/io/notes.h lib/io/picks.c lib/io/picks.h lib/io/bands.c \
	lib/io/bands.h lib/io/team.c lib/io/team.h
lib_libio_la_LIBADD =

lib_liboverlap_io_la_SOURCES =
# The libraries are named again, as libtool passes on no run path from libio.la.
lib_liboverlap_io_la_LIBADD = lib/libio.la lib/libshared.la lib/liboverlap.la $(HDF5_LIBS) $(PNG_LIBS)
lib_liboverlap_io_la_LDFLAGS = -version-info 0:0:0 -no-undefined

include lib/io/hdf5/Makefile.am
include lib/io/netcdf/Makefile.am
include lib/io/png/Makefile.am
