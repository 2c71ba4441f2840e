#include "codegen/cpu/compiler.h"

#include "core/child.h"
#include "core/hash.h"
#include "core/settings.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if defined(__x86_64__)
#define NATIVE "-march=native"
#else
#define NATIVE "-mcpu=native"
#endif

/* The compiler would work these out itself wherever it knows the argument, and round otherwise than
 * the C library. It may know that in one sweep and not in another. */
#define CALLED(name) "-fno-builtin-" #name, "-fno-builtin-" #name "f"
#define INEXACT                                                                                    \
    CALLED(exp), CALLED(exp2), CALLED(expm1), CALLED(log), CALLED(log2), CALLED(log10),            \
        CALLED(log1p), CALLED(cbrt), CALLED(sin), CALLED(cos), CALLED(tan), CALLED(asin),          \
        CALLED(acos), CALLED(atan), CALLED(sinh), CALLED(cosh), CALLED(tanh), CALLED(erf),         \
        CALLED(erfc), CALLED(pow), CALLED(hypot), CALLED(atan2)

/* No other flag changes a value. Without -fno-math-errno gcc does not vectorise sqrt, and without
 * the parameter not a long rule with a branch that is the same for a whole row. The prelude's names
 * are hidden, or the C library's would take their place. Integers wrap, as on the GPU. */
#define FLAGS                                                                                      \
    "-std=c11", "-O3", NATIVE, "-ffp-contract=off", "-fno-math-errno", "-fwrapv",                  \
        "--param=max-unswitch-insns=500", "-fopenmp-simd",                                         \
        "-Werror=implicit-function-declaration", "-Werror=return-type", "-Werror=implicit-int",    \
        "-Werror=int-conversion", "-Werror=incompatible-pointer-types", "-fvisibility=hidden",     \
        INEXACT, "-fPIC", "-shared"

/* Other branches are vectorised only if nothing can trap. But gcc 12 then takes (double)(int)x for
 * trunc(x), which keeps the sign of a zero. */
static const char *trapping(const ovl_rule *rule) {
    return rule->truncates ? "-ftrapping-math" : "-fno-trapping-math";
}

enum { SOURCE, OBJECT, LOG, FILES };

/* The other ranks wait meanwhile, and are to hear of the cause before their own deadline. */
#define SHARE_OF_TIMEOUT 0.9

typedef struct {
    const char *flag;
    double seconds;
    char folder[PATH_MAX - 16], path[FILES][PATH_MAX];
} workplace;

static const char *compiler(void) {
    const char *chosen = ovl_setting_text("OVERLAP_CC");
    return chosen ? chosen : "cc";
}

/* Code built for this CPU may not run on another that shares the cache. */
static uint64_t hash_cpu(uint64_t hash) {
    static const char *const keys[] = {"flags", "model", "Features", "CPU part", "cpu\t"};
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file) {
        char host[256] = "";
        gethostname(host, sizeof host - 1);
        return ovl_hash_bytes(hash, host, strlen(host));
    }
    char *line = NULL;
    size_t room = 0;
    while (getline(&line, &room, file) > 1) /* a blank line ends the first core */
        for (int k = 0; k < OVL_COUNT(keys); k++)
            if (strncmp(line, keys[k], strlen(keys[k])) == 0)
                hash = ovl_hash_bytes(hash, line, strlen(line));
    free(line);
    fclose(file);
    return hash;
}

ovl_status ovl_cc_target(const ovl_device *device, char target[OVL_TARGET_BYTES]) {
    const char *words[] = {compiler(), FLAGS};
    uint64_t hash = 0;
    for (int i = 0; i < OVL_COUNT(words); i++)
        hash = ovl_hash_bytes(hash, words[i], strlen(words[i]));
    snprintf(target, OVL_TARGET_BYTES, "cpu %016" PRIx64, hash_cpu(hash));
    return OVL_OK;
}

static bool slurp(const char *path, ovl_blob *content) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool done = fd >= 0 && ovl_blob_read(content, fd);
    if (fd >= 0)
        close(fd);
    return done;
}

/* What goes before a path, or a program could take it for an option or a file of options. */
static const char *guard(const char *path) {
    return *path == '/' ? "" : "./";
}

/* The compiler's own temporary files go into the workplace too, and so go away with it. */
static ovl_status run_compiler(const workplace *place, bool *succeeded) {
    char program[PATH_MAX + 8], variable[PATH_MAX];
    snprintf(program, sizeof program, "%s%s", strchr(compiler(), '/') ? guard(compiler()) : "",
             compiler());
    snprintf(variable, sizeof variable, "TMPDIR=%s", place->folder);
    const char *words[] = {
        program, FLAGS, place->flag, "-o", place->path[OBJECT], place->path[SOURCE], "-lm", NULL};
    ovl_child_end end;
    int error =
        ovl_child_run(&(ovl_child){words, variable, place->path[LOG], place->seconds}, &end);
    if (error)
        return OVL_FAIL(OVL_ERR_COMPILE,
                        "cannot run the C compiler '%s' (%s). Rules are compiled at run time: "
                        "install gcc, name a compiler in OVERLAP_CC, or run once on a node with "
                        "the same CPU that has one, to fill the cache (OVERLAP_CACHE_DIR)",
                        compiler(), strerror(error));
    if (end == OVL_CHILD_KILLED)
        return OVL_FAIL(OVL_ERR_COMPILE,
                        "the C compiler '%s' timed out after %.3g s, and was stopped; check "
                        "OVERLAP_CC and TMPDIR, or raise OVERLAP_TIMEOUT for a very long rule",
                        compiler(), place->seconds);
    *succeeded = end == OVL_CHILD_SUCCEEDED;
    return OVL_OK;
}

static ovl_status compile_in(const workplace *place, const ovl_blob *source, ovl_blob *code) {
    int fd = open(place->path[SOURCE], O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    bool written = fd >= 0 && ovl_blob_write(source, fd);
    if (fd < 0 || close(fd) != 0 || !written)
        return OVL_FAIL(OVL_ERR_IO, "cannot write %s (%s); set TMPDIR to a folder with room",
                        place->path[SOURCE], strerror(errno));
    bool succeeded;
    OVL_TRY(run_compiler(place, &succeeded));
    if (succeeded && slurp(place->path[OBJECT], code))
        return OVL_OK;
    ovl_blob log = {0};
    ovl_error_set(OVL_ERR_COMPILE, "'%s' could not compile the rule:\n%s", compiler(),
                  slurp(place->path[LOG], &log) ? log.data : "");
    ovl_blob_free(&log);
    return OVL_ERR_COMPILE;
}

static void remove_folder(const char *path) {
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder)
        closedir(folder);
    rmdir(path);
}

ovl_status ovl_cc_compile(const ovl_device *device, const ovl_rule *rule, double timeout,
                          ovl_program *program) {
    static const char *const names[FILES] = {"sweep.c", "sweep.so", "log"};
    const char *chosen = ovl_setting_text("TMPDIR"), *parent = chosen ? chosen : "/tmp";
    workplace place = {trapping(rule), SHARE_OF_TIMEOUT * timeout};
    snprintf(place.folder, sizeof place.folder, "%s%s/overlap-XXXXXX", guard(parent), parent);
    if (!mkdtemp(place.folder))
        return OVL_FAIL(OVL_ERR_IO,
                        "cannot create a folder in %s (%s); set TMPDIR to a writable one", parent,
                        strerror(errno));
    for (int f = 0; f < FILES; f++)
        snprintf(place.path[f], sizeof place.path[f], "%s/%s", place.folder, names[f]);
    ovl_status status = compile_in(&place, &program->source, &program->code);
    remove_folder(place.folder);
    return status;
}
