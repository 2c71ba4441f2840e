#include "io/conventions.h"

#include "io/number.h"

#include <math.h>

#define REMEDY "name a value for such cells, with --missing, `missing` or ovl_file_load_filled"

typedef struct {
    const char *name;
    const ovl_notes *notes;
    ovl_conventions *c;
} reading;

/* `count` is how many it must have, or 0. */
static ovl_status read_numbers(const reading *r, const char *attribute, int count, ovl_note *note) {
    OVL_TRY(ovl_notes_read(r->notes, attribute, note));
    OVL_REQUIRE(!note->exists || (note->count && (!count || note->count == count)),
                "'%s' has an attribute %s that is not %s, so its values are unclear; correct or "
                "remove that",
                r->name, attribute, count == 2 ? "two numbers" : "a number");
    return OVL_OK;
}

/* As in NumPy, f32 factors and numbers that f32 holds give f32. */
static ovl_status read_packing(const reading *r) {
    ovl_conventions *c = r->c;
    ovl_note scale, offset, sign;
    OVL_TRY(read_numbers(r, "scale_factor", 1, &scale));
    OVL_TRY(read_numbers(r, "add_offset", 1, &offset));
    c->scaled = scale.count;
    c->shifted = offset.count;
    c->scale = scale.values[0];
    c->offset = offset.values[0];
    c->single = c->stored.bytes <= (c->stored.kind == 'f' ? 4 : 2) &&
                (scale.single || !scale.count) && (offset.single || !offset.count);
    OVL_TRY(ovl_notes_read(r->notes, "_Unsigned", &sign));
    if (!sign.exists || c->stored.kind != 'i')
        return OVL_OK;
    OVL_REQUIRE(
        *sign.text,
        "'%s' has an attribute _Unsigned that is neither \"true\" nor \"false\"; correct it",
        r->name);
    c->wrap = *sign.text == 't' || *sign.text == 'T' ? ldexp(1, 8 * c->stored.bytes) : 0;
    return OVL_OK;
}

static double unwrapped(const ovl_conventions *c, double number) {
    return number < 0 ? number + c->wrap : number;
}

/* An attribute that is wider than the numbers stands for the nearest of them. */
static double as_stored(const ovl_conventions *c, double number) {
    return c->stored.kind == 'f' && c->stored.bytes == 4 ? (float)number : unwrapped(c, number);
}

static ovl_status read_marks(const reading *r, const double *unwritten) {
    ovl_conventions *c = r->c;
    ovl_note notes[2];
    OVL_TRY(read_numbers(r, "_FillValue", 0, &notes[0]));
    OVL_TRY(read_numbers(r, "missing_value", 0, &notes[1]));
    for (int n = 0; n < 2; n++)
        for (int i = 0; i < notes[n].count; i++)
            c->marks[c->mark_count++] = as_stored(c, notes[n].values[i]);
    if (unwritten && !notes[0].exists)
        c->marks[c->mark_count++] = as_stored(c, *unwritten);
    return OVL_OK;
}

static double unpacked(const ovl_conventions *c, double value) {
    if (c->scaled)
        value = c->single ? (float)value * (float)c->scale : value * c->scale;
    if (c->shifted)
        value = c->single ? (float)value + (float)c->offset : value + c->offset;
    return value;
}

/* Whether a bound is a packed number, and lies beyond all that such numbers can stand for. */
static bool must_be_packed(const ovl_conventions *c, double bound) {
    double span = ldexp(1, 8 * c->stored.bytes);
    double least = c->stored.kind == 'u' || c->wrap != 0 ? 0 : -span / 2;
    double ends[] = {unpacked(c, least), unpacked(c, least + span)};
    double margin = fabs(ends[1] - ends[0]);
    return bound == floor(bound) && bound >= least && bound < least + span &&
           (bound < fmin(ends[0], ends[1]) - margin || bound > fmax(ends[0], ends[1]) + margin);
}

/* Floating bounds on packed integers are in the unpacked units, if they can be. */
static ovl_status read_bounds(const reading *r) {
    ovl_conventions *c = r->c;
    ovl_note range;
    OVL_TRY(read_numbers(r, "valid_range", 2, &range));
    bool packed = c->stored.kind == 'f' || !(c->scaled || c->shifted);
    for (int end = 0; end < 2; end++) {
        ovl_note one = range;
        if (!range.count)
            OVL_TRY(read_numbers(r, end ? "valid_max" : "valid_min", 1, &one));
        c->valid[end] = one.count ? one.values[range.count ? end : 0] : end ? INFINITY : -INFINITY;
        c->bounded |= one.count;
        packed |= one.count && (!one.floating || must_be_packed(c, c->valid[end]));
    }
    c->bounds_unpacked = c->bounded && !packed;
    for (int end = 0; end < 2 && packed; end++)
        c->valid[end] = as_stored(c, c->valid[end]);
    return OVL_OK;
}

ovl_status ovl_conventions_read(const char *name, const ovl_notes *notes, ovl_element stored,
                                const double *unwritten, ovl_conventions *conventions) {
    *conventions = (ovl_conventions){stored};
    reading r = {name, notes, conventions};
    OVL_TRY(read_packing(&r));
    OVL_TRY(read_marks(&r, unwritten));
    return read_bounds(&r);
}

bool ovl_conventions_apply(const ovl_conventions *c) {
    return c->scaled || c->shifted || c->wrap != 0 || c->mark_count || c->bounded;
}

ovl_type ovl_conventions_type(const ovl_conventions *c) {
    if (c->scaled || c->shifted)
        return c->single ? OVL_F32 : OVL_F64;
    return ovl_element_type(c->wrap != 0 ? (ovl_element){'u', c->stored.bytes} : c->stored);
}

static bool is_marked(const ovl_conventions *c, double number) {
    for (int m = 0; m < c->mark_count; m++)
        if (number == c->marks[m] || (isnan(number) && isnan(c->marks[m])))
            return true;
    return false;
}

ovl_status ovl_conventions_unpack(const char *name, const ovl_conventions *c, const double *missing,
                                  double *place) {
    char text[3][OVL_NUMBER_ROOM];
    double number = unwrapped(c, *place), value = unpacked(c, number);
    double judged = c->bounds_unpacked ? value : number;
    bool marked = is_marked(c, number);
    bool invalid = c->bounded && (judged < c->valid[0] || judged > c->valid[1]);
    OVL_REQUIRE(missing || !marked, "'%s' has missing values, marked by the fill value %s; " REMEDY,
                name, ovl_number_text(number, text[0]));
    OVL_REQUIRE(missing || !invalid,
                "'%s' has missing values: %s lies outside its valid range, %s to %s; " REMEDY, name,
                ovl_number_text(judged, text[0]), ovl_number_text(c->valid[0], text[1]),
                ovl_number_text(c->valid[1], text[2]));
    *place = missing && (marked || invalid || isnan(value)) ? *missing : value;
    return OVL_OK;
}
