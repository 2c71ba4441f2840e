lib_liboverlap_io_la_SOURCES = \
	lib/io/array.c lib/io/array.h lib/io/draft.c lib/io/draft.h lib/io/npy_format.c \
	lib/io/npy_format.h lib/io/npy_load.c lib/io/npy_save.c lib/io/npy_values.c \
	lib/io/npy_values.h
lib_liboverlap_io_la_LIBADD = lib/libshared.la lib/liboverlap.la
lib_liboverlap_io_la_LDFLAGS = -version-info 0:0:0 -no-undefined

include lib/io/hdf5/Makefile.am
