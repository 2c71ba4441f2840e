/* Linked into overlap-info, to give it a machine that this one is not. CPUs stand in for GPUs.
 *
 *   MOCK_GPUS     for each rank a digit, its GPU; or '-' for none
 *   MOCK_VISIBLE  how many GPUs each sees; default 4
 *   MOCK_NCCL     "absent", "mixed", "fails", "hangs", "signal", or "shares" a GPU; else it works
 *   MOCK_PEER     "absent"; "miscounts", which leaves out a late sum; else it works
 *   MOCK_SLOW     "SHORT,LONG": the transports whose short and long exchanges seem to take a minute
 *   MOCK_SPOIL    "BYTES,SKIP": past the first SKIP, rank 1's messages of that size get a wrong bit
 *   MOCK_MUTE     "init": all ranks hang in MPI_Init
 */
#include <dlfcn.h>
#include <overlap.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static const ovl_context *on_gpu;
static ovl_transport_kind transport;
static bool muted;
static const char *cache;
static double added_seconds;

static bool is(const char *variable, const char *value) {
    const char *text = getenv(variable);
    return text && strcmp(text, value) == 0;
}

static int rank_in(MPI_Comm comm) {
    int rank;
    MPI_Comm_rank(comm, &rank);
    return rank;
}

static const char *gpus(void) {
    const char *text = getenv("MOCK_GPUS");
    return text ? text : "";
}

static bool are_shared(void) {
    for (const char *gpu = gpus(); *gpu; gpu++)
        if (strchr(gpu + 1, *gpu))
            return true;
    return false;
}

static void hang(void) {
    for (;;)
        pause();
}

OVL_API int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
    if (is("MOCK_MUTE", "init"))
        hang();
    cache = getenv("OVERLAP_CACHE_DIR");
    return PMPI_Init_thread(argc, argv, required, provided);
}

OVL_API int MPI_Isend(const void *data, int count, MPI_Datatype type, int to, int tag,
                      MPI_Comm comm, MPI_Request *request) {
    static long seen;
    static char spoilt[8 << 20];
    char *rest = getenv("MOCK_SPOIL");
    if (rest && rank_in(MPI_COMM_WORLD) == 1 && count == strtol(rest, &rest, 10) &&
        ++seen > strtol(rest + 1, NULL, 10) && count <= (int)sizeof spoilt) {
        data = memcpy(spoilt, data, count);
        spoilt[count - 8] ^= 1;
    }
    return PMPI_Isend(data, count, type, muted ? MPI_PROC_NULL : to, tag, comm, request);
}

OVL_API double MPI_Wtime(void) {
    return PMPI_Wtime() + added_seconds;
}

ovl_status ovl_halo_exchange(ovl_halo *halo, void *stream) {
    enum { LONG_BYTES = 1 << 20 };
    const char *slow = getenv("MOCK_SLOW"), *name = ovl_transport_name(transport);
    ovl_halo_info info = OVL_INIT(ovl_halo_info);
    if (slow && on_gpu && !ovl_halo_describe(halo, &info)) {
        slow = info.bytes > LONG_BYTES ? strchr(slow, ',') + 1 : slow;
        added_seconds += strncmp(slow, name, strlen(name)) == 0 ? 60 : 0;
    }
    return REAL(ovl_halo_exchange)(halo, stream);
}

ovl_status ovl_reduction_queue(ovl_reduction *reduction, double *results, void *stream) {
    enum { LATE_SUM = 40 };
    static int seen;
    if (is("MOCK_PEER", "miscounts") && ++seen == LATE_SUM)
        return OVL_OK;
    return REAL(ovl_reduction_queue)(reduction, results, stream);
}

/* overlap-info shuns the cache, but these runs need not test the compiler again and again. */
ovl_status ovl_stencil_plan(ovl_stencil *stencil) {
    if (cache)
        setenv("OVERLAP_CACHE_DIR", cache, 1);
    return REAL(ovl_stencil_plan)(stencil);
}

ovl_status ovl_software_describe(ovl_software_info *info) {
    int rank = rank_in(MPI_COMM_WORLD);
    ovl_status status = REAL(ovl_software_describe)(info);
    if (!*gpus())
        return status;
    const char *visible = getenv("MOCK_VISIBLE");
    info->gpus = gpus()[rank] == '-' ? 0 : visible ? strtol(visible, NULL, 10) : 4;
    info->driver = "580.1";
    info->nccl = is("MOCK_NCCL", "absent")          ? NULL
                 : is("MOCK_NCCL", "mixed") && rank ? "2.1"
                                                    : "2.2";
    return status;
}

static ovl_status choose(const ovl_context_config *config) {
    const char *lacking = strchr(gpus(), '-');
    if (config->comm == MPI_COMM_SELF ? gpus()[rank_in(MPI_COMM_WORLD)] == '-' : lacking != NULL)
        return ovl_error_set(OVL_ERR_UNAVAILABLE, "no GPU can be used: the mock has none");
    if (config->gpu_aware == OVL_SWITCH_ON)
        return ovl_error_set(OVL_ERR_UNAVAILABLE, "the mock takes no device memory");
    bool has_nccl = (!are_shared() || is("MOCK_NCCL", "shares")) && !is("MOCK_NCCL", "absent");
    transport = config->transport;
    if (transport == OVL_TRANSPORT_PEER || (!transport && is("OVERLAP_TRANSPORT", "peer"))) {
        transport = OVL_TRANSPORT_PEER;
        return is("MOCK_PEER", "absent")
                   ? ovl_error_set(OVL_ERR_UNAVAILABLE, "the mock's GPUs cannot map each other")
                   : OVL_OK;
    }
    if (!transport)
        transport =
            has_nccl && !is("OVERLAP_TRANSPORT", "mpi") ? OVL_TRANSPORT_NCCL : OVL_TRANSPORT_MPI;
    if (transport == OVL_TRANSPORT_MPI)
        return OVL_OK;
    if (!has_nccl)
        return ovl_error_set(OVL_ERR_UNAVAILABLE, "the mock has no NCCL");
    puts("NCCL logs to stdout");
    if (is("MOCK_NCCL", "signal") && raise(SIGTERM) == 0)
        hang();
    muted = is("MOCK_NCCL", "hangs");
    return is("MOCK_NCCL", "fails") ? ovl_error_set(OVL_ERR_TRANSPORT, "the mock's NCCL failed")
                                    : OVL_OK;
}

ovl_status ovl_context_create(const ovl_context_config *given, ovl_context **context) {
    on_gpu = NULL;
    if (!*gpus() || given->device == OVL_DEVICE_CPU)
        return REAL(ovl_context_create)(given, context);
    *context = NULL;
    ovl_status status = choose(given);
    if (status)
        return status;
    ovl_context_config config = *given;
    config.device = OVL_DEVICE_CPU;
    config.transport = OVL_TRANSPORT_MPI;
    config.timeout = muted ? 0.5 : config.timeout;
    status = REAL(ovl_context_create)(&config, context);
    on_gpu = *context;
    return status;
}

ovl_status ovl_context_describe(const ovl_context *context, ovl_context_info *info) {
    static char bus[16];
    ovl_status status = REAL(ovl_context_describe)(context, info);
    if (status || context != on_gpu)
        return status;
    snprintf(bus, sizeof bus, "0000:0%c:00.0", gpus()[rank_in(MPI_COMM_WORLD)]);
    info->device = OVL_DEVICE_GPU;
    info->transport = transport;
    info->model = "Mock GPU";
    info->gpu_id = info->gpu_bus = bus;
    info->shared_gpus = are_shared();
    info->shared_cores = false;
    return status;
}
