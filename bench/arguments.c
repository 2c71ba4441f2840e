#include "arguments.h"

#include <limits.h>
#include <string.h>

static bool parse_depth(const char *text, int *depth) {
    int64_t count = AUTOMATIC_DEPTH;
    if (strcmp(text, "auto") != 0 && !(parse_count(text, &count) && count > 0 && count <= INT_MAX))
        return false;
    *depth = (int)count;
    return true;
}

bool parse_depths(char *text, list *depths) {
    for (depths->count = 0; text && depths->count < MOST_ITEMS; depths->count++)
        if (!parse_depth(strsep(&text, ","), &depths->items[depths->count]))
            return false;
    return !text;
}

bool parse_names(char *text, const char *(*name_of)(int), list *choices) {
    for (choices->count = 0; text && choices->count < MOST_ITEMS; choices->count++)
        if (!parse_choice(strsep(&text, ","), name_of, &choices->items[choices->count]))
            return false;
    return !text;
}

bool list_allows(const list *choices, int item) {
    for (int i = 0; i < choices->count; i++)
        if (choices->items[i] == item)
            return true;
    return choices->count == 0;
}
