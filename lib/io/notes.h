/* A variable's attributes in an input, whatever its format. */
#ifndef OVL_IO_NOTES_H
#define OVL_IO_NOTES_H

#include "io/element.h"

enum { OVL_MOST_NOTED = 15, OVL_NOTE_BYTES = 1024 };

/* Zeros if there is no such attribute. A long text is cut short. */
typedef struct {
    bool exists;
    int count; /* of numbers; 0 if it has anything else, or too many */
    bool floating, single;
    double values[OVL_MOST_NOTED];
    char text[OVL_NOTE_BYTES];
} ovl_note;

typedef struct {
    ovl_status (*read)(const void *variable, const char *name, ovl_note *note);
    const void *variable;
} ovl_notes;

static inline ovl_status ovl_notes_read(const ovl_notes *notes, const char *name, ovl_note *note) {
    *note = (ovl_note){0};
    return notes->read(notes->variable, name, note);
}

#endif
