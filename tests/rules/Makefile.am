rule_cpu_tests = \
	tests/drawn_rules-cpu-1.mpi tests/drawn_rules-cpu-2.mpi tests/drawn_rules-cpu-3.mpi \
	tests/drawn_rules-cpu-4.mpi tests/drawn_rules-cpuloop-1.mpi
rule_gpu_tests = \
	tests/drawn_rules-gpu-1.mpi tests/drawn_rules-gpu-4.mpi tests/drawn_rules-gpuloop-1.mpi \
	tests/drawn_rules-ncclloop-1.mpi tests/drawn_rules-nccl-2.mpi
$(rule_cpu_tests) $(rule_gpu_tests):
TESTS += $(rule_cpu_tests) $(rule_gpu_tests)

if HAVE_CHECK
scene = tests/rules/oracle.c tests/rules/oracle.h tests/rules/scene.c tests/rules/scene.h \
	tests/rules/twin.c tests/rules/twin.h tests/rules/twin_field.c tests/rules/twin_field.h \
	$(arrays)

check_PROGRAMS += tests/drawn_rules
tests_drawn_rules_SOURCES = tests/rules/drawn_rules.c tests/rules/formula.c tests/rules/formula.h \
	tests/rules/invention.c tests/rules/invention.h tests/rules/terms.c tests/rules/terms.h $(scene)
tests_drawn_rules_LDADD = lib/liboverlap.la $(CHECK_LIBS)
endif
