/* Numbers as text, whatever locale the program has set. */
#ifndef OVL_IO_NUMBER_H
#define OVL_IO_NUMBER_H

/* With a point, and enough digits to read back as the same double. */
enum { OVL_NUMBER_ROOM = 32 };
const char *ovl_number_text(double value, char text[OVL_NUMBER_ROOM]);

#endif
