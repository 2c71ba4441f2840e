! Probes and sources, on cells or between them.
module overlap_points
    use overlap_stencils
    implicit none

    interface ovl_stencil_probe
        module procedure probe_cells, probe_points
    end interface

contains

    ! Fills `copy` and gives its address, or gives null if there are no values.
    type(c_ptr) function matrix_address(values, copy) result(address)
        real(c_double), intent(in) :: values(:, :)
        real(c_double), allocatable, intent(out), target :: copy(:, :)
        allocate (copy(size(values, 1), size(values, 2)), source=values)
        address = c_null_ptr
        if (size(copy, kind=c_int64_t) > 0) address = c_loc(copy)
    end function

    ! A null stencil has no axes, and is for C to refuse.
    subroutine check_coordinates(stencil, array, count, status)
        type(ovl_stencil), intent(in) :: stencil
        character(*), intent(in) :: array
        integer, intent(in) :: count
        integer, intent(inout) :: status
        if (stencil%axes > 0) call check_count(array//'(:, 1)', count, stencil%axes, 'axis', status)
    end subroutine

    ! The config has the cells or the points: an array of that name and those extents.
    subroutine add_probes(stencil, name, config, array, extents, records, every, stat, errmsg)
        type(ovl_stencil), intent(in) :: stencil
        character(*), intent(in) :: name, array
        type(c_probes_config), intent(inout) :: config
        integer, intent(in) :: extents(2), records
        integer, intent(in), optional :: every
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        integer :: status
        status = OVL_OK
        call check_coordinates(stencil, array, extents(1), status)
        call agree(stencil%context, status)
        config%size = c_sizeof(config)
        config%count = extents(2)
        config%every = given(every, 0)
        config%records = records
        if (status == OVL_OK) status = c_stencil_probe(stencil%handle, c_text(name), config)
        if (status == OVL_OK) call note_extents(stencil, 'probes', name, [extents(2), records])
        call finish('ovl_stencil_probe', status, stat, errmsg)
    end subroutine

    subroutine probe_cells(stencil, name, cells, records, every, stat, errmsg)
        type(ovl_stencil), intent(in) :: stencil
        character(*), intent(in) :: name
        integer, intent(in) :: cells(:, :), records
        integer, intent(in), optional :: every
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_probes_config) :: config
        integer(c_int64_t), allocatable, target :: copy(:, :)
        allocate (copy(size(cells, 1), size(cells, 2)))
        copy(:, :) = cells - 1_c_int64_t
        if (size(copy) > 0) config%cells = c_loc(copy)
        call add_probes(stencil, name, config, 'cells', shape(cells), records, every, stat, errmsg)
    end subroutine

    subroutine probe_points(stencil, name, points, records, every, stat, errmsg)
        type(ovl_stencil), intent(in) :: stencil
        character(*), intent(in) :: name
        real(c_double), intent(in) :: points(:, :)
        integer, intent(in) :: records
        integer, intent(in), optional :: every
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_probes_config) :: config
        real(c_double), allocatable, target :: copy(:, :)
        config%points = matrix_address(points - 1, copy)
        call add_probes(stencil, name, config, 'points', shape(points), records, every, stat, &
                        errmsg)
    end subroutine

    subroutine ovl_stencil_gather_probes(stencil, name, values, root, records, stat, errmsg)
        type(ovl_stencil), intent(in) :: stencil
        character(*), intent(in) :: name
        real(c_double), allocatable, intent(out) :: values(:, :)
        integer, intent(in), optional :: root
        integer, intent(out), optional :: records
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        real(c_double), allocatable, target :: copy(:, :)
        integer(c_int64_t), target :: made
        integer :: most(2), status
        made = 0
        most = extents_of(stencil, 'probes', name)
        if (.not. is_root(stencil%context, given(root, 0))) most(2) = 0
        status = allocate_records(stencil, most, copy)
        if (status == OVL_OK) status = c_stencil_gather_probes( &
            stencil%handle, c_text(name), given(root, 0), c_loc(copy), c_loc(made))
        if (status == OVL_OK) values = copy(:most(1), :min(int(made), most(2)))
        if (present(records)) records = int(made)
        call finish('ovl_stencil_gather_probes', status, stat, errmsg)
    end subroutine

    subroutine ovl_stencil_source(stencil, name, points, samples, stage, stat, errmsg)
        type(ovl_stencil), intent(in) :: stencil
        character(*), intent(in) :: name
        real(c_double), intent(in) :: points(:, :), samples(:, :)
        integer, intent(in), optional :: stage
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_sources_config) :: config
        real(c_double), allocatable, target :: points_copy(:, :), samples_copy(:, :)
        integer :: status
        status = OVL_OK
        call check_coordinates(stencil, 'points', size(points, 1), status)
        call check_count('samples(:, 1)', size(samples, 1), size(points, 2), 'source', status)
        call agree(stencil%context, status)
        config%size = c_sizeof(config)
        config%points = matrix_address(points - 1, points_copy)
        config%count = size(points, 2)
        config%samples = matrix_address(samples, samples_copy)
        config%steps = size(samples, 2)
        config%stage = given(stage, 0)
        if (status == OVL_OK) status = c_stencil_source(stencil%handle, c_text(name), config)
        if (status == OVL_OK) call note_extents(stencil, 'sources', name, [size(points, 2), 1])
        call finish('ovl_stencil_source', status, stat, errmsg)
    end subroutine

    subroutine ovl_stencil_set_samples(stencil, name, first, samples, stat, errmsg)
        type(ovl_stencil), intent(in) :: stencil
        character(*), intent(in) :: name
        integer(c_int64_t), intent(in) :: first
        real(c_double), intent(in) :: samples(:, :)
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        real(c_double), allocatable, target :: copy(:, :)
        type(c_ptr) :: address
        integer :: extents(2), status
        status = OVL_OK
        extents = extents_of(stencil, 'sources', name)
        if (extents(2) == 0) status = refusal('the stencil has no sources named '//trim(name))
        call check_count('samples(:, 1)', size(samples, 1), extents(1), 'source', status)
        call agree(stencil%context, status)
        address = matrix_address(samples, copy)
        if (status == OVL_OK) status = c_stencil_set_samples( &
            stencil%handle, c_text(name), first, address, size(samples, 2, c_int64_t))
        call finish('ovl_stencil_set_samples', status, stat, errmsg)
    end subroutine
end module
