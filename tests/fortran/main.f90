! Calls every procedure of the module. With an argument, the last rank instead meets a timeout, after
! which MPI cannot end well, and then fails with no `stat`.
program fortran_calls
    use mpi_f08, only: MPI_Init, MPI_Finalize, MPI_COMM_WORLD
    use test_arrays
    use test_axes
    use test_contexts
    use test_files
    use test_halos
    use test_stencils
    use test_steps
    implicit none

    call ovl_context_create(context, MPI_COMM_WORLD, stat=stat, errmsg=errmsg)
    call check_refused('MPI_Init')
    call MPI_Init()
    call open_contexts()
    if (command_argument_count() > 0) then
        if (rank == ranks - 1) call print_a_timeout()
        if (rank == ranks - 1) call ovl_halo_exchange(ovl_halo())
        call ovl_context_agree(context, OVL_OK)
        print '(a)', 'went on'
    end if

    call names_and_versions_are_strings()
    call handles_of_mpi_are_taken()
    call handles_of_mpi_f08_and_all_settings_are_taken()
    call one_ranks_failure_reaches_all()
    call watches_are_begun_and_ended()
    call grids_count_cells_from_one()
    call bad_grids_are_refused_on_all_ranks()
    call arrays_of_each_rank_keep_their_bounds()
    call unfit_arrays_are_refused_on_all_ranks()
    call complex_and_int64_arrays_have_sums()
    call boxes_are_copied_on_any_device()
    call launch_gets_the_arrays_own_subscripts()
    call device_pointers_are_wrapped_and_exchanged()
    call reductions_match_intrinsics()
    call timers_count_from_a_reset()
    call a_rule_is_a_string()
    call weights_are_indexed_by_dx_and_dy()
    call stages_have_temporaries_boxes_tables_and_masks()
    call sources_probes_and_totals_count_from_one()
    call a_line_has_weights_of_rank_one()
    call a_volume_has_weights_of_rank_three_and_stages()
    call arrays_are_saved_and_loaded()

    call ovl_context_destroy(host)
    call ovl_context_destroy(context)
    call MPI_Finalize()
    if (failures > 0) stop 1

contains

    subroutine open_contexts()
        type(ovl_context_info) :: info
        character(8) :: word
        call get_environment_variable('OVERLAP_REQUIRE_GPU', word)
        call ovl_context_create(context, stat=stat)
        if (stat /= OVL_OK) then
            print '(a)', ovl_error_message()
            call MPI_Finalize()
            if (stat == OVL_ERR_UNAVAILABLE .and. word /= '1') stop 77
            stop 1
        end if
        call ovl_context_create(host, device=OVL_DEVICE_CPU, transport=OVL_TRANSPORT_MPI)
        call ovl_context_describe(context, info)
        rank = info%rank
        ranks = info%ranks
        call get_environment_variable('TEST_RANKS', word)
        call check(word == '' .or. word == achar(iachar('0') + ranks), 'the number of ranks')
    end subroutine
end program
