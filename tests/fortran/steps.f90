! Steps of several stages, against array statements over the whole grid. Their numbers are whole or
! halves, so that no compiler's order of operations can change a bit.
module test_steps
    use, intrinsic :: iso_c_binding, only: c_bool
    use support
    implicit none

    integer, parameter, private :: nx = 9, ny = 14

contains

    subroutine stages_have_temporaries_boxes_tables_and_masks()
        real(real64) :: u(2, nx, ny), got(2, nx, ny), padded(0:nx + 1, ny), flux(nx + 1, 0:ny)
        logical(c_bool) :: solid(nx, ny)
        real(real64), allocatable :: numbers(:)
        type(ovl_grid) :: grid
        type(ovl_field) :: field, mask
        type(ovl_stencil) :: stencil
        type(ovl_stencil_info) :: info
        type(ovl_box) :: boxes(2)
        integer :: step, wall, i, profile(ny)

        boxes = [ovl_box([1, 1], [2, ny]), ovl_box([4, 6], [nx, 9])]
        u(1, :, :) = modulo(labels(ovl_box([1, 1], [nx, ny]))**2, 17d0)
        u(2, :, :) = modulo(labels(ovl_box([1, 1], [nx, ny])), 7d0)
        solid = u(2, :, :) > 4
        call ovl_grid_create(context, [nx, ny], grid)
        call ovl_field_create(grid, field, components=2)
        call ovl_field_create(grid, mask, OVL_U8)
        call ovl_field_scatter(field, u)
        call ovl_field_scatter(mask, solid)
        call ovl_field_set_walls(field, OVL_X_SIDES, OVL_WALL_LINEAR, [1d0, 0d0], stat, errmsg)
        call check_refused('needs (4): one entry for each a and b')
        call ovl_field_set_walls(field, OVL_X_LO, OVL_WALL_LINEAR, [-1d0, 3d0, 2d0, 5d0])
        call ovl_field_set_walls(field, OVL_X_HI, OVL_WALL_MIRROR_CELL)
        call ovl_field_describe_wall(field, OVL_X_LO, wall, numbers)
        call check(wall == OVL_WALL_LINEAR .and. all(numbers == [-1, 3, 2, 5]), 'a linear wall')

        call ovl_stencil_create(grid, stencil, fuse=2)
        call ovl_stencil_evolve(stencil, 'u', field)
        call ovl_stencil_input(stencil, 'solid', mask)
        call ovl_stencil_temporary(stencil, 'flux', centring=OVL_X_FACE)
        call ovl_stencil_set_walls(stencil, 'flux', OVL_Y_LO, OVL_WALL_CONSTANT, [1d0, 2d0], stat, &
                                   errmsg)
        call check_refused('needs (1): one entry for each component')
        call ovl_stencil_set_walls(stencil, 'flux', OVL_Y_LO, OVL_WALL_CONSTANT, [1d0])
        call ovl_stencil_table(stencil, 'profile', [.true.], stat=stat, errmsg=errmsg)
        call check_refused('`values` must be')
        call ovl_stencil_table(stencil, 'profile', [0])
        call ovl_stencil_stage(stencil, 'flux_next = u[0](0, 0) - u[0](-1, 0);')
        call ovl_stencil_stage(stencil, &
                               'u_next[0] = solid(0, 0) ? u[1](0, 0) : flux(1, 0) - flux(0, -1);')
        call ovl_stencil_stage(stencil, 'u_next[1] = u[0](0, 0) + profile[y];', boxes)
        call ovl_stencil_stage(stencil, 'u_next[1] = 0;', boxes(:0))
        call ovl_stencil_plan(stencil)
        call ovl_stencil_describe(stencil, info)
        call check(info%stages == 4, 'the number of stages')

        do step = 1, 4
            if (modulo(step, 2) == 1) then
                profile = [(i*step, i=1, ny)]
                flux(:, 0) = step
                call ovl_stencil_set_table(stencil, 'profile', profile)
                call ovl_stencil_set_walls(stencil, 'flux', OVL_Y_LO, OVL_WALL_CONSTANT, [1d0*step])
                call ovl_stencil_run(stencil, 2)
            end if
            padded(0, :) = 3 - u(1, 1, :)
            padded(1:nx, :) = u(1, :, :)
            padded(nx + 1, :) = u(1, nx - 1, :)
            flux(:, 1:) = padded(1:, :) - padded(:nx, :)
            u(1, :, :) = merge(u(2, :, :), flux(2:, 1:) - flux(:nx, :ny - 1), solid)
            u(2, :2, :) = u(1, :2, :) + spread(profile, 1, 2)
            u(2, 4:, 6:9) = u(1, 4:, 6:9) + spread(profile(6:9), 1, nx - 3)
        end do
        call ovl_field_gather(field, got)
        if (rank == 0) call check(all(got == u), 'the field after four steps of stages')
        call ovl_stencil_destroy(stencil)
        call ovl_field_destroy(mask)
        call ovl_field_destroy(field)
        call ovl_grid_destroy(grid)
    end subroutine

    subroutine sources_probes_and_totals_count_from_one()
        real(real64), parameter :: points(2, 2) = reshape([1d0, 1d0, 3.5d0, 7.5d0], [2, 2])
        real(real64) :: samples(2, 4), u(nx, ny), got(nx, ny), traces(2, 4), sums(4)
        real(real64), allocatable :: records(:, :), totals(:)
        type(ovl_grid) :: grid
        type(ovl_field) :: field
        type(ovl_stencil) :: stencil
        integer :: step

        samples = reshape([4, -8, 12, 16, 20, -24, 28, 32], [2, 4])
        u = modulo(labels(ovl_box([1, 1], [nx, ny])), 7d0)
        call ovl_grid_create(context, [nx, ny], grid)
        call ovl_field_create(grid, field)
        call ovl_field_scatter(field, u)
        call ovl_stencil_create(grid, stencil, 'u_next = u(0, 0) - most;')
        call ovl_stencil_stage(stencil, 'u_next = -2 * u(0, 0);')
        call ovl_stencil_evolve(stencil, 'u', field)
        call ovl_stencil_total(stencil, 'most', OVL_MAX, 'u(0, 0)')
        call ovl_stencil_total(stencil, 'squares', OVL_SUM, 'u(0, 0) * u(0, 0)', records=2, every=2)
        call ovl_stencil_source(stencil, 'u', points, transpose(samples), stat=stat, errmsg=errmsg)
        call check_refused('`samples(:, 1)` has the shape (4), but needs (2)')
        call ovl_stencil_source(stencil, 'u', points, samples(:, :2), stage=1)
        call ovl_stencil_probe(stencil, 'u', points, records=4)
        call ovl_stencil_plan(stencil)
        call ovl_stencil_run(stencil, 2)
        call ovl_stencil_set_samples(stencil, 'u', 3_int64, samples(:1, :), stat, errmsg)
        call check_refused('one entry for each source')
        call ovl_stencil_set_samples(stencil, 'u', 3_int64, samples(:, 3:))
        call ovl_stencil_run(stencil, 2)

        do step = 1, 4
            u = u - maxval(u)
            u(1, 1) = u(1, 1) + samples(1, step)
            u(3:4, 7:8) = u(3:4, 7:8) + samples(2, step)/4
            u = -2*u
            traces(:, step) = [u(1, 1), sum(u(3:4, 7:8))/4]
            sums(step) = sum(u**2)
        end do
        call ovl_field_gather(field, got)
        call ovl_stencil_gather_probes(stencil, 'u', records)
        if (rank == 0) call check(all(got == u), 'the field after sources and a total')
        if (rank == 0) call check(all(records == traces), 'probes between cells')
        call ovl_stencil_gather_total(stencil, 'squares', totals)
        call check(size(totals) == 2 .and. all(totals == sums(2::2)), 'the records of a total')
        call ovl_stencil_gather_total(stencil, 'least', totals, stat, errmsg)
        call check_refused('least')
        call ovl_stencil_destroy(stencil)
        call ovl_field_destroy(field)
        call ovl_grid_destroy(grid)
    end subroutine
end module
