tests += \
	$(call app,jacobi_results,cpu gpu) $(call app,jacobi_options,cpu) \
	$(call app,jacobi_files,cpu) $(call app,jacobi_gpus,nccl) \
	$(call app,kernel_results,cpu gpu nccl peer) $(call app,kernel_options,cpu) \
	$(call app,rule_results,cpu gpu) $(call app,rule_options,cpu) $(call app,wave_results,cpu gpu) \
	$(call app,lbm_results,cpu gpu) $(call app,fdtd_results,cpu gpu) $(call app,volumes,cpu gpu) \
	$(call app,app_endings,cpu) $(call app,app_restarts,cpu) $(call app,app_series,cpu) \
	$(call app,app_safety,cpu) $(call app,app_devices,gpu) $(call unit,option_values replay_values)

check_PROGRAMS += tests/apps/replay_values
tests_apps_replay_values_SOURCES = tests/support/replay.c tests/apps/fuzz_values.c \
	apps/common/values.c
fuzz-values: tests/apps/fuzz_values.c apps/common/values.c

test_programs += tests/apps/option_values
tests_apps_option_values_SOURCES = tests/apps/option_values.c apps/common/values.c

EXTRA_DIST += tests/apps/saved tests/apps/seeds
