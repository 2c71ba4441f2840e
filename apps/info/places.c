#include "common/job.h"
#include "progress.h"
#include "survey.h"
#include "variables.h"

#include <stdlib.h>

static ovl_status no_memory(void) {
    return ovl_error_set(OVL_ERR_MEMORY, "out of host memory");
}

static ovl_status gather(survey *s, census *c) {
    ovl_context_info job = OVL_INIT(ovl_context_info);
    TRY(ovl_context_describe(s->base, &job));
    c->places = job.rank ? NULL : calloc(job.ranks, sizeof *c->places);
    TRY(ovl_context_agree(s->base, job.rank || c->places ? OVL_OK : no_memory()));
    MPI_Request request;
    MPI_Igather(&s->own, sizeof s->own, MPI_BYTE, c->places, sizeof s->own, MPI_BYTE, 0, job.comm,
                &request);
    TRY(ovl_context_wait_mpi(s->base, &request, 1, "the ranks' places"));
    bool counted = !c->places || census_count_hosts(c, job.ranks);
    return ovl_context_agree(s->base, counted ? OVL_OK : no_memory());
}

/* Rank 0 learns what all know so far. The old census may be printed until the next step begins. */
static ovl_status share(survey *s, const char *next_step) {
    census fresh = {0}, spare = s->facts->census;
    ovl_status status = gather(s, &fresh);
    if (status)
        spare = fresh;
    else
        s->facts->census = fresh;
    progress_step(s->facts, "%s", next_step);
    census_free(&spare);
    return status;
}

static ovl_status find_cores(survey *s) {
    ovl_context_info info = OVL_INIT(ovl_context_info);
    TRY(ovl_context_describe(s->base, &info));
    KEEP(s->own.host, info.host);
    KEEP(s->own.cores, info.cores);
    KEEP(s->own.visible_devices, getenv("CUDA_VISIBLE_DEVICES"));
    s->own.threads = info.threads;
    s->own.visible_gpus = -1;
    s->facts->shared_cores = info.shared_cores;
    return OVL_OK;
}

/* Some launchers pass the environment only to the ranks on their own host. */
static ovl_status find_lacking_variable(survey *s) {
    ovl_context_info job = OVL_INIT(ovl_context_info);
    char names[4096] = "";
    TRY(ovl_context_describe(s->base, &job));
    if (job.rank == 0)
        variables_name(s->facts, names, sizeof names);
    TRY(job_reduce(s->base, names, sizeof names, MPI_BYTE, MPI_BOR, "rank 0's variables"));
    KEEP(s->own.lacking_variable, variables_first_lacking(s->facts, names));
    return OVL_OK;
}

static ovl_status find_software(survey *s) {
    ovl_software_info *software = &s->facts->software;
    versions *v = &s->own.versions;
    TRY(ovl_context_agree(s->base, ovl_software_describe(software)));
    KEEP(v->driver, software->driver);
    KEEP(v->cuda, software->cuda);
    KEEP(v->nvrtc, software->nvrtc);
    KEEP(v->nccl, software->nccl);
    s->own.visible_gpus = (int)software->gpus;
    return OVL_OK;
}

/* Only after all have tried together, which gives each the GPU that it would have in a program and
 * keeps it current, may a rank try alone. */
static void find_gpu(survey *s) {
    ovl_context *context;
    ovl_context_info info = OVL_INIT(ovl_context_info);
    ovl_status status = survey_connect(s, &routes[GPU_MPI], &context);
    if (status) {
        KEEP(s->gpu_fault, ovl_error_message());
        status = ovl_context_create(OVL_CONTEXT(.comm = MPI_COMM_SELF, .device = OVL_DEVICE_GPU,
                                                .transport = OVL_TRANSPORT_MPI,
                                                .gpu_aware = OVL_SWITCH_OFF, .timeout = s->timeout,
                                                .on_timeout = progress_time_out),
                                    &context);
    }
    if (status || ovl_context_describe(context, &info))
        KEEP(s->own.gpu_fault, ovl_error_message());
    KEEP(s->own.model, info.model);
    KEEP(s->own.gpu_id, info.gpu_id);
    KEEP(s->own.gpu_bus, info.gpu_bus);
    ovl_context_destroy(context);
}

ovl_status survey_places(survey *s) {
    TRY(find_cores(s));
    TRY(find_lacking_variable(s));
    TRY(share(s, "opening the driver, NVRTC and NCCL"));
    TRY(find_software(s));
    progress_step(s->facts, "looking at the cache");
    if (ovl_cache_check())
        KEEP(s->own.cache_fault, ovl_error_message());
    TRY(share(s, "opening the GPUs"));
    if (!s->skipped[GPU_MPI])
        find_gpu(s);
    TRY(share(s, "listing the ranks"));
    s->facts->placed = true;
    return OVL_OK;
}
