/* A field's datasets in a checkpoint: the whole of it, and each side of its second frame. */
#ifndef OVL_IO_HDF5_PARTS_H
#define OVL_IO_HDF5_PARTS_H

#include "io/hdf5/calls.h"
#include "io/hdf5/contents.h"

#define OVL_FIELDS_GROUP "/fields"
#define OVL_FRAMES_GROUP "/frames"

typedef enum { OVL_WHOLE_FIELD, OVL_SECOND_FRAME } ovl_portion;

/* Not collective. */
ovl_status ovl_parts_create(const ovl_h5 *h, hid_t file, const ovl_entry *entry,
                            ovl_portion portion);

/* Collective. Saves those cells of the field if `h` is writing, and else loads and checks them. */
ovl_status ovl_parts_move(const ovl_h5 *h, hid_t file, const ovl_contents *contents,
                          const ovl_entry *entry, ovl_portion portion);

/* Collective. The same while the field's frames are swapped. */
ovl_status ovl_parts_move_swapped(const ovl_h5 *h, hid_t file, const ovl_contents *contents,
                                  const ovl_entry *entry, ovl_portion portion);

/* Collective. Compare the field's values with the file's: all, which are checked too, or those of
 * its frame. Ghosts behind walls that were set do not count. */
typedef struct {
    int differs, has_values; /* the second: other than the zeros that it began with */
} ovl_comparison;
ovl_status ovl_parts_compare(const ovl_h5 *h, hid_t file, const ovl_contents *contents,
                             const ovl_entry *entry, ovl_comparison *found);
ovl_status ovl_parts_compare_frame(const ovl_h5 *h, hid_t file, const ovl_contents *contents,
                                   const ovl_entry *entry, ovl_comparison *found);

#endif
