! Fields, over memory that is known by its address. views.f90 has those over Fortran arrays.
module overlap_fields
    use overlap_wrappers
    implicit none

    type :: ovl_field_info
        type(ovl_context) :: context
        integer :: axes, type, centring, components, element_bytes
        type(ovl_box) :: cells, framed, owned, tile, stored
        type(c_ptr) :: data
        integer(c_int64_t) :: stride(OVL_AXES), component_stride
        integer :: offset(OVL_AXES)
        logical :: periodic(OVL_AXES) = .false.
        integer :: meaning = OVL_PLAIN
    end type

contains

    type(c_field_config) function field_config(type, ghosts, centring, components, planar, &
                                               element_bytes, meaning) result(config)
        integer, intent(in), optional :: type, centring, components, element_bytes, meaning
        type(ovl_sides), intent(in), optional :: ghosts
        logical, intent(in), optional :: planar
        config%size = c_sizeof(config)
        config%type = given(type, OVL_F64)
        if (present(ghosts)) config%ghosts = ghosts
        config%centring = given(centring, OVL_CELL)
        config%components = given(components, 0)
        config%planar = asked(planar)
        config%element_bytes = given(element_bytes, 0)
        config%meaning = given(meaning, OVL_PLAIN)
    end function

    ! Wraps `data`, or else allocates. `status` brings the result of the caller's checks.
    subroutine make_field(grid, config, field, status, lower, data)
        type(ovl_grid), intent(in) :: grid
        type(c_field_config), intent(in) :: config
        type(ovl_field), intent(out) :: field
        integer, intent(inout) :: status
        integer, intent(in), optional :: lower(:)
        type(c_ptr), intent(in), optional :: data
        type(ovl_grid_info) :: mine
        integer :: axes
        if (status == OVL_OK) call ovl_grid_describe(grid, mine, status)
        if (present(lower)) call check_count('lower', size(lower), mine%axes, 'axis', status)
        call agree(grid%context, status)
        if (status /= OVL_OK) return
        if (present(data)) then
            status = c_field_wrap(grid%handle, config, data, field%handle)
        else
            status = c_field_create(grid%handle, config, field%handle)
        end if
        if (status /= OVL_OK) return
        field%context = grid%context
        axes = mine%axes
        if (present(lower)) field%offset(:axes) = &
            lower - (mine%tile%lo(:axes) - config%ghosts%lo(:axes))
    end subroutine

    subroutine ovl_field_create(grid, field, type, ghosts, centring, components, planar, &
                                element_bytes, lower, stat, errmsg, meaning)
        type(ovl_grid), intent(in) :: grid
        type(ovl_field), intent(out) :: field
        integer, intent(in), optional :: type, centring, components, element_bytes, lower(:)
        integer, intent(in), optional :: meaning
        type(ovl_sides), intent(in), optional :: ghosts
        logical, intent(in), optional :: planar
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        integer :: status
        status = OVL_OK
        call make_field(grid, field_config(type, ghosts, centring, components, planar, &
                                           element_bytes, meaning), field, status, lower)
        call finish('ovl_field_create', status, stat, errmsg)
    end subroutine

    subroutine wrap_address(grid, data, field, type, ghosts, centring, components, planar, &
                            element_bytes, stride, component_stride, lower, stat, errmsg, meaning)
        type(ovl_grid), intent(in) :: grid
        type(c_ptr), value :: data
        type(ovl_field), intent(out) :: field
        integer, intent(in), optional :: type, centring, components, element_bytes, lower(:)
        integer, intent(in), optional :: meaning
        type(ovl_sides), intent(in), optional :: ghosts
        logical, intent(in), optional :: planar
        integer(c_int64_t), intent(in), optional :: stride(:), component_stride
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_field_config) :: config
        integer :: status
        status = OVL_OK
        config = field_config(type, ghosts, centring, components, planar, element_bytes, meaning)
        if (present(component_stride)) config%component_stride = component_stride
        if (present(stride)) then
            if (size(stride) > OVL_AXES) status = refusal('`stride` has more than 3 entries')
            if (status == OVL_OK) config%stride(:size(stride)) = stride
        end if
        call make_field(grid, config, field, status, lower, data)
        call finish('ovl_field_wrap', status, stat, errmsg)
    end subroutine

    subroutine rebind_address(field, data, stat, errmsg)
        type(ovl_field), intent(in) :: field
        type(c_ptr), value :: data
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call finish('ovl_field_rebind', c_field_rebind(field%handle, data), stat, errmsg)
    end subroutine

    integer function describe_field(field, info) result(status)
        type(ovl_field), intent(in) :: field
        type(ovl_field_info), intent(out) :: info
        type(c_field_info) :: c
        c%size = c_sizeof(c)
        status = c_field_describe(field%handle, c)
        info = ovl_field_info(ovl_context(c%context), c%axes, c%type, c%centring, c%components, &
                              c%element_bytes, box_from_c(c%cells), box_from_c(c%framed), &
                              box_from_c(c%owned), box_from_c(c%tile), box_from_c(c%stored), &
                              c%data, c%stride, c%component_stride, field%offset, &
                              logical(c%periodic), int(c%meaning))
    end function

    subroutine ovl_field_describe(field, info, stat, errmsg)
        type(ovl_field), intent(in) :: field
        type(ovl_field_info), intent(out) :: info
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call finish('ovl_field_describe', describe_field(field, info), stat, errmsg)
    end subroutine

    ! Gives the address of `copy`, or null if there are no values or the wrong number of them.
    subroutine copy_wall_values(wall, components, values, copy, address, status)
        integer, intent(in) :: wall, components
        real(c_double), intent(in), optional :: values(:)
        real(c_double), allocatable, intent(out), target :: copy(:)
        type(c_ptr), intent(out) :: address
        integer, intent(inout) :: status
        address = c_null_ptr
        if (.not. present(values)) return
        if (wall == OVL_WALL_LINEAR) then
            call check_count('values', size(values), 2*components, 'a and b of a component', status)
        else
            call check_count('values', size(values), components, 'component', status)
        end if
        allocate (copy(size(values)), source=values)
        if (status == OVL_OK) address = c_loc(copy)
    end subroutine

    subroutine ovl_field_set_walls(field, sides, wall, values, stat, errmsg)
        type(ovl_field), intent(in) :: field
        integer, intent(in) :: sides, wall
        real(c_double), intent(in), optional :: values(:)
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        real(c_double), allocatable, target :: copy(:)
        type(ovl_field_info) :: info
        type(c_ptr) :: address
        integer :: status
        status = describe_field(field, info)
        call copy_wall_values(wall, info%components, values, copy, address, status)
        call agree(field%context, status)
        if (status == OVL_OK) status = c_field_set_walls(field%handle, sides, wall, address)
        call finish('ovl_field_set_walls', status, stat, errmsg)
    end subroutine

    subroutine ovl_field_describe_wall(field, side, wall, values, stat, errmsg)
        type(ovl_field), intent(in) :: field
        integer, intent(in) :: side
        integer, intent(out), target :: wall
        real(c_double), allocatable, intent(out), optional :: values(:)
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        real(c_double), allocatable, target :: copy(:)
        type(ovl_field_info) :: info
        integer :: status
        wall = OVL_WALL_UNTOUCHED
        status = describe_field(field, info)
        if (status == OVL_OK) then
            allocate (copy(2*info%components))
            status = c_field_describe_wall(field%handle, side, c_loc(wall), c_loc(copy))
        end if
        if (status == OVL_OK .and. present(values)) &
            values = copy(:info%components*merge(2, 1, wall == OVL_WALL_LINEAR))
        call finish('ovl_field_describe_wall', status, stat, errmsg)
    end subroutine

    subroutine ovl_field_fill(field, value, user, stat, errmsg)
        type(ovl_field), intent(in) :: field
        procedure(ovl_value_fn) :: value
        class(*), target, optional :: user
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(closure), target :: callback
        integer :: status
        callback%value => value
        status = c_field_fill(field%handle, c_funloc(call_value), enclose(callback, user))
        call finish('ovl_field_fill', status, stat, errmsg)
    end subroutine

    subroutine ovl_field_fill_rows(field, row, user, stat, errmsg)
        type(ovl_field), intent(in) :: field
        procedure(ovl_row_fn) :: row
        class(*), target, optional :: user
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(closure), target :: callback
        type(ovl_field_info) :: info
        integer :: status
        status = describe_field(field, info)
        callback%row => row
        callback%components = info%components
        if (status == OVL_OK) &
            status = c_field_fill_rows(field%handle, c_funloc(call_row), enclose(callback, user))
        call finish('ovl_field_fill_rows', status, stat, errmsg)
    end subroutine

    subroutine ovl_field_checksum(field, checksum, box, stat, errmsg)
        type(ovl_field), intent(in) :: field
        integer(c_int64_t), intent(out), target :: checksum
        type(ovl_box), intent(in), optional :: box
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_box), target :: copy
        integer :: status
        status = c_field_checksum(field%handle, box_address(box, copy), c_loc(checksum))
        call finish('ovl_field_checksum', status, stat, errmsg)
    end subroutine
end module
