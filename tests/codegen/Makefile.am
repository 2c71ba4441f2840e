early_tests += $(call unit,cuda_kernels cuda_plans)
tests += $(call unit,cache_safety) $(call mpi,compiler,cpu-1)

test_programs += tests/codegen/cache_safety tests/codegen/compiler
tests_codegen_cache_safety_LDADD = $(with_internals)

if HAVE_CUDA
test_programs += tests/codegen/cuda_kernels tests/codegen/cuda_plans
tests_codegen_cuda_kernels_LDADD = $(with_internals)
tests_codegen_cuda_plans_LDADD = $(with_internals)
endif
