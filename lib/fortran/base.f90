! Errors, texts and boxes, between Fortran's ways and C's.
module overlap_base
    use, intrinsic :: iso_fortran_env, only: output_unit
    use overlap_mirror
    implicit none

    ! The cells lo(a) to hi(a) on each axis.
    type :: ovl_box
        integer :: lo(OVL_AXES) = 1, hi(OVL_AXES) = 1
    end type

    interface ovl_box
        module procedure box_between
    end interface

    interface ovl_sides
        module procedure all_sides, sides_by_axis, sides_apart
    end interface

    interface
        integer(c_size_t) function c_strlen(text) bind(c, name='strlen')
            import
            type(c_ptr), value :: text
        end function
    end interface

contains

    pure function padded(values, filler)
        integer, intent(in) :: values(:), filler
        integer :: padded(OVL_AXES), axes
        axes = min(size(values), OVL_AXES)
        padded = filler
        padded(:axes) = values(:axes)
    end function

    pure type(ovl_box) function box_between(lo, hi) result(box)
        integer, intent(in) :: lo(:), hi(:)
        box%lo = padded(lo, 1)
        box%hi = padded(hi, 1)
    end function

    pure type(ovl_sides) function all_sides(width) result(sides)
        integer, intent(in) :: width
        sides%lo = width
        sides%hi = width
    end function

    pure type(ovl_sides) function sides_by_axis(widths) result(sides)
        integer, intent(in) :: widths(:)
        sides = sides_apart(widths, widths)
    end function

    pure type(ovl_sides) function sides_apart(lo, hi) result(sides)
        integer, intent(in) :: lo(:), hi(:)
        sides%lo = padded(lo, 0)
        sides%hi = padded(hi, 0)
    end function

    pure type(ovl_box) function box_from_c(box) result(bounds)
        type(c_box), intent(in) :: box
        bounds%lo = int(box%lo + 1)
        bounds%hi = int(box%hi)
    end function

    pure type(c_box) function box_to_c(bounds) result(box)
        type(ovl_box), intent(in) :: bounds
        box%lo = bounds%lo - 1_c_int64_t
        box%hi = bounds%hi
    end function

    ! Fills `copy` and gives its address, or gives null if there is no box.
    type(c_ptr) function box_address(box, copy) result(address)
        type(ovl_box), intent(in), optional :: box
        type(c_box), intent(out), target :: copy
        address = c_null_ptr
        if (.not. present(box)) return
        copy = box_to_c(box)
        address = c_loc(copy)
    end function

    pure function c_text(text)
        character(*), intent(in) :: text
        character(len_trim(text) + 1, c_char) :: c_text
        c_text = trim(text)//c_null_char
    end function

    ! Fills `copy` and gives its address, or gives null if there is no text.
    type(c_ptr) function text_address(text, copy) result(address)
        character(*), intent(in), optional :: text
        character(:, c_char), allocatable, intent(out), target :: copy
        address = c_null_ptr
        if (.not. present(text)) return
        copy = c_text(text)
        address = c_loc(copy)
    end function

    ! Null gives an empty text.
    function text_at(address) result(text)
        type(c_ptr), intent(in) :: address
        character(:), allocatable :: text
        character(kind=c_char), pointer :: letters(:)
        integer :: i
        if (.not. c_associated(address)) then
            text = ''
            return
        end if
        call c_f_pointer(address, letters, [c_strlen(address)])
        allocate (character(size(letters)) :: text)
        do i = 1, size(letters)
            text(i:i) = letters(i)
        end do
    end function

    ! As in "(3, 4)".
    function listed(numbers) result(text)
        integer, intent(in) :: numbers(:)
        character(:), allocatable :: text
        character(14*size(numbers) + 1) :: line
        write (line, '(*(i0, :, ", "))') numbers
        text = '('//trim(line)//')'
    end function

    type(c_ptr) function or_null(address)
        type(c_ptr), intent(in), optional :: address
        or_null = c_null_ptr
        if (present(address)) or_null = address
    end function

    pure integer function given(value, default)
        integer, intent(in), optional :: value
        integer, intent(in) :: default
        given = default
        if (present(value)) given = value
    end function

    pure logical(c_bool) function asked(flag)
        logical, intent(in), optional :: flag
        asked = .false.
        if (present(flag)) asked = flag
    end function

    pure integer function switch(flag)
        logical, intent(in), optional :: flag
        switch = OVL_SWITCH_AUTO
        if (present(flag)) switch = merge(OVL_SWITCH_ON, OVL_SWITCH_OFF, flag)
    end function

    integer function refusal(message)
        character(*), intent(in) :: message
        refusal = c_fortran_error_set(OVL_ERR_ARGUMENT, c_text(message))
    end function

    ! Refuses a list that has not `count` entries, unless an earlier check has failed.
    subroutine check_count(name, actual, count, each, status)
        character(*), intent(in) :: name, each
        integer, intent(in) :: actual, count
        integer, intent(inout) :: status
        if (status /= OVL_OK .or. actual == count) return
        status = refusal('`'//name//'` has the shape '//listed([actual])//', but needs '// &
                         listed([count])//': one entry for each '//each)
    end subroutine

    ! What this layer refuses in a collective call, it refuses on all ranks.
    subroutine agree(context, status)
        type(c_ptr), intent(in) :: context
        integer, intent(inout) :: status
        if (c_associated(context)) status = c_context_agree(context, status)
    end subroutine

    logical function is_root(context, root)
        type(c_ptr), intent(in) :: context
        integer, intent(in) :: root
        type(c_context_info) :: info
        info%size = c_sizeof(info)
        is_root = c_context_describe(context, info) == OVL_OK
        is_root = is_root .and. info%rank == root
    end function

    ! Every procedure that can fail ends here.
    subroutine finish(name, status, stat, errmsg)
        character(*), intent(in) :: name
        integer, intent(in) :: status
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        if (present(stat)) stat = status
        if (status == OVL_OK) return
        if (present(errmsg)) errmsg = ovl_error_message()
        if (.not. present(stat)) call ovl_must(refusal(name//': '//ovl_error_message()))
    end subroutine

    ! ERROR STOP would end this rank alone, under some launchers.
    subroutine ovl_must(stat)
        integer, intent(in) :: stat
        integer :: ignored
        if (stat == OVL_OK) return
        flush (output_unit, iostat=ignored)
        call c_must(stat)
    end subroutine

    function ovl_error_message() result(message)
        character(:), allocatable :: message
        message = text_at(c_error_message())
    end function

    subroutine ovl_error_set(message)
        character(*), intent(in) :: message
        integer :: ignored
        ignored = refusal(message)
    end subroutine
end module
