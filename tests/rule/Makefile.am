early_tests += $(call mpi,rule_language,cpu-1) $(call mpi,rule_maths,cpu-1)
tests += $(call unit,rule_axes rule_choices rule_divisions rule_footprints rule_review rule_scan) \
	$(call mpi,rule_language,cpu-2 gpu-1 nccl-2) \
	$(call mpi,rule_maths,gpu-1) $(call mpi,rule_refusals,cpu-2 gpu-2) \
	$(call mpi,rule_components,cpu-2 gpu-1) $(call mpi,rule_mistakes,cpu-2 gpu-1) \
	$(call mpi,step_limits,cpu-2 gpu-1) $(call mpi,step_refusals,cpu-2) \
	$(call mpi,step_divisions,cpu-2 gpu-1)

test_programs += tests/rule/rule_language tests/rule/rule_maths tests/rule/rule_refusals \
	tests/rule/rule_footprints tests/rule/rule_review tests/rule/rule_scan \
	tests/rule/rule_components tests/rule/rule_mistakes tests/rule/step_limits \
	tests/rule/step_refusals tests/rule/rule_divisions tests/rule/step_divisions \
	tests/rule/rule_choices tests/rule/rule_axes
tests_rule_rule_axes_LDADD = $(with_internals)
tests_rule_rule_divisions_LDADD = $(with_internals)
tests_rule_rule_footprints_LDADD = $(with_internals)
tests_rule_rule_review_LDADD = $(with_internals)
tests_rule_rule_scan_LDADD = $(with_internals)
tests_rule_rule_choices_LDADD = $(with_internals)
