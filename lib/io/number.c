#include "io/number.h"

#include "core/arithmetic.h"
#include "core/text.h"

#include <float.h>

const char *ovl_number_text(double value, char text[OVL_NUMBER_ROOM]) {
    fenv_t rounding = ovl_arithmetic_enter();
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        ovl_format(text, OVL_NUMBER_ROOM, "%.*g", digits, value);
        if (ovl_scan_real(text, NULL) == value)
            break;
    }
    ovl_arithmetic_leave(&rounding);
    return text;
}
