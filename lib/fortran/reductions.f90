module overlap_reductions
    use overlap_objects
    implicit none

    type :: ovl_quantity
        private
        type(c_quantity) :: c
        type(c_box) :: clip
        logical :: clipped = .false.
    end type

    interface ovl_quantity
        module procedure make_quantity
    end interface

    interface ovl_reduction_create
        module procedure reduction_of_one, reduction_of_many
    end interface

    interface ovl_reduction_run
        module procedure reduce_one, reduce_many
    end interface

contains

    type(ovl_quantity) function make_quantity(operation, field, second, third, atol, rtol, &
                                              first_component, components, clip) result(quantity)
        integer, intent(in) :: operation
        type(ovl_field), intent(in) :: field
        type(ovl_field), intent(in), optional :: second, third
        real(c_double), intent(in), optional :: atol, rtol
        integer, intent(in), optional :: first_component, components
        type(ovl_box), intent(in), optional :: clip
        quantity%c%operation = operation
        quantity%c%fields(1) = field%handle
        if (present(second)) quantity%c%fields(2) = second%handle
        if (present(third)) quantity%c%fields(3) = third%handle
        if (present(atol)) quantity%c%atol = atol
        if (present(rtol)) quantity%c%rtol = rtol
        quantity%c%first_component = given(first_component, 1) - 1
        quantity%c%components = given(components, 0)
        quantity%clipped = present(clip)
        if (present(clip)) quantity%clip = box_to_c(clip)
    end function

    subroutine reduction_of_many(quantities, reduction, stat, errmsg)
        type(ovl_quantity), intent(in), target :: quantities(:)
        type(ovl_reduction), intent(out) :: reduction
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_reduction_config) :: config
        type(c_quantity), target :: converted(size(quantities))
        integer :: q, status
        do q = 1, size(quantities)
            converted(q) = quantities(q)%c
            if (quantities(q)%clipped) converted(q)%clip = c_loc(quantities(q)%clip)
        end do
        config%size = c_sizeof(config)
        config%count = size(quantities)
        if (size(quantities) > 0) config%quantities = c_loc(converted)
        status = c_reduction_create(config, reduction%handle)
        if (status == OVL_OK) reduction%count = size(quantities)
        call finish('ovl_reduction_create', status, stat, errmsg)
    end subroutine

    subroutine reduction_of_one(quantity, reduction, stat, errmsg)
        type(ovl_quantity), intent(in) :: quantity
        type(ovl_reduction), intent(out) :: reduction
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call reduction_of_many([quantity], reduction, stat, errmsg)
    end subroutine

    ! It runs whatever the size of `results`, so that no other rank is left waiting.
    subroutine reduce_many(reduction, results, stream, stat, errmsg)
        type(ovl_reduction), intent(in) :: reduction
        real(c_double), intent(out) :: results(:)
        type(c_ptr), intent(in), optional :: stream
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        real(c_double), target :: copy(max(reduction%count, 1))
        integer :: status
        status = c_reduction_run(reduction%handle, c_loc(copy), or_null(stream))
        call check_count('results', size(results), reduction%count, 'quantity', status)
        if (status == OVL_OK) results = copy(:reduction%count)
        call finish('ovl_reduction_run', status, stat, errmsg)
    end subroutine

    subroutine reduce_one(reduction, result, stream, stat, errmsg)
        type(ovl_reduction), intent(in) :: reduction
        real(c_double), intent(out) :: result
        type(c_ptr), intent(in), optional :: stream
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        real(c_double) :: results(1)
        call reduce_many(reduction, results, stream, stat, errmsg)
        result = results(1)
    end subroutine

    subroutine ovl_reduction_queue(reduction, results, stream, stat, errmsg)
        type(ovl_reduction), intent(in) :: reduction
        type(c_ptr), value :: results
        type(c_ptr), intent(in), optional :: stream
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call finish('ovl_reduction_queue', &
                    c_reduction_queue(reduction%handle, results, or_null(stream)), stat, errmsg)
    end subroutine

    subroutine ovl_reduce(quantity, result, stream, stat, errmsg)
        type(ovl_quantity), intent(in), target :: quantity
        real(c_double), intent(out), target :: result
        type(c_ptr), intent(in), optional :: stream
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_quantity), target :: converted
        converted = quantity%c
        if (quantity%clipped) converted%clip = c_loc(quantity%clip)
        call finish('ovl_reduce', c_reduce(c_loc(converted), c_loc(result), or_null(stream)), &
                    stat, errmsg)
    end subroutine

    subroutine ovl_field_reduce(field, operation, result, stat, errmsg)
        type(ovl_field), intent(in) :: field
        integer, intent(in) :: operation
        real(c_double), intent(out), target :: result
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call finish('ovl_field_reduce', c_field_reduce(field%handle, operation, c_loc(result)), &
                    stat, errmsg)
    end subroutine
end module
