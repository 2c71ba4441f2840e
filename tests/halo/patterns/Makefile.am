tests += \
	$(call mpi,exchange_patterns,cpu-1 cpu-4 cpu-6 cpuloop-1 gpu-1 gpu-4 ncclloop-1 nccl-2 peerloop-1 peer-2) \
	$(call mpi,cuda_usage,gpuloop-1 gpu-2 ncclloop-1 nccl-2 peerloop-1 peer-2)

simulation = tests/halo/patterns/simulation.c tests/halo/patterns/arrays.c \
	tests/halo/patterns/cpu.c tests/halo/patterns/serial.c $(device_sources)
tests/halo/patterns/serial.o: CFLAGS += $(oracle_flags)

test_programs += tests/halo/patterns/exchange_patterns
tests_halo_patterns_exchange_patterns_SOURCES = \
	tests/halo/patterns/atmosphere.c tests/halo/patterns/conjugate_gradients.c \
	tests/halo/patterns/hydrodynamics.c tests/halo/patterns/lattice_boltzmann.c \
	tests/halo/patterns/layouts.c tests/halo/patterns/seismic.c \
	tests/halo/patterns/shallow_water.c $(simulation)
tests_halo_patterns_exchange_patterns_LDADD = $(LDADD) $(CUDART_LIBS)

if HAVE_CUDA
simulation += tests/halo/patterns/gpu.cu
tests/halo/patterns/gpu.o: $(wildcard $(srcdir)/tests/halo/patterns/*.h) $(kernel_headers)

test_programs += tests/halo/patterns/cuda_usage
tests_halo_patterns_cuda_usage_SOURCES = tests/halo/patterns/cuda_streams.c \
	tests/halo/patterns/cuda_memory.c tests/halo/patterns/cuda_graphs.c \
	tests/halo/patterns/cuda_context.c tests/halo/patterns/diffusion.c $(simulation)
tests_halo_patterns_cuda_usage_LDADD = $(LDADD) $(CUDART_LIBS)
endif
