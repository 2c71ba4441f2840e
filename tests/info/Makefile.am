# Tests of overlap-info, of `make confirm`, and of what refuses a simulated job. tests/launch
# explains these names.
info_tests = \
	tests/info_findings-cpu.app tests/confirm_verdicts-cpu.app tests/simulated_bench-cpu.app \
	tests/simulated_saves-cpu-1.mpi tests/info_gpus-nccl.app
$(info_tests):
TESTS += $(info_tests)

check_PROGRAMS += tests/large_job tests/mocked_info
tests_mocked_info_SOURCES = tests/info/mock.c $(apps_overlap_info_SOURCES)
tests_mocked_info_LDADD = $(app_libraries)
tests_mocked_info_LDFLAGS = -export-dynamic -no-install
tests_large_job_SOURCES = tests/info/large_job.c $(info_verdict)
tests_large_job_LDADD = lib/liboverlap.la

if HAVE_CHECK
check_PROGRAMS += tests/simulated_saves
tests_simulated_saves_SOURCES = tests/info/simulated_saves.c $(harness)
tests_simulated_saves_LDADD = $(app_libraries) $(CHECK_LIBS)
endif

confirm:
	@echo 'Building what is out of date' && $(MAKE) $(AM_MAKEFLAGS) check TESTS= >/dev/null
	@$(AM_TESTS_ENVIRONMENT) $(SHELL) $(srcdir)/tests/info/confirm.sh $(TESTS)
.PHONY: confirm

EXTRA_DIST += \
	tests/info/confirm.sh tests/info/confirm_verdicts.py tests/info/info_findings.py \
	tests/info/info_gpus.py tests/info/simulated_bench.py
