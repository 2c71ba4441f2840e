bin_PROGRAMS = apps/overlap-jacobi apps/overlap-heat apps/overlap-wave apps/overlap-life \
	apps/overlap-conduction apps/overlap-lbm

# overlap-info and overlap-bench have these too.
app_basics = apps/common/basics.c apps/common/basics.h
app_reporting = apps/common/json.c apps/common/json.h apps/common/terms.c apps/common/terms.h
app_job = apps/common/job.c apps/common/job.h apps/common/launcher.c apps/common/values.c \
	apps/common/values.h apps/common/words.c apps/common/words.h
app_common = $(app_job) $(app_reporting) \
	apps/common/app.c apps/common/app.h apps/common/checkpoint.c apps/common/option_table.c \
	apps/common/option_table.h apps/common/options.c apps/common/options.h \
	apps/common/outputs.c apps/common/pace.c apps/common/pace.h apps/common/phases.c \
	apps/common/phases.h apps/common/points.c apps/common/points.h apps/common/progress.c \
	apps/common/progress.h apps/common/report.c apps/common/report.h apps/common/report_json.c \
	apps/common/run.c apps/common/run.h apps/common/settings.c apps/common/settings.h \
	apps/common/fields.c apps/common/start.c apps/common/stop.c apps/common/stop.h \
	apps/common/inputs.c apps/common/text.c apps/common/text.h
app_libraries = lib/liboverlap-io.la lib/liboverlap.la

# Apps whose physics is a rule.
rule_app = $(app_common) apps/common/rule.c apps/common/rule.h apps/common/traces.c \
	apps/common/traces.h apps/common/point_list.c

apps_overlap_jacobi_SOURCES = apps/jacobi.c $(rule_app)
apps_overlap_jacobi_LDADD = $(app_libraries)
apps_overlap_heat_SOURCES = apps/heat.c $(rule_app)
apps_overlap_heat_LDADD = $(app_libraries)
apps_overlap_wave_SOURCES = apps/wave.c $(rule_app)
apps_overlap_wave_LDADD = $(app_libraries)
apps_overlap_life_SOURCES = apps/life.c apps/common/rle.c apps/common/rle.h $(rule_app)
apps_overlap_life_LDADD = $(app_libraries)

# Apps with kernels of their own.
kernel_headers = apps/kernel/compile.h apps/kernel/kernel.h
kernel_app = $(app_common) $(kernel_headers) \
	apps/kernel/cpu.c apps/kernel/device.h apps/kernel/runner.c apps/kernel/runner.h

conduction_headers = apps/conduction/cells.h apps/conduction/conduction.h
apps_overlap_conduction_SOURCES = $(kernel_app) $(conduction_headers) \
	apps/conduction/cpu.c apps/conduction/main.c apps/conduction/solver.c apps/conduction/solver.h
apps_overlap_conduction_LDADD = $(app_libraries) $(CUDART_LIBS)

lbm_headers = apps/lbm/cells.h apps/lbm/lbm.h
apps_overlap_lbm_SOURCES = $(kernel_app) $(lbm_headers) apps/lbm/cpu.c apps/lbm/main.c
apps_overlap_lbm_LDADD = $(app_libraries) $(CUDART_LIBS)

if HAVE_CUDA
kernel_app += apps/kernel/gpu.c apps/common/cuda_calls.h
apps_overlap_conduction_SOURCES += apps/conduction/gpu.cu
apps_overlap_lbm_SOURCES += apps/lbm/gpu.cu
else
kernel_app += apps/kernel/gpu_absent.c
endif

apps/conduction/gpu.$(OBJEXT): $(conduction_headers) $(kernel_headers) lib/overlap.h
apps/lbm/gpu.$(OBJEXT): $(lbm_headers) $(kernel_headers) lib/overlap.h
