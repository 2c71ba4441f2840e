#include "io/hdf5/setup.h"

#include "io/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MISMATCH "the checkpoint '%s' does not match: "

static const char *const groups[] = {"/rule", "/constants", "/parameters", "/walls",
                                     "/wall_addends"};

/* Both tables have a row for each side: the kind and each component's value, and the b of each
 * component of a linear wall. */
static ovl_status describe_walls(ovl_setup *setup, const ovl_entry *entry, bool in_stencil) {
    int64_t components = entry->info.components, row = 1 + components;
    double *table = calloc(OVL_SIDES * (row + components) + 2 * components, sizeof *table);
    OVL_TRY(OVL_ALLOCATED(table));
    double *addends = table + OVL_SIDES * row, *numbers = addends + OVL_SIDES * components;
    ovl_status status = OVL_OK;
    bool matters = in_stencil, has_addends = false;
    for (int side = 0; !status && side < OVL_SIDES; side++) {
        ovl_wall wall = OVL_WALL_UNTOUCHED;
        status = ovl_field_describe_wall(entry->field, 1 << side, &wall, numbers);
        bool linear = wall == OVL_WALL_LINEAR;
        table[side * row] = wall;
        for (int64_t c = 0; c < components; c++) {
            table[side * row + 1 + c] = numbers[linear ? 2 * c : c];
            addends[side * components + c] = linear ? numbers[2 * c + 1] : 0;
        }
        matters |= wall != OVL_WALL_UNTOUCHED;
        has_addends |= linear;
    }
    if (!status && matters)
        status = ovl_attributes_add(&setup->of[OVL_SETUP_WALLS], entry->name, table,
                                    OVL_SIDES * (int)row);
    if (!status && has_addends)
        status = ovl_attributes_add(&setup->of[OVL_SETUP_WALL_ADDENDS], entry->name, addends,
                                    OVL_SIDES * (int)components);
    free(table);
    return status;
}

static ovl_status describe_stencil(ovl_setup *setup, const ovl_contents *contents, int *fields) {
    const ovl_stencil *stencil = contents->config.stencil;
    ovl_stencil_info info = OVL_INIT(ovl_stencil_info);
    OVL_TRY(ovl_stencil_describe(stencil, &info));
    *fields = info.fields;
    const bool *wraps = contents->entries->info.periodic;
    double halves[] = {(double)(info.fingerprint >> 32), (double)(info.fingerprint & UINT32_MAX)};
    OVL_TRY(ovl_attributes_add(&setup->of[OVL_SETUP_RULE], "fingerprint", halves, 2));
    OVL_TRY(ovl_attributes_add(&setup->of[OVL_SETUP_RULE], "periodic",
                               (double[]){wraps[0], wraps[1], wraps[2]}, OVL_AXES));
    for (int n = 0; n < info.numbers; n++) {
        ovl_stencil_number_info number = OVL_INIT(ovl_stencil_number_info);
        OVL_TRY(ovl_stencil_describe_number(stencil, n, &number));
        OVL_TRY(ovl_attributes_add(
            &setup->of[number.constant ? OVL_SETUP_CONSTANTS : OVL_SETUP_PARAMETERS], number.name,
            (double[]){number.value, number.type}, 2));
    }
    return OVL_OK;
}

ovl_status ovl_setup_describe(ovl_setup *setup, const ovl_contents *contents) {
    int fields = 0;
    if (contents->config.stencil)
        OVL_TRY(describe_stencil(setup, contents, &fields));
    for (int i = 0; i < contents->count; i++)
        if (!contents->entries[i].regrouped)
            OVL_TRY(describe_walls(setup, &contents->entries[i], i < fields));
    return OVL_OK;
}

ovl_status ovl_setup_read(ovl_setup *setup, const ovl_h5 *h, hid_t file) {
    for (int g = 0; g < OVL_SETUP_GROUPS; g++) {
        htri_t found = true;
        if (g == OVL_SETUP_WALL_ADDENDS)
            OVL_H5_TRY(h, found = H5Lexists(file, groups[g], H5P_DEFAULT));
        if (found)
            OVL_TRY(ovl_attributes_read(h, file, groups[g], &setup->of[g]));
        for (int i = 0; i < setup->of[g].count; i++)
            OVL_REQUIRE(setup->of[g].list[i].count >= 2,
                        "the checkpoint '%s' is altered or damaged in %s", h->name, groups[g]);
    }
    return OVL_OK;
}

void ovl_setup_free(ovl_setup *setup) {
    for (int g = 0; g < OVL_SETUP_GROUPS; g++)
        ovl_attributes_free(&setup->of[g]);
}

ovl_status ovl_setup_create(const ovl_setup *setup, const ovl_h5 *h, hid_t file) {
    for (int g = 0; g < OVL_SETUP_GROUPS; g++)
        if (g != OVL_SETUP_WALL_ADDENDS || setup->of[g].count)
            OVL_TRY(ovl_attributes_create(h, file, groups[g], &setup->of[g]));
    return OVL_OK;
}

ovl_status ovl_setup_write(const ovl_setup *setup, const ovl_h5 *h, hid_t file) {
    for (int g = 0; g < OVL_SETUP_GROUPS; g++)
        OVL_TRY(ovl_attributes_write(h, file, groups[g], &setup->of[g]));
    return OVL_OK;
}

static bool are_equal(double a, double b) {
    return a == b || (isnan(a) && isnan(b));
}

/* Whether there is a saved attribute of that name, and it differs in these values. */
static bool differs(const ovl_attributes *saved, const ovl_attribute *ours, int64_t first,
                    int64_t count) {
    const ovl_attribute *theirs = ovl_attributes_find(saved, ours->name);
    for (int64_t i = first; theirs && i < first + count; i++)
        if (i >= theirs->count || !are_equal(theirs->values[i], ours->values[i]))
            return true;
    return false;
}

/* A number may have been a parameter then and be a constant now, or the other way round. */
static const ovl_attribute *saved_number(const ovl_setup *saved, const char *name) {
    const ovl_attribute *constant = ovl_attributes_find(&saved->of[OVL_SETUP_CONSTANTS], name);
    return constant ? constant : ovl_attributes_find(&saved->of[OVL_SETUP_PARAMETERS], name);
}

static ovl_status compare_numbers(const ovl_setup *saved, const char *path, const ovl_setup *ours,
                                  int64_t flags) {
    for (int g = OVL_SETUP_CONSTANTS; g <= OVL_SETUP_PARAMETERS; g++) {
        for (int i = 0; i < ours->of[g].count; i++) {
            const ovl_attribute *now = &ours->of[g].list[i], *then = saved_number(saved, now->name);
            char text[2][OVL_NUMBER_ROOM];
            OVL_REQUIRE(!then || g == OVL_SETUP_PARAMETERS || flags & OVL_KEEP_CONSTANTS ||
                            are_equal(then->values[0], now->values[0]),
                        MISMATCH "its constant %s is %s, and this run's is %s; " OVL_KEEP_REMEDY,
                        path, now->name, ovl_number_text(then->values[0], text[0]),
                        ovl_number_text(now->values[0], text[1]), "CONSTANTS", "constants");
            OVL_REQUIRE(!then || flags & OVL_KEEP_RULE || then->values[1] == now->values[1],
                        MISMATCH "its rule has the number %s in another type; " OVL_KEEP_REMEDY,
                        path, now->name, "RULE", "rule");
        }
    }
    return OVL_OK;
}

/* An axis has walls only while it is not periodic. */
static ovl_status compare_side(const ovl_setup *saved, const char *path, const ovl_setup *ours,
                               int64_t flags, int side) {
    const ovl_attribute *periodic = ovl_attributes_find(&ours->of[OVL_SETUP_RULE], "periodic");
    int axis = side / 2;
    if (periodic && differs(&saved->of[OVL_SETUP_RULE], periodic, axis, 1)) {
        OVL_REQUIRE(flags & OVL_KEEP_PERIODIC,
                    MISMATCH "its %c axis is %speriodic, unlike this run's; " OVL_KEEP_REMEDY, path,
                    'x' + axis, periodic->values[axis] != 0 ? "not " : "", "PERIODIC", "periodic");
        return OVL_OK;
    }
    for (int g = OVL_SETUP_WALLS; g <= OVL_SETUP_WALL_ADDENDS && !(flags & OVL_KEEP_WALLS); g++) {
        for (int i = 0; i < ours->of[g].count; i++) {
            const ovl_attribute *walls = &ours->of[g].list[i];
            int64_t row = walls->count / OVL_SIDES;
            OVL_REQUIRE(!differs(&saved->of[g], walls, side * row, row),
                        MISMATCH
                        "its field '%s' has another wall on the %s %c side; " OVL_KEEP_REMEDY,
                        path, walls->name, side % 2 ? "high" : "low", 'x' + axis, "WALLS", "walls");
        }
    }
    return OVL_OK;
}

static ovl_status compare(const ovl_setup *saved, const char *path, const ovl_setup *ours,
                          int64_t flags) {
    const ovl_attribute *print = ovl_attributes_find(&ours->of[OVL_SETUP_RULE], "fingerprint");
    OVL_REQUIRE(
        !print || flags & OVL_KEEP_RULE || !differs(&saved->of[OVL_SETUP_RULE], print, 0, 2),
        MISMATCH
        "it was saved with another rule, which includes the prelude, `real`, boxes, temporaries, "
        "the sources' points and the totals that stages read; " OVL_KEEP_REMEDY,
        path, "RULE", "rule");
    for (int side = 0; side < OVL_SIDES; side++)
        OVL_TRY(compare_side(saved, path, ours, flags, side));
    return compare_numbers(saved, path, ours, flags);
}

ovl_status ovl_setup_compare(const ovl_setup *saved, const char *path,
                             const ovl_contents *contents) {
    ovl_setup ours = {0};
    ovl_status status = ovl_setup_describe(&ours, contents);
    if (!status)
        status = compare(saved, path, &ours, contents->config.flags);
    ovl_setup_free(&ours);
    return status;
}

ovl_status ovl_setup_restore(const ovl_setup *saved, const ovl_contents *contents) {
    ovl_stencil *stencil = contents->config.stencil;
    ovl_stencil_info info = OVL_INIT(ovl_stencil_info);
    if (stencil && !(contents->config.flags & OVL_KEEP_PARAMETERS))
        OVL_TRY(ovl_stencil_describe(stencil, &info));
    for (int n = 0; n < info.numbers; n++) {
        ovl_stencil_number_info number = OVL_INIT(ovl_stencil_number_info);
        OVL_TRY(ovl_stencil_describe_number(stencil, n, &number));
        const ovl_attribute *then = saved_number(saved, number.name);
        if (then && !number.constant)
            OVL_TRY(ovl_stencil_set_parameter(stencil, number.name, then->values[0]));
    }
    return OVL_OK;
}
