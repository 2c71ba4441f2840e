! The library's objects: each has its C handle, and what this layer must remember about it.
module overlap_objects
    use overlap_callbacks
    implicit none

    type :: ovl_context
        type(c_ptr) :: handle = c_null_ptr
    end type

    type :: ovl_grid
        type(c_ptr) :: handle = c_null_ptr, context = c_null_ptr
    end type

    type :: ovl_field
        type(c_ptr) :: handle = c_null_ptr, context = c_null_ptr
        integer :: offset(OVL_AXES) = 0 ! from a cell's index to its subscript in the user's array
    end type

    type :: ovl_halo
        type(c_ptr) :: handle = c_null_ptr
        integer :: offset(OVL_AXES) = 0 ! of its first field
        type(closure), pointer :: walls => null()
    end type

    type :: ovl_reduction
        type(c_ptr) :: handle = c_null_ptr
        integer :: count = 0
    end type

    ! C does not say how large the arrays for a stencil's probes and the like must be.
    type :: known_extents
        character(:), allocatable :: key
        integer :: extents(2)
        type(known_extents), pointer :: next
    end type

    type :: ovl_stencil
        type(c_ptr) :: handle = c_null_ptr, context = c_null_ptr
        type(known_extents), pointer :: known => null() ! the list's empty head, which copies share
        integer :: real = OVL_F64, axes = 0
    end type

    type :: ovl_checkpoint
        type(c_ptr) :: handle = c_null_ptr, context = c_null_ptr
    end type
end module
