tests += \
	$(call mpi,halo,cpu-1 cpu-2 cpu-4 cpuloop-2 gpu-1 gpu-4 ncclloop-1 nccl-2 nccl-4 peerloop-1 peer-2 peer-4) \
	$(call mpi,halo,peernodes-4) \
	$(call mpi,cases,cpu-1 cpu-2 cpu-3 cpu-4 cpu-5 cpu-6 cpu-7 cpu-8 cpu-9 cpuloop-1) \
	$(call mpi,cases,gpuloop-1 gpu-4 gpu-6 ncclloop-1 nccl-2 nccl-4 peerloop-1 peer-2 peer-4) \
	$(call mpi,property,cpu-1 cpu-2 cpu-4 cpu-6 cpu-8 cpuloop-1) \
	$(call mpi,property,gpu-1 gpu-4 ncclloop-1 nccl-2 nccl-4 peerloop-1 peer-2 peer-4) \
	$(call mpi,kernels,cpu-1 cpu-4 cpuloop-1 gpu-2 ncclloop-1 nccl-2 peerloop-1 peer-2) \
	$(call mpi,misuse,cpu-2 cpu-3 gpu-2 nccl-2 peer-2)

test_programs += tests/halo/cases tests/halo/halo tests/halo/kernels tests/halo/misuse \
	tests/halo/property
tests_halo_cases_LDADD = $(with_internals)
tests_halo_cases_LDFLAGS = \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=ovl_memory_allocate,--wrap=MPI_Isend
