/* The host's free memory. Linux grants more than it has, and kills the process that touches it. */
#ifndef OVL_DEVICE_HOST_H
#define OVL_DEVICE_HOST_H

#include <stdint.h>

typedef struct {
    uint64_t bytes; /* on the node, and within the limits of this process's control groups */
    uint64_t pool;  /* the control group with the least limit, or 0 if the node's memory is less */
} ovl_host_room;

/* `root` stands before /proc and /sys. What cannot be read sets no limit. */
ovl_host_room ovl_host_measure(const char *root);

#endif
