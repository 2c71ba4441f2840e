/* NVTX ranges, which name the calls between them for Nsight. They do nothing without a profiler. */
#ifndef OVL_CORE_RANGES_H
#define OVL_CORE_RANGES_H

void ovl_range_push(const char *name);
void ovl_range_pop(void);

#endif
