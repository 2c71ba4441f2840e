/* Arrays of integers with an initialiser, such as the directions of a lattice. */
#include "rule/values.h"

enum { MOST_ELEMENTS = 4096 };

static bool is_braced(const ovl_node *node) {
    return node->kind == OVL_NODE_LIST && ovl_lexeme_is(node->first, "{");
}

/* A list has a brace for each part, or else is all elements. Those that it leaves out stay 0. */
/* NOLINTNEXTLINE(misc-no-recursion): once for each subscript */
static bool fill(const ovl_variable *array, int subscript, const ovl_node *list, int *values) {
    if (!is_braced(list) || list->designates || subscript == array->subscripts)
        return false;
    bool nested = list->a && is_braced(list->a);
    long long stride = nested ? ovl_array_elements(array, subscript + 1) : 1, at = 0;
    for (const ovl_node *part = list->a; part; part = part->next, at += stride) {
        ovl_value value = ovl_value_store(ovl_value_of(part->is.value), array);
        if (at == ovl_array_elements(array, subscript) ||
            !(nested ? fill(array, subscript + 1, part, values + at)
                     : part->is.known && ovl_value_is_known(value)))
            return false;
        if (!nested)
            values[at] = value.least;
    }
    return true;
}

long long ovl_array_elements(const ovl_variable *array, int subscript) {
    long long elements = 1;
    for (int s = subscript; s < array->subscripts; s++)
        elements *=
            array->lengths[s] > 0 && array->lengths[s] <= MOST_ELEMENTS ? array->lengths[s] : 0;
    return elements;
}

void ovl_table_read(ovl_parser *p, ovl_variable *array, const ovl_node *initialiser) {
    if (p->lost || !is_braced(initialiser) || initialiser->designates || !initialiser->a ||
        !ovl_number_is_integer(&array->is) || array->is_pointer)
        return;
    bool counted = array->is_unsized && (array->subscripts == 1 || is_braced(initialiser->a));
    for (const ovl_node *part = initialiser->a; part && counted; part = part->next)
        array->lengths[0]++;
    long long elements = ovl_array_elements(array, 0);
    int *values = elements && elements <= MOST_ELEMENTS
                      ? ovl_parser_allocate(p, (elements + 1) / 2 * 2 * sizeof *values)
                      : NULL;
    if (values && fill(array, 0, initialiser, values))
        array->values = values;
}
