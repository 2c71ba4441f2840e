# Tests of the order between streams, and of graphs. tests/launch explains these names.
stream_tests = \
	tests/stream_order-cpu-1.mpi tests/stream_order-cpu-2.mpi tests/stream_order-gpuloop-1.mpi \
	tests/stream_order-ncclloop-1.mpi
$(stream_tests):
TESTS += $(stream_tests)

if HAVE_CHECK
check_PROGRAMS += tests/stream_order
tests_stream_order_SOURCES = tests/streams/stream_order.c tests/streams/lag.c tests/streams/lag.h \
	tests/arrays.c tests/arrays.h $(trial)
tests_stream_order_LDADD = lib/libinternal.la $(CHECK_LIBS)
tests_stream_order_LDFLAGS = -Wl,--wrap=ovl_cpu_device,--wrap=ovl_cuda_device
endif
