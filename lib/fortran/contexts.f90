! Contexts. MPI's handles may be those of `mpi` or of `mpi_f08`.
module overlap_contexts
    use mpi_f08, only: MPI_Comm, MPI_Request
    use overlap_wrappers
    implicit none
    private :: MPI_Comm, MPI_Request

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
        if (present(comm)) config%comm = c_fortran_comm_to_c(comm)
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

    subroutine wait_mpi(context, requests, what, stat, errmsg)
        type(ovl_context), intent(in) :: context
        integer, intent(inout) :: requests(:)
        character(*), intent(in) :: what
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        integer(c_int), target :: copy(size(requests) + 1) ! c_loc takes no empty array
        integer :: status
        copy = [requests, 0]
        status = c_fortran_wait_mpi(context%handle, c_loc(copy), size(requests), c_text(what))
        requests = copy(:size(requests))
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
        character(:, c_char), allocatable, target :: copy
        call finish('ovl_context_watch', &
                    c_context_watch(context%handle, text_address(what, copy)), stat, errmsg)
    end subroutine
end module
