#include "io/catalogue.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LISTED = 12, LIST_ROOM = 1536 };

/* From the least likely to be the data on. */
typedef enum { TEXT, GRID, LINE, ARRAY } standing;

/* Whether a list has the word, with a blank on each side. */
static bool has_word(const char *list, const char *word) {
    size_t length = strlen(word);
    for (const char *at = list; length && at && (at = strcasestr(at, word)); at++)
        if (at > list && at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

static const char *last_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool names_the_grid(const char *name) {
    const char *ending = strrchr(name, '_');
    return has_word(" area cell_area cell_volume areacella areacello lat lon latitude longitude "
                    "grid_latitude grid_longitude projection_x_coordinate projection_y_coordinate ",
                    name) ||
           (ending && has_word(" _bnds _bounds ", ending));
}

ovl_status ovl_catalogue_mention(ovl_catalogue *catalogue, const ovl_notes *notes) {
    static const char *const attributes[] = {"coordinates", "bounds", "climatology",
                                             "cell_measures", "grid_mapping"};
    for (int i = 0; i < OVL_COUNT(attributes); i++) {
        ovl_note note;
        OVL_TRY(ovl_notes_read(notes, attributes[i], &note));
        char *longer, *before = catalogue->mentioned;
        if (!*note.text)
            continue;
        OVL_TRY(OVL_ALLOCATED(asprintf(&longer, "%s%s ", before ? before : " ", note.text) >= 0));
        free(before);
        catalogue->mentioned = longer;
    }
    return OVL_OK;
}

ovl_status ovl_catalogue_add(ovl_catalogue *catalogue, ovl_listing listing,
                             const ovl_notes *notes) {
    ovl_note meaning, units;
    OVL_TRY(ovl_catalogue_mention(catalogue, notes));
    OVL_TRY(ovl_notes_read(notes, "standard_name", &meaning));
    OVL_TRY(ovl_notes_read(notes, "units", &units));
    listing.describes_grid |=
        has_word(" degrees_north degree_north degrees_east degree_east ", units.text) ||
        names_the_grid(meaning.text) || names_the_grid(last_name(listing.path));
    ovl_listing *longer = realloc(catalogue->listings, (catalogue->count + 1) * sizeof listing);
    OVL_TRY(OVL_ALLOCATED(longer));
    catalogue->listings = longer;
    OVL_TRY(OVL_ALLOCATED(listing.path = strdup(listing.path)));
    longer[catalogue->count++] = listing;
    return OVL_OK;
}

void ovl_catalogue_free(ovl_catalogue *catalogue) {
    for (int i = 0; i < catalogue->count; i++)
        free((char *)catalogue->listings[i].path);
    free(catalogue->listings);
    free(catalogue->mentioned);
    *catalogue = (ovl_catalogue){0};
}

static standing standing_of(const ovl_catalogue *catalogue, const ovl_listing *listing) {
    if (listing->is_text)
        return TEXT;
    if (listing->describes_grid || has_word(catalogue->mentioned, last_name(listing->path)))
        return GRID;
    return listing->long_axes < 2 ? LINE : ARRAY;
}

/* Of those of at least that standing. Returns how many there are. */
static int list(const ovl_catalogue *catalogue, standing least, char text[LIST_ROOM],
                const ovl_listing **first) {
    int count = 0;
    *text = 0;
    for (const ovl_listing *l = catalogue->listings; l < catalogue->listings + catalogue->count;
         l++) {
        if (standing_of(catalogue, l) < least)
            continue;
        *first = count++ ? *first : l;
        size_t used = strlen(text);
        if (count <= MOST_LISTED + 1)
            snprintf(text + used, LIST_ROOM - used, "%s%.100s", used ? ", " : "",
                     count > MOST_LISTED ? "..." : l->path);
    }
    return count;
}

ovl_status ovl_catalogue_choose(const ovl_catalogue *catalogue, const ovl_input *in,
                                const ovl_listing **chosen) {
    OVL_REQUIRE(catalogue->count, "'%s' has no dataset; %s", in->name,
                catalogue->has_links ? "it has links to other files, so name one of those"
                                     : "save the grid's values in it");
    char names[LIST_ROOM];
    standing best = ARRAY;
    int count;
    while (!(count = list(catalogue, best, names, chosen)))
        best--;
    OVL_REQUIRE(count == 1 && best != GRID, "'%s' has %s (%s); pick one, as in '%s:%s'", in->name,
                best == ARRAY  ? "several datasets of two axes or more"
                : best == GRID ? "no data beside its coordinates, bounds and cell areas"
                               : "several datasets, but none of two axes",
                names, in->path, (*chosen)->path);
    return OVL_OK;
}

ovl_status ovl_catalogue_refuse(const ovl_catalogue *catalogue, const ovl_input *in) {
    OVL_REQUIRE(!strchr(in->dataset, '['),
                "'%s' has no dataset '%s'; an index is a whole number or a lone colon, as in "
                "NAME[0,:,:]",
                in->path, in->dataset);
    char names[LIST_ROOM];
    const ovl_listing *first = NULL;
    int count = list(catalogue, TEXT, names, &first);
    return OVL_FAIL(OVL_ERR_ARGUMENT, "'%s' has no dataset '%s'; %s%s", in->path, in->dataset,
                    count ? "pick one of " : "it has none at all", names);
}
