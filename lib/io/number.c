#include "io/number.h"

#include <float.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

const char *ovl_number_text(double value, char text[OVL_NUMBER_ROOM]) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL); /* built in, so nothing is allocated */
    locale_t before = uselocale(plain);
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, OVL_NUMBER_ROOM, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    uselocale(before);
    freelocale(plain);
    return text;
}
