tests += $(call app,examples,cpu gpu nccl)
