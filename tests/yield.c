/* tests/launch preloads this. MPICH spins in its blocking calls, MPI-IO and HDF5 among them, so
 * with more ranks than cores each message waits for a time slice to end. */
#include <dlfcn.h>
#include <sched.h>

unsigned ucp_worker_progress(void *worker) {
    static _Thread_local unsigned (*progress)(void *);
    if (!progress) /* RTLD_NEXT would miss a UCX that a plug-in of Open MPI has opened */
        *(void **)&progress =
            dlsym(dlopen("libucp.so.0", RTLD_LAZY | RTLD_NOLOAD), "ucp_worker_progress");
    unsigned events = progress(worker);
    if (!events)
        sched_yield();
    return events;
}
