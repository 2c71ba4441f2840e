! Contexts and their timers. MPI's handles may be those of `mpi` or of `mpi_f08`.
module overlap_contexts
    use mpi_f08, only: MPI_Comm, MPI_Request
    use overlap_callbacks
    implicit none
    private :: MPI_Comm, MPI_Request

    type :: ovl_context
        type(c_ptr) :: handle = c_null_ptr
    end type

    type :: ovl_context_info
        type(MPI_Comm) :: comm
        integer :: rank, ranks, gpus, threads, device, transport, simulate, nodes
        logical :: loopback, check, gpu_aware, timers, shared_gpus, shared_cores
        real(c_double) :: delay, bandwidth, timeout
        character(:), allocatable :: host, cores, model, gpu_id, gpu_bus
    end type

    interface ovl_context_create
        module procedure create_context, create_context_f08
    end interface

    interface ovl_context_wait_mpi
        module procedure wait_mpi, wait_mpi_f08
    end interface

    ! A context lasts as long as anything that was made from it, so these are never freed.
    type(closure), pointer, private :: timeout_callbacks => null()

contains

    subroutine create_context(context, comm, device, transport, loopback, check, gpu_aware, &
                              threads, timers, delay, bandwidth, simulate, timeout, on_timeout, &
                              user, stat, errmsg)
        type(ovl_context), intent(out) :: context
        integer, intent(in), optional :: comm, device, transport, threads, simulate
        logical, intent(in), optional :: loopback, check, gpu_aware, timers
        real(c_double), intent(in), optional :: delay, bandwidth, timeout
        procedure(ovl_timeout_fn), optional :: on_timeout
        class(*), target, optional :: user
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_context_config) :: config
        type(closure), pointer :: callback
        config%size = c_sizeof(config)
        if (present(comm)) call c_fortran_comm_to_c(comm, config%comm)
        config%device = given(device, OVL_DEVICE_AUTO)
        config%transport = given(transport, OVL_TRANSPORT_AUTO)
        config%loopback = asked(loopback)
        config%check = asked(check)
        config%gpu_aware = switch(gpu_aware)
        config%threads = given(threads, 0)
        config%timers = switch(timers)
        config%simulate = given(simulate, 0)
        if (present(delay)) config%delay = delay
        if (present(bandwidth)) config%bandwidth = bandwidth
        if (present(timeout)) config%timeout = timeout
        if (present(on_timeout)) then
            allocate (callback)
            callback%on_timeout => on_timeout
            callback%next => timeout_callbacks
            timeout_callbacks => callback
            config%on_timeout = c_funloc(call_on_timeout)
            config%user = enclose(callback, user)
        end if
        call finish('ovl_context_create', c_context_create(config, context%handle), stat, errmsg)
    end subroutine

    subroutine create_context_f08(context, comm, device, transport, loopback, check, gpu_aware, &
                                  threads, timers, delay, bandwidth, simulate, timeout, &
                                  on_timeout, user, stat, errmsg)
        type(ovl_context), intent(out) :: context
        type(MPI_Comm), intent(in) :: comm
        integer, intent(in), optional :: device, transport, threads, simulate
        logical, intent(in), optional :: loopback, check, gpu_aware, timers
        real(c_double), intent(in), optional :: delay, bandwidth, timeout
        procedure(ovl_timeout_fn), optional :: on_timeout
        class(*), target, optional :: user
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call create_context(context, comm%MPI_VAL, device, transport, loopback, check, gpu_aware, &
                            threads, timers, delay, bandwidth, simulate, timeout, on_timeout, &
                            user, stat, errmsg)
    end subroutine

    subroutine ovl_context_describe(context, info, stat, errmsg)
        type(ovl_context), intent(in) :: context
        type(ovl_context_info), intent(out) :: info
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_context_info) :: c
        integer :: status
        c%size = c_sizeof(c)
        status = c_context_describe(context%handle, c)
        call finish('ovl_context_describe', status, stat, errmsg)
        if (status /= OVL_OK) return
        info%comm%MPI_VAL = c_fortran_comm_from_c(c%comm)
        info%rank = c%rank
        info%ranks = c%ranks
        info%gpus = c%gpus
        info%threads = c%threads
        info%device = c%device
        info%transport = c%transport
        info%nodes = c%nodes
        info%loopback = c%loopback
        info%check = c%check
        info%gpu_aware = c%gpu_aware
        info%timers = c%timers
        info%shared_gpus = c%shared_gpus
        info%shared_cores = c%shared_cores
        info%delay = c%delay
        info%bandwidth = c%bandwidth
        info%timeout = c%timeout
        info%simulate = int(c%simulate)
        info%host = text_at(c%host)
        info%cores = text_at(c%cores)
        info%model = text_at(c%model)
        info%gpu_id = text_at(c%gpu_id)
        info%gpu_bus = text_at(c%gpu_bus)
    end subroutine

    subroutine ovl_context_agree(context, status, stat, errmsg)
        type(ovl_context), intent(in) :: context
        integer, value :: status
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call finish('ovl_context_agree', c_context_agree(context%handle, status), stat, errmsg)
    end subroutine

    subroutine ovl_context_wait(context, stream, stat, errmsg)
        type(ovl_context), intent(in) :: context
        type(c_ptr), intent(in), optional :: stream
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call finish('ovl_context_wait', c_context_wait(context%handle, or_null(stream)), stat, &
                    errmsg)
    end subroutine

    subroutine wait_mpi(context, requests, what, stat, errmsg)
        type(ovl_context), intent(in) :: context
        integer, intent(inout) :: requests(:)
        character(*), intent(in) :: what
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        integer :: status
        status = c_fortran_wait_mpi(context%handle, requests, size(requests), c_text(what))
        call finish('ovl_context_wait_mpi', status, stat, errmsg)
    end subroutine

    subroutine wait_mpi_f08(context, requests, what, stat, errmsg)
        type(ovl_context), intent(in) :: context
        type(MPI_Request), intent(inout) :: requests(:)
        character(*), intent(in) :: what
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        integer :: handles(size(requests))
        handles = requests%MPI_VAL
        call wait_mpi(context, handles, what, stat, errmsg)
        requests%MPI_VAL = handles
    end subroutine

    subroutine ovl_context_watch(context, what, stat, errmsg)
        type(ovl_context), intent(in) :: context
        character(*), intent(in), optional :: what
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        character(:, c_char), allocatable, target :: room
        call finish('ovl_context_watch', &
                    c_context_watch(context%handle, text_address(what, room)), stat, errmsg)
    end subroutine

    subroutine ovl_context_destroy(context)
        type(ovl_context), intent(inout) :: context
        call c_context_destroy(context%handle)
        context = ovl_context()
    end subroutine

    subroutine ovl_timers_read(context, report, stat, errmsg)
        type(ovl_context), intent(in) :: context
        type(ovl_timers_report), intent(out) :: report
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        report%size = c_sizeof(report)
        call finish('ovl_timers_read', c_timers_read(context%handle, report), stat, errmsg)
    end subroutine

    subroutine ovl_timers_reset(context, stat, errmsg)
        type(ovl_context), intent(in) :: context
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call finish('ovl_timers_reset', c_timers_reset(context%handle), stat, errmsg)
    end subroutine
end module
