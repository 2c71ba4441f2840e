#include "config.h"
#include "core/status.h"

#define NAME(names, value) ((value) >= 0 && (value) < OVL_COUNT(names) ? (names)[value] : NULL)

const char *ovl_version(void) {
    return PACKAGE_VERSION;
}

const char *ovl_device_name(int device) {
    static const char *const names[] = {"auto", "gpu", "cpu"};
    return NAME(names, device);
}

const char *ovl_transport_name(int transport) {
    static const char *const names[] = {"auto", "nccl", "mpi", "peer"};
    return NAME(names, transport);
}

const char *ovl_schedule_name(int schedule) {
    static const char *const names[] = {"auto", "edges-first", "exchange-first", "serial"};
    return NAME(names, schedule);
}

const char *ovl_type_name(int type) {
    static const char *const names[] = {"f64", "f32", "i32", "u8", "bytes", [OVL_I64] = "i64"};
    return NAME(names, type);
}
