#include "comm/group.h"
#include "core/hash.h"
#include "core/text.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

enum { SHOWN_BEFORE = 60, SHOWN = 100, PIECE_BYTES = 4096 };

typedef struct {
    char text[SHOWN + 64];
} spelling;

ovl_fact ovl_fact_real(const char *name, double value) {
    ovl_fact fact = {name, .form = OVL_AS_REAL};
    memcpy(&fact.value, &value, sizeof value);
    return fact;
}

ovl_fact ovl_fact_word(const char *name, int64_t value, const char *word) {
    return (ovl_fact){name, value, OVL_AS_WORD, word};
}

ovl_fact ovl_fact_switch(const char *name, ovl_switch value) {
    return ovl_fact_word(name, value, !value ? "auto" : value == OVL_SWITCH_ON ? "on" : "off");
}

static ovl_fact list(const char *name, ovl_fact_form form, const void *data, size_t bytes) {
    return (ovl_fact){name, (int64_t)ovl_hash_bytes(0, data, bytes), form, data, bytes};
}

ovl_fact ovl_fact_text(const char *name, const char *text) {
    return list(name, OVL_AS_TEXT, text, strlen(text));
}

ovl_fact ovl_fact_numbers(const char *name, const int64_t *values, int64_t count) {
    return list(name, OVL_AS_NUMBERS, values, count * sizeof *values);
}

ovl_fact ovl_fact_reals(const char *name, const double *values, int64_t count) {
    return list(name, OVL_AS_REALS, values, count * sizeof *values);
}

/* The part of a line around a byte. */
static void spell_text(const char *text, size_t at, spelling *s) {
    size_t start = at;
    while (start && text[start - 1] != '\n' && at - start < SHOWN_BEFORE)
        start--;
    size_t length = strcspn(text + start, "\n"), shown = length < SHOWN ? length : SHOWN;
    ovl_format(s->text, sizeof s->text, "'%s%.*s%s'", start ? "..." : "", (int)shown, text + start,
               text[start + shown] ? "..." : "");
}

static spelling spell(const ovl_fact *fact, size_t at, int digits) {
    spelling s = {""};
    union {
        int64_t number;
        double real;
    } value = {fact->value};
    if (fact->form == OVL_AS_NUMBERS || fact->form == OVL_AS_REALS)
        memcpy(&value, (const char *)fact->data + at - at % sizeof value, sizeof value);
    if (fact->form == OVL_AS_TEXT)
        spell_text(fact->data, at, &s);
    else if (fact->form == OVL_AS_REAL || fact->form == OVL_AS_REALS)
        ovl_format(s.text, sizeof s.text, "%.*g", digits, value.real);
    else if (fact->form == OVL_AS_WORD)
        ovl_format(s.text, sizeof s.text, "%s", (const char *)fact->data);
    else if (fact->form == OVL_AS_TRUTH)
        ovl_format(s.text, sizeof s.text, "%s", value.number ? "true" : "false");
    else if (fact->form == OVL_AS_FIELD)
        ovl_format(s.text, sizeof s.text, "field %" PRId64 " (counted from 1 as created)",
                   value.number);
    else
        ovl_format(s.text, sizeof s.text, "%" PRId64, value.number);
    return s;
}

static ovl_status find_dissenter(const ovl_group *group, const ovl_fact *fact, int *rank) {
    int64_t first = fact->value;
    OVL_TRY(ovl_group_broadcast(group, &first, sizeof first, 0));
    *rank = fact->value == first ? group->size : group->rank;
    return ovl_group_reduce(group, rank, 1, MPI_INT, MPI_MIN);
}

/* The first byte in which a rank's list differs from rank 0's. Zeros follow the end of each. */
static ovl_status find_byte(const ovl_group *group, const ovl_fact *fact, int rank, size_t *at) {
    for (size_t same = PIECE_BYTES; same == PIECE_BYTES; *at += same) {
        char ours[PIECE_BYTES] = "", first[PIECE_BYTES];
        size_t left = fact->bytes > *at ? fact->bytes - *at : 0;
        if (left)
            memcpy(ours, (const char *)fact->data + *at, left < sizeof ours ? left : sizeof ours);
        OVL_TRY(ovl_group_broadcast(group, memcpy(first, ours, sizeof ours), sizeof first, 0));
        for (same = 0; same < sizeof ours && same <= left && ours[same] == first[same];)
            same++;
        OVL_TRY(ovl_group_broadcast(group, &same, sizeof same, rank));
    }
    *at = *at < fact->bytes ? *at : fact->bytes ? fact->bytes - (fact->form != OVL_AS_TEXT) : 0;
    return OVL_OK;
}

static ovl_status explain(const ovl_group *group, const ovl_fact *fact) {
    int rank;
    size_t at = 0;
    OVL_TRY(find_dissenter(group, fact, &rank));
    if (fact->form >= OVL_AS_TEXT)
        OVL_TRY(find_byte(group, fact, rank, &at));
    spelling shown[2]; /* reals get all their digits only where fewer would look alike */
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        for (int i = 0; i < 2; i++) {
            shown[i] = spell(fact, at, digits);
            OVL_TRY(ovl_group_broadcast(group, &shown[i], sizeof *shown, i * rank));
        }
        if (strcmp(shown[0].text, shown[1].text) != 0)
            break;
    }
    char place[32] = "";
    if (fact->form > OVL_AS_TEXT)
        ovl_format(place, sizeof place, ", at index %zu", at / sizeof(int64_t));
    return OVL_FAIL(OVL_ERR_ARGUMENT,
                    "the ranks disagree on %s%s: rank 0 has %s, and rank %d has %s; give all of "
                    "them the same settings",
                    fact->name, place, shown[0].text, rank, shown[1].text);
}

enum { FACTS_AT_ONCE = 16 };

static ovl_status match_some(const ovl_group *group, const ovl_fact *facts, int count) {
    int64_t least[FACTS_AT_ONCE][2]; /* of the value and of its complement */
    for (int i = 0; i < count; i++) {
        least[i][0] = facts[i].value;
        least[i][1] = ~facts[i].value;
    }
    OVL_TRY(ovl_group_reduce(group, least, 2 * count, MPI_INT64_T, MPI_MIN));
    for (int i = 0; i < count; i++)
        if (least[i][0] != ~least[i][1])
            return explain(group, &facts[i]);
    return OVL_OK;
}

ovl_status ovl_group_match(const ovl_group *group, const ovl_fact *facts, int count) {
    for (int first = 0; first < count; first += FACTS_AT_ONCE)
        OVL_TRY(match_some(group, facts + first, (int)ovl_min(count - first, FACTS_AT_ONCE)));
    return OVL_OK;
}
