/* docs/info.md describes the keys. */
#include "common/json.h"
#include "print.h"

#include <string.h>

enum { FORMAT = 1 };

static bool first_member = true;

/* A null key starts an element of a list, on a line of its own. */
static void begin(const char *key) {
    printf("%s%s", first_member ? "" : ",", !key ? "\n" : first_member ? "" : " ");
    first_member = false;
    if (key) {
        json_print_text(key);
        printf(": ");
    }
}

static void nest(const char *key, char bracket) {
    begin(key);
    putchar(bracket);
    first_member = true;
}

static void end(char bracket) {
    putchar(bracket);
    first_member = false;
}

static void text(const char *key, const char *value) {
    begin(key);
    json_print_text(value && *value ? value : NULL);
}

static void flag(const char *key, bool value) {
    begin(key);
    printf("%s", value ? "true" : "false");
}

static void count(const char *key, int value, bool is_known) {
    begin(key);
    if (is_known)
        printf("%d", value);
    else
        printf("null");
}

static void figure(const char *key, double value) {
    begin(key);
    if (value > 0)
        printf("%.4g", value);
    else
        printf("null");
}

static void print_software(const facts *f) {
    nest("build", '{');
    text("compiler", f->software.compiler);
    text("cuda", f->software.built_cuda);
    text("nccl", f->software.built_nccl);
    text("hdf5", f->formats.hdf5);
    text("png", f->formats.png);
    end('}');
    nest("software", '{');
    text("mpi", f->software.mpi);
    text("driver", f->software.driver);
    text("cuda", f->software.cuda);
    text("nvrtc", f->software.nvrtc);
    text("nccl", f->software.nccl);
    end('}');
}

static void print_variables(const facts *f) {
    nest("variables", '{');
    for (char **entry = f->variables; entry && *entry; entry++) {
        char name[NAME_BYTES];
        int length = (int)strcspn(*entry, "=");
        snprintf(name, sizeof name, "%.*s", length, *entry);
        begin(name);
        json_print_text(*entry + length + 1);
    }
    end('}');
}

static void print_place(const place *p, int rank) {
    nest(NULL, '{');
    count("rank", rank, true);
    text("host", p->host);
    text("cores", p->cores);
    count("threads", p->threads, true);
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
    end('}');
}

static void print_route(const route *r) {
    text("device", ovl_device_name(r->device));
    text("transport", ovl_transport_name(r->transport));
    flag("gpu_aware", r->gpu_aware);
}

static void print_trial(const route *r, const trial *t) {
    nest(NULL, '{');
    print_route(r);
    text("status", outcome_name(t->outcome));
    text("ring", outcome_name(t->ring));
    text("exchange", outcome_name(t->exchange));
    text("rule", outcome_name(t->rule));
    text("reason", t->reason);
    figure("latency_us", t->latency * 1e6);
    figure("bandwidth_gb_s", t->bandwidth / 1e9);
    flag("shared", t->shared);
    end('}');
}

static void print_findings(const char *key, const findings *all, bool errors) {
    nest(key, '[');
    for (const finding *one = all->items; one < all->items + all->count; one++) {
        if (one->error != errors)
            continue;
        nest(NULL, '{');
        text("code", one->code);
        text("message", one->message);
        text("remedy", one->remedy);
        end('}');
    }
    end(']');
}

void print_json(const facts *f, const findings *all, bool finished) {
    const census *c = &f->census;
    putchar('{');
    count("info_format", FORMAT, true);
    text("version", ovl_version());
    flag("fit", !findings_errors(all));
    flag("finished", finished);
    count("ranks", f->ranks, f->ranks);
    count("nodes", c->host_count, c->places);
    count("gpus", census_gpus(c), f->placed);
    print_software(f);
    print_variables(f);
    nest("places", '[');
    for (int r = 0; c->places && r < f->ranks; r++)
        print_place(&c->places[r], r);
    end(']');
    nest("transports", '[');
    for (int r = 0; r < ROUTES; r++)
        print_trial(&routes[r], &f->trials[r]);
    end(']');
    if (f->automatic.outcome == PASSED) {
        nest("chosen", '{');
        print_route(&routes[f->chosen]);
        end('}');
    } else {
        text("chosen", NULL);
    }
    print_findings("errors", all, true);
    print_findings("warnings", all, false);
    puts("}");
}
