if HAVE_PNG
AM_CPPFLAGS += $(PNG_CFLAGS)
lib_libio_la_SOURCES += \
	lib/io/png/encoder.c lib/io/png/encoder.h lib/io/png/palette.c lib/io/png/palette.h \
	lib/io/png/picture.c lib/io/png/picture.h lib/io/png/save.c
lib_libio_la_LIBADD += $(PNG_LIBS)
else
lib_libio_la_SOURCES += lib/io/png/absent.c
endif
