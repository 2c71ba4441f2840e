# Those of one rank that mostly compile are in ../Makefile.am.
rule_cpu_tests = \
	tests/drawn_rules-cpu-2.mpi tests/drawn_rules-cpu-3.mpi tests/drawn_rules-cpu-4.mpi \
	tests/drawn_rules-cpuloop-1.mpi tests/rule_faults-cpu-3.mpi tests/rule_fields-cpu-4.mpi \
	tests/rule_language-cpu-2.mpi tests/rule_probes-cpu-1.mpi tests/rule_probes-cpu-4.mpi \
	tests/rule_refusals-cpu-2.mpi tests/rule_plans-cpu-2.mpi tests/rule_weights-cpu-2.mpi \
	tests/rule_tuning-cpuloop-1.mpi tests/rule_tuning-cpu-3.mpi tests/rule_marches-cpu-1.mpi \
	tests/rule_review.unit
rule_gpu_tests = \
	tests/drawn_rules-gpu-1.mpi tests/drawn_rules-gpu-4.mpi tests/drawn_rules-gpuloop-1.mpi \
	tests/drawn_rules-ncclloop-1.mpi tests/drawn_rules-nccl-2.mpi \
	tests/rule_faults-ncclloop-1.mpi tests/rule_faults-gpu-3.mpi \
	tests/rule_fields-ncclloop-1.mpi tests/rule_fields-nccl-2.mpi tests/rule_fields-gpu-4.mpi \
	tests/rule_language-gpu-1.mpi tests/rule_language-nccl-2.mpi tests/rule_maths-gpu-1.mpi \
	tests/rule_probes-ncclloop-1.mpi tests/rule_probes-nccl-2.mpi tests/rule_probes-gpu-4.mpi \
	tests/rule_plans-nccl-2.mpi tests/rule_tuning-ncclloop-1.mpi tests/rule_tuning-gpu-2.mpi \
	tests/rule_refusals-gpu-2.mpi tests/rule_weights-ncclloop-1.mpi tests/rule_weights-gpu-2.mpi \
	tests/rule_marches-ncclloop-1.mpi tests/rule_marches-gpu-4.mpi
$(rule_cpu_tests) $(rule_gpu_tests):
TESTS += $(rule_cpu_tests) $(rule_gpu_tests)

if HAVE_CHECK
scene = tests/rules/oracle.c tests/rules/oracle.h tests/rules/scene.c tests/rules/scene.h \
	tests/rules/twin.c tests/rules/twin.h tests/rules/twin_field.c tests/rules/twin_field.h \
	$(arrays)

check_PROGRAMS += tests/drawn_rules tests/rule_faults tests/rule_fields tests/rule_language \
	tests/rule_marches tests/rule_maths tests/rule_plans tests/rule_probes tests/rule_refusals \
	tests/rule_review tests/rule_tuning tests/rule_weights
tests_drawn_rules_SOURCES = tests/rules/drawn_rules.c tests/rules/formula.c tests/rules/formula.h \
	tests/rules/invention.c tests/rules/invention.h tests/rules/terms.c tests/rules/terms.h $(scene)
tests_drawn_rules_LDADD = lib/liboverlap.la $(CHECK_LIBS)
tests_rule_faults_SOURCES = tests/rules/rule_faults.c $(scene)
tests_rule_faults_LDADD = lib/liboverlap.la $(CHECK_LIBS)
tests_rule_fields_SOURCES = tests/rules/rule_fields.c $(scene)
tests_rule_fields_LDADD = lib/liboverlap.la $(CHECK_LIBS)
tests_rule_language_SOURCES = tests/rules/rule_language.c $(scene)
tests_rule_language_LDADD = lib/liboverlap.la $(CHECK_LIBS)
tests_rule_marches_SOURCES = tests/rules/rule_marches.c $(scene)
tests_rule_marches_LDADD = lib/liboverlap.la $(CHECK_LIBS)
tests_rule_maths_SOURCES = tests/rules/rule_maths.c $(scene)
tests_rule_maths_LDADD = lib/liboverlap.la $(CHECK_LIBS)
tests_rule_plans_SOURCES = tests/rules/rule_plans.c $(harness)
tests_rule_plans_LDADD = lib/libinternal.la $(CHECK_LIBS)
tests_rule_plans_LDFLAGS = -Wl,--wrap=ovl_memory_allocate
tests_rule_probes_SOURCES = tests/rules/rule_probes.c $(scene)
tests_rule_probes_LDADD = lib/liboverlap.la $(CHECK_LIBS)
tests_rule_refusals_SOURCES = tests/rules/rule_refusals.c $(arrays)
tests_rule_refusals_LDADD = lib/liboverlap.la $(CHECK_LIBS)
tests_rule_review_SOURCES = tests/rules/rule_review.c $(harness)
tests_rule_review_LDADD = lib/libinternal.la $(CHECK_LIBS)
tests_rule_tuning_SOURCES = tests/rules/rule_tuning.c $(scene)
tests_rule_tuning_LDADD = lib/libinternal.la $(CHECK_LIBS)
tests_rule_tuning_LDFLAGS = \
	-Wl,--wrap=ovl_trial_time,--wrap=ovl_cache_load,--wrap=ovl_cache_store,--wrap=MPI_Wtime \
	-Wl,--wrap=ovl_memory_allocate,--wrap=ovl_memory_release
tests_rule_weights_SOURCES = tests/rules/rule_weights.c $(scene)
tests_rule_weights_LDADD = lib/liboverlap.la $(CHECK_LIBS)
endif
