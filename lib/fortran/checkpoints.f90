module overlap_checkpoints
    use overlap_stencils
    implicit none

    type :: ovl_checkpoint
        type(c_ptr) :: handle = c_null_ptr, context = c_null_ptr
    end type

    type :: ovl_named_field
        character(256) :: name ! one more than the limit, so that a longer name is refused
        type(ovl_field) :: field
    end type

    ! Either `text` or `values` is allocated.
    type :: ovl_attribute
        character(:), allocatable :: name, text
        real(c_double), allocatable :: values(:)
    end type

    interface ovl_attribute
        module procedure text_attribute, numbers_attribute
    end interface

    type :: ovl_checkpoint_info
        integer :: version
        integer(c_int64_t) :: step
        type(ovl_attribute), allocatable :: attributes(:)
    end type

    type :: text_room
        character(:, c_char), allocatable :: text
    end type

    ! A config, and what it points to.
    type :: contents
        type(c_checkpoint_config) :: config
        type(c_named_field), allocatable :: fields(:)
        type(c_attribute), allocatable :: attributes(:)
        type(text_room), allocatable :: field_names(:), names(:), texts(:)
    end type

contains

    type(ovl_attribute) function text_attribute(name, text) result(attribute)
        character(*), intent(in) :: name, text
        attribute%name = trim(name)
        attribute%text = trim(text)
    end function

    type(ovl_attribute) function numbers_attribute(name, values) result(attribute)
        character(*), intent(in) :: name
        real(c_double), intent(in) :: values(:)
        attribute%name = trim(name)
        allocate (attribute%values(size(values)), source=values)
    end function

    subroutine read_attribute(c, attribute)
        type(c_attribute), intent(in) :: c
        type(ovl_attribute), intent(out) :: attribute
        real(c_double), pointer :: values(:)
        attribute%name = text_at(c%name)
        if (c_associated(c%text)) then
            attribute%text = text_at(c%text)
            return
        end if
        allocate (attribute%values(c%count))
        if (c%count == 0) return
        call c_f_pointer(c%values, values, [c%count])
        attribute%values(:) = values
    end subroutine

    ! C would take a null stencil for none, and leave its fields out.
    integer function list_fields(what, context, stencil, fields) result(status)
        type(contents), intent(out), target :: what
        type(c_ptr), intent(in) :: context
        type(ovl_stencil), intent(in), optional :: stencil
        type(ovl_named_field), intent(in), optional :: fields(:)
        integer :: i
        what%config%size = c_sizeof(what%config)
        status = OVL_OK
        if (present(stencil)) then
            what%config%stencil = stencil%handle
            if (.not. c_associated(stencil%handle)) &
                status = refusal('`stencil` was not created, or has been destroyed')
        end if
        call agree(context, status)
        if (.not. present(fields)) return
        allocate (what%fields(size(fields)), what%field_names(size(fields)))
        do i = 1, size(fields)
            what%fields(i)%name = text_address(fields(i)%name, what%field_names(i)%text)
            what%fields(i)%field = fields(i)%field%handle
        end do
        what%config%field_count = size(fields)
        if (size(fields) > 0) what%config%fields = c_loc(what%fields)
    end function

    subroutine list_attributes(what, attributes)
        type(contents), intent(inout), target :: what
        type(ovl_attribute), intent(in), target :: attributes(:)
        integer :: i, count
        count = size(attributes)
        allocate (what%attributes(count), what%names(count), what%texts(count))
        do i = 1, count
            associate (a => attributes(i), c => what%attributes(i))
                if (allocated(a%name)) c%name = text_address(a%name, what%names(i)%text)
                if (allocated(a%text)) c%text = text_address(a%text, what%texts(i)%text)
                if (allocated(a%values)) c%count = size(a%values, kind=c_int64_t)
                if (c%count > 0) c%values = c_loc(attributes(i)%values)
            end associate
        end do
        what%config%attribute_count = count
        if (count > 0) what%config%attributes = c_loc(what%attributes)
    end subroutine

    integer function save_checkpoint(action, context, path, stencil, fields, step, attributes, &
                                     flags) result(status)
        procedure(c_checkpoint_save) :: action
        type(ovl_context), intent(in) :: context
        character(*), intent(in) :: path
        type(ovl_stencil), intent(in), optional :: stencil
        type(ovl_named_field), intent(in), optional :: fields(:)
        integer(c_int64_t), intent(in), optional :: step
        type(ovl_attribute), intent(in), target, optional :: attributes(:)
        integer, intent(in), optional :: flags
        type(contents), target :: what
        status = list_fields(what, context%handle, stencil, fields)
        if (present(step)) what%config%step = step
        what%config%flags = given(flags, 0)
        if (present(attributes)) call list_attributes(what, attributes)
        if (status == OVL_OK) status = action(context%handle, c_text(path), what%config)
    end function

    subroutine ovl_checkpoint_save(context, path, stencil, fields, step, attributes, stat, &
                                   errmsg, flags)
        type(ovl_context), intent(in) :: context
        character(*), intent(in) :: path
        type(ovl_stencil), intent(in), optional :: stencil
        type(ovl_named_field), intent(in), optional :: fields(:)
        integer(c_int64_t), intent(in), optional :: step
        type(ovl_attribute), intent(in), target, optional :: attributes(:)
        integer, intent(in), optional :: flags
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        integer :: status
        status = save_checkpoint(c_checkpoint_save, context, path, stencil, fields, step, &
                                 attributes, flags)
        call finish('ovl_checkpoint_save', status, stat, errmsg)
    end subroutine

    subroutine ovl_checkpoint_check_save(context, path, stencil, fields, step, attributes, stat, &
                                         errmsg, flags)
        type(ovl_context), intent(in) :: context
        character(*), intent(in) :: path
        type(ovl_stencil), intent(in), optional :: stencil
        type(ovl_named_field), intent(in), optional :: fields(:)
        integer(c_int64_t), intent(in), optional :: step
        type(ovl_attribute), intent(in), target, optional :: attributes(:)
        integer, intent(in), optional :: flags
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        integer :: status
        status = save_checkpoint(c_checkpoint_check_save, context, path, stencil, fields, step, &
                                 attributes, flags)
        call finish('ovl_checkpoint_check_save', status, stat, errmsg)
    end subroutine

    subroutine ovl_checkpoint_open(context, path, checkpoint, stat, errmsg)
        type(ovl_context), intent(in) :: context
        character(*), intent(in) :: path
        type(ovl_checkpoint), intent(out) :: checkpoint
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        integer :: status
        status = c_checkpoint_open(context%handle, c_text(path), checkpoint%handle)
        if (status == OVL_OK) checkpoint%context = context%handle
        call finish('ovl_checkpoint_open', status, stat, errmsg)
    end subroutine

    subroutine ovl_checkpoint_describe(checkpoint, info, stat, errmsg)
        type(ovl_checkpoint), intent(in) :: checkpoint
        type(ovl_checkpoint_info), intent(out) :: info
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_checkpoint_info) :: c
        type(c_attribute), pointer :: attributes(:)
        integer :: i
        c%size = c_sizeof(c)
        call finish('ovl_checkpoint_describe', c_checkpoint_describe(checkpoint%handle, c), stat, &
                    errmsg)
        info%version = c%version
        info%step = c%step
        allocate (info%attributes(c%attribute_count))
        if (c%attribute_count == 0) return
        call c_f_pointer(c%attributes, attributes, [c%attribute_count])
        do i = 1, size(attributes)
            call read_attribute(attributes(i), info%attributes(i))
        end do
    end subroutine

    ! Without `found`, a missing attribute is a failure.
    subroutine ovl_checkpoint_attribute(checkpoint, name, attribute, found, stat, errmsg)
        type(ovl_checkpoint), intent(in) :: checkpoint
        character(*), intent(in) :: name
        type(ovl_attribute), intent(out) :: attribute
        logical, intent(out), optional :: found
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_attribute), pointer :: c
        type(c_ptr) :: address
        integer :: status
        status = OVL_OK
        address = c_checkpoint_attribute(checkpoint%handle, c_text(name))
        if (present(found)) found = c_associated(address)
        if (c_associated(address)) then
            call c_f_pointer(address, c)
            call read_attribute(c, attribute)
        else if (.not. c_associated(checkpoint%handle)) then
            status = refusal('`checkpoint` is not open')
        else if (.not. present(found)) then
            status = refusal('the checkpoint has no attribute "'//trim(name)// &
                             '"; give `found` if it may be missing')
        end if
        call finish('ovl_checkpoint_attribute', status, stat, errmsg)
    end subroutine

    subroutine ovl_checkpoint_load(checkpoint, stencil, fields, stat, errmsg, flags)
        type(ovl_checkpoint), intent(in) :: checkpoint
        integer, intent(in), optional :: flags
        type(ovl_stencil), intent(in), optional :: stencil
        type(ovl_named_field), intent(in), optional :: fields(:)
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(contents), target :: what
        integer :: status
        status = list_fields(what, checkpoint%context, stencil, fields)
        what%config%flags = given(flags, 0)
        if (status == OVL_OK) status = c_checkpoint_load(checkpoint%handle, what%config)
        call finish('ovl_checkpoint_load', status, stat, errmsg)
    end subroutine

    subroutine ovl_checkpoint_close(checkpoint)
        type(ovl_checkpoint), intent(inout) :: checkpoint
        call c_checkpoint_close(checkpoint%handle)
        checkpoint = ovl_checkpoint()
    end subroutine
end module
