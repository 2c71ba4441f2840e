/* The peer transport without a GPU. A test that is linked with this gets a CPU device whose memory
 * other processes can map, and which takes a mailbox's turns as the GPU's kernels do. */
#include "device/device.h"

#include <fcntl.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_MAPPED = 1024 };

/* Contexts are also made outside the cases, where Check takes no assertion. */
#define EXPECT(condition) ((condition) ? (void)0 : (perror(#condition), abort()))

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
extern const ovl_device_ops __real_ovl_cpu_device;
ovl_device_ops __wrap_ovl_cpu_device;
/* NOLINTEND(bugprone-reserved-identifier) */

typedef struct {
    int process, file;
    size_t bytes;
} name;

typedef struct {
    void *data;
    name name;
} mapped;

static mapped all[MOST_MAPPED];

static mapped *find(const void *data) {
    mapped *it = all;
    while (it < all + MOST_MAPPED && it->data != data)
        it++;
    EXPECT(it < all + MOST_MAPPED);
    return it;
}

static void *map_file(void *at, int file, size_t bytes) {
    int kind = file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED | (at ? MAP_FIXED : 0);
    void *data = mmap(at, bytes, PROT_READ | PROT_WRITE, kind, file, 0);
    EXPECT(data != MAP_FAILED);
    return data;
}

static ovl_status allocate(ovl_device *device, ovl_memory *memory) {
    memory->data = map_file(NULL, -1, memory->bytes);
    *find(NULL) = (mapped){memory->data, {getpid(), -1, memory->bytes}};
    return OVL_OK;
}

static void unmap(ovl_device *device, void *data) {
    mapped *it = find(data);
    munmap(data, it->name.bytes);
    if (it->name.file >= 0)
        close(it->name.file);
    it->data = NULL;
}

static void release(ovl_device *device, ovl_memory *memory) {
    unmap(device, memory->data);
}

/* A mailbox is all zeros when it is shared. */
static ovl_status share(ovl_device *device, void *data, ovl_handle *handle) {
    name *it = &find(data)->name;
    if (it->file < 0) {
        it->file = memfd_create("mailbox", 0);
        EXPECT(ftruncate(it->file, (off_t)it->bytes) == 0);
        map_file(data, it->file, it->bytes);
    }
    memcpy(handle, it, sizeof *it);
    return OVL_OK;
}

static ovl_status map(ovl_device *device, const ovl_handle *handle, void **data) {
    name theirs;
    char path[64];
    if (getenv("TEST_UNMAPPABLE"))
        return OVL_FAIL(OVL_ERR_DEVICE, "no access");
    memcpy(&theirs, handle, sizeof theirs);
    snprintf(path, sizeof path, "/proc/%d/fd/%d", theirs.process, theirs.file);
    theirs.file = open(path, O_RDWR);
    EXPECT(theirs.file >= 0);
    *data = map_file(NULL, theirs.file, theirs.bytes);
    *find(NULL) = (mapped){*data, theirs};
    return OVL_OK;
}

static void take_turn(const ovl_mailbox_view *box) {
    ovl_mailbox_head *head = box->head;
    unsigned turn = ++*head->sent;
    for (int p = 0; p < box->peer_count && !*box->broken; p++)
        atomic_store((atomic_uint *)head->peers[p].flags, turn);
    for (int late = 1; late && !*box->broken; sched_yield()) {
        late = 0;
        for (int p = 0; p < box->peer_count; p++) {
            int rank = (int)head->peers[p].rank;
            bool waiting = atomic_load((atomic_uint *)head->flags[p]) < turn;
            box->stalls->stalls[rank] =
                (ovl_stall){box->halo, (long long)turn - 1, rank, box->of_stencil, waiting};
            late |= waiting;
        }
        *box->broken = late && atomic_load((atomic_int *)&box->stalls->abort);
    }
}

static ovl_status deliver(ovl_device *device, const ovl_mailbox_view *box,
                          const ovl_mailbox_moves *moves, void *stream) {
    if (moves->pack)
        OVL_TRY(device->ops->move(device, moves->pack, moves->bases, stream));
    take_turn(box);
    return moves->unpack ? device->ops->move(device, moves->unpack, moves->bases, stream) : OVL_OK;
}

static ovl_status combine(ovl_device *device, const ovl_mailbox_view *box, void *values, int count,
                          ovl_combination how, void *stream) {
    const ovl_peer *peers = box->head->peers;
    long long slot = ovl_slot(*box->head->sent + 1, box->slot_bytes), *all_values = values;
    for (int p = 0; p < box->peer_count; p++)
        memcpy(peers[p].to + slot, values, count * sizeof *all_values);
    take_turn(box);
    memcpy(values, peers->from + slot, count * sizeof *all_values);
    for (int p = 1; p < box->peer_count; p++)
        for (int i = 0; i < count; i++)
            all_values[i] =
                ovl_combine(how, all_values[i], ((long long *)(peers[p].from + slot))[i]);
    return OVL_OK;
}

__attribute__((constructor)) static void install(void) {
    ovl_device_ops *ops = &__wrap_ovl_cpu_device;
    *ops = __real_ovl_cpu_device;
    ops->allocate = allocate;
    ops->release = release;
    ops->share = share;
    ops->map = map;
    ops->unmap = unmap;
    ops->deliver = deliver;
    ops->combine = combine;
    setenv("OVERLAP_TRANSPORT", "peer", 1);
}
