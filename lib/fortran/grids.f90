module overlap_grids
    use overlap_contexts
    implicit none

    type :: ovl_grid
        type(c_ptr) :: handle = c_null_ptr, context = c_null_ptr
    end type

    type :: ovl_grid_info
        integer :: axes, layout(OVL_AXES)
        type(ovl_box) :: cells, tile
        type(ovl_sides) :: walls
    end type

    ! Indices are default integers, and must reach the last ghost.
    integer, parameter, private :: most_cells = huge(1) - 2047

contains

    subroutine ovl_grid_create(context, cells, grid, periodic, layout, cuts_x, cuts_y, cuts_z, &
                               stat, errmsg)
        type(ovl_context), intent(in) :: context
        integer, intent(in) :: cells(:)
        type(ovl_grid), intent(out) :: grid
        logical, intent(in), optional :: periodic(:)
        integer, intent(in), optional :: layout(:), cuts_x(:), cuts_y(:), cuts_z(:)
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_grid_config) :: config
        integer(c_int64_t), allocatable, target :: x(:), y(:), z(:)
        integer :: axes, status
        axes = size(cells)
        status = OVL_OK
        if (axes < 1 .or. axes > OVL_AXES .or. any(cells < 1 .or. cells > most_cells)) status = &
            refusal('`cells` is '//listed(cells)//', but needs 1 to 3 entries, each from 1 to '// &
                    '2**31 - 2048')
        if (present(periodic)) call check_count('periodic', size(periodic), axes, 'axis', status)
        if (present(layout)) call check_count('layout', size(layout), axes, 'axis', status)
        if (status == OVL_OK) then
            config%size = c_sizeof(config)
            config%cells(:axes) = cells
            if (present(periodic)) config%periodic(:axes) = periodic
            if (present(layout)) config%layout(:axes) = layout
            if (present(cuts_x)) call cut(1, 'cuts_x', cuts_x, x)
            if (present(cuts_y)) call cut(2, 'cuts_y', cuts_y, y)
            if (present(cuts_z)) call cut(3, 'cuts_z', cuts_z, z)
        end if
        call agree(context%handle, status)
        if (status == OVL_OK) status = c_grid_create(context%handle, config, grid%handle)
        if (status == OVL_OK) grid%context = context%handle
        call finish('ovl_grid_create', status, stat, errmsg)
    contains
        subroutine cut(axis, name, cuts, room)
            integer, intent(in) :: axis, cuts(:)
            character(*), intent(in) :: name
            integer(c_int64_t), allocatable, intent(out), target :: room(:)
            if (axis > axes) status = refusal('`'//name//'` is for an axis that the grid lacks')
            if (config%layout(axis) == 0) config%layout(axis) = max(size(cuts) - 1, 1)
            call check_count(name, size(cuts), config%layout(axis) + 1, &
                             'rank along that axis, after a first 0', status)
            if (status /= OVL_OK .or. size(cuts) == 0) return
            allocate (room(size(cuts)))
            room(:) = cuts
            config%cuts(axis) = c_loc(room)
        end subroutine
    end subroutine

    integer function describe_grid(grid, info) result(status)
        type(ovl_grid), intent(in) :: grid
        type(ovl_grid_info), intent(out) :: info
        type(c_grid_info) :: c
        c%size = c_sizeof(c)
        status = c_grid_describe(grid%handle, c)
        info = ovl_grid_info(c%axes, c%layout, box_from_c(c%cells), box_from_c(c%tile), c%walls)
    end function

    subroutine ovl_grid_describe(grid, info, stat, errmsg)
        type(ovl_grid), intent(in) :: grid
        type(ovl_grid_info), intent(out) :: info
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call finish('ovl_grid_describe', describe_grid(grid, info), stat, errmsg)
    end subroutine

    subroutine ovl_grid_owner(grid, cell, rank, stat, errmsg)
        type(ovl_grid), intent(in) :: grid
        integer, intent(in) :: cell(:)
        integer, intent(out) :: rank
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(ovl_grid_info) :: info
        integer :: status
        status = describe_grid(grid, info)
        if (size(cell) /= OVL_AXES) call check_count('cell', size(cell), info%axes, 'axis', status)
        if (status == OVL_OK) &
            status = c_grid_owner(grid%handle, padded(cell, 1) - 1_c_int64_t, rank)
        call finish('ovl_grid_owner', status, stat, errmsg)
    end subroutine

    subroutine ovl_grid_check_room(grid, cell_bytes, stat, errmsg)
        type(ovl_grid), intent(in) :: grid
        integer, intent(in) :: cell_bytes
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call finish('ovl_grid_check_room', &
                    c_grid_check_room(grid%handle, int(cell_bytes, c_int64_t)), stat, errmsg)
    end subroutine

    subroutine ovl_grid_destroy(grid)
        type(ovl_grid), intent(inout) :: grid
        call c_grid_destroy(grid%handle)
        grid = ovl_grid()
    end subroutine
end module
