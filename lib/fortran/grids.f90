module overlap_grids
    use overlap_wrappers
    implicit none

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
        subroutine cut(axis, name, cuts, copy)
            integer, intent(in) :: axis, cuts(:)
            character(*), intent(in) :: name
            integer(c_int64_t), allocatable, intent(out), target :: copy(:)
            if (axis > axes) status = refusal('`'//name//'` is for an axis that the grid lacks')
            if (config%layout(axis) == 0) config%layout(axis) = max(size(cuts) - 1, 1)
            call check_count(name, size(cuts), config%layout(axis) + 1, &
                             'rank along that axis, after a first 0', status)
            if (status /= OVL_OK .or. size(cuts) == 0) return
            allocate (copy(size(cuts)))
            copy(:) = cuts
            config%cuts(axis) = c_loc(copy)
        end subroutine
    end subroutine

    subroutine ovl_grid_owner(grid, cell, rank, stat, errmsg)
        type(ovl_grid), intent(in) :: grid
        integer, intent(in) :: cell(:)
        integer, intent(out), target :: rank
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(ovl_grid_info) :: info
        integer(c_int64_t), target :: indices(OVL_AXES)
        integer :: status
        call ovl_grid_describe(grid, info, status)
        if (size(cell) /= OVL_AXES) call check_count('cell', size(cell), info%axes, 'axis', status)
        indices = padded(cell, 1) - 1_c_int64_t
        if (status == OVL_OK) status = c_grid_owner(grid%handle, c_loc(indices), c_loc(rank))
        call finish('ovl_grid_owner', status, stat, errmsg)
    end subroutine
end module
