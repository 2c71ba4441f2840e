#include "core/settings.h"

#include "core/text.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *ovl_setting_text(const char *variable) {
    const char *text = getenv(variable);
    return text && *text ? text : NULL;
}

static const char *decided(const char *variable) {
    const char *text = ovl_setting_text(variable);
    return text && strcmp(text, "auto") != 0 ? text : NULL;
}

/* Reads the digits at *text and moves past them; -1 if there are none, or too many for an int. */
static int take_number(const char **text) {
    if (!isdigit((unsigned char)**text))
        return -1;
    char *end;
    long long number = strtoll(*text, &end, 10);
    *text = end;
    return number > INT_MAX ? -1 : (int)number;
}

ovl_status ovl_setting_choice(const char *variable, const char *(*name_of)(int), const char *member,
                              int *choice) {
    OVL_REQUIRE(name_of(*choice), "`%s` is %d, which is none of its values", member, *choice);
    const char *text = decided(variable);
    if (*choice || !text)
        return OVL_OK;
    char known[128] = "";
    for (int i = 0; name_of(i); i++) {
        if (strcmp(text, name_of(i)) == 0) {
            *choice = i;
            return OVL_OK;
        }
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "", name_of(i));
    }
    return OVL_FAIL(OVL_ERR_ARGUMENT, "%s is '%s'; use one of %s", variable, text, known);
}

ovl_status ovl_setting_number(const char *variable, int64_t least, int64_t *number) {
    const char *text = decided(variable), *rest = text;
    if (!text)
        return OVL_OK;
    int read = take_number(&rest);
    OVL_REQUIRE(read >= least && !*rest, "%s is '%s'; use auto or a whole number from %d", variable,
                text, (int)least);
    *number = read;
    return OVL_OK;
}

ovl_status ovl_setting_amount(const char *variable, const char *hint, double *amount) {
    const char *text = decided(variable);
    if (!text)
        return OVL_OK;
    char *rest;
    double read = ovl_scan_real(text, &rest);
    OVL_REQUIRE(isdigit((unsigned char)*text) && !strpbrk(text, "xX") && !*rest && isfinite(read),
                "%s is '%s'; use %s", variable, text, hint);
    *amount = read;
    return OVL_OK;
}

ovl_status ovl_setting_seconds(const char *variable, double *seconds) {
    return ovl_setting_amount(variable, "seconds, as in 10 or 0.5", seconds);
}

ovl_status ovl_setting_switch(const char *variable, bool *on) {
    const char *text = decided(variable);
    if (!text)
        return OVL_OK;
    OVL_REQUIRE(strcmp(text, "0") == 0 || strcmp(text, "1") == 0, "%s is '%s'; use 0 or 1",
                variable, text);
    *on = *text == '1';
    return OVL_OK;
}

ovl_status ovl_setting_tristate(const char *variable, const char *member, ovl_switch *choice) {
    OVL_REQUIRE((unsigned)*choice <= OVL_SWITCH_OFF, "`%s` is %d, which is no ovl_switch", member,
                *choice);
    if (*choice || !decided(variable))
        return OVL_OK;
    bool on = false;
    OVL_TRY(ovl_setting_switch(variable, &on));
    *choice = on ? OVL_SWITCH_ON : OVL_SWITCH_OFF;
    return OVL_OK;
}

/* Reads up to `most` numbers from 1, with an x between them. Returns how many; 0 for a bad text. */
static int take_product(const char *text, int most, int *factors) {
    for (int i = 0; i < most; i++) {
        factors[i] = take_number(&text);
        if (factors[i] < 1)
            break;
        if (!*text)
            return i + 1;
        if (tolower((unsigned char)*text++) != 'x')
            break;
    }
    return 0;
}

ovl_status ovl_setting_layout(const char *variable, int layout[OVL_AXES]) {
    const char *text = decided(variable);
    OVL_REQUIRE(!text || take_product(text, OVL_AXES, layout),
                "%s is '%s'; use auto or ranks along each axis, as in 2x4", variable, text);
    return OVL_OK;
}

ovl_status ovl_setting_shape(const char *variable, int shape[2]) {
    const char *text = decided(variable);
    OVL_REQUIRE(!text || take_product(text, 2, shape) == 2,
                "%s is '%s'; use auto or a lane's cells and a warp's steps, as in 8x4", variable,
                text);
    return OVL_OK;
}
