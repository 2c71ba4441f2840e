#include "core/child.h"

#include "core/timer.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { NAP_NS = 2000000 };
#define DYING_SECONDS 1.0

static const char **environment_with(const char *variable) {
    size_t count = 0, kept = 0, name = strcspn(variable, "=") + 1;
    while (environ && environ[count])
        count++;
    const char **all = calloc(count + 2, sizeof *all);
    if (!all)
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (strncmp(environ[i], variable, name) != 0)
            all[kept++] = environ[i];
    all[kept] = variable;
    return all;
}

static int redirect(posix_spawn_file_actions_t *actions, const char *log) {
    int error = posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!error)
        error =
            posix_spawn_file_actions_addopen(actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT, 0600);
    return error ? error : posix_spawn_file_actions_adddup2(actions, STDOUT_FILENO, STDERR_FILENO);
}

/* In a process group of its own, so that one signal reaches its children too, and a batch system's
 * warning to the job does not end it. */
static int start(const ovl_child *child, pid_t *pid) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    const char **environment = environment_with(child->variable);
    int error = environment ? redirect(&actions, child->log) : ENOMEM;
    if (!error)
        error = posix_spawnp(pid, *child->words, &actions, &attributes, (char *const *)child->words,
                             (char *const *)environment);
    free(environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* If the program ignores SIGCHLD there is no status, and the child counts as a success. */
static bool ends_within(pid_t pid, double seconds, int *status) {
    ovl_timer timer = {0};
    while (waitpid(pid, status, WNOHANG) == 0) {
        if (ovl_timer_read(&timer) > seconds)
            return false;
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    }
    return true;
}

int ovl_child_run(const ovl_child *child, ovl_child_end *end) {
    pid_t pid;
    int error = start(child, &pid), status = 0;
    if (error)
        return error;
    if (ends_within(pid, child->seconds, &status)) {
        *end = status ? OVL_CHILD_FAILED : OVL_CHILD_SUCCEEDED;
        return 0;
    }
    kill(-pid, SIGKILL);
    ends_within(pid, DYING_SECONDS, &status); /* one that is stuck on a file system may never die */
    *end = OVL_CHILD_KILLED;
    return 0;
}
