#include "options.h"

#include "common/basics.h"
#include "common/values.h"
#include "option_table.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

bool list_allows(const list *l, int64_t first, int64_t second) {
    for (int i = 0; i < l->count; i++)
        if (l->items[i][0] == first && l->items[i][1] == second)
            return true;
    return l->count == 0;
}

const list *list_or(const list *l, const list *fallback) {
    return l->count ? l : fallback;
}

static bool parse_number(const option *o, const char *text, int64_t *number) {
    return parse_count(text, number) && *number >= 1 && *number <= o->most;
}

static bool parse_item(const option *o, const char *text, int64_t item[2]) {
    int choice;
    if ((o->kind == SETTINGS || o->kind == SHAPES) && strcmp(text, "auto") == 0)
        return true;
    switch (o->kind) {
    case CHOICES:
        if (!parse_choice(text, o->choices, &choice))
            return false;
        item[0] = o->member == offsetof(options, types) ? (int)chosen_type(choice) : choice;
        return true;
    case SIZES:
        return parse_pair(text, true, item);
    case SHAPES:
        return parse_pair(text, false, item) && item[0] <= o->most && item[1] <= o->most;
    default:
        return parse_number(o, text, item);
    }
}

static bool parse_time(const char *text, double *microseconds) {
    static const struct {
        const char *name;
        double microseconds;
    } units[] = {{"ns", 1e-3}, {"us", 1}, {"ms", 1e3}, {"s", 1e6}};
    if (!take_real(&text, microseconds))
        return false;
    for (int i = 0; i < COUNT(units); i++) {
        if (strcmp(text, units[i].name) == 0) {
            *microseconds *= units[i].microseconds;
            return *microseconds >= 0 && *microseconds <= 1e6;
        }
    }
    return false;
}

static bool parse_value(const option *o, const char *text, void *member) {
    switch (o->kind) {
    case NUMBER:
        return parse_number(o, text, member);
    case AMOUNT:
        return parse_amount(text, member) && *(double *)member <= (double)o->most;
    case TIME:
        return parse_time(text, member);
    case CHOICE:
        return parse_choice(text, o->choices, member);
    default:
        return parse_item(o, text, member);
    }
}

static ovl_status take(const option *o, const char *text, void *member) {
    if (parse_value(o, text, member))
        return OVL_OK;
    if (o->kind == TIME)
        return REFUSE("%s takes a time up to 1 s with its unit, such as 5us, not '%s'", o->name,
                      text);
    char shown[OPTION_TEXT_BYTES], range[OPTION_TEXT_BYTES] = "";
    if (o->most)
        snprintf(range, sizeof range, " from %d to %" PRId64, o->kind != AMOUNT, o->most);
    return REFUSE("%s takes %s%s, not '%s'", o->name, option_value(o, shown), range, text);
}

/* Cuts up the text. */
static ovl_status take_list(const option *o, char *text, list *l) {
    for (*l = (list){0}; text; l->count++) {
        if (l->count == MOST_ITEMS)
            return REFUSE("%s takes at most %d values", o->name, MOST_ITEMS);
        TRY(take(o, strsep(&text, ","), l->items[l->count]));
    }
    return OVL_OK;
}

/* Takes the option at **words, and moves on to its value if that is the next word. */
static ovl_status parse_one(char ***words, options *all) {
    const option *o = option_find(**words);
    if (!o)
        return word_refuse_unknown(**words);
    if (all->section < SECTIONS && !(o->sections >> all->section & 1))
        return REFUSE("%s does not apply to the section %s", o->name, section_name(all->section));
    void *member = (char *)all + o->member;
    if (o->kind == FLAG)
        return word_take_flag(**words, o->name, member);
    char shown[OPTION_TEXT_BYTES], *text;
    TRY(word_take_value(words, o->name, option_value(o, shown), option_find((*words)[1]), &text));
    TRY(word_check_repeat(*words + 1, o->name, text, o->name));
    return o->kind >= CHOICES ? take_list(o, text, member) : take(o, text, member);
}

static ovl_status check(const options *o) {
    if (o->section == SECTIONS)
        return REFUSE("the first word must be a section: rules, pass, exchange or targets");
    for (int i = 0; i < o->bytes.count; i++)
        if (o->bytes.items[i][0] % sizeof(float))
            return REFUSE("--bytes takes multiples of 4, not %" PRId64, o->bytes.items[i][0]);
    return OVL_OK;
}

ovl_status options_parse(char **words, options *o) {
    *o = (options){.section = SECTIONS, .repeats = 3};
    if (*words && **words != '-' && !parse_choice(*words++, section_name, &o->section))
        return check(o);
    for (; *words; words++)
        TRY(parse_one(&words, o));
    o->loopback |= o->delay_us > 0 || o->section == PASS || o->section == EXCHANGE;
    return o->help || o->version ? OVL_OK : check(o);
}
