/* The files of kernels/ that the build turns into arrays, each followed by a zero byte. Its
 * Makefile.am says which files make which array. */
#ifndef OVL_KERNELS_EMBEDDED_H
#define OVL_KERNELS_EMBEDDED_H

extern const char ovl_embedded_rule[], ovl_embedded_cell[], ovl_embedded_tiled[],
    ovl_embedded_residual[];
extern const char ovl_embedded_cpu_rows[], ovl_embedded_cpu_tiled[], ovl_embedded_cpu_fast[],
    ovl_embedded_cpu_sleef[];
extern const char ovl_embedded_gpu[], ovl_embedded_single[], ovl_embedded_fused[],
    ovl_embedded_sliced[], ovl_embedded_sample[], ovl_embedded_entry[], ovl_embedded_operators[];
extern const char ovl_embedded_fatbin[];

#endif
