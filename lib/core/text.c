#include "core/text.h"

#include <locale.h>
#include <stdio.h>

int ovl_vformat(char *text, size_t room, const char *format, va_list arguments) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), before = uselocale(plain);
    int length = vsnprintf(text, room, format, arguments);
    uselocale(before);
    if (plain)
        freelocale(plain);
    return length;
}

int ovl_format(char *text, size_t room, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = ovl_vformat(text, room, format, arguments);
    va_end(arguments);
    return length;
}
