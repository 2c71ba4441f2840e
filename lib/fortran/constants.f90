! The enums of both headers.
module overlap_constants
    implicit none

    enum, bind(c)
        enumerator :: OVL_OK, OVL_ERR_ARGUMENT, OVL_ERR_UNAVAILABLE, OVL_ERR_MEMORY, &
            OVL_ERR_COMPILE, OVL_ERR_DEVICE, OVL_ERR_TRANSPORT, OVL_ERR_IO, OVL_ERR_CALLBACK, &
            OVL_ERR_TIMEOUT, OVL_ERR_DIVERGED
        enumerator :: OVL_AXES = 3
        enumerator :: OVL_DEVICE_AUTO = 0, OVL_DEVICE_GPU, OVL_DEVICE_CPU
        enumerator :: OVL_TRANSPORT_AUTO = 0, OVL_TRANSPORT_NCCL, OVL_TRANSPORT_MPI
        enumerator :: OVL_SCHEDULE_AUTO = 0, OVL_SCHEDULE_EDGES_FIRST, &
            OVL_SCHEDULE_EXCHANGE_FIRST, OVL_SCHEDULE_SERIAL
        enumerator :: OVL_SWITCH_AUTO = 0, OVL_SWITCH_ON, OVL_SWITCH_OFF
        enumerator :: OVL_F64 = 0, OVL_F32, OVL_I32, OVL_U8, OVL_BYTES, OVL_INTEGER
        enumerator :: OVL_CELL = 0, OVL_X_FACE = 1, OVL_Y_FACE = 2, OVL_Z_FACE = 4, OVL_NODE = 7
        enumerator :: OVL_WALL_UNTOUCHED = 0, OVL_WALL_CONSTANT, OVL_WALL_COPY, OVL_WALL_MIRROR
        enumerator :: OVL_X_LO = 1, OVL_X_HI = 2, OVL_Y_LO = 4, OVL_Y_HI = 8, OVL_Z_LO = 16, &
            OVL_Z_HI = 32
        enumerator :: OVL_X_SIDES = 3, OVL_Y_SIDES = 12, OVL_Z_SIDES = 48, OVL_EVERY_SIDE = 63
        enumerator :: OVL_INPUTS = 0, OVL_OUTPUTS
        enumerator :: OVL_SUM = 0, OVL_DOT, OVL_MIN, OVL_MAX, OVL_L2_NORM, OVL_MAX_NORM, &
            OVL_ERROR_NORM
        enumerator :: OVL_OMIT_NOTHING = 0, OVL_OMIT_EXCHANGES, OVL_OMIT_SWEEPS
        enumerator :: OVL_MODELLED = 0, OVL_TUNED, OVL_CACHED
        enumerator :: OVL_OVERWRITE = 1, OVL_KEEP_RULE = 2, OVL_KEEP_CONSTANTS = 4, &
            OVL_KEEP_WALLS = 8, OVL_KEEP_PERIODIC = 16, OVL_KEEP_INPUTS = 32, &
            OVL_KEEP_PARAMETERS = 64
    end enum
end module
