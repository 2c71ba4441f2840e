tests += $(call app,python_ranks,cpu gpu nccl peer) $(call app,python_jobs,cpu) \
	$(call app,python_functions,cpu gpu)
EXTRA_DIST += tests/python/types1.h5
