lib_libinternal_la_SOURCES += \
	lib/watch/requests.c lib/watch/requests.h lib/watch/thread.c lib/watch/thread.h \
	lib/watch/watch.c lib/watch/watch.h
