bin_PROGRAMS = apps/overlap-jacobi apps/overlap-heat apps/overlap-wave apps/overlap-life \
	apps/overlap-conduction apps/overlap-lbm apps/overlap-fdtd

# Each program takes from it what it needs.
noinst_LIBRARIES = apps/libcommon.a
apps_libcommon_a_SOURCES = \
	apps/common/app.c apps/common/cells.c apps/common/checkpoint.c apps/common/fields.c \
	apps/common/inputs.c apps/common/job.c apps/common/json.c apps/common/launcher.c \
	apps/common/layers.c apps/common/list.c apps/common/obstacles.c apps/common/option_table.c \
	apps/common/options.c apps/common/outputs.c apps/common/places.c apps/common/points.c \
	apps/common/progress.c apps/common/report.c apps/common/rle.c apps/common/rule.c \
	apps/common/run.c apps/common/shot.c apps/common/sources.c apps/common/start.c \
	apps/common/stop.c apps/common/text.c apps/common/traces.c apps/common/util.c \
	apps/common/values.c apps/common/wavelet.c
app_libraries = apps/libcommon.a lib/liboverlap-io.la lib/liboverlap.la

# Apps whose physics is a rule.
apps_overlap_jacobi_SOURCES = apps/jacobi.c
apps_overlap_jacobi_LDADD = $(app_libraries)
apps_overlap_heat_SOURCES = apps/heat.c
apps_overlap_heat_LDADD = $(app_libraries)
apps_overlap_wave_SOURCES = apps/wave.c
apps_overlap_wave_LDADD = $(app_libraries)
apps_overlap_life_SOURCES = apps/life.c
apps_overlap_life_LDADD = $(app_libraries)
apps_overlap_lbm_SOURCES = apps/lbm.c
apps_overlap_lbm_LDADD = $(app_libraries)
apps_overlap_fdtd_SOURCES = apps/fdtd.c
apps_overlap_fdtd_LDADD = $(app_libraries)

# For programs with kernels of their own: overlap-conduction, overlap-bench, and tests.
kernel_headers = apps/kernel/compile.h apps/kernel/kernel.h lib/overlap.h
device_sources = apps/kernel/cpu.c

apps_overlap_conduction_SOURCES = apps/conduction/cpu.c apps/conduction/main.c \
	apps/conduction/solver.c apps/kernel/runner.c $(device_sources)
apps_overlap_conduction_LDADD = $(app_libraries) $(CUDART_LIBS)

if HAVE_CUDA
device_sources += apps/kernel/gpu.c
apps_overlap_conduction_SOURCES += apps/conduction/gpu.cu
else
device_sources += apps/kernel/gpu_absent.c
endif

apps/conduction/gpu.$(OBJEXT): apps/conduction/cells.h apps/conduction/conduction.h $(kernel_headers)

EXTRA_DIST += $(wildcard $(srcdir)/apps/*/*.h)
