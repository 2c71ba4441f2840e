! Rules and weights, against loops over the whole grid.
module test_stencils
    use, intrinsic :: iso_c_binding, only: c_associated
    use support
    use test_files, only: checkpoints_restore_a_stencil
    implicit none

    integer, parameter :: nx = 7, ny = 12

contains

    subroutine keep_steps(steps_taken, user)
        integer, intent(in) :: steps_taken
        class(*), intent(inout) :: user
        select type (user)
        type is (integer)
            user = max(user, steps_taken)
        end select
    end subroutine

    ! The array is another field's, and so on the device.
    subroutine a_run_writes_an_array(grid, stencil, field)
        type(ovl_grid), intent(in) :: grid
        type(ovl_stencil), intent(in) :: stencil
        type(ovl_field), intent(in) :: field
        type(ovl_field) :: store
        type(ovl_field_info) :: info
        real(real64) :: got(nx, ny), wanted(nx, ny)
        call ovl_field_create(grid, store)
        call ovl_field_describe(store, info)
        call ovl_stencil_run(stencil, 0, &
                             arrays=[ovl_run_array(field, OVL_OUTPUTS, info%data, info%stride)])
        call ovl_field_gather(field, wanted)
        call ovl_field_gather(store, got)
        if (rank == 0) call check(all(got == wanted) .and. any(got /= 0), "a run's array")
        call ovl_field_destroy(store)
    end subroutine

    subroutine a_rule_is_a_string()
        character(200), parameter :: rule = &
            'u_next = gain * u(1, 0) - u_prev(0, 0)'//new_line('a')//'+ twice(f(0, 0)) + shift + x;'
        integer, parameter :: probes(2, 2) = reshape([1, 1, nx, ny], [2, 2])
        real(real64), dimension(0:nx + 1, 0:ny + 1) :: start, u, old, next, got
        real(real64) :: traces(2, 5)
        real(real64), allocatable :: records(:, :)
        type(ovl_grid) :: grid
        type(ovl_field) :: fields(3)
        type(ovl_box) :: framed
        type(ovl_stencil) :: stencil
        type(ovl_stencil_info) :: info
        type(ovl_run_report) :: report
        integer :: i, step, seen, made

        framed = ovl_box([0, 0], [nx + 1, ny + 1])
        start = labels(framed)
        u = start
        old = start
        do step = 1, 5
            next = start + merge(3, 0, mod(step, 2) == 1)
            do i = 1, nx
                next(i, 1:ny) = 2*u(i + 1, 1:ny) - old(i, 1:ny) + 2*start(i, 1:ny) + 5 + (i - 1)
            end do
            old = u
            u = next
            traces(:, step) = [u(1, 1), u(nx, ny)]
        end do

        call ovl_grid_create(context, [nx, ny], grid)
        do i = 1, 3
            call ovl_field_create(grid, fields(i), ghosts=ovl_sides(1))
            call ovl_field_fill(fields(i), labelled)
        end do
        call ovl_stencil_create(grid, stencil, rule, reach=ovl_sides(1), residual=.true., fuse=2, &
                                prelude='#define twice(a) (2 * (a))', interval=1, graph=.false., &
                                schedule=OVL_SCHEDULE_SERIAL)
        call ovl_stencil_evolve(stencil, 'u   ', fields(1))
        call ovl_stencil_remember(stencil, 'u', fields(2))
        call ovl_stencil_input(stencil, 'f', fields(3))
        call ovl_stencil_constant(stencil, 'shift', 5)
        call ovl_stencil_parameter(stencil, 'gain', 0.5, type=OVL_F64)
        call ovl_stencil_constant(stencil, 'word', 'five', stat=stat, errmsg=errmsg)
        call check_refused('`value` must be')
        call ovl_stencil_probe(stencil, 'u', probes(:1, :), 2, stat=stat, errmsg=errmsg)
        call check_refused('`cells(:, 1)`')
        call ovl_stencil_probe(stencil, 'u', probes, records=9, every=2)
        call ovl_stencil_plan(stencil)
        call ovl_stencil_set_parameter(stencil, 'gain', 2d0)
        call ovl_stencil_alternate_frame(stencil, 'u', labelled, user=3)
        seen = -1
        call ovl_stencil_queue(stencil, 2, in_place=.true.)
        call ovl_stencil_run(stencil, 3, report=report, progress=keep_steps, user=seen, &
                             same_inputs=.true.)

        call ovl_field_gather(fields(1), got, framed)
        if (rank == 0) call check(all(got == u), 'the cells and the frame after a run')
        call check(report%steps == 3 .and. seen >= 0 .and. seen <= 3, 'the steps')
        call check(abs(report%residual/norm2(u(1:nx, 1:ny) - old(1:nx, 1:ny)) - 1) < 1d-14, &
                   'the residual')
        call ovl_stencil_gather_probes(stencil, 'u', records, root=ranks - 1, records=made)
        call check(made == 2 .and. all(shape(records) == [2, merge(2, 0, rank == ranks - 1)]), &
                   'the number of records')
        if (rank == ranks - 1) call check(all(records == traces(:, 2::2)), 'the records')
        call ovl_stencil_gather_probes(stencil, 'f', records, stat=stat, errmsg=errmsg)
        call check_refused('f')
        call ovl_stencil_swap_frames(stencil, 'u')
        call ovl_field_gather(fields(1), got, framed)
        if (rank == 0) call check(all(got(0, :) == start(0, :)), 'the other frame')

        call ovl_stencil_set_step(stencil, 2_int64**40)
        call ovl_stencil_run(stencil, 9, tolerance=1d30, check_every=4, report=report)
        call ovl_stencil_describe(stencil, info)
        call check(report%converged .and. info%step == 2_int64**40 + 4, 'a tolerance')
        call check(info%fuse <= 2 .and. info%schedule == OVL_SCHEDULE_SERIAL, 'the plan')
        call check_fields(stencil, info%fields, fields)
        call a_run_writes_an_array(grid, stencil, fields(1))
        call checkpoints_restore_a_stencil(stencil, fields(1))
        call ovl_stencil_destroy(stencil)
        do i = 1, 3
            call ovl_field_destroy(fields(i))
        end do
        call ovl_grid_destroy(grid)
    end subroutine

    subroutine check_fields(stencil, count, fields)
        type(ovl_stencil), intent(in) :: stencil
        integer, intent(in) :: count
        type(ovl_field), intent(in) :: fields(3)
        character(6), parameter :: names(3) = ['u     ', 'u_prev', 'f     ']
        type(ovl_stencil_field_info) :: info
        integer :: i, which
        call check(count == 3, 'the number of fields')
        do i = 1, count
            call ovl_stencil_describe_field(stencil, i, info)
            which = maxloc(merge(1, 0, names == info%name), 1)
            call check(c_associated(info%field%handle, fields(which)%handle) .and. &
                       (info%changes .eqv. which < 3), 'the field '//info%name)
            if (which /= 2) call check(info%alternates .eqv. which == 1, 'frames of '//info%name)
        end do
    end subroutine

    subroutine weights_are_indexed_by_dx_and_dy()
        real(real64), parameter :: weights(-1:1, 0:1) = reshape([1, 0, 2, 0, 0, 4], [3, 2])
        real(real32) :: u(nx, ny), got(nx, ny)
        real(real32), allocatable, target :: own(:, :)
        type(ovl_context_info) :: job
        type(ovl_grid_info) :: mine
        type(ovl_grid) :: grid
        type(ovl_field) :: field
        type(ovl_stencil) :: stencil

        u = real(labels(ovl_box([1, 1], [nx, ny])) - 1010000, real32)
        call ovl_grid_create(context, [nx, ny], grid, periodic=[.true., .true.])
        call ovl_context_describe(context, job)
        call ovl_grid_describe(grid, mine)
        allocate (own(mine%tile%lo(1) - 1:mine%tile%hi(1) + 1, mine%tile%lo(2):mine%tile%hi(2) + 1))
        own = 0
        if (job%device == OVL_DEVICE_CPU) then
            call ovl_field_wrap(grid, own, field, ghosts=ovl_sides(lo=[1, 0], hi=[1, 1]))
        else
            call ovl_field_create(grid, field, OVL_F32)
        end if
        call ovl_field_scatter(field, u)
        call ovl_stencil_create(grid, stencil, weights=weights, stat=stat, errmsg=errmsg)
        call check_refused('`weights` has the shape (3, 2), but the reach needs (3, 3)')
        call ovl_stencil_create(grid, stencil, weights=weights, real=OVL_F32, fuse=1, &
                                reach=ovl_sides(lo=[1, 0], hi=[1, 1]), flush_subnormals=.true.)
        call ovl_stencil_evolve(stencil, 'u', field)
        call ovl_stencil_plan(stencil)
        call ovl_stencil_run(stencil, 1)
        call ovl_field_gather(field, got)
        u = cshift(u, -1, 1) + 2*cshift(u, 1, 1) + 4*cshift(cshift(u, 1, 1), 1, 2)
        if (rank == 0) call check(all(got == u), 'weights')
        associate (i => mine%tile%hi(1), j => mine%tile%hi(2))
            if (job%device == OVL_DEVICE_CPU) call check(own(i, j) == u(i, j), 'a wrapped result')
        end associate
        u = tiny(u)/16
        call ovl_field_scatter(field, u)
        call ovl_stencil_run(stencil, 1)
        call ovl_field_gather(field, got)
        if (rank == 0) call check(all(got == 0), 'flushed subnormals')
        call ovl_stencil_destroy(stencil)
        call ovl_field_destroy(field)
        call ovl_grid_destroy(grid)
    end subroutine
end module
