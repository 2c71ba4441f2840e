! heat-fortran [NX NY STEPS]: the problem of overlap-heat, with this program's own arrays and loops.
! NX and NY include the fixed frame.
module heat_problem
    use, intrinsic :: iso_c_binding, only: c_ptr
    use, intrinsic :: iso_fortran_env, only: real64
    use overlap
    implicit none

    type :: plate
        integer :: cells(2)
        real(real64), pointer, contiguous :: u(:, :), next(:, :)
    end type

contains

    ! A cold disc in a warm plate. The cell's index is global, so the frame is at 0 and cells + 1.
    real(real64) function start(cell, component, user)
        integer, intent(in) :: cell(3), component
        class(*), intent(inout) :: user
        real(real64) :: radius
        start = 65
        select type (user)
        type is (plate)
            radius = minval(user%cells)/6.0_real64
            if (sum(real(cell(:2) + 1 - user%cells/2, real64)**2) < radius**2) start = 5
            if (cell(1) == 0) start = 20
            if (cell(1) > user%cells(1)) start = 70
            if (cell(2) == 0) start = 85
            if (cell(2) > user%cells(2)) start = 5
        end select
    end function

    ! The box is in the arrays' own subscripts.
    subroutine launch(box, stream, user, stat)
        type(ovl_box), intent(in) :: box
        type(c_ptr), intent(in) :: stream
        class(*), intent(inout) :: user
        integer, intent(inout) :: stat
        select type (user)
        type is (plate)
            call diffuse(box, user%u, user%next)
        end select
    end subroutine

    ! The brackets fix the order of the sum, and so its bits.
    subroutine diffuse(box, u, next)
        type(ovl_box), intent(in) :: box
        real(real64), contiguous, intent(in) :: u(0:, 0:)
        real(real64), contiguous, intent(inout) :: next(0:, 0:)
        integer :: i, j
        do j = box%lo(2), box%hi(2)
            do i = box%lo(1), box%hi(1)
                next(i, j) = 0.25_real64*(((u(i + 1, j) + u(i - 1, j)) + u(i, j + 1)) + u(i, j - 1))
            end do
        end do
    end subroutine
end module

program heat
    use, intrinsic :: iso_fortran_env, only: error_unit, int64
    use heat_problem
    use mpi_f08
    implicit none
    type(ovl_context) :: context
    type(ovl_grid) :: grid
    type(ovl_grid_info) :: mine
    type(ovl_field) :: field
    type(ovl_halo) :: halo
    type(plate) :: state
    real(real64), pointer, contiguous :: old(:, :)
    integer :: rank, steps, step, n(3)

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call read_arguments()
    call ovl_context_create(context, comm=MPI_COMM_WORLD, device=OVL_DEVICE_CPU)
    call ovl_grid_create(context, state%cells, grid)
    call ovl_grid_describe(grid, mine)
    n = mine%tile%hi - mine%tile%lo + 1
    allocate (state%u(0:n(1) + 1, 0:n(2) + 1), state%next(0:n(1) + 1, 0:n(2) + 1))
    state%u = 0
    call ovl_field_wrap(grid, state%u, field, ghosts=ovl_sides(1))
    call ovl_field_fill(field, start, user=state)
    state%next = state%u
    call ovl_halo_create(field, halo)

    do step = 1, steps
        call ovl_halo_overlap(halo, launch, user=state)
        old => state%u
        state%u => state%next
        state%next => old
        call ovl_field_rebind(field, state%u)
    end do

    call report()
    call ovl_halo_destroy(halo)
    call ovl_field_destroy(field)
    call ovl_grid_destroy(grid)
    call ovl_context_destroy(context)
    deallocate (state%u, state%next)
    call MPI_Finalize()

contains

    subroutine read_arguments()
        character(32) :: word
        integer :: numbers(3), i, status
        logical :: valid
        numbers = [2002, 2002, 500]
        valid = any(command_argument_count() == [0, 3])
        do i = 1, min(command_argument_count(), 3)
            call get_command_argument(i, word)
            read (word, *, iostat=status) numbers(i)
            valid = valid .and. status == 0 .and. verify(trim(word), '0123456789') == 0
        end do
        if (.not. valid .or. any(numbers(:2) < 3)) then
            if (rank == 0) write (error_unit, '(a)') 'usage: heat-fortran [NX NY STEPS], from 3 3 0'
            call MPI_Finalize()
            stop 2
        end if
        state%cells = numbers(:2) - 2
        steps = numbers(3)
    end subroutine

    subroutine report()
        type(ovl_field_info) :: info
        integer(int64) :: checksum
        real(real64) :: total
        call ovl_field_describe(field, info)
        call ovl_field_checksum(field, checksum, box=info%framed)
        call ovl_field_reduce(field, OVL_SUM, total)
        if (rank /= 0) return
        print '(a, g0)', 'mean       ', total/product(real(state%cells, real64))
        print '(a, z16.16)', 'checksum   ', checksum
    end subroutine
end program
