/* Opens a vendor's library on first need, so that liboverlap loads where it is missing. */
#ifndef OVL_CORE_LOADER_H
#define OVL_CORE_LOADER_H

#include "core/status.h"

typedef struct {
    const char *name;
    void *slot; /* the address of a function pointer */
} ovl_symbol;

/* For a list of functions: a member that points to one, and the symbol that fills that member of
 * the struct OVL_API_TABLE. Headers rename some functions by macro, and both follow that. */
#define OVL_QUOTE(name) #name
#define OVL_POINTER_TO(function) __typeof__ (&(function))(function);
#define OVL_SYMBOL_OF(function) {OVL_QUOTE(function), &OVL_API_TABLE.function},

/* Looks on the loader's path and then in folder, if that is not empty. Libraries stay open. */
ovl_status ovl_library_load(const char *soname, const char *folder, const ovl_symbol *symbols,
                            int count);

#endif
