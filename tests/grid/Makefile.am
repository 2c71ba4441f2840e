tests += $(call unit,arithmetic)

test_programs += tests/grid/arithmetic
tests_grid_arithmetic_LDADD = $(with_internals)
