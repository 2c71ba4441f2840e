! Rules on lines and volumes, against array statements. Their numbers are whole or halves, so that
! no compiler's order of operations can change a bit.
module test_axes
    use support
    implicit none

    integer, parameter, private :: nx = 7, ny = 6, nz = 9

contains

    subroutine a_line_has_weights_of_rank_one()
        real(real64) :: u(nx*ny), got(nx*ny), traces(2, 3)
        real(real64), allocatable :: records(:, :)
        type(ovl_grid) :: grid
        type(ovl_field) :: field
        type(ovl_stencil) :: stencil
        integer :: i, step

        u = [(modulo(i**2, 17), i=1, size(u))]
        call ovl_grid_create(context, shape(u), grid, periodic=[.true.])
        call ovl_field_create(grid, field)
        call ovl_field_scatter(field, u)
        call ovl_stencil_create(grid, stencil, weights=reshape([1d0], [1, 1]), stat=stat, &
                                errmsg=errmsg)
        call check_refused('one dimension for each axis of the grid, which has 1')
        call ovl_stencil_create(grid, stencil, weights=[1d0, 0d0, -2d0], fuse=2)
        call ovl_stencil_evolve(stencil, 'u', field)
        call ovl_stencil_source(stencil, 'u', reshape([21.5d0], [1, 1]), reshape([6d0], [1, 1]))
        call ovl_stencil_probe(stencil, 'u', reshape([1, 22], [2, 1]), 3, stat=stat, errmsg=errmsg)
        call check_refused('`cells(:, 1)` has the shape (2), but needs (1)')
        call ovl_stencil_probe(stencil, 'u', reshape([1, 22], [1, 2]), records=3)
        call ovl_stencil_plan(stencil)
        call ovl_stencil_run(stencil, 3)

        do step = 1, 3
            u = cshift(u, -1) - 2*cshift(u, 1)
            if (step == 1) u(21:22) = u(21:22) + 3
            traces(:, step) = u([1, 22])
        end do
        call ovl_field_gather(field, got)
        call ovl_stencil_gather_probes(stencil, 'u', records)
        if (rank == 0) call check(all(got == u), 'weights on a line')
        if (rank == 0) call check(all(records == traces), 'probes on a line')
        call ovl_stencil_destroy(stencil)
        call ovl_field_destroy(field)
        call ovl_grid_destroy(grid)
    end subroutine

    subroutine a_volume_has_weights_of_rank_three_and_stages()
        real(real64), parameter :: points(3, 2) = reshape([7d0, 1d0, 9d0, 2.5d0, 3.5d0, 4.5d0], &
                                                          [3, 2])
        real(real64) :: weights(-1:1, 0:0, -2:1), samples(2, 2), traces(2, 2), sums(2)
        real(real64) :: u(nx, ny, nz), got(nx, ny, nz), flux(nx, ny, nz + 1)
        real(real64), allocatable :: records(:, :), totals(:)
        type(ovl_grid) :: grid
        type(ovl_field) :: field
        type(ovl_stencil) :: stencil
        integer :: i, k, step

        u = reshape([(modulo(i**2, 17), i=1, size(u))], shape(u))
        samples = reshape([8, -16, 24, 32], [2, 2])
        weights = 0
        weights(-1, 0, 1) = 2
        weights(1, 0, -2) = -3
        call ovl_grid_create(context, shape(u), grid, periodic=[.true., .true., .false.])
        call ovl_field_create(grid, field)
        call ovl_field_scatter(field, u)
        call ovl_field_set_walls(field, OVL_Z_SIDES, OVL_WALL_CONSTANT, [5d0])
        call ovl_stencil_create(grid, stencil, weights=weights, stat=stat, errmsg=errmsg)
        call check_refused('`weights` has the shape (3, 1, 4), but the reach needs (3, 1, 5)')
        call ovl_stencil_create(grid, stencil, weights=weights, fuse=1, &
                                reach=ovl_sides(lo=[1, 0, 2], hi=[1, 0, 1]))
        call ovl_stencil_evolve(stencil, 'u', field)
        call ovl_stencil_plan(stencil)
        call ovl_stencil_run(stencil, 1)
        call ovl_stencil_destroy(stencil)
        u = 2*eoshift(cshift(u, -1, 1), 1, 5d0, 3) - 3*eoshift(cshift(u, 1, 1), -2, 5d0, 3)
        call ovl_field_gather(field, got)
        if (rank == 0) call check(all(got == u), 'weights in a volume')

        call ovl_stencil_create(grid, stencil, 'flux_next = u(0, 0, 0) - u(0, 0, -1);', fuse=1)
        call ovl_stencil_stage(stencil, 'u_next = flux(0, 1, 1) + profile[z];', &
                               [ovl_box([2, 1, 3], [nx, 4, nz])])
        call ovl_stencil_evolve(stencil, 'u', field)
        call ovl_stencil_temporary(stencil, 'flux', centring=OVL_Z_FACE)
        call ovl_stencil_table(stencil, 'profile', [(k**2, k=1, nz)])
        call ovl_stencil_total(stencil, 'mass', OVL_SUM, 'u(0, 0, 0)', records=2)
        call ovl_stencil_source(stencil, 'u', points(:2, :), samples, stat=stat, errmsg=errmsg)
        call check_refused('`points(:, 1)` has the shape (2), but needs (3)')
        call ovl_stencil_source(stencil, 'u', points, samples)
        call ovl_stencil_probe(stencil, 'u', points, records=2)
        call ovl_stencil_plan(stencil)
        call ovl_stencil_run(stencil, 2)
        do step = 1, 2
            flux(:, :, :nz) = u - eoshift(u, -1, 5d0, 3)
            flux(:, :, nz + 1) = 5 - u(:, :, nz)
            do k = 3, nz
                u(2:, :4, k) = flux(2:, 2:5, k + 1) + k**2
            end do
            u(7, 1, 9) = u(7, 1, 9) + samples(1, step)
            u(2:3, 3:4, 4:5) = u(2:3, 3:4, 4:5) + samples(2, step)/8
            traces(:, step) = [u(7, 1, 9), sum(u(2:3, 3:4, 4:5))/8]
            sums(step) = sum(u)
        end do
        call ovl_field_gather(field, got)
        call ovl_stencil_gather_probes(stencil, 'u', records)
        call ovl_stencil_gather_total(stencil, 'mass', totals)
        if (rank == 0) call check(all(got == u), 'stages in a volume')
        if (rank == 0) call check(all(records == traces), 'probes in a volume')
        call check(all(totals == sums), 'a total over a volume')
        call ovl_stencil_destroy(stencil)
        call ovl_field_destroy(field)
        call ovl_grid_destroy(grid)
    end subroutine
end module
