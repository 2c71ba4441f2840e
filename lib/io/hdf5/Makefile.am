AM_CPPFLAGS += $(HDF5_CFLAGS)
lib_liboverlap_io_la_LIBADD += $(HDF5_LIBS)

lib_liboverlap_io_la_SOURCES += lib/io/hdf5/absent.c
