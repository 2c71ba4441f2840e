#include "common/settings.h"

#include "common/values.h"

#include <inttypes.h>
#include <string.h>

static const char *pair_text(const double pair[2], char room[OPTION_TEXT_BYTES]) {
    snprintf(room, OPTION_TEXT_BYTES, "%.*g,%.*g", exact_digits(pair[0]), pair[0],
             exact_digits(pair[1]), pair[1]);
    return room;
}

const char *setting_text(const app_spec *spec, const app_option *o, app_options *options,
                         char room[OPTION_TEXT_BYTES]) {
    const void *variable = option_variable(o, options);
    const int64_t *counts = variable;
    const double *reals = variable;
    switch (o->kind) {
    case COUNT:
    case POSITIVE:
        snprintf(room, OPTION_TEXT_BYTES, "%" PRId64, *counts);
        return *counts || o->kind == COUNT ? room : NULL;
    case AMOUNT:
    case MAGNITUDE:
    case REAL:
        snprintf(room, OPTION_TEXT_BYTES, "%.*g", exact_digits(*reals), *reals);
        return *reals > 0 || (*reals == 0 && o->kind == AMOUNT) || (*reals <= 0 && o->kind == REAL)
                   ? room
                   : NULL;
    case SEED:
        snprintf(room, OPTION_TEXT_BYTES, "%" PRIu64, *(const uint64_t *)variable);
        return options->random ? room : NULL;
    case SIZE:
        snprintf(room, OPTION_TEXT_BYTES, "%" PRId64 "x%" PRId64, counts[0], counts[1]);
        return room;
    case POINT:
        return *reals == UNSET ? NULL : pair_text(reals, room);
    case CHOICE:
        if (variable == &options->type && spec->bytes)
            return ovl_type_name(OVL_U8);
        return *(const int *)variable == UNSET ? NULL
                                               : option_choices(spec, o)(*(const int *)variable);
    case PATH:
    case ARRAY:
    case OUTPUT:
        return *(const char *const *)variable;
    default:
        return NULL;
    }
}

static ovl_status take_saved(const app_spec *spec, const app_option *o, app_options *options,
                             const char *saved) {
    if (!option_take(spec, o, options, saved))
        return OVL_OK;
    return ovl_error_set(OVL_ERR_ARGUMENT, "'%s' has the %s '%s', which this %s does not know",
                         options->restart, o->kept, saved, spec->name);
}

/* -nx and -ny each give half a size. */
static ovl_status adopt_size(const app_spec *spec, const app_option *o, app_options *options,
                             const char *saved) {
    const int64_t given[] = {options->size[0], options->size[1]};
    ovl_status status = take_saved(spec, o, options, saved);
    for (int axis = 0; axis < 2 && !status; axis++) {
        const char *half = axis ? "-ny" : "-nx";
        if (given[axis] && given[axis] != options->size[axis])
            status = ovl_error_set(
                OVL_ERR_ARGUMENT, "%s contradicts '%s', whose run has --size %s; leave it out",
                option_given(spec, o, options) ? o->name : half, options->restart, saved);
    }
    return status;
}

ovl_status setting_adopt(const app_spec *spec, const app_option *o, app_options *options,
                         const char *saved) {
    if (saved && o->kind == SIZE)
        return adopt_size(spec, o, options, saved);
    if (!option_given(spec, o, options))
        return saved ? take_saved(spec, o, options, saved) : OVL_OK;
    if (option_only_ends_run(spec, o))
        return OVL_OK;
    char rooms[2][OPTION_TEXT_BYTES];
    const char *given = setting_text(spec, o, options, rooms[0]);
    if (!saved)
        return ovl_error_set(OVL_ERR_ARGUMENT,
                             "%s %s contradicts '%s', whose run has no %s; leave it out", o->name,
                             given, options->restart, o->name);
    ovl_status status = take_saved(spec, o, options, saved);
    if (status || strcmp(given, setting_text(spec, o, options, rooms[1])) == 0)
        return status;
    return ovl_error_set(OVL_ERR_ARGUMENT,
                         "%s %s contradicts '%s', whose run has %s %s; leave it out", o->name,
                         given, options->restart, o->name, saved);
}
