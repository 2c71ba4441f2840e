! Versions, errors, contexts and grids.
module test_contexts
    use support
    implicit none

    type :: alarm
        character(200) :: message = ''
        logical :: rung = .false.
    end type

    interface
        integer(c_int) function usleep(microseconds) bind(c)
            import
            integer(c_int), value :: microseconds
        end function
    end interface

contains

    subroutine names_and_versions_are_strings()
        type(ovl_software_info) :: info
        call check(verify(ovl_version(), '0123456789.') == 0, 'the version')
        call check(ovl_device_name(OVL_DEVICE_GPU)//ovl_transport_name(OVL_TRANSPORT_MPI)// &
                   ovl_schedule_name(OVL_SCHEDULE_SERIAL)//ovl_type_name(OVL_F32)// &
                   ovl_type_name(99)//'.' == 'gpumpiserialf32.', 'names')
        call check(ovl_transport_name(OVL_TRANSPORT_PEER) == 'peer', 'the last transport')
        call ovl_software_describe(info)
        call check(index(info%mpi, 'MPI') > 0 .and. len(info%compiler) > 0, 'the software')
        call ovl_cache_check(stat)
        call check(stat == OVL_OK, 'the cache: '//ovl_error_message())
    end subroutine

    subroutine handles_of_mpi_are_taken()
        use mpi
        type(ovl_context) :: reversed
        type(ovl_context_info) :: info
        integer, volatile :: sent, received
        integer :: comm, requests(2), verdict, error
        call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, comm, error)
        call ovl_context_create(reversed, comm, OVL_DEVICE_CPU, OVL_TRANSPORT_MPI)
        call ovl_context_describe(reversed, info)
        call MPI_Comm_compare(comm, info%comm%MPI_VAL, verdict, error)
        call check(info%rank == ranks - 1 - rank .and. verdict == MPI_CONGRUENT, 'an integer comm')
        sent = rank
        call MPI_Irecv(received, 1, MPI_INTEGER, rank, 0, comm, requests(1), error)
        call MPI_Isend(sent, 1, MPI_INTEGER, rank, 0, comm, requests(2), error)
        call ovl_context_wait_mpi(reversed, requests, 'the ranks')
        call check(received == info%rank .and. all(requests == MPI_REQUEST_NULL), &
                   'integer requests')
        call ovl_context_destroy(reversed)
        call MPI_Comm_free(comm, error)
    end subroutine

    subroutine handles_of_mpi_f08_and_all_settings_are_taken()
        use mpi_f08
        type(ovl_context) :: alone
        type(ovl_context_info) :: info
        type(MPI_Request) :: requests(1)
        call ovl_context_create(alone, MPI_COMM_SELF, device=OVL_DEVICE_CPU, loopback=.true., &
                                transport=OVL_TRANSPORT_MPI, check=.true., gpu_aware=.false., &
                                threads=3, timers=.true., delay=0.25d0, bandwidth=1d9, &
                                simulate=4, timeout=500d0)
        call ovl_context_describe(alone, info)
        call check(all([info%rank, info%ranks, info%nodes, info%gpus, info%threads, info%simulate] &
                       == [0, 1, 1, 0, 3, 4]), 'the counts of a context')
        call check(info%loopback .and. info%check .and. info%timers .and. .not. info%gpu_aware, &
                   'the switches of a context')
        call check(all([info%delay, info%bandwidth, info%timeout] == [0.25d0, 1d9, 500d0]), 'times')
        call check(info%model == 'CPU' .and. len(info%host) > 0 .and. len(info%gpu_id) == 0, &
                   'texts')
        call MPI_Ibarrier(info%comm, requests(1))
        call ovl_context_wait_mpi(alone, requests, 'a barrier')
        call check(requests(1) == MPI_REQUEST_NULL, 'a request of mpi_f08')
        call ovl_context_destroy(alone)
        call ovl_context_destroy(alone)
        call ovl_context_describe(alone, info, stat, errmsg)
        call check_refused('`context`')
        call ovl_context_create(alone, MPI_COMM_NULL, stat=stat, errmsg=errmsg)
        call check_refused('MPI_COMM_NULL')
    end subroutine

    subroutine one_ranks_failure_reaches_all()
        character(4) :: short
        errmsg = 'kept'
        call ovl_context_agree(context, OVL_OK, stat, errmsg)
        call check(stat == OVL_OK .and. errmsg == 'kept', 'success leaves errmsg alone')
        if (rank == ranks - 1) call ovl_error_set('100%s lost   ')
        call ovl_context_agree(context, merge(OVL_ERR_IO, OVL_OK, rank == ranks - 1), stat, short)
        call check(stat == OVL_ERR_IO .and. index(ovl_error_message(), short) == 1, &
                   'a short errmsg')
        call check(index(ovl_error_message(), '100%s lost') > 0, 'a message is no format')
    end subroutine

    subroutine ring(message, user)
        character(*), intent(in) :: message
        class(*), intent(inout) :: user
        select type (user)
        type is (alarm)
            user%message = message
            user%rung = .true.
        end select
    end subroutine

    subroutine watches_are_begun_and_ended()
        call ovl_context_watch(context, 'nothing')
        call ovl_context_watch(context)
        call ovl_context_watch(context, stat=stat, errmsg=errmsg)
        call check_refused('no watch')
    end subroutine

    subroutine print_a_timeout()
        use mpi_f08, only: MPI_COMM_SELF
        type(alarm), target, volatile :: bell
        type(ovl_context) :: alone
        call ovl_context_create(alone, MPI_COMM_SELF, OVL_DEVICE_CPU, OVL_TRANSPORT_MPI, &
                                timeout=1d0, on_timeout=ring, user=bell)
        call ovl_context_watch(alone, 'the bell')
        do while (.not. bell%rung)
            stat = usleep(10000)
        end do
        call ovl_context_destroy(alone)
        print '(a)', trim(bell%message)
    end subroutine

    subroutine grids_count_cells_from_one()
        type(ovl_grid) :: grid
        type(ovl_grid_info) :: info
        integer :: r, owner
        call ovl_grid_create(context, [3, ranks**2, 2], grid, periodic=[.true., .false., .false.], &
                             cuts_x=[0, 3], cuts_y=[(r**2, r=0, ranks)], cuts_z=[0, 2])
        call ovl_grid_describe(grid, info)
        call check(info%axes == 3 .and. all(info%layout == [1, ranks, 1]), 'cuts give the layout')
        call check(is_box(info%cells, [1, 1, 1], [3, ranks**2, 2]), 'the cells')
        call check(is_box(info%tile, [1, rank**2 + 1, 1], [3, (rank + 1)**2, 2]), 'the tile')
        call check(all(info%walls%lo == [0, merge(1, 0, rank == 0), 1]), 'the walls')
        do r = 1, ranks
            call ovl_grid_owner(grid, [0, r**2, 2], owner)
            call check(owner == r - 1, 'the owner of the last cell of a tile')
        end do
        call ovl_grid_owner(grid, [1, 1], owner, stat, errmsg)
        call check_refused('`cell` has the shape (2), but needs (3)')
        call ovl_grid_destroy(grid)

        call ovl_grid_create(context, [1000000, 1000000], grid)
        call ovl_grid_check_room(grid, 1000, stat, errmsg)
        call check_refused('needs', OVL_ERR_MEMORY)
        call ovl_grid_destroy(grid)
    end subroutine

    subroutine bad_grids_are_refused_on_all_ranks()
        type(ovl_grid) :: grid
        call ovl_grid_create(context, [8, merge(0, 8, rank == 0)], grid, stat=stat, errmsg=errmsg)
        call check_refused('`cells` is (8, 0)')
        call ovl_grid_create(context, [huge(1)], grid, stat=stat, errmsg=errmsg)
        call check_refused('`cells`')
        call ovl_grid_create(context, [8, 8, 8, 8], grid, stat=stat, errmsg=errmsg)
        call check_refused('1 to 3 entries')
        call ovl_grid_create(context, [8, 8], grid, periodic=[.true.], stat=stat, errmsg=errmsg)
        call check_refused('`periodic`')
        call ovl_grid_create(context, [8, 8], grid, layout=[2, 1], cuts_x=[0, 8], stat=stat, &
                             errmsg=errmsg)
        call check_refused('`cuts_x`')
        call ovl_grid_create(context, [8], grid, cuts_y=[0, 8], stat=stat, errmsg=errmsg)
        call check_refused('`cuts_y`')
    end subroutine
end module
