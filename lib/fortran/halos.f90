module overlap_halos
    use overlap_fields
    implicit none

    type :: ovl_halo_entry
        type(ovl_field) :: field
        type(ovl_sides) :: depth
        logical :: corners = .false.
    end type

    interface ovl_halo_create
        module procedure halo_of_field, halo_of_fields, halo_of_entries
    end interface

contains

    ! Completes a config that has either `fields` or `entries`.
    integer function make_halo(config, fields, halo, corners, reverse, fill_walls, user) &
        result(status)
        type(c_halo_config), intent(inout) :: config
        type(ovl_field), intent(in) :: fields(:)
        type(ovl_halo), intent(out) :: halo
        logical, intent(in), optional :: corners, reverse
        procedure(ovl_walls_fn), optional :: fill_walls
        class(*), target, optional :: user
        config%size = c_sizeof(config)
        config%count = size(fields)
        config%corners = asked(corners)
        config%reverse = asked(reverse)
        if (present(fill_walls)) then
            allocate (halo%walls)
            halo%walls%fill_walls => fill_walls
            config%fill_walls = c_funloc(call_fill_walls)
            config%user = enclose(halo%walls, user)
        end if
        status = c_halo_create(config, halo%handle)
        if (status == OVL_OK) halo%offset = fields(1)%offset
        if (status /= OVL_OK) call ovl_halo_destroy(halo)
    end function

    subroutine halo_of_fields(fields, halo, corners, reverse, fill_walls, user, stat, errmsg)
        type(ovl_field), intent(in) :: fields(:)
        type(ovl_halo), intent(out) :: halo
        logical, intent(in), optional :: corners, reverse
        procedure(ovl_walls_fn), optional :: fill_walls
        class(*), target, optional :: user
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_halo_config) :: config
        type(c_ptr), target :: handles(size(fields))
        type(ovl_halo_entry) :: stars(size(fields))
        type(ovl_field_info) :: info
        integer :: i
        if (present(corners)) then
            if (.not. corners) then
                do i = 1, size(fields)
                    stars(i)%field = fields(i)
                    if (describe_field(fields(i), info) /= OVL_OK) cycle ! the plan refuses it
                    stars(i)%depth%lo = int(info%tile%lo - info%stored%lo)
                    stars(i)%depth%hi = int(info%stored%hi - info%tile%hi)
                end do
                call halo_of_entries(stars, halo, corners, reverse, fill_walls, user, stat, errmsg)
                return
            end if
        end if
        handles = fields%handle
        if (size(fields) > 0) config%fields = c_loc(handles)
        call finish('ovl_halo_create', &
                    make_halo(config, fields, halo, corners, reverse, fill_walls, user), stat, &
                    errmsg)
    end subroutine

    subroutine halo_of_field(field, halo, corners, reverse, fill_walls, user, stat, errmsg)
        type(ovl_field), intent(in) :: field
        type(ovl_halo), intent(out) :: halo
        logical, intent(in), optional :: corners, reverse
        procedure(ovl_walls_fn), optional :: fill_walls
        class(*), target, optional :: user
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call halo_of_fields([field], halo, corners, reverse, fill_walls, user, stat, errmsg)
    end subroutine

    subroutine halo_of_entries(entries, halo, corners, reverse, fill_walls, user, stat, errmsg)
        type(ovl_halo_entry), intent(in) :: entries(:)
        type(ovl_halo), intent(out) :: halo
        logical, intent(in), optional :: corners, reverse
        procedure(ovl_walls_fn), optional :: fill_walls
        class(*), target, optional :: user
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_halo_config) :: config
        type(c_halo_entry), target :: converted(size(entries))
        type(ovl_field) :: fields(size(entries))
        fields = entries%field
        converted%field = fields%handle
        converted%depth = entries%depth
        converted%corners = entries%corners
        if (size(entries) > 0) config%entries = c_loc(converted)
        call finish('ovl_halo_create', &
                    make_halo(config, fields, halo, corners, reverse, fill_walls, user), stat, &
                    errmsg)
    end subroutine

    subroutine ovl_halo_overlap(halo, launch, user, reach, role, schedule, centring, grow, &
                                clip, stream, stat, errmsg)
        type(ovl_halo), intent(in) :: halo
        procedure(ovl_launch_fn) :: launch
        class(*), target, optional :: user
        type(ovl_sides), intent(in), optional :: reach, grow
        integer, intent(in), optional :: role, schedule, centring
        type(ovl_box), intent(in), optional :: clip
        type(c_ptr), intent(in), optional :: stream
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_kernel_config) :: config
        type(closure), target :: callback
        type(c_box), target :: copy
        callback%launch => launch
        callback%offset = halo%offset
        config%size = c_sizeof(config)
        config%launch = c_funloc(call_launch)
        config%user = enclose(callback, user)
        if (present(reach)) config%reach = reach
        config%role = given(role, OVL_INPUTS)
        config%schedule = given(schedule, OVL_SCHEDULE_AUTO)
        config%centring = given(centring, OVL_CELL)
        if (present(grow)) config%grow = grow
        config%clip = box_address(clip, copy)
        call finish('ovl_halo_overlap', c_halo_overlap(halo%handle, config, or_null(stream)), &
                    stat, errmsg)
    end subroutine

    subroutine ovl_halo_destroy(halo)
        type(ovl_halo), intent(inout) :: halo
        call c_halo_destroy(halo%handle)
        if (associated(halo%walls)) deallocate (halo%walls)
        halo = ovl_halo()
    end subroutine
end module
