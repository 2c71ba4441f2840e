python_tests = tests/python_ranks-cpu.app tests/python_jobs-cpu.app tests/python_ranks-gpu.app \
	tests/python_ranks-nccl.app
$(python_tests):
TESTS += $(python_tests)

EXTRA_DIST += tests/python/conftest.py tests/python/pytest.ini tests/python/python_jobs.py \
	tests/python/python_ranks.py tests/python/python_support.py tests/python/test_apply.py \
	tests/python/test_endings.py tests/python/test_fields.py tests/python/test_files.py \
	tests/python/test_gpu.py tests/python/test_halos.py tests/python/test_installation.py \
	tests/python/test_lifetimes.py tests/python/test_manual.py tests/python/test_mirror.py \
	tests/python/test_stencils.py tests/python/test_streams.py tests/python/test_ghosts.py \
	tests/python/test_numbers.py tests/python/test_saving.py
