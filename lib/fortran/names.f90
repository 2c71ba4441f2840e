! Versions, the cache, and the names of choices.
module overlap_names
    use overlap_base
    implicit none

    type :: ovl_software_info
        character(:), allocatable :: compiler, built_cuda, built_nccl, mpi, driver, cuda, nvrtc, &
            nccl
        integer :: gpus
    end type

contains

    function ovl_version() result(version)
        character(:), allocatable :: version
        version = text_at(c_version())
    end function

    subroutine ovl_software_describe(info, stat, errmsg)
        type(ovl_software_info), intent(out) :: info
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(c_software_info) :: c
        c%size = c_sizeof(c)
        call finish('ovl_software_describe', c_software_describe(c), stat, errmsg)
        info%compiler = text_at(c%compiler)
        info%built_cuda = text_at(c%built_cuda)
        info%built_nccl = text_at(c%built_nccl)
        info%mpi = text_at(c%mpi)
        info%driver = text_at(c%driver)
        info%cuda = text_at(c%cuda)
        info%nvrtc = text_at(c%nvrtc)
        info%nccl = text_at(c%nccl)
        info%gpus = int(c%gpus)
    end subroutine

    subroutine ovl_cache_check(stat, errmsg)
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call finish('ovl_cache_check', c_cache_check(), stat, errmsg)
    end subroutine

    function ovl_device_name(device) result(name)
        integer, intent(in) :: device
        character(:), allocatable :: name
        name = text_at(c_device_name(device))
    end function

    function ovl_transport_name(transport) result(name)
        integer, intent(in) :: transport
        character(:), allocatable :: name
        name = text_at(c_transport_name(transport))
    end function

    function ovl_schedule_name(schedule) result(name)
        integer, intent(in) :: schedule
        character(:), allocatable :: name
        name = text_at(c_schedule_name(schedule))
    end function

    function ovl_type_name(type) result(name)
        integer, intent(in) :: type
        character(:), allocatable :: name
        name = text_at(c_type_name(type))
    end function
end module
