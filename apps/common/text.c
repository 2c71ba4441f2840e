#include "common/text.h"

#include "common/util.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Each rank reads the file, so a pipe will not do. */
ovl_status text_read(app_text *text, const char *path) {
    *text = (app_text){0};
    struct stat entry;
    if (stat(path, &entry) == 0 && !S_ISREG(entry.st_mode))
        return REFUSE("'%s' is not a regular file", path);
    FILE *file = fopen(path, "r");
    if (!file)
        return REFUSE("cannot open '%s': %s", path, strerror(errno));
    ssize_t length = getdelim(&text->bytes, &(size_t){0}, 0, file);
    int cause = length < 0 && !feof(file) ? errno : 0;
    fclose(file);
    if (cause)
        return ovl_error_set(OVL_ERR_IO, "cannot read '%s': %s", path, strerror(cause));
    if (length > 0 && !text->bytes[length - 1])
        return REFUSE(
            "'%s' has zero bytes, so it is UTF-16 or no text at all; save it as UTF-8 text", path);
    if (length > 0)
        text->next = text->bytes + (strncmp(text->bytes, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0);
    return OVL_OK;
}

bool text_is_plain(const char *path) {
    struct stat entry;
    FILE *file = stat(path, &entry) == 0 && S_ISREG(entry.st_mode) ? fopen(path, "r") : NULL;
    if (!file)
        return false;
    unsigned char head[512] = {0};
    size_t bytes = fread(head, 1, sizeof head, file);
    fclose(file);
    if (memcmp(head, "\xff\xfe", 2) == 0 || memcmp(head, "\xfe\xff", 2) == 0)
        return true;
    for (size_t i = 0; i < bytes; i++)
        if (head[i] < ' ' && !isspace(head[i]))
            return false;
    return true;
}

char *text_line(app_text *text) {
    char *line = text->next;
    if (!line || !*line)
        return NULL;
    char *end = line + strcspn(line, "\r\n");
    text->next = end + (*end != 0) + (*end == '\r' && end[1] == '\n');
    *end = 0;
    text->line++;
    return line;
}
