! Fields over Fortran arrays, and copies to and from them.
module test_arrays
    use, intrinsic :: iso_c_binding, only: c_associated, c_loc
    use support
    implicit none

    type :: particle
        real(real64) :: mass, charge
    end type

contains

    subroutine arrays_of_each_rank_keep_their_bounds()
        real(real64), target :: line(-1:6), pairs(2, 0:3, 5:8, -1:1), whole(2, 4, 2*ranks, 1)
        real(real32), target :: planes(0:5, 0:5, 3)
        integer, target :: faces(0:4, 2), gathered(5, 2*ranks)
        integer(int8), target :: bytes(4), flat(4*ranks)
        type(ovl_grid) :: grid
        type(ovl_field) :: field
        type(ovl_field_info) :: info
        integer :: i, first

        first = 4*rank + 1
        call ovl_grid_create(host, [4*ranks], grid)
        call ovl_field_wrap(grid, line, field, ghosts=ovl_sides(2))
        call ovl_field_fill(field, labelled, user=7)
        call check(all(line(1:4) == label([(i, i=first, first + 3)], 1, 1, 1) + 7), 'a line')
        call ovl_field_describe(field, info)
        call check(is_box(info%stored, [first - 2, 1, 1], [first + 5, 1, 1]), 'stored')
        call check(is_box(info%framed, [-1, 1, 1], [4*ranks + 2, 1, 1]), 'framed')
        call check(is_box(info%tile, [first, 1, 1], [first + 3, 1, 1]), 'tile')
        call check(info%owned%lo(1) == merge(-1, first, rank == 0), 'owned')
        call check(all(info%offset == [1 - first, 0, 0]), 'offset')
        call check(c_associated(info%data, c_loc(line)), 'no copy is wrapped')
        call check(c_associated(info%context%handle, host%handle), 'the context of a field')
        call ovl_field_destroy(field)

        call ovl_field_wrap(grid, bytes, field)
        flat = int([(-i, i=1, 4*ranks)], int8)
        call ovl_field_scatter(field, flat(:merge(4*ranks, 0, rank == ranks - 1)), root=ranks - 1)
        call check(all(bytes == flat(first:first + 3)), 'bytes, from the last rank alone')
        call ovl_field_destroy(field)
        call ovl_grid_destroy(grid)

        call ovl_grid_create(host, [4, 2*ranks], grid, layout=[1, ranks])
        call ovl_field_wrap(grid, planes, field, ghosts=ovl_sides([1, 2]), planar=.true.)
        call ovl_field_fill(field, labelled)
        call check(all(planes(4, 2, :) == label(4, 2*rank + 1, 1, [1, 2, 3])), 'planar components')
        call ovl_field_rebind(field, planes)
        call ovl_field_destroy(field)

        call ovl_field_wrap(grid, faces, field, centring=OVL_X_FACE)
        call ovl_field_fill(field, labelled)
        call ovl_field_gather(field, gathered)
        call check(faces(0, 2) == label(1, 2*rank + 2, 1, 1), 'faces')
        if (rank == 0) &
            call check(all(gathered == labels(ovl_box([1, 1], [5, 2*ranks]))), 'a gather')
        call ovl_field_destroy(field)
        call ovl_grid_destroy(grid)

        call ovl_grid_create(host, [4, 2*ranks, 1], grid, layout=[1, ranks, 1])
        call ovl_field_wrap(grid, pairs, field, ghosts=ovl_sides(lo=[0, 1, 2], hi=[0, 1, 0]))
        call ovl_field_fill_rows(field, label_row, user=5)
        call ovl_field_describe(field, info)
        call check(all(info%offset == [-1, 5 - 2*rank, 0]) .and. info%components == 2, 'three axes')
        call check(all(pairs(:, 3, 6, 1) == label(4, 2*rank + 1, 1, [1, 2]) + 5), 'components')
        call ovl_field_gather(field, whole)
        if (rank == 0) call check(whole(2, 3, 2*ranks, 1) == label(3, 2*ranks, 1, 2) + 5, 'rank 4')
        call ovl_field_rebind(field, pairs)
        call ovl_field_destroy(field)
        call ovl_grid_destroy(grid)
    end subroutine

    recursive subroutine label_row(first, values, user)
        integer, intent(in) :: first(3)
        real(real64), intent(out) :: values(:, :)
        class(*), intent(inout) :: user
        integer :: i, c
        do i = 1, size(values, 2)
            values(:, i) = [(labelled(first + [i - 1, 0, 0], c, user), c=1, size(values, 1))]
        end do
    end subroutine

    subroutine unfit_arrays_are_refused_on_all_ranks()
        real(real64), target :: u(0:5, 0:3), wide(12, 4), levels(0:5, 0:3, 2), shifted(2:7, 0:3)
        real(real64), allocatable, target :: none(:, :)
        real(real32), target :: single(0:5, 0:3)
        type(particle), target :: particles(6, 4)
        type(ovl_sides) :: one
        type(ovl_grid) :: grid
        type(ovl_field) :: field
        type(ovl_field_info) :: info

        one = ovl_sides(lo=[1, 1, 0])
        call check(all(one%hi == 0), '`lo` alone sets the low sides alone')
        one = ovl_sides(1)
        call ovl_grid_create(host, [4, 2*ranks], grid, layout=[1, ranks])
        call ovl_field_wrap(grid, u(:, :merge(2, 3, rank == 0)), field, one, stat=stat, &
                            errmsg=errmsg)
        call check_refused('shape (6, 3), but this rank''s tile with its `ghosts` needs (6, 4)')
        call ovl_field_wrap(grid, u(:, 1), field, one, stat=stat, errmsg=errmsg)
        call check_refused('shape (6),')
        call ovl_field_wrap(grid, levels, field, one, stat=stat, errmsg=errmsg)
        call check_refused('`planar`')
        call ovl_field_wrap(grid, wide(:6, :), field, one, stat=stat, errmsg=errmsg)
        call check_refused('not contiguous')
        call ovl_field_wrap(grid, wide(::2, :), field, one, stat=stat, errmsg=errmsg)
        call check_refused('not contiguous')
        call ovl_field_wrap(grid, u(5:0:-1, :), field, one, stat=stat, errmsg=errmsg)
        call check_refused('not contiguous')
        call ovl_field_wrap(grid, particles%mass, field, one, stat=stat, errmsg=errmsg)
        call check_refused('not contiguous')
        call ovl_field_wrap(grid, none, field, one, stat=stat, errmsg=errmsg)
        call check_refused('not allocated')
        call ovl_field_wrap(grid, u, field, one, lower=[0], stat=stat, errmsg=errmsg)
        call check_refused('`lower`')
        call ovl_field_wrap(ovl_grid(), u, field, stat=stat, errmsg=errmsg)
        call check_refused('`grid`')

        call ovl_field_wrap(grid, levels(:, :, 1), field, one, lower=[0, 0])
        call ovl_field_rebind(field, u)
        call ovl_field_rebind(field, levels(:, :, 2))
        call ovl_field_rebind(field, single, stat, errmsg)
        call check_refused('holds f32, but the field holds f64')
        call ovl_field_rebind(field, wide, stat, errmsg)
        call check_refused('shape (12, 4)')
        call ovl_field_rebind(field, wide(:6, :), stat, errmsg)
        call check_refused('not contiguous')
        call ovl_field_rebind(field, shifted, stat, errmsg)
        call check_refused('lower bounds (2, 0), but the field was made with (0, 0)')
        call ovl_field_describe(field, info)
        call check(c_associated(info%data, c_loc(levels(0, 0, 2))), 'a time level is rebound')
        call ovl_field_destroy(field)

        call ovl_field_wrap(grid, c_loc(particles(1, 1)%charge), field, ghosts=one, &
                            stride=[16_int64])
        particles = particle(0, 0)
        call ovl_field_fill(field, labelled)
        call check(particles(2, 2)%charge == label(1, 2*rank + 1, 1, 1), 'a member, by its address')
        call check(all(particles%mass == 0), 'the other member is untouched')
        call ovl_field_rebind(field, u, stat, errmsg)
        call check_refused('gaps')
        call ovl_field_destroy(field)
        call ovl_grid_destroy(grid)
    end subroutine

    subroutine complex_and_int64_arrays_have_sums()
        complex(real64), target :: waves(3, 4, 2), other(3, 4, 2)
        complex(real32) :: pairs(4, 2)
        integer(int64), target :: counts(4, 2)
        type(ovl_grid) :: grid
        type(ovl_grid_info) :: mine
        type(ovl_field) :: field
        real(real64) :: first, rest

        call ovl_grid_create(host, [4, 2*ranks], grid, layout=[1, ranks])
        call ovl_grid_describe(grid, mine)
        waves = 0
        other = (1, -2)
        call ovl_field_wrap(grid, waves, field)
        call ovl_field_rebind(field, other)
        call ovl_field_reduce(field, OVL_SUM, first)
        call ovl_field_reduce(field, OVL_SUM_REST, rest)
        call check(first == 24*ranks .and. rest == -48*ranks, 'the sum of complex components')
        call ovl_field_destroy(field)

        call ovl_field_create(grid, field, OVL_F32, meaning=OVL_COMPLEX)
        pairs = (3, 4)
        call ovl_field_write(field, mine%tile, pairs)
        call ovl_field_reduce(field, OVL_MAX_NORM, first)
        call check(first == 5, 'the greatest modulus')
        call ovl_field_destroy(field)

        counts = 2_int64**60 + 1
        call ovl_field_wrap(grid, counts, field)
        call ovl_field_reduce(field, OVL_SUM_REST, rest)
        call check(rest == 8*ranks, 'what an f64 leaves out of a sum of int64')
        call ovl_field_read(field, mine%tile, pairs, stat, errmsg)
        call check_refused('the array is complex')
        call ovl_field_destroy(field)
        call ovl_grid_destroy(grid)
    end subroutine

    subroutine boxes_are_copied_on_any_device()
        real(real64) :: wide(8, 2), flat(8), whole(4, 2*ranks)
        complex(real64), target :: sent(4, 2*ranks), got(4, 2*ranks)
        type(ovl_grid) :: grid
        type(ovl_grid_info) :: mine
        type(ovl_field) :: field
        integer(int64) :: part, full

        call ovl_grid_create(context, [4, 2*ranks], grid, layout=[1, ranks])
        call ovl_grid_describe(grid, mine)
        call ovl_field_create(grid, field)
        wide = 0
        whole = 0
        wide(::2, :) = labels(mine%tile)
        call ovl_field_write(field, mine%tile, wide(::2, :))
        call ovl_field_read(field, mine%tile, wide(2::2, :))
        call ovl_field_read(field, mine%tile, flat)
        call check(all(wide(2::2, :) == labels(mine%tile)), 'sections are written and read')
        call check(all(flat == [labels(mine%tile)]), 'a box as one dimension')
        call ovl_field_gather(field, whole(2, :), box=ovl_box([3, 1], [3, 2*ranks]))
        if (rank == 0) call check(whole(2, 2*ranks) == label(3, 2*ranks, 1, 1), 'a gathered column')
        call ovl_field_checksum(field, part, box=ovl_box([1, 1], [4, 1]))
        call ovl_field_checksum(field, full, box=mine%cells)
        call check(checksum(field) == full .and. part /= full, 'the checksum of a box')

        call ovl_field_write(field, mine%tile, transpose(wide(:4, :)), stat, errmsg)
        call check_refused('shape (2, 4), but the box needs (4, 2)')
        call ovl_field_read(field, mine%tile, flat(:7), stat, errmsg)
        call check_refused('shape (7)')
        call ovl_field_scatter(field, real(whole, real32), stat=stat, errmsg=errmsg)
        call check_refused('holds f32')
        call ovl_field_gather(field, whole(:0, :), stat=stat, errmsg=errmsg)
        call check_refused('`values`')
        call ovl_field_destroy(field)

        call ovl_field_create(grid, field, type=OVL_BYTES, element_bytes=16)
        sent = cmplx(labels(mine%cells), 1, real64)
        call ovl_field_scatter(field, c_loc(sent))
        call ovl_field_read(field, mine%tile, c_loc(got))
        got(:, :2) = conjg(got(:, :2))
        call ovl_field_write(field, mine%tile, c_loc(got))
        call ovl_field_gather(field, c_loc(got))
        if (rank == 0) call check(all(got == conjg(sent)), 'any element, by its address')
        call ovl_field_destroy(field)
        call ovl_grid_destroy(grid)
    end subroutine
end module
