! A stencil, up to its plan. runs.f90 has what follows.
module overlap_stencils
    use overlap_fields
    implicit none

    ! C does not say how much room a gather needs, so each field's probes are remembered here.
    type :: probe_set
        character(:), allocatable :: name
        integer :: count, records
        type(probe_set), pointer :: next
    end type

    type :: ovl_stencil
        type(c_ptr) :: handle = c_null_ptr, context = c_null_ptr
        type(probe_set), pointer :: probes => null() ! the list's empty head, which copies share
    end type

contains

    ! Without a reach, the weights are centred on the cell.
    integer function fit_reach(extent, config, reach_given) result(status)
        integer, intent(in) :: extent(2)
        type(c_stencil_config), intent(inout) :: config
        logical, intent(in) :: reach_given
        integer :: wanted(2)
        if (.not. reach_given) config%reach = ovl_sides(extent/2)
        wanted = config%reach%lo(:2) + config%reach%hi(:2) + 1
        status = OVL_OK
        if (any(extent /= wanted) .or. any(extent == 0)) status = &
            refusal('`weights` has the shape '//listed(extent)//', but the reach needs '// &
                    listed(wanted)//'; give `reach` for weights that are not centred')
    end function

    subroutine ovl_stencil_create(grid, stencil, rule, weights, real, reach, prelude, residual, &
                                  schedule, fuse, interval, lane_cells, warp_steps, graph, omit, &
                                  tune, stat, errmsg)
        type(ovl_grid), intent(in) :: grid
        type(ovl_stencil), intent(out) :: stencil
        character(*), intent(in), optional :: rule, prelude
        real(c_double), intent(in), optional :: weights(:, :), tune
        integer, intent(in), optional :: real, schedule, fuse, interval, lane_cells, warp_steps, &
            omit
        type(ovl_sides), intent(in), optional :: reach
        logical, intent(in), optional :: residual, graph
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_stencil_config) :: config
        character(:, c_char), allocatable, target :: rule_room, prelude_room
        real(c_double), allocatable, target :: weights_room(:, :)
        integer :: status
        config%size = c_sizeof(config)
        config%rule = text_address(rule, rule_room)
        config%prelude = text_address(prelude, prelude_room)
        config%real = given(real, OVL_F64)
        if (present(reach)) config%reach = reach
        config%residual = asked(residual)
        config%schedule = given(schedule, OVL_SCHEDULE_AUTO)
        config%fuse = given(fuse, 0)
        config%interval = given(interval, 0)
        config%lane_cells = given(lane_cells, 0)
        config%warp_steps = given(warp_steps, 0)
        config%graph = switch(graph)
        config%omit = given(omit, OVL_OMIT_NOTHING)
        if (present(tune)) config%tune = tune
        status = OVL_OK
        if (present(weights)) then
            status = fit_reach(shape(weights), config, present(reach))
            allocate (weights_room(size(weights, 1), size(weights, 2)), source=weights)
            if (status == OVL_OK) config%weights = c_loc(weights_room)
        end if
        call agree(grid%context, status)
        if (status == OVL_OK) status = c_stencil_create(grid%handle, config, stencil%handle)
        if (status == OVL_OK) then
            stencil%context = grid%context
            allocate (stencil%probes)
            nullify (stencil%probes%next)
        end if
        call finish('ovl_stencil_create', status, stat, errmsg)
    end subroutine

    subroutine ovl_stencil_evolve(stencil, name, field, stat, errmsg)
        type(ovl_stencil), intent(in) :: stencil
        character(*), intent(in) :: name
        type(ovl_field), intent(in) :: field
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call finish('ovl_stencil_evolve', &
                    c_stencil_evolve(stencil%handle, c_text(name), field%handle), stat, errmsg)
    end subroutine

    subroutine ovl_stencil_remember(stencil, name, field, stat, errmsg)
        type(ovl_stencil), intent(in) :: stencil
        character(*), intent(in) :: name
        type(ovl_field), intent(in) :: field
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call finish('ovl_stencil_remember', &
                    c_stencil_remember(stencil%handle, c_text(name), field%handle), stat, errmsg)
    end subroutine

    subroutine ovl_stencil_input(stencil, name, field, stat, errmsg)
        type(ovl_stencil), intent(in) :: stencil
        character(*), intent(in) :: name
        type(ovl_field), intent(in) :: field
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call finish('ovl_stencil_input', &
                    c_stencil_input(stencil%handle, c_text(name), field%handle), stat, errmsg)
    end subroutine

    integer function read_number(value, type, number) result(status)
        class(*), intent(in) :: value
        integer, intent(out) :: type
        real(c_double), intent(out) :: number
        status = OVL_OK
        select type (value)
        type is (real(c_double))
            type = OVL_F64
            number = value
        type is (real(c_float))
            type = OVL_F32
            number = value
        type is (integer(c_int32_t))
            type = OVL_I32
            number = value
        class default
            status = refusal('`value` must be real(real64), real(real32) or integer(int32)')
        end select
    end function

    integer function add_number(add, stencil, name, value, type) result(status)
        procedure(c_stencil_constant) :: add
        type(ovl_stencil), intent(in) :: stencil
        character(*), intent(in) :: name
        class(*), intent(in) :: value
        integer, intent(in), optional :: type
        real(c_double) :: number
        integer :: own_type
        status = read_number(value, own_type, number)
        call agree(stencil%context, status)
        if (status == OVL_OK) &
            status = add(stencil%handle, c_text(name), given(type, own_type), number)
    end function

    subroutine ovl_stencil_constant(stencil, name, value, type, stat, errmsg)
        type(ovl_stencil), intent(in) :: stencil
        character(*), intent(in) :: name
        class(*), intent(in) :: value
        integer, intent(in), optional :: type
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call finish('ovl_stencil_constant', &
                    add_number(c_stencil_constant, stencil, name, value, type), stat, errmsg)
    end subroutine

    subroutine ovl_stencil_parameter(stencil, name, value, type, stat, errmsg)
        type(ovl_stencil), intent(in) :: stencil
        character(*), intent(in) :: name
        class(*), intent(in) :: value
        integer, intent(in), optional :: type
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call finish('ovl_stencil_parameter', &
                    add_number(c_stencil_parameter, stencil, name, value, type), stat, errmsg)
    end subroutine

    subroutine ovl_stencil_probe(stencil, name, cells, records, every, stat, errmsg)
        type(ovl_stencil), intent(in) :: stencil
        character(*), intent(in) :: name
        integer, intent(in) :: cells(:, :), records
        integer, intent(in), optional :: every
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_probes_config) :: config
        integer(c_int64_t), allocatable, target :: room(:, :)
        type(probe_set), pointer :: set
        integer :: status
        status = OVL_OK
        call check_count('cells(:, 1)', size(cells, 1), 2, 'axis', status)
        call agree(stencil%context, status)
        allocate (room(size(cells, 1), size(cells, 2)))
        room(:, :) = cells - 1_c_int64_t
        config%size = c_sizeof(config)
        if (size(room) > 0) config%cells = c_loc(room)
        config%count = size(cells, 2)
        config%every = given(every, 0)
        config%records = records
        if (status == OVL_OK) status = c_stencil_probe(stencil%handle, c_text(name), config)
        if (status == OVL_OK) then
            allocate (set)
            set%name = name
            set%count = size(cells, 2)
            set%records = records
            set%next => stencil%probes%next
            stencil%probes%next => set
        end if
        call finish('ovl_stencil_probe', status, stat, errmsg)
    end subroutine

    subroutine ovl_stencil_plan(stencil, stat, errmsg)
        type(ovl_stencil), intent(in) :: stencil
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call finish('ovl_stencil_plan', c_stencil_plan(stencil%handle), stat, errmsg)
    end subroutine

    subroutine ovl_stencil_destroy(stencil)
        type(ovl_stencil), intent(inout) :: stencil
        type(probe_set), pointer :: set
        call c_stencil_destroy(stencil%handle)
        do while (associated(stencil%probes))
            set => stencil%probes
            stencil%probes => set%next
            deallocate (set)
        end do
        stencil = ovl_stencil()
    end subroutine
end module
