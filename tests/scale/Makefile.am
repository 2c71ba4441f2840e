scale_tests = \
	tests/scale_studies-cpu.app tests/scale_folders-cpu.app tests/scale_jobs-cpu.app \
	tests/scale_slurm-cpu.app tests/scale_apps-cpu.app tests/scale_apps-nccl.app
$(scale_tests):
TESTS += $(scale_tests)
EXTRA_DIST += tests/scale/scale_apps.py tests/scale/scale_folders.py tests/scale/scale_jobs.py \
	tests/scale/scale_mock.py tests/scale/scale_slurm.py tests/scale/scale_studies.py \
	tests/scale/scale_support.py tests/saved/study-1
