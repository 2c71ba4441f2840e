#include "io/number.h"

#include "core/arithmetic.h"

#include <float.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

const char *ovl_number_text(double value, char text[OVL_NUMBER_ROOM]) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL); /* built in, so nothing is allocated */
    locale_t before = uselocale(plain);
    fenv_t rounding = ovl_arithmetic_enter();
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, OVL_NUMBER_ROOM, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    ovl_arithmetic_leave(&rounding);
    uselocale(before);
    freelocale(plain);
    return text;
}
