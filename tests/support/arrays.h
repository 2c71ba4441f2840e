/* Grids and fields of all kinds for the tests, and a walk over their elements. */
#ifndef TESTS_ARRAYS_H
#define TESTS_ARRAYS_H

#include "harness.h"

/* Fewer rounds where ranks take turns on a GPU; and with TEST_QUICK, on many ranks. */
int rounds(int on_the_cpu);

enum { MOST_RANKS = 9 };

typedef struct {
    ovl_grid_config config;
    int64_t cuts[OVL_AXES][MOST_RANKS + 1];
} drawn_grid;

/* Tiles have at least `thinnest` cells along each axis. */
void draw_grid(drawn_grid *grid, int axes, int thinnest);
ovl_field_config draw_field(int axes, int widest, bool numbers);
ovl_box draw_box(const ovl_box *within);

/* Who allocates, and for a wrapped array how it lies. Gaps differ among the ranks. An aligned
 * array has the tile's first cell of each row at a multiple of 256 bytes. */
typedef enum { LIBRARYS, DENSE, PADDED, SHUFFLED, ALIGNED } memory;

typedef struct {
    ovl_field *field;
    ovl_field_config config;
    ovl_field_info info;
    ovl_field *store; /* a row of bytes on this rank alone, in which a wrapped array lies */
    int64_t start, bytes;
} array;

array open_array(ovl_grid *grid, ovl_field_config config, memory how);
void close_array(array *a);

/* Copy all stored elements from or to a dense array. A wrapped one is reached through its store,
 * with the tests' own arithmetic, and reading it checks that its gaps are untouched. */
void write_array(const array *a, const char *elements);
char *read_array(const array *a);
void expect_elements(const array *a, const char *wanted);

/* Collective. */
void gather_boxes(const ovl_box *mine, ovl_box all[MOST_RANKS]);

typedef struct {
    ovl_box box;
    int components, component;
    int64_t cell[OVL_AXES], index;
    bool done;
} place;

/* In the order of a dense array. */
place first_place(const ovl_box *box, int components);
void next_place(place *p);

int64_t elements_in(const ovl_box *box, int components);
bool is_inside(const ovl_box *box, const int64_t cell[OVL_AXES]);

/* Random bits for an element. */
uint64_t code_of(uint64_t seed, const int64_t cell[OVL_AXES], int component);

#endif
