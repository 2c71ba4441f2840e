early_tests += $(foreach name,drawn_rules stencil rule_faults rule_fields rule_weights, \
	$(call mpi,$(name),cpu-1))
tests += $(call unit,schedules) \
	$(call mpi,stencil,cpu-2 cpu-3 cpu-4 cpu-5 cpu-6 cpuloop-1 ncclloop-1 nccl-2 nccl-3 nccl-4) \
	$(call mpi,stencil,gpuloop-1 gpu-1 gpu-2 gpu-3 gpu-4 gpu-5 gpu-6) \
	$(call mpi,stencil,peerloop-1 peer-3) $(call mpi,drawn_rules,peerloop-1 peer-2) \
	$(call mpi,rounds,cpu-1 cpu-2 cpu-4 gpu-1 gpu-4 ncclloop-1 nccl-2 peerloop-1 peer-4) \
	$(call mpi,rounds,peernodes-4) \
	$(call mpi,drawn_rules,cpu-2 cpu-3 cpu-4 cpuloop-1 gpu-1 gpu-4 gpuloop-1 ncclloop-1 nccl-2) \
	$(call mpi,drawn_steps,cpu-1 cpu-2 cpu-3 cpu-4 cpu-8 cpuloop-1 gpu-1 gpu-4 ncclloop-1) \
	$(call mpi,drawn_steps,peerloop-1) $(call mpi,known_steps,cpu-4 gpu-1) \
	$(call mpi,rounding,cpu-1 gpu-1) $(call mpi,flushing,cpu-2 gpu-1) \
	$(call mpi,choices,cpu-1 gpu-1) $(call mpi,residual,cpu-2 gpu-3 ncclloop-1 peer-2) \
	$(call mpi,profiles,cpu-2 gpu-1) $(call mpi,crowded_points,cpu-3 gpu-1) \
	$(call mpi,far_reads,gpu-2) $(call mpi,large_integers,cpu-2 gpu-1) \
	$(call mpi,divergence,cpu-2 ncclloop-1) $(call mpi,run_arrays,cpu-1 cpu-3 gpu-1 nccl-2) \
	$(call mpi,rule_faults,cpu-3 gpu-3 ncclloop-1 peer-2) \
	$(call mpi,rule_fields,cpu-4 gpu-4 ncclloop-1 nccl-2 peer-2) \
	$(call mpi,rule_marches,cpu-1 gpu-4 ncclloop-1) \
	$(call mpi,rule_plans,cpu-2 nccl-2 peer-2) \
	$(call mpi,rule_probes,cpu-1 cpu-4 gpu-4 ncclloop-1 nccl-2) \
	$(call mpi,rule_tuning,cpu-3 cpuloop-1 gpu-2 ncclloop-1) \
	$(call mpi,rule_weights,cpu-2 gpu-2 ncclloop-1)

tests_libsupport_a_SOURCES += tests/stencil/model.c tests/stencil/oracle.c tests/stencil/scene.c \
	tests/stencil/trial.c tests/stencil/twin.c tests/stencil/twin_field.c \
	tests/stencil/twin_series.c tests/stencil/places.c tests/stencil/formula.c tests/stencil/terms.c \
	tests/stencil/results.c tests/stencil/invention.c tests/stencil/invention_steps.c
tests/stencil/formula.o tests/stencil/model.o tests/stencil/oracle.o: CFLAGS += $(oracle_flags)

test_programs += tests/stencil/divergence tests/stencil/drawn_rules tests/stencil/drawn_steps \
	tests/stencil/known_steps tests/stencil/profiles tests/stencil/rounds \
	tests/stencil/far_reads tests/stencil/schedules tests/stencil/large_integers \
	tests/stencil/rounding tests/stencil/flushing tests/stencil/choices \
	tests/stencil/crowded_points tests/stencil/residual tests/stencil/run_arrays \
	tests/stencil/rule_faults tests/stencil/rule_fields tests/stencil/rule_marches \
	tests/stencil/rule_plans tests/stencil/rule_probes tests/stencil/rule_tuning \
	tests/stencil/rule_weights tests/stencil/stencil
tests_stencil_residual_LDADD = $(with_internals)
tests_stencil_schedules_LDADD = $(with_internals)
tests_stencil_rounds_LDADD = $(with_internals)
tests_stencil_rounds_LDFLAGS = -Wl,--wrap=ovl_halo_send_beside,--wrap=ovl_halo_fill_seams
tests_stencil_rule_plans_LDADD = $(with_internals)
tests_stencil_rule_plans_LDFLAGS = -Wl,--wrap=ovl_memory_allocate
tests_stencil_rule_tuning_LDADD = $(with_internals)
tests_stencil_rule_tuning_LDFLAGS = \
	-Wl,--wrap=ovl_trial_time,--wrap=ovl_cache_load,--wrap=ovl_cache_store,--wrap=MPI_Wtime \
	-Wl,--wrap=ovl_memory_allocate,--wrap=ovl_memory_release
