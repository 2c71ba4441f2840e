! Exchanges, overlap, reductions and timers.
module test_halos
    use support
    implicit none

    ! Subscripts that are neither global nor from 1.
    type :: sweep
        real(real64) :: u(-3:2, 10:15) = 0, sums(-3:2, 10:15) = 0
        integer :: visits(-3:2, 10:15) = 0, wall_calls = 0
    end type

contains

    subroutine add_neighbours(box, stream, user, stat)
        type(ovl_box), intent(in) :: box
        type(c_ptr), intent(in) :: stream
        class(*), intent(inout) :: user
        integer, intent(inout) :: stat
        integer :: i, j
        select type (user)
        type is (sweep)
            do j = box%lo(2), box%hi(2)
                do i = box%lo(1), box%hi(1)
                    user%visits(i, j) = user%visits(i, j) + 1
                    if (j > 10 .and. j < 15) user%sums(i, j) = user%u(i, j - 1) + user%u(i, j + 1)
                end do
            end do
        class default
            call ovl_error_set('no sweep')
            stat = 5
        end select
    end subroutine

    subroutine set_west(walls, stream, user, stat)
        type(ovl_sides), intent(in) :: walls
        type(c_ptr), intent(in) :: stream
        class(*), intent(inout) :: user
        integer, intent(inout) :: stat
        select type (user)
        type is (sweep)
            user%wall_calls = user%wall_calls + 1
            if (all(walls%lo(:2) == [1, 0])) user%u(-3, :) = -1
        class default
            stat = 6
        end select
    end subroutine

    subroutine launch_gets_the_arrays_own_subscripts()
        type(sweep), target :: s
        type(ovl_grid) :: grid
        type(ovl_field) :: field
        type(ovl_halo) :: halo
        type(ovl_halo_info) :: info
        integer :: j, rows(10:15)

        rows = modulo([(4*rank + j, j=-1, 4)], 4*ranks) + 1
        call ovl_grid_create(host, [4, 4*ranks], grid, [.false., .true.], layout=[1, ranks])
        call ovl_field_wrap(grid, s%u, field, ghosts=ovl_sides(1))
        call ovl_field_fill(field, labelled)
        call ovl_field_set_walls(field, OVL_X_HI, OVL_WALL_CONSTANT, [9d0])
        call ovl_halo_create(field, halo, fill_walls=set_west, user=s)
        call ovl_halo_overlap(halo, add_neighbours, s, reach=ovl_sides([0, 1]), &
                              schedule=OVL_SCHEDULE_EXCHANGE_FIRST)
        call check(all(s%visits(-2:1, 11:14) == 1) .and. sum(s%visits) == 16, 'each cell once')
        call check(all(s%sums(1, 11:14) == label(4, rows(:13), 1, 1) + label(4, rows(12:), 1, 1)), &
                   'the ghosts are fresh')
        call check(s%wall_calls == 1 .and. all(s%u(-3, 11:14) == -1 .and. s%u(2, 11:14) == 9), &
                   'the walls are set')
        call ovl_halo_describe(halo, info)
        call check(info%schedule == OVL_SCHEDULE_EXCHANGE_FIRST, 'the schedule')
        if (ranks > 1) call check(info%peers == min(ranks - 1, 2), 'the peers')

        s%visits = 0
        call ovl_halo_overlap(halo, add_neighbours, s, role=OVL_OUTPUTS, &
                              schedule=OVL_SCHEDULE_EDGES_FIRST, clip=ovl_box([2, 3], [2, 3]))
        call check(sum(s%visits) == s%visits(-1, 13) .and. &
                   sum(s%visits) == merge(1, 0, rank == 0), &
                   'a clip is global')
        s%visits = 0
        call ovl_halo_overlap(halo, add_neighbours, s, reach=ovl_sides([1, 0]), &
                              grow=ovl_sides(lo=[0, 1], hi=[0, 0]), centring=OVL_CELL)
        call check(all(s%visits(-2:1, 10:14) == 1) .and. sum(s%visits) == 20, 'a grown box')
        call ovl_halo_overlap(halo, add_neighbours, stat=stat, errmsg=errmsg)
        call check_refused('returned 5: no sweep', OVL_ERR_CALLBACK)
        call ovl_halo_destroy(halo)

        call ovl_halo_create([field], halo, fill_walls=set_west)
        call ovl_halo_exchange(halo, stat=stat, errmsg=errmsg)
        call check_refused('returned 6', OVL_ERR_CALLBACK)
        call ovl_halo_destroy(halo)
        call ovl_halo_create([ovl_field ::], halo, fill_walls=set_west, stat=stat, errmsg=errmsg)
        call check_refused('`')
        call ovl_field_set_walls(field, OVL_X_HI, OVL_WALL_MIRROR, [1d0, 1d0], stat, errmsg)
        call check_refused('one entry for each component')

        s%u = 1
        call ovl_halo_create(field, halo, reverse=.true.)
        call ovl_halo_exchange(halo)
        call check(all(s%u(0, 11:14) == [2, 1, 1, 2]), 'a reverse exchange')
        call ovl_halo_destroy(halo)
        call ovl_field_destroy(field)
        call ovl_grid_destroy(grid)
    end subroutine

    subroutine keep_bounds(box, stream, user, stat)
        type(ovl_box), intent(in) :: box
        type(c_ptr), intent(in) :: stream
        class(*), intent(inout) :: user
        integer, intent(inout) :: stat
        select type (user)
        type is (ovl_box)
            user = ovl_box(min(user%lo, box%lo), max(user%hi, box%hi))
        end select
    end subroutine

    ! The library's own allocations stand for a program's device memory.
    subroutine device_pointers_are_wrapped_and_exchanged()
        type(ovl_grid) :: grid
        type(ovl_field) :: owners(2), field
        type(ovl_field_info) :: first, second
        type(ovl_halo) :: halo
        type(ovl_box) :: seen
        real(real32) :: got(0:5, 0:5, 2)
        integer :: i, below

        below = modulo(4*rank - 1, 4*ranks) + 1
        call ovl_grid_create(context, [4, 4*ranks], grid, [.true., .true.], layout=[1, ranks])
        do i = 1, 2
            call ovl_field_create(grid, owners(i), OVL_F32, ovl_sides(1))
            call ovl_field_fill(owners(i), labelled, i)
        end do
        call ovl_field_describe(owners(1), first)
        call ovl_field_describe(owners(2), second)
        call ovl_field_wrap(grid, first%data, field, OVL_F32, ovl_sides(1), stride=first%stride, &
                            lower=[0, 0])
        call ovl_halo_create([ovl_halo_entry(field, ovl_sides(1), corners=.true.)], halo)
        call ovl_halo_begin(halo, stream=c_null_ptr)
        call ovl_halo_end(halo, stream=c_null_ptr)
        call ovl_field_rebind(field, second%data)
        seen = ovl_box([99, 99, 99], [-99, -99, -99])
        call ovl_halo_overlap(halo, keep_bounds, seen)
        call ovl_context_wait(context)
        call check(is_box(seen, [1, 1, 1], [4, 4, 1]), '`lower` gives the subscripts')
        do i = 1, 2
            call ovl_field_read(owners(i), first%stored, got(:, :, i))
        end do
        call check(all(got(0, 0, :) == label(4, below, 1, 1) + [1, 2]), &
                   'the corners of both arrays')
        call ovl_halo_destroy(halo)
        call ovl_field_destroy(field)
        call ovl_field_destroy(owners(1))
        call ovl_field_destroy(owners(2))
        call ovl_grid_destroy(grid)
    end subroutine

    subroutine reductions_match_intrinsics()
        type(ovl_grid) :: grid
        type(ovl_grid_info) :: mine
        type(ovl_field) :: a, b, pair
        type(ovl_field_info) :: info
        type(ovl_reduction) :: reduction
        real(real64) :: u(3, 2*ranks), results(5), queued(1)
        integer :: i

        call ovl_grid_create(context, shape(u), grid, layout=[1, ranks])
        call ovl_grid_describe(grid, mine)
        call ovl_field_create(grid, a)
        call ovl_field_create(grid, b)
        call ovl_field_create(grid, pair, components=2, planar=.true.)
        call ovl_field_fill(a, labelled)
        call ovl_field_fill(b, labelled, 1)
        call ovl_field_fill(pair, labelled)
        u = labels(mine%cells)
        call ovl_reduction_create([ovl_quantity(OVL_DOT, a, b), &
                                   ovl_quantity(OVL_SUM, a, clip=ovl_box([2, 2], [3, 2*ranks])), &
                                   ovl_quantity(OVL_MIN, pair, first_component=2), &
                                   ovl_quantity(OVL_MAX, pair, components=1), &
                                   ovl_quantity(OVL_ERROR_NORM, a, a, b, atol=2d0, rtol=3d0)], &
                                  reduction)
        call ovl_reduction_run(reduction, results)
        call check(all(results(:4) == [sum(u*(u + 1)), sum(u(2:, 2:)), u(1, 1) + 1d6, maxval(u)]), &
                   'reductions')
        call check(abs(results(5) - sqrt(sum((u/(2 + 3*(u + 1)))**2)/size(u))) < 1d-14, 'a norm')
        call ovl_reduction_run(reduction, results(1), stat=stat, errmsg=errmsg)
        call check_refused('one entry for each quantity')
        call ovl_reduction_destroy(reduction)

        do i = 1, 2
            call ovl_field_swap(a, b)
            call ovl_field_reduce(a, OVL_MAX, results(i), stat)
            call ovl_must(stat)
        end do
        call check(all(results(:2) == maxval(u) + [1, 0]), 'a swap, and a reduction in one call')
        call ovl_reduce(ovl_quantity(OVL_DOT, a, b), results(1))
        call check(results(1) == sum(u*(u + 1)), 'a quantity in one call')

        call ovl_reduction_create(ovl_quantity(OVL_SUM, a), reduction)
        call ovl_field_describe(b, info)
        call ovl_reduction_queue(reduction, info%data)
        call ovl_field_read(b, ovl_box(info%tile%lo, info%tile%lo), queued)
        call check(queued(1) == sum(u), 'a sum that is left on the device')
        call ovl_reduction_destroy(reduction)
        call ovl_field_destroy(a)
        call ovl_field_destroy(b)
        call ovl_field_destroy(pair)
        call ovl_grid_destroy(grid)
    end subroutine

    subroutine timers_count_from_a_reset()
        type(ovl_context) :: timed
        type(ovl_grid) :: grid
        type(ovl_field) :: field
        type(ovl_halo) :: halo
        type(ovl_timers_report) :: report
        call ovl_context_create(timed, device=OVL_DEVICE_CPU, transport=OVL_TRANSPORT_MPI, &
                                loopback=.true., timers=.true.)
        call ovl_grid_create(timed, [4*ranks], grid, periodic=[.true.])
        call ovl_field_create(grid, field, ghosts=ovl_sides(1))
        call ovl_halo_create(field, halo)
        call ovl_halo_exchange(halo)
        call ovl_timers_reset(timed)
        call ovl_halo_exchange(halo)
        call ovl_halo_exchange(halo)
        call ovl_timers_read(timed, report)
        call check(report%exchanges%max == 2 .and. report%bytes%mean >= 32, 'the timers')
        call ovl_context_destroy(timed)
        call ovl_grid_destroy(grid)
        call ovl_field_destroy(field)
        call ovl_halo_destroy(halo)
    end subroutine
end module
