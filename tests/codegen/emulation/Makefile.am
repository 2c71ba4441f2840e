# The GPU's kernels on the host. The program has its own copy of lib/codegen/cuda, so it needs no
# CUDA toolkit. That copy's table has the name of the CPU's, which the linker then leaves out.
early_tests += $(call mpi,emulated_rules,cpu-1)
tests += $(call mpi,emulated_rules,cpu-2 cpu-4) $(call app,emulated_faults,cpu)

test_programs += tests/codegen/emulation/emulated_rules
tests_codegen_emulation_emulated_rules_SOURCES = tests/codegen/emulation/emulated_rules.c \
	tests/codegen/emulation/device.c lib/codegen/cuda/blocks.c lib/codegen/cuda/kernels.c \
	lib/codegen/cuda/layout.c lib/codegen/cuda/model.c lib/codegen/cuda/sample.c \
	lib/codegen/cuda/slice_layout.c lib/codegen/cuda/slice_model.c lib/codegen/cuda/slice_order.c \
	lib/codegen/cuda/slice_source.c lib/codegen/cuda/source.c lib/codegen/cuda/stacks.c \
	lib/codegen/cuda/maps.c lib/codegen/cuda/marches.c \
	tests/stencil/also_emulated.h tests/stencil/crowded_points.c tests/stencil/profiles.c \
	tests/stencil/rounding.c tests/stencil/choices.c tests/stencil/residual.c \
	tests/stencil/far_reads.c tests/stencil/large_integers.c
tests_codegen_emulation_emulated_rules_SHORTNAME = emulated
tests_codegen_emulation_emulated_rules_CPPFLAGS = $(AM_CPPFLAGS) -DTEST_EMULATED \
	-Dovl_cuda_codegen=ovl_cpu_codegen
tests_codegen_emulation_emulated_rules_LDADD = $(with_internals)
tests_codegen_emulation_emulated_rules_LDFLAGS = \
	-Wl,--wrap=ovl_source_write,--wrap=ovl_nvrtc_target,--wrap=ovl_nvrtc_ptx \
	-Wl,--wrap=ovl_nvrtc_compile,--wrap=ovl_cuda_gpu,--wrap=ovl_cuda_module_load \
	-Wl,--wrap=ovl_cuda_module_unload,--wrap=ovl_cuda_kernel_find \
	-Wl,--wrap=ovl_cuda_kernel_resident,--wrap=ovl_cuda_kernel_launch,--wrap=ovl_cuda_array_map \
	-Wl,--wrap=ovl_cuda_kernel_launch_sparing

tests_libsupport_a_SOURCES += tests/codegen/emulation/launch.c
# The sanitizers cannot follow a switch of stacks.
tests/codegen/emulation/launch.o: CFLAGS += -O2 -fno-sanitize=all -Wno-psabi

EXTRA_DIST += tests/codegen/emulation/cuda.cuh
