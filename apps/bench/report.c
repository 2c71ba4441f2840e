#include "report.h"
#include "common/json.h"
#include "common/values.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = 4096, DIGITS = 6 };

typedef struct {
    char text[LINE_BYTES];
} line;

static const bench *reported;
static int rows, exit_status;
static line last_headings;
static struct row {
    bool begun; /* its JSON object */
    line headings, rule, cells, notes;
} row;

__attribute__((format(printf, 2, 3))) static void append(line *l, const char *format, ...) {
    size_t used = strlen(l->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(l->text + used, LINE_BYTES - used, format, arguments);
    va_end(arguments);
}

static void begin_json(const bench *b) {
    const ovl_context_info *c = &b->info;
    json_open(NULL, '{');
    json_text("section", section_name(b->options.section));
    json_text("version", ovl_version());
    json_text("device", ovl_device_name(c->device));
    json_text("model", c->model);
    json_count("ranks", c->ranks);
    json_count("gpus", c->gpus);
    json_count("threads", c->threads);
    json_truth("shared_gpus", c->shared_gpus);
    if (!b->options.plan) {
        json_count("repeats", b->options.repeats);
        json_number("copy_bytes_per_s", b->copy_rate > 0 ? b->copy_rate : NAN, DIGITS);
    }
    json_open("rows", '[');
}

/* Whether this rank prints JSON. If so, the row's object is then open. */
static bool in_json(void) {
    if (!reported->options.json || reported->info.rank)
        return false;
    if (!rows && !row.begun)
        begin_json(reported);
    if (!row.begun)
        json_open(NULL, '{');
    row.begun = true;
    return true;
}

/* Returns whether the value is left to print in JSON. A null cell is unknown. */
static bool add(const char *key, const char *heading, const char *cell) {
    if (heading) {
        append(&row.headings, "| %s ", heading);
        append(&row.rule, "|---");
        append(&row.cells, "| %s ", cell ? cell : "");
    }
    if (!key || !in_json())
        return false;
    if (!cell)
        json_null(key);
    return cell;
}

void report_text(const char *key, const char *heading, const char *text) {
    if (add(key, heading, text))
        json_text(key, text);
}

void report_flag(const char *key, const char *heading, bool flag) {
    if (add(key, heading, flag ? "yes" : "no"))
        json_truth(key, flag);
}

void report_count(const char *key, const char *heading, int64_t count) {
    line cell = {0};
    append(&cell, "%" PRId64, count);
    if (add(key, heading, count > 0 ? cell.text : NULL))
        json_count(key, count);
}

void report_size(const char *key, const char *heading, const int64_t size[OVL_AXES]) {
    if (add(key, heading, size[0] > 0 ? COUNTS_TEXT(size) : NULL))
        json_counts(key, size, axes_of(size));
}

/* For four digits in all, with no exponent. */
static int decimals(double figure) {
    return figure >= 1000 ? 0 : figure >= 100 ? 1 : figure >= 10 ? 2 : figure >= 0.01 ? 3 : 6;
}

void report_figure(const char *key, const char *heading, double figure) {
    line cell = {0};
    append(&cell, "%.*f", decimals(figure), figure);
    if (add(key, heading, isfinite(figure) && figure > 0 ? cell.text : NULL))
        json_number(key, figure, DIGITS);
}

void report_timing(const char *key, const char *heading, const timing *t) {
    line name = {0}, cell = {0};
    double least = 1e6 * t->least, most = 1e6 * t->most;
    report_figure(key, heading, 1e6 * t->median);
    append(&name, "%s_range", key);
    append(&cell, "%.*f-%.*f", decimals(least), least, decimals(most), most);
    if (!add(name.text, heading ? "range" : NULL, t->count ? cell.text : NULL))
        return;
    json_open(name.text, '[');
    json_number(NULL, least, DIGITS);
    json_number(NULL, most, DIGITS);
    json_close(']');
}

void report_note(const char *note) {
    append(&row.notes, "%s%.*s", *row.notes.text ? "; " : "", (int)strcspn(note, "\n|"), note);
}

static void print_head(const bench *b) {
    const ovl_context_info *c = &b->info;
    printf("%s; ranks: %d; %s: %d.\n", c->model, c->ranks, c->gpus ? "GPUs" : "threads a rank",
           c->gpus ? c->gpus : c->threads);
    if (b->copy_rate > 0)
        printf("Copies %.1f GB/s, read plus written. ", b->copy_rate / 1e9);
    if (!b->options.plan)
        printf("Runs for each median: %d.\n", (int)b->options.repeats);
    if (c->shared_gpus)
        printf("The ranks share a GPU, so the timings mean nothing.\n");
}

static void print_row(const bench *b) {
    if (in_json()) {
        json_close('}');
        return;
    }
    if (!rows)
        print_head(b);
    if (strcmp(row.headings.text, last_headings.text) != 0)
        printf("\n%s| notes |\n%s|---|\n", row.headings.text, row.rule.text);
    printf("%s| %s |\n", row.cells.text, row.notes.text);
    last_headings = row.headings;
}

static void report_connection(const bench *b) {
    double delay = b->info.delay * 1e6, bandwidth = b->info.bandwidth / 1e9;
    const char *transport = ovl_transport_name(b->info.transport);
    line link = {0}, label = {0};
    report_text("transport", NULL, transport);
    report_flag("loopback", NULL, b->info.loopback);
    if (in_json())
        json_simulated(&b->info);
    append(&link, "%s%s", transport, b->info.ranks == 1 ? " loop-back" : "");
    append(&label, "simulated, with ");
    if (delay > 0)
        append(&label, "a delay of %g us%s", delay, bandwidth > 0 ? " and " : "");
    if (bandwidth > 0)
        append(&label, "a link of %g GB/s", bandwidth);
    if (b->info.ranks > 1 || b->info.loopback)
        report_note(link.text);
    if (is_simulated(&b->info))
        report_note(label.text);
}

void report_row(ovl_status status, bool optional) {
    bool skipped = optional && status == OVL_ERR_MEMORY, failed = status && !skipped;
    line note = {0};
    report_connection(reported);
    report_flag("skipped", NULL, skipped);
    report_text("error", NULL, status ? ovl_error_message() : NULL);
    append(&note, "%s: %s", skipped ? "skipped" : "FAILED", ovl_error_message());
    if (status)
        report_note(note.text);
    if (failed && exit_status != EXIT_FAILURE)
        exit_status = exit_status_of(status);
    if (reported->info.rank == 0)
        print_row(reported);
    fflush(stdout);
    if (reported->info.rank == 0 && failed)
        fprintf(stderr, "overlap-bench: row %d: %s\n", rows + 1, ovl_error_message());
    rows++;
    row = (struct row){0};
}

void report_open(const bench *b) {
    reported = b;
}

int report_rows(void) {
    return rows;
}

int report_close(void) {
    if (rows && reported->info.rank == 0 && reported->options.json) {
        json_close(']');
        json_close('}');
    }
    return exit_status;
}
