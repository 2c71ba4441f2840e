! Files and checkpoints. Where the build lacks a format, the calls must say so.
module test_files
    use support
    implicit none

contains

    function path(name)
        character(*), intent(in) :: name
        character(200) :: path
        type(ovl_context_info) :: info
        call ovl_context_describe(context, info)
        write (path, '(3a, i0, 2a)') 'tests/fortran/', ovl_device_name(info%device), '-', ranks, &
            '-', name
    end function

    ! The file's bytes, on rank 0, which then deletes it.
    function taken(name) result(bytes)
        character(*), intent(in) :: name
        character(:), allocatable :: bytes
        integer :: unit, length
        call ovl_context_agree(context, OVL_OK)
        bytes = ''
        if (rank /= 0) return
        open (newunit=unit, file=path(name), access='stream', status='old')
        inquire (unit, size=length)
        bytes = repeat(' ', length)
        read (unit) bytes
        close (unit, status='delete')
    end function

    subroutine arrays_are_saved_and_loaded()
        type(ovl_grid) :: grid
        type(ovl_field) :: saved, loaded
        type(ovl_file_info) :: info
        type(ovl_formats_info) :: formats
        character(:), allocatable :: bytes
        real(real64) :: table(3, 2)

        call ovl_formats_describe(formats)
        call ovl_grid_create(context, [8, 4], grid)
        call ovl_field_create(grid, saved, OVL_I32, components=2)
        call ovl_field_create(grid, loaded, OVL_I32, components=2)
        call ovl_field_fill(saved, labelled)
        call ovl_file_check_save(saved, path('none/u.npy'), stat=stat, errmsg=errmsg)
        call check_refused('none/u.npy')
        call ovl_file_save(saved, path('u.npy'))
        call ovl_file_describe(context, path('u.npy'), info)
        call check(info%type == OVL_I32 .and. all(info%cells == [2, 8, 4, 1]), &
                   'the shape of a file')
        call ovl_file_load(loaded, path('u.npy'))
        call check(checksum(loaded) == checksum(saved), 'a field is loaded')

        call ovl_field_fill(loaded, labelled, 1)
        call ovl_file_load_filled(loaded, path('u.npy'), 7d0)
        call check(checksum(loaded) == checksum(saved), 'a field is loaded with no cell missing')

        table = reshape([1, 2, 3, 4, 5, 6], [3, 2])
        call ovl_file_check_save_table(context, [3, -2], path('u.npy'), stat, errmsg)
        call check_refused('rows')
        call ovl_file_save_table(context, table, path('u.npy'))
        bytes = taken('u.npy')
        if (rank == 0) call check(index(bytes, '(2, 3)') > 0 .and. &
                                  all(transfer(bytes(len(bytes) - 47:), table) == [table]), &
                                  'a table')

        call ovl_file_save(saved, path('u.png'), range=[0d0, 3d6], pixels=4, first_component=2, &
                           components=1, stat=stat, errmsg=errmsg)
        if (formats%png == '') then
            call check_refused('png', OVL_ERR_UNAVAILABLE)
        else
            bytes = taken('u.png')
            if (rank == 0) call check(iachar(bytes(20:20)) == 4, 'the width of a picture')
            call slices_count_from_one()
        end if
        call walls_are_shown_as_set(grid)
        call ovl_file_save(saved, path('u.h5'), name='speed', time=2.5d0, stat=stat, errmsg=errmsg)
        if (formats%hdf5 == '') then
            call check_refused('HDF5', OVL_ERR_UNAVAILABLE)
        else
            bytes = taken('u.xdmf')
            if (rank == 0) &
                call check(index(bytes, 'speed') > 0 .and. index(bytes, '2.5') > 0, 'xdmf')
            bytes = taken('u.h5')
            call checkpoints_keep_fields_and_attributes(saved, loaded)
        end if
        call ovl_field_destroy(saved)
        call ovl_field_destroy(loaded)
        call ovl_grid_destroy(grid)
    end subroutine

    subroutine slices_count_from_one()
        type(ovl_grid) :: grid
        type(ovl_field) :: field
        character(:), allocatable :: bytes
        call ovl_grid_create(context, [3, 5, 7], grid)
        call ovl_field_create(grid, field)
        call ovl_file_save(field, path('x.png'), slice_normal=OVL_X_FACE, slice=3)
        bytes = taken('x.png')
        if (rank == 0) call check(iachar(bytes(20:20)) == 5, 'the width of a slice')
        call ovl_field_destroy(field)
        call ovl_grid_destroy(grid)
    end subroutine

    subroutine walls_are_shown_as_set(grid)
        type(ovl_grid), intent(in) :: grid
        type(ovl_field) :: field
        type(ovl_field_info) :: info
        type(ovl_halo) :: halo
        real(real64), allocatable :: values(:), cells(:, :)
        integer :: wall
        call ovl_field_create(grid, field, ghosts=ovl_sides(1))
        call ovl_field_set_walls(field, OVL_EVERY_SIDE, OVL_WALL_CONSTANT, [5d0])
        call ovl_field_describe_wall(field, OVL_Y_HI, wall, values)
        call check(wall == OVL_WALL_CONSTANT .and. all(values == [5d0]), 'a wall is described')
        call ovl_field_describe(field, info)
        allocate (cells(info%stored%lo(1):info%stored%hi(1), info%stored%lo(2):info%stored%hi(2)))
        call ovl_field_read_with_walls(field, info%stored, cells)
        if (rank == 0) call check(cells(0, 0) == 5, 'a wall is read as it was set')
        call ovl_halo_create(field, halo, corners=.false.)
        call ovl_halo_exchange(halo)
        call ovl_field_read(field, info%stored, cells)
        if (rank == 0) call check(cells(0, 1) == 5 .and. cells(0, 0) == 0, 'a star has no corner')
        call ovl_halo_destroy(halo)
        call ovl_halo_create(field, halo)
        call ovl_halo_exchange(halo)
        call ovl_field_read(field, info%stored, cells)
        if (rank == 0) call check(cells(0, 0) == 5, 'a plain field gets its corners')
        call ovl_halo_destroy(halo)
        call ovl_field_destroy(field)
    end subroutine

    subroutine checkpoints_keep_fields_and_attributes(saved, loaded)
        type(ovl_field), intent(in) :: saved, loaded
        type(ovl_attribute) :: attributes(3), attribute
        type(ovl_checkpoint) :: checkpoint
        type(ovl_checkpoint_info) :: info
        character(:), allocatable :: bytes
        logical :: found

        attributes(1) = ovl_attribute('case', 'a dam breaks')
        attributes(2) = ovl_attribute('times', [0.5d0, 1.5d0])
        attributes(3) = ovl_attribute('nothing', [real(real64) ::])
        call ovl_checkpoint_check_save(context, path('c.h5'), stat=stat, errmsg=errmsg, &
                                       fields=[ovl_named_field('a/b', saved)])
        call check_refused('a/b')
        call ovl_checkpoint_save(context, path('c.h5'), ovl_stencil(), stat=stat, errmsg=errmsg)
        call check_refused('`stencil`')
        call ovl_checkpoint_save(context, path('c.h5'), fields=[ovl_named_field('u', saved)], &
                                 step=2_int64**33, attributes=attributes)
        call ovl_checkpoint_open(context, path('c.h5'), checkpoint)
        call ovl_checkpoint_describe(checkpoint, info)
        call check(info%step == 2_int64**33 .and. size(info%attributes) == 3, 'a checkpoint')
        call ovl_checkpoint_attribute(checkpoint, info%attributes(3)%name, attribute, found)
        call check(found, 'a listed attribute')
        call ovl_checkpoint_attribute(checkpoint, 'case', attribute)
        call check(attribute%text == 'a dam breaks' .and. .not. allocated(attribute%values), 'text')
        call ovl_checkpoint_attribute(checkpoint, 'times', attribute)
        call check(all(attribute%values == [0.5d0, 1.5d0]), 'numbers')
        call ovl_checkpoint_attribute(checkpoint, 'other', attribute, found)
        call check(.not. found, 'a missing attribute')
        call ovl_checkpoint_attribute(checkpoint, 'other', attribute, stat=stat, errmsg=errmsg)
        call check_refused('no attribute "other"')
        call ovl_field_fill(loaded, labelled, 1)
        call ovl_checkpoint_load(checkpoint, fields=[ovl_named_field('u', loaded)])
        call check(checksum(loaded) == checksum(saved), 'a field is restored')
        call ovl_checkpoint_close(checkpoint)
        bytes = taken('c.h5')
    end subroutine

    subroutine checkpoints_restore_a_stencil(stencil, field)
        type(ovl_stencil), intent(in) :: stencil
        type(ovl_field), intent(in) :: field
        type(ovl_checkpoint) :: checkpoint
        type(ovl_formats_info) :: formats
        character(:), allocatable :: bytes
        type(ovl_stencil_number_info) :: number
        integer(int64) :: before
        call ovl_formats_describe(formats)
        call ovl_checkpoint_save(context, path('s.h5'), stencil, stat=stat, errmsg=errmsg)
        if (formats%hdf5 == '') then
            call check_refused('HDF5', OVL_ERR_UNAVAILABLE)
            return
        end if
        before = checksum(field)
        call ovl_stencil_run(stencil, 1)
        call check(checksum(field) /= before, 'a step changes the field')
        call ovl_checkpoint_open(context, path('s.h5'), checkpoint)
        call ovl_stencil_describe_number(stencil, 1, number)
        call check(len(number%name) > 0 .and. number%value /= 0, 'a number of a stencil')
        call ovl_checkpoint_load(checkpoint, stencil, stat=stat, errmsg=errmsg, flags=1000)
        call check_refused('`flags`')
        call ovl_checkpoint_load(checkpoint, stencil, flags=OVL_KEEP_RULE + OVL_KEEP_WALLS)
        call ovl_checkpoint_close(checkpoint)
        call check(checksum(field) == before, 'a stencil is restored')
        bytes = taken('s.h5')
    end subroutine
end module
