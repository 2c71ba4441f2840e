#include "report.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = 4096, VALUE_BYTES = 1024 };

typedef struct {
    char text[LINE_BYTES];
} line;

static const bench *reported;
static int rows, exit_status;
static line last_headings;
static struct row { line json, headings, rule, cells, notes; } row;

__attribute__((format(printf, 2, 3))) static void append(line *l, const char *format, ...) {
    size_t used = strlen(l->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(l->text + used, LINE_BYTES - used, format, arguments);
    va_end(arguments);
}

/* Null values are unknown. */
static void add(const char *key, const char *heading, const char *json, const char *cell) {
    append(&row.json, "%s\"%s\": %s", *row.json.text ? ", " : "", key, json ? json : "null");
    if (!heading)
        return;
    append(&row.headings, "| %s ", heading);
    append(&row.rule, "|---");
    append(&row.cells, "| %s ", cell ? cell : "");
}

static line quoted(const char *text) {
    line l = {"\""};
    for (const char *c = text; *c && c < text + VALUE_BYTES; c++)
        append(&l, *c == '"' || *c == '\\' ? "\\%c" : "%c", *c < ' ' || *c > '~' ? ' ' : *c);
    append(&l, "\"");
    return l;
}

void report_text(const char *key, const char *heading, const char *text) {
    line json = quoted(text ? text : "");
    add(key, heading, text ? json.text : NULL, text);
}

void report_flag(const char *key, const char *heading, bool flag) {
    add(key, heading, flag ? "true" : "false", flag ? "yes" : "no");
}

void report_count(const char *key, const char *heading, int64_t count) {
    line l = {0};
    append(&l, "%" PRId64, count);
    add(key, heading, count > 0 ? l.text : NULL, count > 0 ? l.text : NULL);
}

void report_pair(const char *key, const char *heading, int64_t first, int64_t second) {
    line json = {0}, cell = {0};
    append(&json, "[%" PRId64 ", %" PRId64 "]", first, second);
    append(&cell, "%" PRId64 "x%" PRId64, first, second);
    add(key, heading, first > 0 ? json.text : NULL, first > 0 ? cell.text : NULL);
}

/* For four digits in all, with no exponent. */
static int decimals(double figure) {
    return figure >= 1000 ? 0 : figure >= 100 ? 1 : figure >= 10 ? 2 : figure >= 0.01 ? 3 : 6;
}

void report_figure(const char *key, const char *heading, double figure) {
    line json = {0}, cell = {0};
    bool known = isfinite(figure) && figure > 0;
    append(&json, "%.6g", figure);
    append(&cell, "%.*f", decimals(figure), figure);
    add(key, heading, known ? json.text : NULL, known ? cell.text : NULL);
}

void report_timing(const char *key, const char *heading, const timing *t) {
    line name = {0}, json = {0}, cell = {0};
    double least = 1e6 * t->least, most = 1e6 * t->most;
    report_figure(key, heading, 1e6 * t->median);
    append(&name, "%s_range", key);
    append(&json, "[%.6g, %.6g]", least, most);
    append(&cell, "%.*f-%.*f", decimals(least), least, decimals(most), most);
    add(name.text, heading ? "range" : NULL, t->count ? json.text : NULL,
        t->count ? cell.text : NULL);
}

void report_note(const char *note) {
    append(&row.notes, "%s%.*s", *row.notes.text ? "; " : "", (int)strcspn(note, "\n|"), note);
}

static void print_head(const bench *b) {
    const ovl_context_info *c = &b->info;
    bool shared = c->device == OVL_DEVICE_GPU && c->gpus < c->ranks;
    if (b->options.json) {
        line model = quoted(c->model);
        printf("{\"section\": \"%s\", \"version\": \"%s\", \"device\": \"%s\", \"model\": %s, "
               "\"ranks\": %d, \"gpus\": %d, \"threads\": %d, \"shared_gpu\": %s, ",
               section_name(b->options.section), ovl_version(), ovl_device_name(c->device),
               model.text, c->ranks, c->gpus, c->threads, shared ? "true" : "false");
        if (!b->options.plan)
            printf("\"runs\": %d, \"copy_bytes_per_s\": %.6g, ", (int)b->options.runs,
                   b->copy_rate);
        printf("\"rows\": [");
        return;
    }
    printf("%s; ranks: %d; %s: %d.\n", c->model, c->ranks, c->gpus ? "GPUs" : "threads a rank",
           c->gpus ? c->gpus : c->threads);
    if (!b->options.plan)
        printf("Copies %.1f GB/s, read plus written. Runs for each median: %d.\n",
               b->copy_rate / 1e9, (int)b->options.runs);
    if (shared)
        printf("The ranks share a GPU, so the timings mean nothing.\n");
}

static void print_row(const bench *b) {
    if (!rows)
        print_head(b);
    if (b->options.json) {
        printf("%s\n{%s}", rows ? "," : "", row.json.text);
    } else {
        if (strcmp(row.headings.text, last_headings.text) != 0)
            printf("\n%s| notes |\n%s|---|\n", row.headings.text, row.rule.text);
        printf("%s| %s |\n", row.cells.text, row.notes.text);
        last_headings = row.headings;
    }
    fflush(stdout);
}

static void report_connection(const bench *b) {
    double delay = b->info.delay * 1e6, bandwidth = b->info.bandwidth / 1e9;
    bool simulated = delay > 0 || bandwidth > 0;
    const char *transport = ovl_transport_name(b->info.transport);
    line link = {0}, label = {0};
    report_text("transport", NULL, transport);
    report_flag("loopback", NULL, b->info.loopback);
    report_flag("simulated", NULL, simulated);
    report_figure("delay_us", NULL, delay);
    report_figure("link_gbytes_per_s", NULL, bandwidth);
    append(&link, "%s%s", transport, b->info.ranks == 1 ? " loop-back" : "");
    append(&label, "simulated, with ");
    if (delay > 0)
        append(&label, "a delay of %g us%s", delay, bandwidth > 0 ? " and " : "");
    if (bandwidth > 0)
        append(&label, "a link of %g GB/s", bandwidth);
    if (b->info.ranks > 1 || b->info.loopback)
        report_note(link.text);
    if (simulated)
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
    if (rows && reported->info.rank == 0 && reported->options.json)
        printf("\n]}\n");
    return exit_status;
}
