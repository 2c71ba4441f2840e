#include "common/options.h"

#include "common/basics.h"
#include "common/option_table.h"
#include "common/values.h"

#include <limits.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { NVIDIA_SIZE = 16384 };

static bool parse_at_least(const char *text, int64_t least, int64_t *count) {
    return parse_count(text, count) && *count >= least;
}

static bool parse_ints(const char *text, int64_t pair[2]) {
    return parse_pair(text, false, pair) && pair[0] <= INT_MAX && pair[1] <= INT_MAX;
}

/* Both return null, or what the value should have been. */
static const char *take_point(const app_option *o, const char *text, void *member) {
    app_point point;
    if (!point_parse(text, o->kind == POINT ? member : &point))
        return "two numbers, 0 or more, as in 1500,22.5";
    return o->kind == POINT || points_add(member, point) ? NULL
                                                         : "no more points than fit in memory";
}

const char *option_take(const app_spec *spec, const app_option *o, app_options *options,
                        const char *text) {
    void *member = option_variable(o, options);
    int64_t *counts = member;
    bool pair = o->kind == LAYOUT || o->kind == SHAPE;
    if ((pair || o->kind == DEPTH) && strcmp(text, "auto") == 0) {
        counts[0] = counts[pair] = 0;
        return NULL;
    }
    switch (o->kind) {
    case COUNT:
        return parse_count(text, counts) ? NULL : "a whole number, 0 or more";
    case POSITIVE:
        return parse_at_least(text, 1, counts) ? NULL : "a whole number, 1 or more";
    case DEPTH:
        return parse_at_least(text, 1, counts) ? NULL : "auto or a whole number, 1 or more";
    case ROWS:
        if (!parse_at_least(text, 3, counts))
            return "a whole number, 3 or more (it counts two ghost rows)";
        *counts -= 2;
        return NULL;
    case AMOUNT:
        return parse_amount(text, member) ? NULL : "a finite number, 0 or more";
    case MAGNITUDE:
        return parse_amount(text, member) && *(double *)member > 0 ? NULL
                                                                   : "a finite number above 0";
    case REAL:
        return parse_real(text, member) ? NULL : "a finite number";
    case POINT:
    case POINTS:
        return take_point(o, text, member);
    case RANGE:
        return parse_range(text, member) ? NULL : "a number and a greater one, as in -1,1";
    case SEED:
        options->random = true;
        return parse_seed(text, member) ? NULL : "a whole number from 0 to 2^64 - 1";
    case PATH:
    case ARRAY:
    case OUTPUT:
        *(const char **)member = text;
        return *text ? NULL : "a file name";
    case SIZE:
        return parse_pair(text, true, counts) ? NULL : "columns and rows, as in 512x256";
    case LAYOUT:
        return parse_ints(text, counts) ? NULL : "auto or ranks along x and y, as in 2x4";
    case SHAPE:
        return parse_ints(text, counts) ? NULL
                                        : "auto or a lane's cells and a warp's steps, as in 8x4";
    default:
        return parse_choice(text, option_choices(spec, o), member) ? NULL : "";
    }
}

static ovl_status check_repeats(const app_spec *spec, const app_option *o, app_options *options,
                                const char *text, char **rest) {
    for (const app_option *p = option_next(spec, NULL); p && o->kind != POINTS;
         p = option_next(spec, p))
        if (option_is_alias(o, p, options))
            TRY(word_check_repeat(rest, o->name, text, p->name));
    return OVL_OK;
}

/* Takes the option at **words, and moves on to its value if that is the next word. */
static ovl_status parse_one(const app_spec *spec, char ***words, app_options *options) {
    const app_option *o = option_find(spec, **words);
    if (!o)
        return word_refuse_unknown(**words);
    const app_note *note = option_note(spec, o);
    if (note && note->refused)
        return ovl_error_set(OVL_ERR_ARGUMENT, "%s does not apply here: %s", o->name, note->help);
    void *member = option_variable(o, options);
    options->nvidia |= option_is_nvidias(o);
    options->given |= option_bit(spec, o);
    if (o->kind == FLAG)
        return word_take_flag(**words, o->name, member);

    char room[OPTION_TEXT_BYTES], *text;
    const char *shown = option_value(spec, o, room);
    TRY(word_take_value(words, o->name, shown, option_find(spec, (*words)[1]), &text));
    TRY(check_repeats(spec, o, options, text, *words + 1));
    const int64_t size[] = {options->size[0], options->size[1]};
    const char *expected = option_take(spec, o, options, text);
    if (expected)
        return ovl_error_set(OVL_ERR_ARGUMENT, "%s takes %s, not '%s'", o->name,
                             *expected ? expected : shown, text);
    if ((size[0] && size[0] != options->size[0]) || (size[1] && size[1] != options->size[1]))
        return REFUSE("--size and -nx or -ny contradict each other; give one of them");
    if (note && note->only_one && *(int64_t *)member > 1)
        return ovl_error_set(OVL_ERR_ARGUMENT, "%s cannot be above 1 here: %s", o->name,
                             note->help);
    return OVL_OK;
}

bool has_extension(const char *path, const char *extension) {
    const char *dot = path ? strrchr(path, '.') : NULL;
    return dot && strcasecmp(dot, extension) == 0;
}

bool output_is_picture(const app_options *options) {
    return has_extension(options->output, ".png");
}

/* Null if the options go together. */
static const char *clash(const app_options *o) {
    if (o->input && o->random)
        return "--input and --random both set the start; give one";
    if (o->json && o->csv)
        return "--json and -csv both set the report; give one";
    if (o->output_every && !o->output)
        return "--output-every needs --output, whose name the series takes";
    if (o->checkpoint_every && !o->checkpoint)
        return "--checkpoint-every needs a file: --checkpoint FILE.h5";
    if (o->accept_changes && !o->restart)
        return "--accept-changes is for a run with --restart";
    if (o->range[0] < o->range[1] && !output_is_picture(o))
        return "--range is for a picture: --output FILE.png";
    return NULL;
}

ovl_status options_parse(const app_spec *spec, char **words, app_options *options) {
    *options = (app_options){.steps = spec->steps,
                             .type = UNSET,
                             .tolerance = spec->tolerance > 0 ? spec->tolerance : UNSET,
                             .check_every = 1,
                             .missing = NAN};
    for (; *words; words++) {
        ovl_status status = parse_one(spec, &words, options);
        if (status)
            return status;
    }
    if (options->nvidia && options->type == UNSET)
        options->type = OVL_F32;
    const char *cause = clash(options);
    return cause ? ovl_error_set(OVL_ERR_ARGUMENT, "%s", cause) : OVL_OK;
}

/* A restart has its own defaults, and so not those of NVIDIA's samples. */
void options_settle(const app_spec *spec, app_options *options) {
    for (int axis = 0; axis < 2; axis++)
        if (!options->size[axis])
            options->size[axis] = options->nvidia ? NVIDIA_SIZE - 2 * axis : spec->size[axis];
    if (spec->bytes)
        options->type = OVL_U8;
    if (options->type == UNSET)
        options->type = OVL_F64;
    if (options->nvidia && !options->restart && options->tolerance == UNSET)
        options->tolerance = 1e-8;
}
