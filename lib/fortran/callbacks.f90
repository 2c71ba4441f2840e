! The user's procedures, and the C functions that call them.
module overlap_callbacks
    use overlap_base
    implicit none

    abstract interface
        subroutine ovl_launch_fn(box, stream, user, stat)
            import
            type(ovl_box), intent(in) :: box
            type(c_ptr), intent(in) :: stream
            class(*), intent(inout) :: user
            integer, intent(inout) :: stat
        end subroutine
        subroutine ovl_walls_fn(walls, stream, user, stat)
            import
            type(ovl_sides), intent(in) :: walls
            type(c_ptr), intent(in) :: stream
            class(*), intent(inout) :: user
            integer, intent(inout) :: stat
        end subroutine
        real(c_double) function ovl_value_fn(cell, component, user)
            import
            integer, intent(in) :: cell(OVL_AXES), component
            class(*), intent(inout) :: user
        end function
        subroutine ovl_row_fn(first, values, user)
            import
            integer, intent(in) :: first(OVL_AXES)
            real(c_double), intent(out) :: values(:, :)
            class(*), intent(inout) :: user
        end subroutine
        subroutine ovl_progress_fn(steps_taken, user)
            integer, intent(in) :: steps_taken
            class(*), intent(inout) :: user
        end subroutine
        subroutine ovl_timeout_fn(message, user)
            character(*), intent(in) :: message
            class(*), intent(inout) :: user
        end subroutine
    end interface

    ! What C holds as `user`.
    type :: closure
        class(*), pointer :: user => null()
        procedure(ovl_launch_fn), pointer, nopass :: launch => null()
        procedure(ovl_walls_fn), pointer, nopass :: fill_walls => null()
        procedure(ovl_value_fn), pointer, nopass :: value => null()
        procedure(ovl_row_fn), pointer, nopass :: row => null()
        procedure(ovl_progress_fn), pointer, nopass :: progress => null()
        procedure(ovl_timeout_fn), pointer, nopass :: on_timeout => null()
        integer :: offset(OVL_AXES) = 0, components = 1
        type(closure), pointer :: next => null()
    end type

    ! A callback's `user` where none was given, of a type that no guard of the user's can match.
    type :: nothing
        integer :: unused = 0
    end type
    type(nothing), target, private :: no_user

contains

    type(c_ptr) function enclose(callback, user) result(address)
        type(closure), intent(inout), target :: callback
        class(*), target, optional :: user
        callback%user => no_user
        if (present(user)) callback%user => user
        address = c_loc(callback)
    end function

    ! These are recursive so that several threads can be in one.

    recursive integer(c_int) function call_launch(box, stream, address) result(stat) &
        bind(c, name='')
        type(c_box), intent(in) :: box
        type(c_ptr), value :: stream, address
        type(closure), pointer :: callback
        type(ovl_box) :: bounds
        call c_f_pointer(address, callback)
        bounds = box_from_c(box)
        bounds%lo = bounds%lo + callback%offset
        bounds%hi = bounds%hi + callback%offset
        stat = 0
        call callback%launch(bounds, stream, callback%user, stat)
    end function

    recursive integer(c_int) function call_fill_walls(walls, stream, address) result(stat) &
        bind(c, name='')
        type(ovl_sides), intent(in) :: walls
        type(c_ptr), value :: stream, address
        type(closure), pointer :: callback
        call c_f_pointer(address, callback)
        stat = 0
        call callback%fill_walls(walls, stream, callback%user, stat)
    end function

    recursive real(c_double) function call_value(cell, component, address) bind(c, name='')
        integer(c_int64_t), intent(in) :: cell(OVL_AXES)
        integer(c_int), value :: component
        type(c_ptr), value :: address
        type(closure), pointer :: callback
        call c_f_pointer(address, callback)
        call_value = callback%value(int(cell + 1), component + 1, callback%user)
    end function

    recursive subroutine call_row(first, count, values, address) bind(c, name='')
        integer(c_int64_t), intent(in) :: first(OVL_AXES)
        integer(c_int64_t), value :: count
        type(c_ptr), value :: values, address
        type(closure), pointer :: callback
        real(c_double), pointer :: row(:, :)
        call c_f_pointer(address, callback)
        call c_f_pointer(values, row, [callback%components, int(count)])
        call callback%row(int(first + 1), row, callback%user)
    end subroutine

    recursive subroutine call_progress(steps_taken, address) bind(c, name='')
        integer(c_int64_t), value :: steps_taken
        type(c_ptr), value :: address
        type(closure), pointer :: callback
        call c_f_pointer(address, callback)
        call callback%progress(int(steps_taken), callback%user)
    end subroutine

    recursive subroutine call_on_timeout(message, address) bind(c, name='')
        type(c_ptr), value :: message, address
        type(closure), pointer :: callback
        call c_f_pointer(address, callback)
        call callback%on_timeout(text_at(message), callback%user)
    end subroutine
end module
