! Copies between a box of a field and an array on the host.
module overlap_copies
    use overlap_views
    implicit none

contains

    ! The array needs the box's shape, give or take extents of 1, or one dimension of its size.
    integer function check_copy(field, v, box) result(status)
        type(ovl_field), intent(in) :: field
        type(view), intent(in) :: v
        type(ovl_box), intent(in), optional :: box
        type(ovl_field_info) :: info
        status = describe_field(field, info)
        if (status /= OVL_OK .or. v%type == OVL_BYTES) return
        if (present(box)) info%cells = box
        status = check_type(v, info%type)
        if (status == OVL_OK) status = check_shape(v%extent(:max(v%rank, 1)), &
            shape_for(info%cells, info%axes, info%components, info%components > 1, .false.))
    end function

    integer function check_shape(extent, wanted) result(status)
        integer, intent(in) :: extent(:), wanted(:)
        status = OVL_OK
        if (same(pack(extent, extent /= 1), pack(wanted, wanted /= 1))) return
        if (size(extent) == 1 .and. extent(1) == product(real(wanted, c_double))) return
        status = refusal('`values` has the shape '//listed(extent)//', but the box needs '// &
                         listed(wanted))
    end function

    ! Only the root's array counts.
    integer function check_root(field, v, box, root) result(status)
        type(ovl_field), intent(in) :: field
        type(view), intent(in) :: v
        type(ovl_box), intent(in), optional :: box
        integer, intent(in) :: root
        status = OVL_OK
        if (is_root(field%context, root)) status = check_copy(field, v, box)
        call agree(field%context, status)
    end function

    subroutine write_view(field, box, v, stat, errmsg)
        type(ovl_field), intent(in) :: field
        type(ovl_box), intent(in) :: box
        type(view), intent(in) :: v
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        integer :: status
        status = check_copy(field, v, box)
        if (status == OVL_OK) status = c_field_write(field%handle, box_to_c(box), v%data)
        call finish('ovl_field_write', status, stat, errmsg)
    end subroutine

    subroutine read_view(field, box, v, with_walls, stat, errmsg)
        type(ovl_field), intent(in) :: field
        type(ovl_box), intent(in) :: box
        type(view), intent(in) :: v
        logical, intent(in) :: with_walls
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        integer :: status
        status = check_copy(field, v, box)
        if (with_walls) then
            if (status == OVL_OK) &
                status = c_field_read_with_walls(field%handle, box_to_c(box), v%data)
            call finish('ovl_field_read_with_walls', status, stat, errmsg)
        else
            if (status == OVL_OK) status = c_field_read(field%handle, box_to_c(box), v%data)
            call finish('ovl_field_read', status, stat, errmsg)
        end if
    end subroutine

    subroutine gather_view(field, v, box, root, stat, errmsg)
        type(ovl_field), intent(in) :: field
        type(view), intent(in) :: v
        type(ovl_box), intent(in), optional :: box
        integer, intent(in), optional :: root
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_box), target :: room
        integer :: status
        status = check_root(field, v, box, given(root, 0))
        if (status == OVL_OK) &
            status = c_field_gather(field%handle, box_address(box, room), given(root, 0), v%data)
        call finish('ovl_field_gather', status, stat, errmsg)
    end subroutine

    subroutine scatter_view(field, v, box, root, stat, errmsg)
        type(ovl_field), intent(in) :: field
        type(view), intent(in) :: v
        type(ovl_box), intent(in), optional :: box
        integer, intent(in), optional :: root
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_box), target :: room
        integer :: status
        status = check_root(field, v, box, given(root, 0))
        if (status == OVL_OK) &
            status = c_field_scatter(field%handle, box_address(box, room), given(root, 0), v%data)
        call finish('ovl_field_scatter', status, stat, errmsg)
    end subroutine

    subroutine write_address(field, box, values, stat, errmsg)
        type(ovl_field), intent(in) :: field
        type(ovl_box), intent(in) :: box
        type(c_ptr), value :: values
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call write_view(field, box, view(values), stat, errmsg)
    end subroutine

    subroutine read_address(field, box, values, stat, errmsg)
        type(ovl_field), intent(in) :: field
        type(ovl_box), intent(in) :: box
        type(c_ptr), value :: values
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call read_view(field, box, view(values), .false., stat, errmsg)
    end subroutine

    subroutine walled_address(field, box, values, stat, errmsg)
        type(ovl_field), intent(in) :: field
        type(ovl_box), intent(in) :: box
        type(c_ptr), value :: values
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call read_view(field, box, view(values), .true., stat, errmsg)
    end subroutine

    subroutine gather_address(field, values, box, root, stat, errmsg)
        type(ovl_field), intent(in) :: field
        type(c_ptr), value :: values
        type(ovl_box), intent(in), optional :: box
        integer, intent(in), optional :: root
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call gather_view(field, view(values), box, root, stat, errmsg)
    end subroutine

    subroutine scatter_address(field, values, box, root, stat, errmsg)
        type(ovl_field), intent(in) :: field
        type(c_ptr), value :: values
        type(ovl_box), intent(in), optional :: box
        integer, intent(in), optional :: root
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call scatter_view(field, view(values), box, root, stat, errmsg)
    end subroutine
end module
