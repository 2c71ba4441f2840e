! Only this and checkpoints.f90 need liboverlap-io, so only programs that call them must link it.
module overlap_files
    use overlap_fields
    implicit none

    type :: ovl_formats_info
        character(:), allocatable :: hdf5, png, netcdf
    end type

contains

    subroutine ovl_formats_describe(info, stat, errmsg)
        type(ovl_formats_info), intent(out) :: info
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_formats_info) :: c
        c%size = c_sizeof(c)
        call finish('ovl_formats_describe', c_formats_describe(c), stat, errmsg)
        info%hdf5 = text_at(c%hdf5)
        info%png = text_at(c%png)
        info%netcdf = text_at(c%netcdf)
    end subroutine

    subroutine ovl_file_describe(context, path, info, stat, errmsg)
        type(ovl_context), intent(in) :: context
        character(*), intent(in) :: path
        type(ovl_file_info), intent(out) :: info
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        info%size = c_sizeof(info)
        call finish('ovl_file_describe', c_file_describe(context%handle, c_text(path), info), &
                    stat, errmsg)
    end subroutine

    subroutine ovl_file_load(field, path, stat, errmsg)
        type(ovl_field), intent(in) :: field
        character(*), intent(in) :: path
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call finish('ovl_file_load', c_file_load(field%handle, c_text(path)), stat, errmsg)
    end subroutine

    subroutine ovl_file_load_filled(field, path, missing, stat, errmsg)
        type(ovl_field), intent(in) :: field
        character(*), intent(in) :: path
        real(c_double), intent(in) :: missing
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call finish('ovl_file_load_filled', &
                    c_file_load_filled(field%handle, c_text(path), missing), stat, errmsg)
    end subroutine

    integer function save_field(action, field, path, name, time, range, pixels, first_component, &
                                components, flags) result(status)
        procedure(c_file_save) :: action
        type(ovl_field), intent(in) :: field
        character(*), intent(in) :: path
        character(*), intent(in), optional :: name
        real(c_double), intent(in), optional :: time, range(2)
        integer, intent(in), optional :: pixels, first_component, components, flags
        type(c_save_config) :: config
        character(:, c_char), allocatable, target :: room
        config%size = c_sizeof(config)
        config%name = text_address(name, room)
        if (present(time)) config%time = time
        if (present(range)) config%range = range
        config%pixels = given(pixels, 0)
        config%first_component = given(first_component, 1) - 1
        config%components = given(components, 0)
        config%flags = given(flags, 0)
        status = action(field%handle, c_text(path), config)
    end function

    subroutine ovl_file_save(field, path, name, time, range, pixels, first_component, &
                             components, stat, errmsg, flags)
        type(ovl_field), intent(in) :: field
        character(*), intent(in) :: path
        character(*), intent(in), optional :: name
        real(c_double), intent(in), optional :: time, range(2)
        integer, intent(in), optional :: pixels, first_component, components, flags
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        integer :: status
        status = save_field(c_file_save, field, path, name, time, range, pixels, &
                            first_component, components, flags)
        call finish('ovl_file_save', status, stat, errmsg)
    end subroutine

    subroutine ovl_file_check_save(field, path, name, time, range, pixels, first_component, &
                                   components, stat, errmsg, flags)
        type(ovl_field), intent(in) :: field
        character(*), intent(in) :: path
        character(*), intent(in), optional :: name
        real(c_double), intent(in), optional :: time, range(2)
        integer, intent(in), optional :: pixels, first_component, components, flags
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        integer :: status
        status = save_field(c_file_check_save, field, path, name, time, range, pixels, &
                            first_component, components, flags)
        call finish('ovl_file_check_save', status, stat, errmsg)
    end subroutine

    subroutine ovl_file_save_table(context, values, path, stat, errmsg)
        type(ovl_context), intent(in) :: context
        real(c_double), intent(in) :: values(:, :)
        character(*), intent(in) :: path
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        integer :: status
        status = c_file_save_table(context%handle, values, size(values, 2, c_int64_t), &
                                   size(values, 1, c_int64_t), c_text(path))
        call finish('ovl_file_save_table', status, stat, errmsg)
    end subroutine

    subroutine ovl_file_check_save_table(context, extents, path, stat, errmsg)
        type(ovl_context), intent(in) :: context
        integer, intent(in) :: extents(2)
        character(*), intent(in) :: path
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        integer :: status
        status = c_file_check_save_table(context%handle, int(extents(2), c_int64_t), &
                                         int(extents(1), c_int64_t), c_text(path))
        call finish('ovl_file_check_save_table', status, stat, errmsg)
    end subroutine
end module
