/* Formatting and scanning that the program's locale does not change. */
#ifndef OVL_CORE_TEXT_H
#define OVL_CORE_TEXT_H

#include <stdarg.h>
#include <stddef.h>

/* As vsnprintf and snprintf in the C locale. */
int ovl_vformat(char *text, size_t room, const char *format, va_list arguments);
int ovl_format(char *text, size_t room, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* As strtod in the C locale. */
double ovl_scan_real(const char *text, char **end);

#endif
