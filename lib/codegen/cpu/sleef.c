#include "codegen/cpu/sleef.h"

#include "config.h"
#include "kernels/cpu/sleef_names.h"
#include "kernels/embedded.h"

#include <dlfcn.h>
#include <string.h>

#ifdef OVL_HAVE_SLEEF

/* SLEEF's header declares only those that this file's flags allow. "finz" are the versions with FMA
 * that agree bit for bit. */
/* clang-format off */
#define VERSIONS(X, name, error)                                                                   \
    X(name##d1_u##error##purecfma) X(name##d2_u##error##avx2128) X(name##d4_u##error##avx2)        \
    X(name##d8_u##error##avx512f)
#define VERSIONS_F(X, name, error)                                                                 \
    X(name##f1_u##error##purecfma) X(name##f4_u##error##avx2128) X(name##f8_u##error##avx2)        \
    X(name##f16_u##error##avx512f)
#define DECLARE(version) void Sleef_finz_##version(void);
#define LIST(version) Sleef_finz_##version,
#define DECLARE_ALL(name, count, error) VERSIONS(DECLARE, name, error) VERSIONS_F(DECLARE, name, error)
#define LIST_ALL(name, count, error) {{{VERSIONS(LIST, name, error)}, {VERSIONS_F(LIST, name, error)}}},
OVL_SLEEF_FUNCTIONS(DECLARE_ALL)
static const ovl_sleef_versions table[] = {OVL_SLEEF_FUNCTIONS(LIST_ALL)};
/* clang-format on */

const char *ovl_sleef_text(void) {
    return ovl_embedded_cpu_sleef;
}

void ovl_sleef_give(void *program) {
    void *entry = dlsym(program, "ovl_take_sleef");
    void (*take)(const ovl_sleef_versions *);
    memcpy(&take, &entry, sizeof entry);
    if (take)
        take(table);
}

#else

const char *ovl_sleef_text(void) {
    return "";
}

void ovl_sleef_give(void *program) {
}

#endif
