tests += $(call mpi,fields,cpu-1 cpu-3 cpu-4 gpu-2 ncclloop-1 nccl-3) \
	$(call mpi,fill,cpu-1 cpu-4 gpu-1 gpu-2) $(call mpi,large,cpu-1 cpu-4 ncclloop-1) \
	$(call mpi,budget,cpu-2 gpu-2) $(call mpi,shorthand,cpu-3 ncclloop-1 nccl-2)

test_programs += tests/field/budget tests/field/fields tests/field/fill tests/field/large \
	tests/field/shorthand
tests_field_budget_LDADD = $(with_internals)
