tests += $(call app,info_findings,cpu) $(call app,info_gpus,nccl)

check_PROGRAMS += tests/apps/info/large_job tests/apps/info/mocked_info
tests_apps_info_large_job_SOURCES = tests/apps/info/large_job.c $(info_verdict)
tests_apps_info_large_job_LDADD = $(app_libraries)
tests_apps_info_mocked_info_SOURCES = tests/apps/info/mock.c $(apps_overlap_info_SOURCES)
tests_apps_info_mocked_info_LDADD = $(app_libraries)
tests_apps_info_mocked_info_LDFLAGS = -export-dynamic -no-install
