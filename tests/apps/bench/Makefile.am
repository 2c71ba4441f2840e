tests += $(call app,bench_results,cpu gpu nccl) $(call app,bench_figures,cpu) \
	$(call app,simulated_bench,cpu)
