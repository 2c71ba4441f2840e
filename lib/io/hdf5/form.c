#include "io/hdf5/form.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { TEXT_ROOM = 80 };

/* An attribute that a plain field lacks. */
#define MEANING "element_meaning"

static const struct {
    const char *attribute, *spelling;
    size_t offset;
    int count;
} traits[] = {
    {"type", "the type", offsetof(ovl_form, type)},
    {"element_bytes", "`element_bytes`", offsetof(ovl_form, element_bytes)},
    {"components", "`components`", offsetof(ovl_form, components)},
    {"centring", "`centring`", offsetof(ovl_form, centring)},
    {"axes", "`axes`", offsetof(ovl_form, axes)},
    {"cells", "the size", offsetof(ovl_form, cells), OVL_AXES},
    {"frame_low", "a low frame of", offsetof(ovl_form, frame_low), OVL_AXES},
    {"frame_high", "a high frame of", offsetof(ovl_form, frame_high), OVL_AXES},
};

static const int64_t *trait_of(const ovl_form *form, int t) {
    return (const int64_t *)((const char *)form + traits[t].offset);
}

ovl_form ovl_form_of(const ovl_field_info *field) {
    ovl_form form = {field->type,
                     field->meaning,
                     field->element_bytes,
                     field->components,
                     field->centring & ((1 << field->axes) - 1),
                     field->axes};
    for (int a = 0; a < OVL_AXES; a++) {
        form.cells[a] = ovl_box_length(&field->cells, a);
        form.frame_low[a] = field->cells.lo[a] - field->framed.lo[a];
        form.frame_high[a] = field->framed.hi[a] - field->cells.hi[a];
    }
    return form;
}

ovl_status ovl_form_write(const ovl_h5 *h, hid_t dataset, const ovl_field_info *field) {
    ovl_form form = ovl_form_of(field);
    for (int t = 0; t < OVL_COUNT(traits); t++)
        OVL_TRY(ovl_h5_put(h, dataset, traits[t].attribute, H5T_NATIVE_INT64, traits[t].count,
                           trait_of(&form, t)));
    return form.meaning ? ovl_h5_put(h, dataset, MEANING, H5T_NATIVE_INT64, 0, &form.meaning)
                        : OVL_OK;
}

bool ovl_form_has(const char *attribute) {
    for (int t = 0; t < OVL_COUNT(traits); t++)
        if (strcmp(attribute, traits[t].attribute) == 0)
            return true;
    return strcmp(attribute, MEANING) == 0;
}

ovl_status ovl_form_read(const ovl_h5 *h, hid_t dataset, ovl_form *form) {
    for (int t = 0; t < OVL_COUNT(traits); t++)
        OVL_TRY(ovl_h5_get(h, dataset, traits[t].attribute, H5T_NATIVE_INT64, traits[t].count,
                           (char *)form + traits[t].offset));
    form->meaning = OVL_PLAIN;
    return H5Aexists(dataset, MEANING) > 0
               ? ovl_h5_get(h, dataset, MEANING, H5T_NATIVE_INT64, 0, &form->meaning)
               : OVL_OK;
}

static bool is_type(int t) {
    return traits[t].offset == offsetof(ovl_form, type);
}

static const char *spell(int t, const ovl_form *form, int axes, char text[TEXT_ROOM]) {
    const int64_t *values = trait_of(form, t);
    if (is_type(t) && ovl_type_name((int)form->type))
        return ovl_type_spelling((ovl_type)form->type, form->meaning);
    for (int i = 0, used = 0; i < (traits[t].count ? axes : 1); i++)
        used += snprintf(text + used, TEXT_ROOM - used, "%s%" PRId64, i ? "x" : "", values[i]);
    return text;
}

ovl_status ovl_form_check(const ovl_h5 *h, hid_t dataset, const char *name,
                          const ovl_field_info *field) {
    ovl_form form = ovl_form_of(field), filed;
    OVL_TRY(ovl_form_read(h, dataset, &filed));
    for (int t = 0; t < OVL_COUNT(traits); t++) {
        const int64_t *ours = trait_of(&form, t), *saved = trait_of(&filed, t);
        char there[TEXT_ROOM], here[TEXT_ROOM];
        OVL_REQUIRE(memcmp(saved, ours, ovl_max(traits[t].count, 1) * sizeof *ours) == 0 &&
                        (!is_type(t) || filed.meaning == form.meaning),
                    "the checkpoint '%s' does not match: its field '%s' has %s %s, and this run's "
                    "has %s; restart with the settings that it was saved with",
                    h->name, name, traits[t].spelling, spell(t, &filed, field->axes, there),
                    spell(t, &form, field->axes, here));
    }
    return OVL_OK;
}
