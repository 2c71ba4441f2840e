#include "core/text.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    locale_t plain, before;
} locales;

static locales enter(void) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    return (locales){plain, uselocale(plain)};
}

static void leave(locales entered) {
    uselocale(entered.before);
    if (entered.plain)
        freelocale(entered.plain);
}

double ovl_scan_real(const char *text, char **end) {
    locales entered = enter();
    double real = strtod(text, end);
    leave(entered);
    return real;
}

int ovl_vformat(char *text, size_t room, const char *format, va_list arguments) {
    locales entered = enter();
    int length = vsnprintf(text, room, format, arguments);
    leave(entered);
    return length;
}

int ovl_format(char *text, size_t room, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = ovl_vformat(text, room, format, arguments);
    va_end(arguments);
    return length;
}
