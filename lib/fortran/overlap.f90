! liboverlap for Fortran: all that is public. docs/fortran.md is the manual.
module overlap
    use overlap_constants
    use overlap_structs, only: ovl_spread, ovl_timers_report, ovl_halo_info, ovl_stencil_info, &
        ovl_run_report, ovl_file_info
    use overlap_base, only: ovl_box, ovl_sides, ovl_error_message, ovl_error_set, ovl_must
    use overlap_names, only: ovl_software_info, ovl_version, ovl_software_describe, &
        ovl_cache_check, ovl_device_name, ovl_transport_name, ovl_schedule_name, ovl_type_name
    use overlap_callbacks, only: ovl_launch_fn, ovl_walls_fn, ovl_value_fn, ovl_row_fn, &
        ovl_progress_fn, ovl_timeout_fn
    use overlap_contexts, only: ovl_context, ovl_context_info, ovl_context_create, &
        ovl_context_wait_mpi, ovl_context_describe, ovl_context_agree, ovl_context_wait, &
        ovl_context_watch, ovl_context_destroy, ovl_timers_read, ovl_timers_reset
    use overlap_grids, only: ovl_grid, ovl_grid_info, ovl_grid_create, ovl_grid_describe, &
        ovl_grid_owner, ovl_grid_check_room, ovl_grid_destroy
    use overlap_fields, only: ovl_field, ovl_field_info, ovl_field_create, ovl_field_describe, &
        ovl_field_set_walls, ovl_field_fill, ovl_field_fill_rows, ovl_field_checksum, &
        ovl_field_describe_wall, ovl_field_swap, ovl_field_destroy
    use overlap_arrays, only: ovl_field_wrap, ovl_field_rebind, ovl_field_write, ovl_field_read, &
        ovl_field_read_with_walls, ovl_field_gather, ovl_field_scatter
    use overlap_halos, only: ovl_halo, ovl_halo_entry, ovl_halo_create, ovl_halo_describe, &
        ovl_halo_begin, ovl_halo_end, ovl_halo_exchange, ovl_halo_overlap, ovl_halo_destroy
    use overlap_reductions, only: ovl_reduction, ovl_quantity, ovl_reduction_create, &
        ovl_reduction_run, ovl_reduction_queue, ovl_reduction_destroy, ovl_field_reduce
    use overlap_stencils, only: ovl_stencil, ovl_stencil_create, ovl_stencil_evolve, &
        ovl_stencil_remember, ovl_stencil_input, ovl_stencil_constant, ovl_stencil_parameter, &
        ovl_stencil_probe, ovl_stencil_plan, ovl_stencil_destroy
    use overlap_runs, only: ovl_stencil_field_info, ovl_stencil_describe, &
        ovl_stencil_describe_field, ovl_stencil_set_parameter, ovl_stencil_set_step, &
        ovl_stencil_alternate_frame, ovl_stencil_swap_frames, ovl_stencil_run, &
        ovl_stencil_gather_probes, ovl_stencil_number_info, ovl_stencil_describe_number
    use overlap_files, only: ovl_formats_info, ovl_formats_describe, ovl_file_describe, &
        ovl_file_load, ovl_file_save, ovl_file_check_save, ovl_file_save_table, &
        ovl_file_check_save_table, ovl_file_load_filled
    use overlap_checkpoints, only: ovl_checkpoint, ovl_named_field, ovl_attribute, &
        ovl_checkpoint_info, ovl_checkpoint_save, ovl_checkpoint_check_save, ovl_checkpoint_open, &
        ovl_checkpoint_describe, ovl_checkpoint_attribute, ovl_checkpoint_load, &
        ovl_checkpoint_close
    implicit none
end module
