! What a step has besides fields and numbers: stages, temporaries, tables and totals.
module overlap_steps
    use overlap_fields
    use overlap_stencils
    implicit none

contains

    subroutine ovl_stencil_stage(stencil, rule, boxes, stat, errmsg)
        type(ovl_stencil), intent(in) :: stencil
        character(*), intent(in) :: rule
        type(ovl_box), intent(in), optional :: boxes(:)
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_stage_config) :: config
        character(:, c_char), allocatable, target :: text
        type(c_box), allocatable, target :: copy(:)
        integer :: b
        config%size = c_sizeof(config)
        config%rule = text_address(rule, text)
        if (present(boxes)) then
            allocate (copy(max(size(boxes), 1)))
            copy(1) = box_to_c(ovl_box([1], [0])) ! with no box, C would assign everywhere
            do b = 1, size(boxes)
                copy(b) = box_to_c(boxes(b))
            end do
            config%boxes = c_loc(copy)
            config%count = size(copy)
        end if
        call finish('ovl_stencil_stage', c_stencil_stage(stencil%handle, config), stat, errmsg)
    end subroutine

    subroutine ovl_stencil_temporary(stencil, name, type, centring, components, stat, errmsg)
        type(ovl_stencil), intent(in) :: stencil
        character(*), intent(in) :: name
        integer, intent(in), optional :: type, centring, components
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        integer :: status
        status = c_stencil_temporary(stencil%handle, c_text(name), field_config( &
            given(type, stencil%real), centring=centring, components=components))
        if (status == OVL_OK) &
            call note_extents(stencil, 'temporary', name, [max(given(components, 1), 1), 1])
        call finish('ovl_stencil_temporary', status, stat, errmsg)
    end subroutine

    subroutine ovl_stencil_set_walls(stencil, name, sides, wall, values, stat, errmsg)
        type(ovl_stencil), intent(in) :: stencil
        character(*), intent(in) :: name
        integer, intent(in) :: sides, wall
        real(c_double), intent(in), optional :: values(:)
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        real(c_double), allocatable, target :: copy(:)
        type(c_ptr) :: address
        integer :: extents(2), status
        status = OVL_OK
        extents = extents_of(stencil, 'temporary', name)
        if (extents(1) == 0) status = refusal('the stencil has no temporary named '//trim(name))
        call copy_wall_values(wall, extents(1), values, copy, address, status)
        call agree(stencil%context, status)
        if (status == OVL_OK) &
            status = c_stencil_set_walls(stencil%handle, c_text(name), sides, wall, address)
        call finish('ovl_stencil_set_walls', status, stat, errmsg)
    end subroutine

    ! `copy` is never empty, as c_loc takes no such array.
    integer function read_table(stencil, values, type, copy) result(status)
        type(ovl_stencil), intent(in) :: stencil
        class(*), intent(in) :: values(:)
        integer, intent(out) :: type
        real(c_double), allocatable, intent(out) :: copy(:)
        integer :: i
        status = OVL_OK
        type = OVL_F64
        allocate (copy(max(size(values), 1)))
        do i = 1, size(values)
            if (status == OVL_OK) status = read_number(values(i), type, copy(i), 'values')
        end do
        call agree(stencil%context, status)
    end function

    subroutine ovl_stencil_table(stencil, name, values, type, stat, errmsg)
        type(ovl_stencil), intent(in) :: stencil
        character(*), intent(in) :: name
        class(*), intent(in) :: values(:)
        integer, intent(in), optional :: type
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        real(c_double), allocatable, target :: copy(:)
        integer :: own_type, status
        status = read_table(stencil, values, own_type, copy)
        if (status == OVL_OK) status = c_stencil_table( &
            stencil%handle, c_text(name), given(type, own_type), c_loc(copy), &
            size(values, kind=c_int64_t))
        call finish('ovl_stencil_table', status, stat, errmsg)
    end subroutine

    subroutine ovl_stencil_set_table(stencil, name, values, stat, errmsg)
        type(ovl_stencil), intent(in) :: stencil
        character(*), intent(in) :: name
        class(*), intent(in) :: values(:)
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        real(c_double), allocatable, target :: copy(:)
        integer :: own_type, status
        status = read_table(stencil, values, own_type, copy)
        if (status == OVL_OK) status = c_stencil_set_table( &
            stencil%handle, c_text(name), c_loc(copy), size(values, kind=c_int64_t))
        call finish('ovl_stencil_set_table', status, stat, errmsg)
    end subroutine

    subroutine ovl_stencil_total(stencil, name, operation, expression, records, every, centring, &
                                 stat, errmsg)
        type(ovl_stencil), intent(in) :: stencil
        character(*), intent(in) :: name, expression
        integer, intent(in) :: operation
        integer, intent(in), optional :: records, every, centring
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_total_config) :: config
        character(:, c_char), allocatable, target :: text
        integer :: status
        config%size = c_sizeof(config)
        config%operation = operation
        config%expression = text_address(expression, text)
        config%centring = given(centring, OVL_CELL)
        config%every = given(every, 0)
        config%records = given(records, 0)
        status = c_stencil_total(stencil%handle, c_text(name), config)
        if (status == OVL_OK) call note_extents(stencil, 'total', name, [1, given(records, 0)])
        call finish('ovl_stencil_total', status, stat, errmsg)
    end subroutine

    subroutine ovl_stencil_gather_total(stencil, name, values, stat, errmsg)
        type(ovl_stencil), intent(in) :: stencil
        character(*), intent(in) :: name
        real(c_double), allocatable, intent(out) :: values(:)
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        real(c_double), allocatable, target :: copy(:, :)
        integer(c_int64_t), target :: made
        integer :: status
        status = allocate_records(stencil, extents_of(stencil, 'total', name), copy)
        if (status == OVL_OK) &
            status = c_stencil_gather_total(stencil%handle, c_text(name), c_loc(copy), c_loc(made))
        if (status == OVL_OK) values = copy(1, :made)
        call finish('ovl_stencil_gather_total', status, stat, errmsg)
    end subroutine
end module
