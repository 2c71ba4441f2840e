! The structs of both headers, member for member. Those that need no conversion keep their names,
! and are public.
module overlap_structs
    use, intrinsic :: iso_c_binding
    use overlap_constants
    implicit none

    ! An MPI_Comm is an int in MPICH, and a pointer in Open MPI.
    integer, parameter :: comm_kind = merge(c_int, c_intptr_t, OVL_COMM_BYTES == 4)

    type, bind(c) :: c_software_info
        integer(c_size_t) :: size = 0
        type(c_ptr) :: compiler = c_null_ptr, built_cuda = c_null_ptr, built_nccl = c_null_ptr, &
            mpi = c_null_ptr, driver = c_null_ptr, cuda = c_null_ptr, nvrtc = c_null_ptr, &
            nccl = c_null_ptr
        integer(c_int64_t) :: gpus = 0
    end type

    type, bind(c) :: c_box
        integer(c_int64_t) :: lo(OVL_AXES) = 0, hi(OVL_AXES) = 0
    end type

    type, bind(c) :: ovl_sides
        integer(c_int) :: lo(OVL_AXES) = 0, hi(OVL_AXES) = 0
    end type

    type, bind(c) :: c_context_config
        integer(c_size_t) :: size = 0
        integer(comm_kind) :: comm = 0
        integer(c_int) :: device = 0, transport = 0
        logical(c_bool) :: loopback = .false., check = .false.
        integer(c_int) :: gpu_aware = 0
        integer(c_int64_t) :: threads = 0
        integer(c_int) :: timers = 0
        real(c_double) :: delay = 0, bandwidth = 0
        integer(c_int64_t) :: simulate = 0
        real(c_double) :: timeout = 0
        type(c_funptr) :: on_timeout = c_null_funptr
        type(c_ptr) :: user = c_null_ptr
    end type

    type, bind(c) :: c_context_info
        integer(c_size_t) :: size = 0
        integer(comm_kind) :: comm = 0
        integer(c_int) :: rank = 0, ranks = 0, gpus = 0, threads = 0, device = 0, transport = 0
        logical(c_bool) :: loopback = .false., check = .false., gpu_aware = .false., &
            timers = .false.
        real(c_double) :: delay = 0, bandwidth = 0, timeout = 0
        integer(c_int64_t) :: simulate = 0
        integer(c_int) :: nodes = 0
        logical(c_bool) :: shared_gpus = .false., shared_cores = .false.
        type(c_ptr) :: host = c_null_ptr, cores = c_null_ptr, model = c_null_ptr, &
            gpu_id = c_null_ptr, gpu_bus = c_null_ptr
    end type

    type, bind(c) :: ovl_spread
        real(c_double) :: min = 0, mean = 0, max = 0
    end type

    type, bind(c) :: ovl_timers_report
        integer(c_size_t) :: size = 0
        type(ovl_spread) :: span, pack, transfer, unpack, edges, interior, wait, reduce, &
            exchanges, messages, bytes
        real(c_double) :: hidden = 0
    end type

    type, bind(c) :: c_grid_config
        integer(c_size_t) :: size = 0
        logical(c_bool) :: periodic(OVL_AXES) = .false.
        integer(c_int) :: layout(OVL_AXES) = 0
        integer(c_int64_t) :: cells(OVL_AXES) = 0
        type(c_ptr) :: cuts(OVL_AXES) = c_null_ptr
    end type

    type, bind(c) :: c_grid_info
        integer(c_size_t) :: size = 0
        integer(c_int) :: axes = 0, layout(OVL_AXES) = 0
        type(c_box) :: cells, tile
        type(ovl_sides) :: walls
    end type

    type, bind(c) :: c_field_config
        integer(c_size_t) :: size = 0
        integer(c_int) :: type = 0
        type(ovl_sides) :: ghosts
        integer(c_int) :: centring = 0, components = 0
        logical(c_bool) :: planar = .false.
        integer(c_int) :: element_bytes = 0
        integer(c_int64_t) :: stride(OVL_AXES) = 0, component_stride = 0
    end type

    type, bind(c) :: c_field_info
        integer(c_size_t) :: size = 0
        type(c_ptr) :: context = c_null_ptr
        integer(c_int) :: axes = 0, type = 0, centring = 0, components = 0, element_bytes = 0
        type(c_box) :: cells, framed, owned, tile, stored
        type(c_ptr) :: data = c_null_ptr
        integer(c_int64_t) :: stride(OVL_AXES) = 0, component_stride = 0
        logical(c_bool) :: periodic(OVL_AXES) = .false.
    end type

    type, bind(c) :: c_halo_entry
        type(c_ptr) :: field = c_null_ptr
        type(ovl_sides) :: depth
        logical(c_bool) :: corners = .false.
    end type

    type, bind(c) :: c_halo_config
        integer(c_size_t) :: size = 0
        type(c_ptr) :: fields = c_null_ptr, entries = c_null_ptr
        integer(c_int) :: count = 0
        logical(c_bool) :: corners = .false., reverse = .false.
        type(c_funptr) :: fill_walls = c_null_funptr
        type(c_ptr) :: user = c_null_ptr
    end type

    type, bind(c) :: ovl_halo_info
        integer(c_size_t) :: size = 0
        integer(c_int) :: peers = 0, messages = 0
        integer(c_int64_t) :: bytes = 0
        integer(c_int) :: launches = 0
        logical(c_bool) :: direct = .false.
        integer(c_int) :: schedule = 0
    end type

    type, bind(c) :: c_kernel_config
        integer(c_size_t) :: size = 0
        type(c_funptr) :: launch = c_null_funptr
        type(c_ptr) :: user = c_null_ptr
        type(ovl_sides) :: reach
        integer(c_int) :: role = 0, schedule = 0, centring = 0
        type(ovl_sides) :: grow
        type(c_ptr) :: clip = c_null_ptr
    end type

    type, bind(c) :: c_quantity
        integer(c_int) :: operation = 0
        type(c_ptr) :: fields(3) = c_null_ptr
        real(c_double) :: atol = 0, rtol = 0
        integer(c_int) :: first_component = 0, components = 0
        type(c_ptr) :: clip = c_null_ptr
    end type

    type, bind(c) :: c_reduction_config
        integer(c_size_t) :: size = 0
        type(c_ptr) :: quantities = c_null_ptr
        integer(c_int64_t) :: count = 0
    end type

    type, bind(c) :: c_stencil_config
        integer(c_size_t) :: size = 0
        type(c_ptr) :: rule = c_null_ptr
        integer(c_int) :: real = 0
        type(ovl_sides) :: reach
        logical(c_bool) :: residual = .false.
        integer(c_int) :: schedule = 0
        integer(c_int64_t) :: fuse = 0
        type(c_ptr) :: prelude = c_null_ptr, weights = c_null_ptr
        integer(c_int64_t) :: interval = 0
        integer(c_int) :: lane_cells = 0, warp_steps = 0, graph = 0, omit = 0
        real(c_double) :: tune = 0
    end type

    type, bind(c) :: ovl_stencil_info
        integer(c_size_t) :: size = 0
        integer(c_int) :: fuse = 0, schedule = 0
        logical(c_bool) :: graph = .false.
        integer(c_int64_t) :: step = 0
        integer(c_int) :: interval = 0, lane_cells = 0, warp_steps = 0, origin = 0, trials = 0
        real(c_double) :: modelled_seconds = 0, chosen_seconds = 0
        integer(c_int) :: fields = 0
        integer(c_int64_t) :: fingerprint = 0
        integer(c_int) :: numbers = 0
    end type

    type, bind(c) :: c_stencil_field_info
        integer(c_size_t) :: size = 0
        type(c_ptr) :: name = c_null_ptr, field = c_null_ptr
        logical(c_bool) :: changes = .false., alternates = .false., driven = .false., &
            written = .false.
    end type

    type, bind(c) :: c_stencil_number_info
        integer(c_size_t) :: size = 0
        type(c_ptr) :: name = c_null_ptr
        real(c_double) :: value = 0
        integer(c_int) :: type = 0
        logical(c_bool) :: constant = .false.
    end type

    type, bind(c) :: c_run_config
        integer(c_size_t) :: size = 0
        integer(c_int64_t) :: steps = 0
        real(c_double) :: tolerance = 0
        integer(c_int64_t) :: check_every = 0
        type(c_ptr) :: stream = c_null_ptr
        type(c_funptr) :: progress = c_null_funptr
        type(c_ptr) :: user = c_null_ptr
    end type

    type, bind(c) :: ovl_run_report
        integer(c_size_t) :: size = 0
        integer(c_int64_t) :: steps = 0
        logical(c_bool) :: converged = .false.
        real(c_double) :: residual = 0, seconds = 0
    end type

    type, bind(c) :: c_probes_config
        integer(c_size_t) :: size = 0
        type(c_ptr) :: cells = c_null_ptr
        integer(c_int64_t) :: count = 0, every = 0, records = 0
    end type

    type, bind(c) :: c_formats_info
        integer(c_size_t) :: size = 0
        type(c_ptr) :: hdf5 = c_null_ptr, png = c_null_ptr, netcdf = c_null_ptr
    end type

    type, bind(c) :: ovl_file_info
        integer(c_size_t) :: size = 0
        integer(c_int) :: type = 0, axes = 0
        integer(c_int64_t) :: cells(OVL_AXES + 1) = 0
    end type

    type, bind(c) :: c_save_config
        integer(c_size_t) :: size = 0
        type(c_ptr) :: name = c_null_ptr
        real(c_double) :: time = 0, range(2) = 0
        integer(c_int64_t) :: pixels = 0
        integer(c_int) :: first_component = 0, components = 0
        integer(c_int64_t) :: flags = 0
    end type

    type, bind(c) :: c_named_field
        type(c_ptr) :: name = c_null_ptr, field = c_null_ptr
    end type

    type, bind(c) :: c_attribute
        type(c_ptr) :: name = c_null_ptr, text = c_null_ptr, values = c_null_ptr
        integer(c_int64_t) :: count = 0
    end type

    type, bind(c) :: c_checkpoint_config
        integer(c_size_t) :: size = 0
        type(c_ptr) :: stencil = c_null_ptr, fields = c_null_ptr
        integer(c_int64_t) :: field_count = 0, step = 0
        type(c_ptr) :: attributes = c_null_ptr
        integer(c_int64_t) :: attribute_count = 0, flags = 0
    end type

    type, bind(c) :: c_checkpoint_info
        integer(c_size_t) :: size = 0
        integer(c_int) :: version = 0
        integer(c_int64_t) :: step = 0
        type(c_ptr) :: attributes = c_null_ptr
        integer(c_int64_t) :: attribute_count = 0
    end type
end module
