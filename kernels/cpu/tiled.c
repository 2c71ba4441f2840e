/* The CPU's entry to the tiled sweep. */
OVL_ENTRY void ovl_tiled(const ovl_pass *pass, ovl_patch patch, char *scratch,
                         ovl_control *findings) {
    ovl_sweep_tiled(pass, patch, scratch, findings);
}
