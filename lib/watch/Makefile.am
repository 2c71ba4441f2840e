lib_libinternal_la_SOURCES += \
	lib/watch/requests.c lib/watch/requests.h lib/watch/thread.c lib/watch/thread.h \
	lib/watch/watch.c lib/watch/watch.h lib/domain/deadlines.c lib/transport/label.c
if HAVE_CUDA
lib_libinternal_la_SOURCES += lib/device/cuda_trail.c
endif
if HAVE_NCCL
lib_libinternal_la_SOURCES += lib/transport/marks.c lib/transport/marks.h
endif
