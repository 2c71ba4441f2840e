#ifndef APP_JSON_H
#define APP_JSON_H

/* Prints any bytes as a JSON string in ASCII, or null. A byte that is not UTF-8 becomes U+FFFD. */
void json_print_text(const char *text);

#endif
