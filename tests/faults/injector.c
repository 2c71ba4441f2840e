#include "injector.h"

#include "../support/harness.h"
#include "comm/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>

enum { MOST_BLOCKS = 1024, MOST_NAMES = 32, MOST_FILES = 256 };

typedef struct {
    const char *of[MOST_NAMES];
    int count;
} names;

const char *const holding_names[HOLDINGS] = {
    "blocks of the heap", "arrays",        "streams",   "events", "graphs",
    "programs",           "communicators", "open files"};
bool is_capturing, is_compiling;
static _Thread_local bool armed, tracking;
static fault planned;
static victim struck;
static bool was_busy;
static names polled, captured;
static holdings held;
static void *blocks[MOST_BLOCKS];

void arm(fault f) {
    planned = f;
    struck = (victim){0};
    was_busy = false;
    polled.count = captured.count = 0;
    armed = true;
}

victim disarm(void) {
    armed = false;
    return struck;
}

static bool is_new(names *seen, const char *name) {
    for (int i = 0; i < seen->count; i++)
        if (strcmp(seen->of[i], name) == 0)
            return false;
    seen->of[seen->count++] = name;
    return true;
}

/* A broken capture costs a context, so each function fails only at its first call in one. */
static bool is_due(call_kind kind, const char *name) {
    if (struck.name || !(planned.kinds & (is_compiling ? COMPILING : kind)) ||
        (planned.only && strcmp(planned.only, name) != 0) ||
        (is_capturing && !is_new(&captured, name)) || planned.skips--)
        return false;
    struck = (victim){name, kind, is_capturing};
    return true;
}

bool fails(call_kind kind, const char *name) {
    if (!armed)
        return false;
    polled.count = 0;
    return is_due(kind, name);
}

bool poll_fails(call_kind kind, const char *name) {
    return armed && is_new(&polled, name) && is_due(kind, name);
}

bool seems_busy(void) {
    if (!armed || !struck.name || was_busy)
        return false;
    return was_busy = true;
}

void hold(holding what, int change) {
    held.of[what] += change;
}

void track_heap(bool on) {
    tracking = on;
}

holdings count_holdings(void) {
    held.of[FILES] = 0;
    for (int fd = 0; fd < MOST_FILES; fd++)
        held.of[FILES] += fcntl(fd, F_GETFD) >= 0;
    return held;
}

static void *remember(void *block) {
    if (!block || !tracking)
        return block;
    if (held.of[BLOCKS] == MOST_BLOCKS)
        abort();
    return blocks[held.of[BLOCKS]++] = block;
}

static void forget(const void *block) {
    for (int i = 0; tracking && i < held.of[BLOCKS]; i++)
        if (blocks[i] == block)
            blocks[i] = blocks[--held.of[BLOCKS]];
}

static bool is_short(const char *name) {
    if (!fails(HEAP, name))
        return false;
    errno = ENOMEM;
    return true;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names for a wrapped function */
__typeof__(malloc) __real_malloc, __wrap_malloc;
__typeof__(calloc) __real_calloc, __wrap_calloc;
__typeof__(realloc) __real_realloc, __wrap_realloc;
__typeof__(strdup) __real_strdup, __wrap_strdup;
__typeof__(posix_memalign) __real_posix_memalign, __wrap_posix_memalign;
__typeof__(free) __real_free, __wrap_free;
__typeof__(pthread_create) __real_pthread_create, __wrap_pthread_create;
__typeof__(ovl_thread_finish) __wrap_ovl_thread_finish;

void *__wrap_malloc(size_t bytes) {
    return is_short("malloc") ? NULL : remember(__real_malloc(bytes));
}

void *__wrap_calloc(size_t count, size_t bytes) {
    return is_short("calloc") ? NULL : remember(__real_calloc(count, bytes));
}

void *__wrap_realloc(void *block, size_t bytes) {
    if (is_short("realloc"))
        return NULL;
    forget(block);
    return remember(__real_realloc(block, bytes));
}

char *__wrap_strdup(const char *text) {
    return is_short("strdup") ? NULL : remember(__real_strdup(text));
}

int __wrap_posix_memalign(void **block, size_t alignment, size_t bytes) {
    int error =
        is_short("posix_memalign") ? ENOMEM : __real_posix_memalign(block, alignment, bytes);
    if (!error)
        remember(*block);
    return error;
}

void __wrap_free(void *block) {
    forget(block);
    __real_free(block);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*body)(void *), void *argument) {
    return is_short("pthread_create") ? EAGAIN
                                      : __real_pthread_create(thread, attributes, body, argument);
}

/* The library gives a thread up after three seconds, and keeps what that may still use. On a busy
 * machine an abort of NCCL can be slower, which must not count as a leak. */
bool __wrap_ovl_thread_finish(pthread_t thread) {
    return ovl_thread_join(thread, 60);
}
/* NOLINTEND(bugprone-reserved-identifier) */
