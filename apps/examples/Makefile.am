noinst_PROGRAMS += apps/examples/smallest apps/examples/prk-stencil

apps_examples_smallest_SOURCES = apps/examples/smallest.c
apps_examples_smallest_LDADD = lib/liboverlap.la

apps_examples_prk_stencil_SOURCES = apps/examples/prk_stencil.c apps/examples/prk_stencil.h
apps_examples_prk_stencil_LDADD = lib/liboverlap.la

if HAVE_CUDA
apps_examples_prk_stencil_SOURCES += apps/examples/prk_stencil_gpu.cu
apps_examples_prk_stencil_LDADD += $(CUDART_LIBS)
endif
apps/examples/prk_stencil_gpu.o: apps/examples/prk_stencil.h lib/overlap.h
