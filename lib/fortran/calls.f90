! The functions of both headers, and of shim.c. An argument that may be null is a c_ptr.
module overlap_calls
    use overlap_structs
    implicit none

    interface
        type(c_ptr) function c_error_message() bind(c, name='ovl_error_message')
            import
        end function
        subroutine c_must(status) bind(c, name='ovl_must')
            import
            integer(c_int), value :: status
        end subroutine
        type(c_ptr) function c_version() bind(c, name='ovl_version')
            import
        end function
        integer(c_int) function c_software_describe(info) bind(c, name='ovl_software_describe')
            import
            type(c_software_info), intent(inout) :: info
        end function
        integer(c_int) function c_cache_check() bind(c, name='ovl_cache_check')
            import
        end function
        type(c_ptr) function c_device_name(device) bind(c, name='ovl_device_name')
            import
            integer(c_int), value :: device
        end function
        type(c_ptr) function c_transport_name(transport) bind(c, name='ovl_transport_name')
            import
            integer(c_int), value :: transport
        end function
        type(c_ptr) function c_schedule_name(schedule) bind(c, name='ovl_schedule_name')
            import
            integer(c_int), value :: schedule
        end function
        type(c_ptr) function c_type_name(type) bind(c, name='ovl_type_name')
            import
            integer(c_int), value :: type
        end function
        integer(c_int) function c_context_create(config, context) &
            bind(c, name='ovl_context_create')
            import
            type(c_context_config), intent(in) :: config
            type(c_ptr), intent(out) :: context
        end function
        integer(c_int) function c_context_describe(context, info) &
            bind(c, name='ovl_context_describe')
            import
            type(c_ptr), value :: context
            type(c_context_info), intent(inout) :: info
        end function
        integer(c_int) function c_context_agree(context, status) bind(c, name='ovl_context_agree')
            import
            type(c_ptr), value :: context
            integer(c_int), value :: status
        end function
        integer(c_int) function c_context_wait(context, stream) bind(c, name='ovl_context_wait')
            import
            type(c_ptr), value :: context, stream
        end function
        integer(c_int) function c_context_watch(context, what) bind(c, name='ovl_context_watch')
            import
            type(c_ptr), value :: context, what
        end function
        subroutine c_context_destroy(context) bind(c, name='ovl_context_destroy')
            import
            type(c_ptr), value :: context
        end subroutine
        integer(c_int) function c_timers_read(context, report) bind(c, name='ovl_timers_read')
            import
            type(c_ptr), value :: context
            type(ovl_timers_report), intent(inout) :: report
        end function
        integer(c_int) function c_timers_reset(context) bind(c, name='ovl_timers_reset')
            import
            type(c_ptr), value :: context
        end function
        integer(c_int) function c_grid_create(context, config, grid) &
            bind(c, name='ovl_grid_create')
            import
            type(c_ptr), value :: context
            type(c_grid_config), intent(in) :: config
            type(c_ptr), intent(out) :: grid
        end function
        integer(c_int) function c_grid_describe(grid, info) bind(c, name='ovl_grid_describe')
            import
            type(c_ptr), value :: grid
            type(c_grid_info), intent(inout) :: info
        end function
        integer(c_int) function c_grid_owner(grid, cell, rank) bind(c, name='ovl_grid_owner')
            import
            type(c_ptr), value :: grid
            integer(c_int64_t), intent(in) :: cell(OVL_AXES)
            integer(c_int), intent(out) :: rank
        end function
        integer(c_int) function c_grid_check_room(grid, cell_bytes) &
            bind(c, name='ovl_grid_check_room')
            import
            type(c_ptr), value :: grid
            integer(c_int64_t), value :: cell_bytes
        end function
        subroutine c_grid_destroy(grid) bind(c, name='ovl_grid_destroy')
            import
            type(c_ptr), value :: grid
        end subroutine
        integer(c_int) function c_field_create(grid, config, field) &
            bind(c, name='ovl_field_create')
            import
            type(c_ptr), value :: grid
            type(c_field_config), intent(in) :: config
            type(c_ptr), intent(out) :: field
        end function
        integer(c_int) function c_field_wrap(grid, config, data, field) &
            bind(c, name='ovl_field_wrap')
            import
            type(c_ptr), value :: grid, data
            type(c_field_config), intent(in) :: config
            type(c_ptr), intent(out) :: field
        end function
        integer(c_int) function c_field_rebind(field, data) bind(c, name='ovl_field_rebind')
            import
            type(c_ptr), value :: field, data
        end function
        integer(c_int) function c_field_swap(a, b) bind(c, name='ovl_field_swap')
            import
            type(c_ptr), value :: a, b
        end function
        integer(c_int) function c_field_describe(field, info) bind(c, name='ovl_field_describe')
            import
            type(c_ptr), value :: field
            type(c_field_info), intent(inout) :: info
        end function
        integer(c_int) function c_field_set_walls(field, sides, wall, values) &
            bind(c, name='ovl_field_set_walls')
            import
            type(c_ptr), value :: field, values
            integer(c_int), value :: sides, wall
        end function
        integer(c_int) function c_field_write(field, box, values) bind(c, name='ovl_field_write')
            import
            type(c_ptr), value :: field, values
            type(c_box), intent(in) :: box
        end function
        integer(c_int) function c_field_read(field, box, values) bind(c, name='ovl_field_read')
            import
            type(c_ptr), value :: field, values
            type(c_box), intent(in) :: box
        end function
        integer(c_int) function c_field_read_with_walls(field, box, values) &
            bind(c, name='ovl_field_read_with_walls')
            import
            type(c_ptr), value :: field, values
            type(c_box), intent(in) :: box
        end function
        integer(c_int) function c_field_describe_wall(field, side, wall, values) &
            bind(c, name='ovl_field_describe_wall')
            import
            type(c_ptr), value :: field
            integer(c_int), value :: side
            integer(c_int), intent(out) :: wall
            real(c_double), intent(out) :: values(*)
        end function
        integer(c_int) function c_field_gather(field, box, root, values) &
            bind(c, name='ovl_field_gather')
            import
            type(c_ptr), value :: field, box, values
            integer(c_int), value :: root
        end function
        integer(c_int) function c_field_scatter(field, box, root, values) &
            bind(c, name='ovl_field_scatter')
            import
            type(c_ptr), value :: field, box, values
            integer(c_int), value :: root
        end function
        integer(c_int) function c_field_fill(field, value, user) bind(c, name='ovl_field_fill')
            import
            type(c_ptr), value :: field, user
            type(c_funptr), value :: value
        end function
        integer(c_int) function c_field_fill_rows(field, row, user) &
            bind(c, name='ovl_field_fill_rows')
            import
            type(c_ptr), value :: field, user
            type(c_funptr), value :: row
        end function
        integer(c_int) function c_field_checksum(field, box, checksum) &
            bind(c, name='ovl_field_checksum')
            import
            type(c_ptr), value :: field, box
            integer(c_int64_t), intent(out) :: checksum
        end function
        subroutine c_field_destroy(field) bind(c, name='ovl_field_destroy')
            import
            type(c_ptr), value :: field
        end subroutine
        integer(c_int) function c_halo_create(config, halo) bind(c, name='ovl_halo_create')
            import
            type(c_halo_config), intent(in) :: config
            type(c_ptr), intent(out) :: halo
        end function
        integer(c_int) function c_halo_describe(halo, info) bind(c, name='ovl_halo_describe')
            import
            type(c_ptr), value :: halo
            type(ovl_halo_info), intent(inout) :: info
        end function
        integer(c_int) function c_halo_begin(halo, stream) bind(c, name='ovl_halo_begin')
            import
            type(c_ptr), value :: halo, stream
        end function
        integer(c_int) function c_halo_end(halo, stream) bind(c, name='ovl_halo_end')
            import
            type(c_ptr), value :: halo, stream
        end function
        integer(c_int) function c_halo_exchange(halo, stream) bind(c, name='ovl_halo_exchange')
            import
            type(c_ptr), value :: halo, stream
        end function
        integer(c_int) function c_halo_overlap(halo, kernel, stream) &
            bind(c, name='ovl_halo_overlap')
            import
            type(c_ptr), value :: halo, stream
            type(c_kernel_config), intent(in) :: kernel
        end function
        subroutine c_halo_destroy(halo) bind(c, name='ovl_halo_destroy')
            import
            type(c_ptr), value :: halo
        end subroutine
        integer(c_int) function c_reduction_create(config, reduction) &
            bind(c, name='ovl_reduction_create')
            import
            type(c_reduction_config), intent(in) :: config
            type(c_ptr), intent(out) :: reduction
        end function
        integer(c_int) function c_reduction_run(reduction, results, stream) &
            bind(c, name='ovl_reduction_run')
            import
            type(c_ptr), value :: reduction, stream
            real(c_double), intent(out) :: results(*)
        end function
        integer(c_int) function c_field_reduce(field, operation, result) &
            bind(c, name='ovl_field_reduce')
            import
            type(c_ptr), value :: field
            integer(c_int), value :: operation
            real(c_double), intent(out) :: result
        end function
        integer(c_int) function c_reduction_queue(reduction, results, stream) &
            bind(c, name='ovl_reduction_queue')
            import
            type(c_ptr), value :: reduction, results, stream
        end function
        subroutine c_reduction_destroy(reduction) bind(c, name='ovl_reduction_destroy')
            import
            type(c_ptr), value :: reduction
        end subroutine
        integer(c_int) function c_stencil_create(grid, config, stencil) &
            bind(c, name='ovl_stencil_create')
            import
            type(c_ptr), value :: grid
            type(c_stencil_config), intent(in) :: config
            type(c_ptr), intent(out) :: stencil
        end function
        integer(c_int) function c_stencil_evolve(stencil, name, field) &
            bind(c, name='ovl_stencil_evolve')
            import
            type(c_ptr), value :: stencil, field
            character(kind=c_char), intent(in) :: name(*)
        end function
        integer(c_int) function c_stencil_remember(stencil, name, field) &
            bind(c, name='ovl_stencil_remember')
            import
            type(c_ptr), value :: stencil, field
            character(kind=c_char), intent(in) :: name(*)
        end function
        integer(c_int) function c_stencil_input(stencil, name, field) &
            bind(c, name='ovl_stencil_input')
            import
            type(c_ptr), value :: stencil, field
            character(kind=c_char), intent(in) :: name(*)
        end function
        integer(c_int) function c_stencil_constant(stencil, name, type, value) &
            bind(c, name='ovl_stencil_constant')
            import
            type(c_ptr), value :: stencil
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int), value :: type
            real(c_double), value :: value
        end function
        integer(c_int) function c_stencil_parameter(stencil, name, type, value) &
            bind(c, name='ovl_stencil_parameter')
            import
            type(c_ptr), value :: stencil
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int), value :: type
            real(c_double), value :: value
        end function
        integer(c_int) function c_stencil_set_parameter(stencil, name, value) &
            bind(c, name='ovl_stencil_set_parameter')
            import
            type(c_ptr), value :: stencil
            character(kind=c_char), intent(in) :: name(*)
            real(c_double), value :: value
        end function
        integer(c_int) function c_stencil_probe(stencil, name, config) &
            bind(c, name='ovl_stencil_probe')
            import
            type(c_ptr), value :: stencil
            character(kind=c_char), intent(in) :: name(*)
            type(c_probes_config), intent(in) :: config
        end function
        integer(c_int) function c_stencil_plan(stencil) bind(c, name='ovl_stencil_plan')
            import
            type(c_ptr), value :: stencil
        end function
        integer(c_int) function c_stencil_describe(stencil, info) &
            bind(c, name='ovl_stencil_describe')
            import
            type(c_ptr), value :: stencil
            type(ovl_stencil_info), intent(inout) :: info
        end function
        integer(c_int) function c_stencil_describe_field(stencil, index, info) &
            bind(c, name='ovl_stencil_describe_field')
            import
            type(c_ptr), value :: stencil
            integer(c_int), value :: index
            type(c_stencil_field_info), intent(inout) :: info
        end function
        integer(c_int) function c_stencil_describe_number(stencil, index, info) &
            bind(c, name='ovl_stencil_describe_number')
            import
            type(c_ptr), value :: stencil
            integer(c_int), value :: index
            type(c_stencil_number_info), intent(inout) :: info
        end function
        integer(c_int) function c_stencil_set_step(stencil, step) &
            bind(c, name='ovl_stencil_set_step')
            import
            type(c_ptr), value :: stencil
            integer(c_int64_t), value :: step
        end function
        integer(c_int) function c_stencil_alternate_frame(stencil, name, value, user) &
            bind(c, name='ovl_stencil_alternate_frame')
            import
            type(c_ptr), value :: stencil, user
            character(kind=c_char), intent(in) :: name(*)
            type(c_funptr), value :: value
        end function
        integer(c_int) function c_stencil_swap_frames(stencil, name) &
            bind(c, name='ovl_stencil_swap_frames')
            import
            type(c_ptr), value :: stencil
            character(kind=c_char), intent(in) :: name(*)
        end function
        integer(c_int) function c_stencil_run(stencil, config, report) &
            bind(c, name='ovl_stencil_run')
            import
            type(c_ptr), value :: stencil, report
            type(c_run_config), intent(in) :: config
        end function
        integer(c_int) function c_stencil_gather_probes(stencil, name, root, values, records) &
            bind(c, name='ovl_stencil_gather_probes')
            import
            type(c_ptr), value :: stencil
            character(kind=c_char), intent(in) :: name(*)
            integer(c_int), value :: root
            real(c_double), intent(out) :: values(*)
            integer(c_int64_t), intent(out) :: records
        end function
        subroutine c_stencil_destroy(stencil) bind(c, name='ovl_stencil_destroy')
            import
            type(c_ptr), value :: stencil
        end subroutine
        integer(c_int) function c_formats_describe(info) bind(c, name='ovl_formats_describe')
            import
            type(c_formats_info), intent(inout) :: info
        end function
        integer(c_int) function c_file_describe(context, path, info) &
            bind(c, name='ovl_file_describe')
            import
            type(c_ptr), value :: context
            character(kind=c_char), intent(in) :: path(*)
            type(ovl_file_info), intent(inout) :: info
        end function
        integer(c_int) function c_file_load(field, path) bind(c, name='ovl_file_load')
            import
            type(c_ptr), value :: field
            character(kind=c_char), intent(in) :: path(*)
        end function
        integer(c_int) function c_file_load_filled(field, path, missing) &
            bind(c, name='ovl_file_load_filled')
            import
            type(c_ptr), value :: field
            character(kind=c_char), intent(in) :: path(*)
            real(c_double), value :: missing
        end function
        integer(c_int) function c_file_save(field, path, config) bind(c, name='ovl_file_save')
            import
            type(c_ptr), value :: field
            character(kind=c_char), intent(in) :: path(*)
            type(c_save_config), intent(in) :: config
        end function
        integer(c_int) function c_file_check_save(field, path, config) &
            bind(c, name='ovl_file_check_save')
            import
            type(c_ptr), value :: field
            character(kind=c_char), intent(in) :: path(*)
            type(c_save_config), intent(in) :: config
        end function
        integer(c_int) function c_file_save_table(context, values, rows, columns, path) &
            bind(c, name='ovl_file_save_table')
            import
            type(c_ptr), value :: context
            real(c_double), intent(in) :: values(*)
            integer(c_int64_t), value :: rows, columns
            character(kind=c_char), intent(in) :: path(*)
        end function
        integer(c_int) function c_file_check_save_table(context, rows, columns, path) &
            bind(c, name='ovl_file_check_save_table')
            import
            type(c_ptr), value :: context
            integer(c_int64_t), value :: rows, columns
            character(kind=c_char), intent(in) :: path(*)
        end function
        integer(c_int) function c_checkpoint_save(context, path, config) &
            bind(c, name='ovl_checkpoint_save')
            import
            type(c_ptr), value :: context
            character(kind=c_char), intent(in) :: path(*)
            type(c_checkpoint_config), intent(in) :: config
        end function
        integer(c_int) function c_checkpoint_check_save(context, path, config) &
            bind(c, name='ovl_checkpoint_check_save')
            import
            type(c_ptr), value :: context
            character(kind=c_char), intent(in) :: path(*)
            type(c_checkpoint_config), intent(in) :: config
        end function
        integer(c_int) function c_checkpoint_open(context, path, checkpoint) &
            bind(c, name='ovl_checkpoint_open')
            import
            type(c_ptr), value :: context
            character(kind=c_char), intent(in) :: path(*)
            type(c_ptr), intent(out) :: checkpoint
        end function
        integer(c_int) function c_checkpoint_describe(checkpoint, info) &
            bind(c, name='ovl_checkpoint_describe')
            import
            type(c_ptr), value :: checkpoint
            type(c_checkpoint_info), intent(inout) :: info
        end function
        type(c_ptr) function c_checkpoint_attribute(checkpoint, name) &
            bind(c, name='ovl_checkpoint_attribute')
            import
            type(c_ptr), value :: checkpoint
            character(kind=c_char), intent(in) :: name(*)
        end function
        integer(c_int) function c_checkpoint_load(checkpoint, config) &
            bind(c, name='ovl_checkpoint_load')
            import
            type(c_ptr), value :: checkpoint
            type(c_checkpoint_config), intent(in) :: config
        end function
        subroutine c_checkpoint_close(checkpoint) bind(c, name='ovl_checkpoint_close')
            import
            type(c_ptr), value :: checkpoint
        end subroutine
        subroutine c_fortran_comm_to_c(handle, comm) bind(c, name='ovl_fortran_comm_to_c')
            import
            integer(c_int), value :: handle
            integer(comm_kind), intent(out) :: comm
        end subroutine
        integer(c_int) function c_fortran_comm_from_c(comm) &
            bind(c, name='ovl_fortran_comm_from_c')
            import
            integer(comm_kind), intent(in) :: comm
        end function
        integer(c_int) function c_fortran_wait_mpi(context, requests, count, what) &
            bind(c, name='ovl_fortran_wait_mpi')
            import
            type(c_ptr), value :: context
            integer(c_int), intent(inout) :: requests(*)
            integer(c_int), value :: count
            character(kind=c_char), intent(in) :: what(*)
        end function
        integer(c_int) function c_fortran_error_set(status, message) &
            bind(c, name='ovl_fortran_error_set')
            import
            integer(c_int), value :: status
            character(kind=c_char), intent(in) :: message(*)
        end function
        integer(c_size_t) function c_strlen(text) bind(c, name='strlen')
            import
            type(c_ptr), value :: text
        end function
    end interface
end module
