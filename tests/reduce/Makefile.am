tests += $(call mpi,reduce,cpu-1 cpu-2 cpu-3 cpu-4 cpu-6 gpu-2 ncclloop-1 nccl-3 peer-3)

test_programs += tests/reduce/reduce
