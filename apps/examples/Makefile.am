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

noinst_PROGRAMS += apps/examples/gray-scott apps/examples/shallow-water

apps_examples_gray_scott_SOURCES = apps/examples/gray_scott.c
apps_examples_gray_scott_LDADD = lib/liboverlap-io.la lib/liboverlap.la

apps_examples_shallow_water_LDADD = lib/liboverlap.la $(CUDART_LIBS)
if HAVE_CUDA
apps_examples_shallow_water_SOURCES = apps/examples/shallow_water_gpu.cu
EXTRA_apps_examples_shallow_water_SOURCES = apps/examples/shallow_water.c
else
apps_examples_shallow_water_SOURCES = apps/examples/shallow_water.c
endif
apps/examples/shallow_water_gpu.o: apps/examples/shallow_water.c lib/overlap.h

noinst_PROGRAMS += apps/examples/euler
apps_examples_euler_SOURCES = apps/examples/euler.c
apps_examples_euler_LDADD = lib/liboverlap-io.la lib/liboverlap.la

EXTRA_DIST += apps/examples/cahn_hilliard.py apps/examples/elastic.py
