#include "common/phases.h"
#include "common/json.h"

#include <math.h>
#include <stdio.h>

#define ROW(name)                                                                                  \
    { #name, offsetof(ovl_timers_report, name) }

static const struct {
    const char *name;
    size_t offset;
} rows[] = {ROW(span), ROW(pack),   ROW(transfer),  ROW(unpack),   ROW(edges), ROW(interior),
            ROW(wait), ROW(reduce), ROW(exchanges), ROW(messages), ROW(bytes)};

enum { ROWS = sizeof rows / sizeof *rows, TIMES = 8 };

static ovl_spread spread_of(const ovl_timers_report *timers, int row) {
    return *(const ovl_spread *)((const char *)timers + rows[row].offset);
}

void phases_print_text(const ovl_timers_report *timers) {
    printf("%-10s %12s %12s %12s\n", "timers", "min", "mean", "max");
    for (int i = 0; i < ROWS; i++) {
        ovl_spread s = spread_of(timers, i);
        int digits = i < TIMES ? 6 : 0;
        printf("%-10s %12.*f %12.*f %12.*f%s\n", rows[i].name, digits, s.min, digits, s.mean,
               digits, s.max, i < TIMES ? " s" : "");
    }
    if (!isnan(timers->hidden))
        printf("hidden     %.0f%% of the exchange\n", 100 * timers->hidden);
}

void phases_print_json(const ovl_timers_report *timers) {
    json_open("timers", '{');
    for (int i = 0; i < ROWS; i++) {
        ovl_spread s = spread_of(timers, i);
        json_open(rows[i].name, '{');
        json_number("min", s.min, 15);
        json_number("mean", s.mean, 15);
        json_number("max", s.max, 15);
        json_close('}');
    }
    json_number("hidden", timers->hidden, 9);
    json_close('}');
}
