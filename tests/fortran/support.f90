module support
    use, intrinsic :: iso_c_binding, only: c_int, c_ptr, c_null_ptr
    use, intrinsic :: iso_fortran_env, only: error_unit, int8, int64, real32, real64
    use overlap
    implicit none

    ! `context` has the device of the test's name. Fortran arrays need `host`.
    type(ovl_context) :: context, host
    integer :: rank, ranks, stat, failures = 0
    character(400) :: errmsg

contains

    subroutine check(holds, what)
        logical, intent(in) :: holds
        character(*), intent(in) :: what
        if (holds) return
        failures = failures + 1
        write (error_unit, '(a, i0, 2a)') 'FAILED on rank ', rank, ': ', what
    end subroutine

    ! Of the last call that was given `stat` and `errmsg`.
    subroutine check_refused(cause, status)
        character(*), intent(in) :: cause
        integer, intent(in), optional :: status
        integer :: wanted
        wanted = OVL_ERR_ARGUMENT
        if (present(status)) wanted = status
        call check(stat == wanted .and. index(errmsg, cause) > 0, &
                   'wanted "'//cause//'", but got "'//trim(errmsg)//'"')
        errmsg = ''
    end subroutine

    logical function is_box(box, lo, hi)
        type(ovl_box), intent(in) :: box
        integer, intent(in) :: lo(3), hi(3)
        is_box = all(box%lo == lo .and. box%hi == hi)
    end function

    ! A value that tells its cell and its component.
    elemental integer function label(i, j, k, component)
        integer, intent(in) :: i, j, k, component
        label = i + 100*j + 10000*k + 1000000*component
    end function

    ! The label, plus `user` if that is an integer.
    real(real64) function labelled(cell, component, user)
        integer, intent(in) :: cell(3), component
        class(*), intent(inout) :: user
        labelled = label(cell(1), cell(2), cell(3), component)
        select type (user)
        type is (integer)
            labelled = labelled + user
        end select
    end function

    ! The labels of a box of two axes.
    function labels(box)
        type(ovl_box), intent(in) :: box
        real(real64) :: labels(box%lo(1):box%hi(1), box%lo(2):box%hi(2))
        integer :: i, j
        do j = box%lo(2), box%hi(2)
            labels(:, j) = label([(i, i=box%lo(1), box%hi(1))], j, 1, 1)
        end do
    end function

    integer(int64) function checksum(field)
        type(ovl_field), intent(in) :: field
        call ovl_field_checksum(field, checksum)
    end function
end module
