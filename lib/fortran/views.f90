! A Fortran array of any type and rank, as a view, and the checks that it fits a field.
module overlap_views
    use overlap_fields
    implicit none

    integer, parameter :: most_rank = OVL_AXES + 1

    type :: view
        type(c_ptr) :: data = c_null_ptr
        integer :: type = OVL_BYTES, bytes = 0
        integer :: rank = 0 ! 0 for an array without elements, and for a bare address
        integer :: lower(most_rank) = 1, extent(most_rank) = 0
        logical :: dense = .false.
        integer :: meaning = OVL_PLAIN
    end type

    ! The address of an array without elements.
    real(c_double), target :: no_values(1) = 0

contains

    ! is_contiguous alone would do, but gfortran's passes the sections of a derived type's member.
    type(view) function view_between(first, last, contiguous, type, bits, lo, hi) result(v)
        type(c_ptr), intent(in) :: first, last
        logical, intent(in) :: contiguous
        integer, intent(in) :: type, bits, lo(:), hi(:)
        v = view(first, type, bits/8, size(lo))
        v%lower(:v%rank) = lo
        v%extent(:v%rank) = hi - lo + 1
        v%dense = contiguous .and. transfer(last, 0_c_intptr_t) - transfer(first, 0_c_intptr_t) == &
                  (product(int(v%extent(:v%rank), c_intptr_t)) - 1)*v%bytes
    end function

    ! The shape of an array for a box, with a dimension for the components if it is to have one.
    pure function shape_for(box, axes, components, with_components, planar) result(extent)
        type(ovl_box), intent(in) :: box
        integer, intent(in) :: axes, components
        logical, intent(in) :: with_components, planar
        integer :: extent(axes + merge(1, 0, with_components)), skip
        skip = merge(1, 0, with_components .and. .not. planar)
        extent = components
        extent(skip + 1:skip + axes) = max(box%hi(:axes) - box%lo(:axes) + 1, 0)
    end function

    pure function lower_bounds(v, axes, planar) result(lower)
        type(view), intent(in) :: v
        integer, intent(in) :: axes
        logical, intent(in) :: planar
        integer :: lower(axes), skip
        skip = merge(1, 0, v%rank > axes .and. .not. planar)
        lower = v%lower(skip + 1:skip + axes)
    end function

    pure logical function same(a, b)
        integer, intent(in) :: a(:), b(:)
        same = size(a) == size(b)
        if (same) same = all(a == b)
    end function

    ! How many of a field's components an element of the array is.
    pure integer function parts_of(v)
        type(view), intent(in) :: v
        parts_of = merge(2, 1, v%meaning == OVL_COMPLEX)
    end function

    integer function check_type(v, info) result(status)
        type(view), intent(in) :: v
        type(ovl_field_info), intent(in) :: info
        status = OVL_OK
        if (v%meaning == OVL_COMPLEX .and. info%meaning /= OVL_COMPLEX) then
            status = refusal('the array is complex, but the field is not')
        else if (v%type /= info%type) then
            status = refusal('the array holds '//ovl_type_name(v%type)// &
                             ', but the field holds '//ovl_type_name(info%type))
        end if
    end function

    ! That the library can keep the array's address, and that it has the shape to be a field.
    integer function check_storage(v, extent) result(status)
        type(view), intent(in) :: v
        integer, intent(in) :: extent(:)
        status = OVL_OK
        if (v%rank == 0) then
            status = refusal('the array is empty, or is not allocated')
        else if (.not. same(v%extent(:v%rank), extent)) then
            status = refusal('the array has the shape '//listed(v%extent(:v%rank))// &
                             ', but this rank''s tile with its `ghosts` needs '//listed(extent)// &
                             '; components are the first dimension, or the last if `planar`')
        else if (.not. v%dense) then
            status = refusal('the array is not contiguous; give a whole array, or wrap the '// &
                             'c_loc of its first element with `stride`')
        end if
    end function

    subroutine wrap_view(grid, v, field, ghosts, centring, planar, lower, stat, errmsg)
        type(ovl_grid), intent(in) :: grid
        type(view), intent(in) :: v
        type(ovl_field), intent(out) :: field
        type(ovl_sides), intent(in), optional :: ghosts
        integer, intent(in), optional :: centring, lower(:)
        logical, intent(in), optional :: planar
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_field_config) :: config
        type(ovl_grid_info) :: mine
        type(ovl_box) :: stored
        integer :: status
        logical :: last
        last = asked(planar)
        config = field_config(v%type, ghosts, centring, planar=planar, meaning=v%meaning)
        call ovl_grid_describe(grid, mine, status)
        if (status == OVL_OK) then
            if (v%rank > mine%axes) config%components = v%extent(merge(v%rank, 1, last))
            stored%lo = mine%tile%lo - config%ghosts%lo
            stored%hi = mine%tile%hi + config%ghosts%hi + ibits(config%centring, [0, 1, 2], 1)
            status = check_storage(v, shape_for(stored, mine%axes, config%components, &
                                                v%rank > mine%axes, last))
            config%planar = last .and. config%components > 1
            config%components = config%components*parts_of(v)
        end if
        if (present(lower)) then
            call make_field(grid, config, field, status, lower, v%data)
        else
            call make_field(grid, config, field, status, lower_bounds(v, mine%axes, last), v%data)
        end if
        call finish('ovl_field_wrap', status, stat, errmsg)
    end subroutine

    integer function check_replacement(v, info) result(status)
        type(view), intent(in) :: v
        type(ovl_field_info), intent(in) :: info
        integer(c_int64_t) :: stride
        integer :: lower(info%axes), wanted(info%axes), a, components
        logical :: planar, dense
        components = max(info%components/parts_of(v), 1)
        planar = info%component_stride /= info%element_bytes
        if (components == 1) planar = v%extent(1) /= 1
        status = check_storage(v, shape_for(info%stored, info%axes, components, &
                                            components > 1 .or. v%rank > info%axes, planar))
        if (status == OVL_OK) status = check_type(v, info)
        if (status /= OVL_OK) return
        stride = v%bytes*merge(1, components, planar)
        dense = .true.
        do a = 1, info%axes
            dense = dense .and. info%stride(a) == stride
            stride = stride*(info%stored%hi(a) - info%stored%lo(a) + 1)
        end do
        if (planar .and. components > 1) dense = dense .and. info%component_stride == stride
        lower = lower_bounds(v, info%axes, planar)
        wanted = info%stored%lo(:info%axes) + info%offset(:info%axes)
        if (.not. dense) then
            status = refusal('the field has gaps between its values, which the array lacks; '// &
                             'rebind a field that wraps a whole array')
        else if (any(lower /= wanted) .and. any(lower /= 1)) then ! a section's bounds are all 1
            status = refusal('the array has the lower bounds '//listed(lower)// &
                             ', but the field was made with '//listed(wanted))
        end if
    end function

    subroutine rebind_view(field, v, stat, errmsg)
        type(ovl_field), intent(in) :: field
        type(view), intent(in) :: v
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(ovl_field_info) :: info
        integer :: status
        status = describe_field(field, info)
        if (status == OVL_OK) status = check_replacement(v, info)
        if (status == OVL_OK) status = c_field_rebind(field%handle, v%data)
        call finish('ovl_field_rebind', status, stat, errmsg)
    end subroutine
end module
