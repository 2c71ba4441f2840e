tests += $(call app,bench_results,cpu gpu nccl) $(call app,bench_figures,cpu) \
	$(call app,bench_steps,cpu gpu) $(call app,simulated_bench,cpu)
