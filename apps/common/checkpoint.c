/* What an app's checkpoint holds beside its fields. This is a stored format, which is listed in
 * docs/checkpoints.md: a change that an older release would misread needs a new FORMAT. */
#include "common/app.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

static const double FORMAT = 2;

typedef struct {
    ovl_checkpoint_config config;
    ovl_named_field state;
    ovl_attribute attributes[3 + MOST_OPTIONS + MOST_STARTS + MOST_KEPT];
    char texts[MOST_OPTIONS][OPTION_TEXT_BYTES];
} contents;

static void list_fields(const app *a, contents *c) {
    c->state = (ovl_named_field){app_state_name(a), a->state};
    c->config = *OVL_CHECKPOINT(.stencil = a->saves_state_alone ? NULL : a->stencil,
                                .attributes = c->attributes);
    if (c->config.stencil)
        return;
    c->config.fields = &c->state;
    c->config.field_count = 1;
    c->config.step = a->outcome.step;
}

/* `grown` counts the numbers as they will be at the end of the run. */
static void list_contents(app *a, bool grown, contents *c) {
    list_fields(a, c);
    ovl_attribute *next = c->attributes;
    *next++ = (ovl_attribute){"app", a->spec->name};
    *next++ = (ovl_attribute){"app_format", .values = &FORMAT, .count = 1};
    if (a->snaps_points)
        *next++ = (ovl_attribute){"snaps_points", "yes"};
    for (const option *o = a->options.table; o->name; o++) {
        const char *text = option_text(o, c->texts[o - a->options.table]);
        if (o->kept && text)
            *next++ = (ovl_attribute){o->kept, text};
    }
    for (int i = 0; i < a->fingerprint_count; i++)
        *next++ = (ovl_attribute){a->fingerprints[i].name, a->fingerprints[i].text};
    for (const app_numbers *n = a->kept; n < a->kept + a->kept_count; n++)
        *next++ = (ovl_attribute){n->name, .values = n->values,
                                  .count = n->filled && !grown ? *n->filled : n->count};
    c->config.attribute_count = next - c->attributes;
}

ovl_status app_write_checkpoint(app *a) {
    if (!a->options.checkpoint || a->outcome.checkpoint_step == a->outcome.step)
        return OVL_OK;
    contents c;
    list_contents(a, false, &c);
    ovl_status status = app_guard_checkpoint(a);
    if (!status)
        status = ovl_checkpoint_save(a->context, a->options.checkpoint, &c.config);
    if (!status)
        a->outcome.checkpoint_step = a->outcome.step;
    return status;
}

static const char *saved_text(const app *a, const char *name) {
    const ovl_attribute *attribute = ovl_checkpoint_attribute(a->restart, name);
    return attribute ? attribute->text : NULL;
}

static _Noreturn void refuse_without(app *a, const char *name) {
    APP_REFUSE(a, "'%s' lacks the `%s` of a checkpoint of %s", a->options.restart, name,
               a->spec->name);
}

void app_store(app *a, app_numbers numbers) {
    assert(a->kept_count < MOST_KEPT);
    a->kept[a->kept_count++] = numbers;
}

void app_keep(app *a, app_numbers numbers) {
    app_store(a, numbers);
    if (!a->restart)
        return;
    int64_t count = numbers.filled ? *numbers.filled : numbers.count;
    const ovl_attribute *saved = ovl_checkpoint_attribute(a->restart, numbers.name);
    if (!saved || saved->text || saved->count != count)
        refuse_without(a, numbers.name);
    if (numbers.values && count)
        memcpy(numbers.values, saved->values, count * sizeof *numbers.values);
}

static void check_origin(app *a) {
    const char *path = a->options.restart, *name = saved_text(a, "app");
    const ovl_attribute *format = ovl_checkpoint_attribute(a->restart, "app_format");
    if (!name || !format || format->text || format->count != 1)
        APP_REFUSE(a, "'%s' is a checkpoint of another program, not of %s", path, a->spec->name);
    if (strcmp(name, a->spec->name) != 0)
        APP_REFUSE(a, "'%s' is a checkpoint of %s, not of %s", path, name, a->spec->name);
    if (*format->values != 1 && *format->values != FORMAT)
        APP_REFUSE(a, "'%s' has the app_format %g, but this %s reads %g; use a newer release", path,
                   *format->values, name, FORMAT);
    a->snaps_points = *format->values == 1 || saved_text(a, "snaps_points");
}

static ovl_status take_saved(const app *a, const option *o, const char *saved) {
    return option_take(o, saved) ? OVL_OK
                                 : REFUSE("'%s' has the %s '%s', which this %s does not know",
                                          a->options.restart, o->kept, saved, a->spec->name);
}

/* -nx and -ny each give half a size. */
static ovl_status adopt_size(const app *a, const option *o, const char *saved) {
    const int64_t *size = a->options.size, given[] = {size[0], size[1], size[2]};
    TRY(take_saved(a, o, saved));
    for (int axis = 0; axis < OVL_AXES; axis++) {
        const char *half = axis ? "-ny" : "-nx";
        if ((given[axis] || o->given) && given[axis] != size[axis])
            return REFUSE("%s contradicts '%s', whose run has --size %s; leave it out",
                          o->given ? o->name : half, a->options.restart, saved);
    }
    return OVL_OK;
}

/* Such an option says when to stop, and changes no step. */
static bool only_ends_run(const app *a, const option *o) {
    return o->variable == &a->options.steps || o->variable == &a->options.check_every ||
           (o->variable == &a->options.tolerance && !a->spec->implicit);
}

/* Takes an option's saved value, which may be null. Fails if the command line contradicts it. */
static ovl_status adopt(const app *a, const option *o, const char *saved) {
    if (saved && o->kind == SIZE)
        return adopt_size(a, o, saved);
    if (!o->given)
        return saved ? take_saved(a, o, saved) : OVL_OK;
    if (only_ends_run(a, o))
        return OVL_OK;
    char texts[2][OPTION_TEXT_BYTES];
    const char *given = option_text(o, texts[0]), *path = a->options.restart;
    if (!saved)
        return REFUSE("%s%s%s contradicts '%s', whose run has no %s; leave it out", o->name,
                      o->kind == FLAG ? "" : " ", o->kind == FLAG ? "" : given, path, o->name);
    TRY(take_saved(a, o, saved));
    if (strcmp(given, option_text(o, texts[1])) == 0)
        return OVL_OK;
    return REFUSE("%s %s contradicts '%s', whose run has %s %s; leave it out", o->name, given, path,
                  o->name, saved);
}

/* The options outlive the open checkpoint, so they get copies of its texts. */
static ovl_status adopt_options(app *a) {
    char **copy = a->texts;
    for (const option *o = a->options.table; o->name; o++, copy++) {
        if (!o->kept)
            continue;
        const char *saved = saved_text(a, o->kept);
        if (saved && !(*copy = strdup(saved)))
            return ovl_error_set(OVL_ERR_MEMORY, "out of host memory");
        TRY(adopt(a, o, *copy));
    }
    return OVL_OK;
}

void app_open_restart(app *a) {
    const app_options *o = &a->options;
    app_require(a, ovl_checkpoint_open(a->context, o->restart, &a->restart));
    check_origin(a);
    for (const char *const *name = (const char *[]){"problem", "size", "type", "steps", NULL};
         *name; name++)
        if (!saved_text(a, *name))
            refuse_without(a, *name);
    app_require(a, ovl_context_agree(a->context, adopt_options(a)));
    ovl_checkpoint_info info = OVL_INIT(ovl_checkpoint_info);
    app_check(a, ovl_checkpoint_describe(a->restart, &info));
    if (o->steps < info.step)
        APP_REFUSE(a,
                   "--steps is %" PRId64 ", but '%s' is already at step %" PRId64
                   "; with --restart it is the total",
                   o->steps, o->restart, info.step);
    a->outcome.step = a->outcome.first_step = info.step;
}

void app_resume(app *a) {
    contents c;
    app_keep(a, (app_numbers){"residual", &a->outcome.residual, 1});
    if (a->options.checkpoint) {
        list_contents(a, true, &c);
        app_require(a, ovl_checkpoint_check_save(a->context, a->options.checkpoint, &c.config));
    }
    if (!a->restart)
        return;
    /* The options have settled these, and another release may word them otherwise. */
    list_fields(a, &c);
    c.config.flags = OVL_KEEP_RULE | OVL_KEEP_CONSTANTS | OVL_KEEP_PARAMETERS | OVL_KEEP_INPUTS;
    app_require(a, ovl_checkpoint_load(a->restart, &c.config));
    if (a->saves_state_alone)
        app_require(a, ovl_stencil_set_step(a->stencil, a->outcome.step));
    ovl_checkpoint_close(a->restart);
    a->restart = NULL;
}
