/* docs/troubleshooting.md describes the keys. */
#include "common/json.h"
#include "print.h"

#include <math.h>
#include <string.h>

enum { FORMAT = 1 };

/* These three give null for what is unknown. */
static void text(const char *key, const char *value) {
    json_text(key, value && *value ? value : NULL);
}

static void count(const char *key, int value, bool is_known) {
    json_number(key, is_known ? (double)value : NAN, 15);
}

static void figure(const char *key, double value) {
    json_number(key, value > 0 ? value : NAN, 4);
}

static void print_software(const facts *f) {
    json_open("build", '{');
    text("compiler", f->software.compiler);
    text("cuda", f->software.built_cuda);
    text("nccl", f->software.built_nccl);
    text("hdf5", f->formats.hdf5);
    text("png", f->formats.png);
    json_close('}');
    json_open("software", '{');
    text("mpi", f->software.mpi);
    text("netcdf", f->formats.netcdf);
    text("driver", f->software.driver);
    text("cuda", f->software.cuda);
    text("nvrtc", f->software.nvrtc);
    text("nccl", f->software.nccl);
    json_close('}');
}

static void print_variables(const facts *f) {
    json_open("variables", '{');
    for (char **entry = f->variables; entry && *entry; entry++) {
        char name[NAME_BYTES];
        int length = (int)strcspn(*entry, "=");
        snprintf(name, sizeof name, "%.*s", length, *entry);
        json_text(name, *entry + length + 1);
    }
    json_close('}');
}

static void print_place(const place *p, int rank) {
    json_open(NULL, '{');
    json_count("rank", rank);
    text("host", p->host);
    text("cores", p->cores);
    json_count("threads", p->threads);
    text("model", p->model);
    text("gpu_id", p->gpu_id);
    text("gpu_bus", p->gpu_bus);
    count("visible_gpus", p->visible_gpus, p->visible_gpus >= 0);
    text("cuda_visible_devices", p->visible_devices);
    text("driver", p->versions.driver);
    text("cuda", p->versions.cuda);
    text("nvrtc", p->versions.nvrtc);
    text("nccl", p->versions.nccl);
    text("gpu_error", p->gpu_fault);
    text("cache_error", p->cache_fault);
    json_close('}');
}

static void print_route(const route *r) {
    text("device", ovl_device_name(r->device));
    text("transport", ovl_transport_name(r->transport));
    json_truth("gpu_aware", r->gpu_aware);
}

static void print_trial(const route *r, const trial *t) {
    json_open(NULL, '{');
    print_route(r);
    text("status", outcome_name(t->outcome));
    text("ring", outcome_name(t->ring));
    text("exchange", outcome_name(t->exchange));
    text("rule", outcome_name(t->rule));
    text("load", outcome_name(t->load));
    text("reason", t->reason);
    figure("latency_us", t->latency * 1e6);
    figure("bandwidth_gb_s", t->bandwidth / 1e9);
    json_truth("shared", t->shared);
    json_close('}');
}

static void print_findings(const char *key, const findings *all, severity level) {
    json_open(key, '[');
    for (const finding *one = all->items; one < all->items + all->count; one++) {
        if (one->level != level)
            continue;
        json_open(NULL, '{');
        text("code", one->code);
        text("message", one->message);
        text("remedy", one->remedy);
        json_close('}');
    }
    json_close(']');
}

void print_json(const facts *f, const findings *all, bool finished) {
    const census *c = &f->census;
    json_open(NULL, '{');
    json_count("info_format", FORMAT);
    text("version", ovl_version());
    json_truth("fit", !findings_count(all, ERROR));
    json_truth("finished", finished);
    count("ranks", f->ranks, f->ranks);
    count("nodes", c->host_count, c->places);
    count("gpus", census_gpus(c), f->placed);
    print_software(f);
    print_variables(f);
    json_open("places", '[');
    for (int r = 0; c->places && r < f->ranks; r++)
        print_place(&c->places[r], r);
    json_close(']');
    json_open("transports", '[');
    for (int r = 0; r < ROUTES; r++)
        print_trial(&routes[r], &f->trials[r]);
    json_close(']');
    if (f->automatic.outcome == PASSED) {
        json_open("chosen", '{');
        print_route(&routes[f->chosen]);
        json_close('}');
    } else {
        json_null("chosen");
    }
    print_findings("errors", all, ERROR);
    print_findings("warnings", all, WARNING);
    print_findings("notes", all, NOTE);
    json_close('}');
}
