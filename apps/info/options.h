#ifndef INFO_OPTIONS_H
#define INFO_OPTIONS_H

#include <overlap.h>

typedef struct {
    int device, transport;
    double timeout;
    bool strict, all_ranks, json, help, version;
} options;

/* The words end with a null. */
ovl_status options_parse(char **words, options *o);
void options_help(void);

#endif
