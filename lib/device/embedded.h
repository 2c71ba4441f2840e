/* Files of kernels/ that the build turns into arrays, each followed by a zero byte. */
#ifndef OVL_DEVICE_EMBEDDED_H
#define OVL_DEVICE_EMBEDDED_H

extern const char ovl_embedded_pass_h[], ovl_embedded_rule_h[], ovl_embedded_sweep_staged_h[],
    ovl_embedded_cell_h[], ovl_embedded_maths_h[];
extern const char ovl_embedded_sweep_cpu_c[];
extern const char ovl_embedded_window_cuh[], ovl_embedded_sweep_single_cuh[],
    ovl_embedded_gate_cuh[], ovl_embedded_strips_cuh[], ovl_embedded_relay_cuh[],
    ovl_embedded_ghosts_cuh[], ovl_embedded_level_cuh[], ovl_embedded_sweep_fused_cuh[],
    ovl_embedded_entries_cuh[];
extern const char ovl_embedded_builtin_fatbin[];

#endif
