pattern_cpu_tests = \
	tests/exchange_patterns-cpu-1.mpi tests/exchange_patterns-cpu-4.mpi \
	tests/exchange_patterns-cpu-6.mpi tests/exchange_patterns-cpuloop-1.mpi
pattern_gpu_tests = \
	tests/exchange_patterns-gpu-1.mpi tests/exchange_patterns-gpu-4.mpi \
	tests/exchange_patterns-ncclloop-1.mpi tests/exchange_patterns-nccl-2.mpi \
	tests/cuda_usage-gpuloop-1.mpi tests/cuda_usage-ncclloop-1.mpi tests/cuda_usage-nccl-2.mpi \
	tests/cuda_usage-gpu-2.mpi
$(pattern_cpu_tests) $(pattern_gpu_tests):
TESTS += $(pattern_cpu_tests) $(pattern_gpu_tests)

if HAVE_CHECK
pattern_kernels = tests/patterns/job.h tests/patterns/kernels.h tests/patterns/gpu.h \
	tests/patterns/atmosphere_cells.h tests/patterns/conjugate_gradients_cells.h \
	tests/patterns/diffusion_cells.h tests/patterns/hydrodynamics_cells.h \
	tests/patterns/lattice_boltzmann_cells.h tests/patterns/seismic_cells.h \
	tests/patterns/shallow_water_cells.h
simulation = tests/patterns/simulation.c tests/patterns/simulation.h tests/patterns/arrays.c \
	tests/patterns/device.c tests/patterns/device.h tests/patterns/serial.c \
	tests/patterns/serial.h $(pattern_kernels) $(harness)

check_PROGRAMS += tests/exchange_patterns
tests_exchange_patterns_SOURCES = tests/patterns/exchange_patterns.c tests/patterns/patterns.h \
	tests/patterns/layouts.c tests/patterns/atmosphere.c tests/patterns/conjugate_gradients.c \
	tests/patterns/hydrodynamics.c tests/patterns/lattice_boltzmann.c tests/patterns/seismic.c \
	tests/patterns/shallow_water.c $(simulation)
tests_exchange_patterns_LDADD = lib/liboverlap.la $(CHECK_LIBS) $(CUDART_LIBS)

if HAVE_CUDA
tests/patterns/gpu.$(OBJEXT): $(pattern_kernels) lib/overlap.h
tests_exchange_patterns_SOURCES += tests/patterns/gpu.cu

check_PROGRAMS += tests/cuda_usage
tests_cuda_usage_SOURCES = tests/patterns/cuda_usage.c tests/patterns/cuda_context.c \
	tests/patterns/cuda_graphs.c tests/patterns/cuda_memory.c tests/patterns/cuda_streams.c \
	tests/patterns/diffusion.c tests/patterns/diffusion.h tests/patterns/gpu.cu $(simulation)
tests_cuda_usage_LDADD = lib/liboverlap.la $(CHECK_LIBS) $(CUDART_LIBS)
endif
endif
