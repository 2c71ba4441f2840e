! A planned stencil: its runs and frames.
module overlap_runs
    use overlap_stencils
    implicit none

    type :: ovl_stencil_field_info
        character(:), allocatable :: name
        type(ovl_field) :: field
        logical :: changes, alternates, driven, written
    end type

    type :: ovl_run_array
        type(ovl_field) :: field
        integer :: role
        type(c_ptr) :: data
        integer(c_int64_t) :: stride(OVL_AXES)
        integer(c_int64_t) :: component_stride = 0
    end type

contains

    subroutine ovl_stencil_describe_field(stencil, index, info, stat, errmsg)
        type(ovl_stencil), intent(in) :: stencil
        integer, intent(in) :: index
        type(ovl_stencil_field_info), intent(out) :: info
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_stencil_field_info) :: c
        c%size = c_sizeof(c)
        call finish('ovl_stencil_describe_field', &
                    c_stencil_describe_field(stencil%handle, index - 1, c), stat, errmsg)
        info%name = text_at(c%name)
        info%field = ovl_field(c%field, stencil%context)
        info%changes = c%changes
        info%alternates = c%alternates
        info%driven = c%driven
        info%written = c%written
    end subroutine

    subroutine ovl_stencil_set_parameter(stencil, name, value, stat, errmsg)
        type(ovl_stencil), intent(in) :: stencil
        character(*), intent(in) :: name
        class(*), intent(in) :: value
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        real(c_double) :: number
        integer :: type, status
        status = read_number(value, type, number, 'value')
        if (status == OVL_OK) status = c_stencil_set_parameter(stencil%handle, c_text(name), number)
        call finish('ovl_stencil_set_parameter', status, stat, errmsg)
    end subroutine

    subroutine ovl_stencil_alternate_frame(stencil, name, value, user, stat, errmsg)
        type(ovl_stencil), intent(in) :: stencil
        character(*), intent(in) :: name
        procedure(ovl_value_fn) :: value
        class(*), target, optional :: user
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(closure), target :: callback
        integer :: status
        callback%value => value
        status = c_stencil_alternate_frame(stencil%handle, c_text(name), c_funloc(call_value), &
                                           enclose(callback, user))
        call finish('ovl_stencil_alternate_frame', status, stat, errmsg)
    end subroutine

    ! The config points into `listed`.
    type(c_run_config) function run_config(steps, stream, in_place, same_inputs, arrays, listed) &
        result(config)
        integer, intent(in) :: steps
        type(c_ptr), intent(in), optional :: stream
        logical, intent(in), optional :: in_place, same_inputs
        type(ovl_run_array), intent(in), optional :: arrays(:)
        type(c_run_array), allocatable, target, intent(out) :: listed(:)
        integer :: i
        config%size = c_sizeof(config)
        config%steps = steps
        config%stream = or_null(stream)
        if (present(in_place)) config%in_place = merge(1, 0, in_place)
        if (present(same_inputs)) config%same_inputs = merge(1, 0, same_inputs)
        if (.not. present(arrays)) return
        allocate (listed(size(arrays)))
        do i = 1, size(arrays)
            listed(i) = c_run_array(arrays(i)%field%handle, arrays(i)%role, arrays(i)%data, &
                                    arrays(i)%stride, arrays(i)%component_stride)
        end do
        config%count = size(arrays)
        if (size(arrays) > 0) config%arrays = c_loc(listed)
    end function

    subroutine ovl_stencil_queue(stencil, steps, stream, in_place, same_inputs, stat, errmsg, &
                                 arrays)
        type(ovl_stencil), intent(in) :: stencil
        integer, intent(in) :: steps
        type(c_ptr), intent(in), optional :: stream
        logical, intent(in), optional :: in_place, same_inputs
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(ovl_run_array), intent(in), optional :: arrays(:)
        type(c_run_array), allocatable, target :: listed(:)
        type(c_run_config) :: config
        config = run_config(steps, stream, in_place, same_inputs, arrays, listed)
        call finish('ovl_stencil_queue', c_stencil_queue(stencil%handle, config), stat, errmsg)
    end subroutine

    subroutine ovl_stencil_run(stencil, steps, tolerance, check_every, report, progress, user, &
                               stream, stat, errmsg, in_place, same_inputs, arrays)
        type(ovl_stencil), intent(in) :: stencil
        integer, intent(in) :: steps
        real(c_double), intent(in), optional :: tolerance
        integer, intent(in), optional :: check_every
        type(ovl_run_report), intent(out), target, optional :: report
        procedure(ovl_progress_fn), optional :: progress
        class(*), target, optional :: user
        type(c_ptr), intent(in), optional :: stream
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        logical, intent(in), optional :: in_place, same_inputs
        type(ovl_run_array), intent(in), optional :: arrays(:)
        type(c_run_array), allocatable, target :: listed(:)
        type(c_run_config) :: config
        type(closure), target :: callback
        type(c_ptr) :: address
        config = run_config(steps, stream, in_place, same_inputs, arrays, listed)
        if (present(tolerance)) config%tolerance = tolerance
        config%check_every = given(check_every, 0)
        if (present(progress)) then
            callback%progress => progress
            config%progress = c_funloc(call_progress)
            config%user = enclose(callback, user)
        end if
        address = c_null_ptr
        if (present(report)) then
            report%size = c_sizeof(report)
            address = c_loc(report)
        end if
        call finish('ovl_stencil_run', c_stencil_run(stencil%handle, config, address), stat, errmsg)
    end subroutine
end module
