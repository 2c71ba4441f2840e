if HAVE_NETCDF
AM_CPPFLAGS += $(NETCDF_CFLAGS)
lib_libio_la_SOURCES += lib/io/netcdf/calls.c lib/io/netcdf/calls.h lib/io/netcdf/classic.c \
	lib/io/netcdf/reader.c
else
lib_libio_la_SOURCES += lib/io/netcdf/absent.c
endif
