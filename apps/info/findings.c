#include "findings.h"

#include <stdarg.h>
#include <string.h>

#define TIME_BOTH "time your own program with OVERLAP_TRANSPORT=peer and with nccl"

/* In a full list an error takes the last place, so that the verdict is never lost. */
void findings_add(findings *list, severity level, const char *code, const char *remedy,
                  const char *format, ...) {
    finding made = {level, code, remedy};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.message, sizeof made.message, format, arguments);
    va_end(arguments);
    for (int i = 0; i < list->count; i++)
        if (strcmp(list->items[i].message, made.message) == 0)
            return;
    if (list->count < MOST_FINDINGS)
        list->items[list->count++] = made;
    else if (level == ERROR)
        list->items[MOST_FINDINGS - 1] = made;
}

int findings_count(const findings *list, severity level) {
    int count = 0;
    for (int i = 0; i < list->count; i++)
        count += list->items[i].level == level;
    return count;
}

/* The ranks of which something is true. */
typedef struct {
    int count, rank;
    const place *first;
} rank_set;

static rank_set ranks_where(const facts *f, bool (*holds)(const place *p, const place *first)) {
    const place *places = f->census.places;
    rank_set found = {0};
    for (int r = 0; places && r < f->ranks; r++)
        if (holds(&places[r], places) && !found.count++)
            found = (rank_set){1, r, &places[r]};
    return found;
}

static bool lacks_gpu(const place *p, const place *first) {
    return *p->gpu_fault;
}

static bool lacks_cache(const place *p, const place *first) {
    return *p->cache_fault;
}

static bool lacks_variable(const place *p, const place *first) {
    return *p->lacking_variable;
}

static bool has_other_versions(const place *p, const place *first) {
    const versions *a = &p->versions, *b = &first->versions;
    return strcmp(a->driver, b->driver) != 0 || strcmp(a->cuda, b->cuda) != 0 ||
           strcmp(a->nvrtc, b->nvrtc) != 0 || strcmp(a->nccl, b->nccl) != 0;
}

static void judge_lack_of_gpus(const facts *f, findings *all) {
    rank_set without = ranks_where(f, lacks_gpu);
    if (without.count && without.count < f->ranks)
        findings_add(all, ERROR, "missing-gpus",
                     "ask the scheduler for GPUs on every node, and check nvidia-smi and "
                     "CUDA_VISIBLE_DEVICES there; or set OVERLAP_DEVICE=cpu",
                     "%d of %d ranks have no GPU, first rank %d on %s: %s", without.count, f->ranks,
                     without.rank, without.first->host, without.first->gpu_fault);
    else if (without.count)
        findings_add(all, WARNING, "no-gpu",
                     "run on a node with a GPU and its driver, with a build that has CUDA; "
                     "OVERLAP_DEVICE=cpu says that the CPU is meant",
                     "no rank has a GPU (%s)", without.first->gpu_fault);
}

/* Returns whether any ranks share one. */
static bool judge_use_of_gpus(const facts *f, findings *all) {
    const host *crowded = NULL, *isolated = NULL;
    for (int i = f->census.host_count - 1; i >= 0; i--) {
        const host *h = &f->census.hosts[i];
        crowded = h->gpus && h->gpus < h->ranks ? h : crowded;
        isolated = h->gpus > 1 && h->first->visible_gpus == 1 ? h : isolated;
    }
    if (crowded)
        findings_add(all, WARNING, "shared-gpus",
                     "start one rank for each GPU, let it see all of its node's, and unset "
                     "OVERLAP_GPU",
                     "ranks share GPUs, as the %d on %s share %d; they take turns, and cannot use "
                     "NCCL",
                     crowded->ranks, crowded->first->host, crowded->gpus);
    if (isolated)
        findings_add(all, WARNING, "isolated-gpus",
                     "under Slurm, ask for --gpus-per-node and --gpu-bind=none, not "
                     "--gpus-per-task; CUDA_VISIBLE_DEVICES alone does no harm",
                     "ranks on %s see only their own GPU, which can break NCCL's peer access",
                     isolated->first->host);
    return crowded;
}

static void judge_ranks(const facts *f, findings *all) {
    if (f->shared_cores)
        findings_add(all, WARNING, "shared-cores",
                     "start fewer ranks on a node, give each more cores (srun --cpus-per-task, "
                     "mpiexec --bind-to), unset OMP_PROC_BIND, or lower OVERLAP_THREADS",
                     "cores are oversubscribed: ranks or their threads take turns on one");
    rank_set others = ranks_where(f, has_other_versions), uncached = ranks_where(f, lacks_cache);
    if (others.count)
        findings_add(all, WARNING, "mixed-versions",
                     "load the same modules on every node; NCCL needs one version on all ranks",
                     "%d of %d ranks have another driver, NVRTC or NCCL than rank 0, first rank %d "
                     "on %s",
                     others.count, f->ranks, others.rank, others.first->host);
    if (uncached.count)
        findings_add(all, WARNING, "no-cache",
                     "set OVERLAP_CACHE_DIR to a folder of your own that only you can write to",
                     "every run compiles its rules again, as %d of %d ranks have no cache, first "
                     "rank %d on %s: %s",
                     uncached.count, f->ranks, uncached.rank, uncached.first->host,
                     uncached.first->cache_fault);
}

static void judge_variables(const facts *f, findings *all) {
    rank_set without = ranks_where(f, lacks_variable);
    if (without.count)
        findings_add(all, WARNING, "missing-variable", SAME_VARIABLES,
                     "%d of %d ranks lack a variable of rank 0's, first rank %d on %s: %s",
                     without.count, f->ranks, without.rank, without.first->host,
                     without.first->lacking_variable);
}

static const char *remedy_for(int index) {
    switch (index) {
    case GPU_NCCL:
        return "NCCL_DEBUG=INFO says more; OVERLAP_TRANSPORT=mpi does without NCCL";
    case GPU_AWARE_MPI:
        return "OVERLAP_GPU_AWARE=0 does without it";
    case GPU_PEER:
        return "OVERLAP_TRANSPORT=nccl does without it; send this output with a bug report";
    default:
        return "try MPI's own tests on these nodes; if they pass, send this output with a bug "
               "report";
    }
}

static void judge_route(const facts *f, int index, findings *all) {
    const trial *t = &f->trials[index];
    const route *r = &routes[index];
    bool needed = f->automatic.outcome == PASSED && routes[f->chosen].device == r->device;
    if (t->outcome == FAILED)
        findings_add(all, ERROR, "failed-check", remedy_for(index), "%s: %s", r->name, t->reason);
    else if (t->rule == UNAVAILABLE)
        findings_add(all, needed ? ERROR : WARNING, "no-compiler",
                     r->device == OVL_DEVICE_GPU
                         ? "put the NVRTC of the build's CUDA in LD_LIBRARY_PATH"
                         : "name a C compiler in OVERLAP_CC, and a folder with room in TMPDIR",
                     "rules cannot run on the %s: %s", ovl_device_name(r->device), t->reason);
}

static void recommend(const facts *f, findings *all) {
    const trial *peer = &f->trials[GPU_PEER], *nccl = &f->trials[GPU_NCCL];
    if (peer->load != PASSED || nccl->outcome != PASSED || peer->shared || nccl->shared)
        return;
    static const struct {
        const char *verdict, *remedy;
    } advice[2][2] = {
        {{"nccl is faster", "keep to nccl, which is the default"},
         {"nccl is faster for short rows, and peer for long ones", TIME_BOTH}},
        {{"peer is faster for short rows, and nccl for long ones", TIME_BOTH},
         {"peer is faster", "set OVERLAP_TRANSPORT=peer, or give the apps --transport peer"}}};
    bool brief = peer->latency < nccl->latency;
    bool lengthy = peer->bandwidth > nccl->bandwidth;
    findings_add(all, NOTE, "faster-transport", advice[brief][lengthy].remedy,
                 "%s%s: peer has %.1f us and %.2f GB/s, and nccl %.1f us and %.2f GB/s",
                 f->ranks == 1 ? "in loop-back, over no real link, " : "",
                 advice[brief][lengthy].verdict, peer->latency * 1e6, peer->bandwidth / 1e9,
                 nccl->latency * 1e6, nccl->bandwidth / 1e9);
}

void findings_collect(const facts *f, findings *all) {
    *all = f->met;
    judge_lack_of_gpus(f, all);
    bool all_have_gpus = !ranks_where(f, lacks_gpu).count;
    if (all_have_gpus && !judge_use_of_gpus(f, all) && f->trials[GPU_NCCL].outcome == UNAVAILABLE)
        findings_add(all, WARNING, "no-nccl",
                     "install NCCL and build with it; OVERLAP_TRANSPORT=mpi says that MPI is meant",
                     "halos cannot travel by NCCL: %s", f->trials[GPU_NCCL].reason);
    judge_ranks(f, all);
    judge_variables(f, all);
    for (int r = 0; r < ROUTES; r++)
        judge_route(f, r, all);
    if (f->automatic.outcome == FAILED)
        findings_add(all, ERROR, "cannot-start",
                     "mend the other findings, or choose a device and a transport that work",
                     "a program started like this would fail: %s", f->automatic.reason);
    if (all_have_gpus && f->trials[GPU_PEER].outcome == UNAVAILABLE)
        findings_add(all, NOTE, "no-peer",
                     "none is needed, unless a program asks for that transport",
                     "halos cannot travel by peer stores: %s", f->trials[GPU_PEER].reason);
    recommend(f, all);
}
