tests += $(call app,python_ranks,cpu gpu nccl) $(call app,python_jobs,cpu)
