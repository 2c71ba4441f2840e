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
        status = check_type(v, info)
        info%components = info%components/parts_of(v)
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

    ! `action` writes or reads this rank's values.
    subroutine copy_local(name, action, field, box, v, stat, errmsg)
        character(*), intent(in) :: name
        procedure(c_field_read) :: action
        type(ovl_field), intent(in) :: field
        type(ovl_box), intent(in) :: box
        type(view), intent(in) :: v
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_box), target :: copy
        integer :: status
        status = check_copy(field, v, box)
        if (status == OVL_OK) status = action(field%handle, box_address(box, copy), v%data)
        call finish(name, status, stat, errmsg)
    end subroutine

    ! `action` gathers or scatters. Only the root's array counts.
    subroutine copy_global(name, action, field, v, box, root, stat, errmsg)
        character(*), intent(in) :: name
        procedure(c_field_gather) :: action
        type(ovl_field), intent(in) :: field
        type(view), intent(in) :: v
        type(ovl_box), intent(in), optional :: box
        integer, intent(in), optional :: root
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_box), target :: copy
        integer :: status
        status = OVL_OK
        if (is_root(field%context, given(root, 0))) status = check_copy(field, v, box)
        call agree(field%context, status)
        if (status == OVL_OK) &
            status = action(field%handle, box_address(box, copy), given(root, 0), v%data)
        call finish(name, status, stat, errmsg)
    end subroutine
end module
