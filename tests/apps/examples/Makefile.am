tests += $(call app,examples,cpu gpu nccl) $(call app,step_examples,cpu gpu)
