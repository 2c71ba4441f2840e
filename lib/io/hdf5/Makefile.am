if HAVE_HDF5
AM_CPPFLAGS += $(HDF5_CFLAGS)
lib_libio_la_LIBADD += $(HDF5_LIBS)
lib_libio_la_SOURCES += \
	lib/io/hdf5/attributes.c lib/io/hdf5/attributes.h lib/io/hdf5/calls.c lib/io/hdf5/calls.h \
	lib/io/hdf5/checkpoint.h lib/io/hdf5/checkpoint_load.c lib/io/hdf5/checkpoint_open.c \
	lib/io/hdf5/checkpoint_save.c lib/io/hdf5/checksums.c lib/io/hdf5/checksums.h \
	lib/io/hdf5/contents.c lib/io/hdf5/contents.h lib/io/hdf5/dataset.c lib/io/hdf5/dataset.h \
	lib/io/hdf5/form.c lib/io/hdf5/form.h lib/io/hdf5/parts.c lib/io/hdf5/parts.h \
	lib/io/hdf5/header.c lib/io/hdf5/header.h lib/io/hdf5/sum.h lib/io/hdf5/writer.c \
	lib/io/hdf5/writer.h
lib_libio_la_SOURCES += \
	lib/io/hdf5/field_save.c lib/io/hdf5/find.c lib/io/hdf5/find.h lib/io/hdf5/merge.c \
	lib/io/hdf5/merge.h lib/io/hdf5/notes.c lib/io/hdf5/notes.h lib/io/hdf5/setup.c \
	lib/io/hdf5/setup.h lib/io/hdf5/target.c lib/io/hdf5/target.h \
	lib/io/hdf5/reader.c lib/io/hdf5/xdmf.c lib/io/hdf5/xdmf.h
else
lib_libio_la_SOURCES += lib/io/hdf5/absent.c
endif
