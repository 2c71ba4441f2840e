#include "print.h"

#include <math.h>
#include <string.h>

enum { MOST_ROWS = 16, MOST_KINDS = 8 };

static void print_gpu(const place *p) {
    if (*p->model)
        printf("%s at %s, of %d visible", p->model, p->gpu_bus, p->visible_gpus);
    else
        printf("%s", *p->gpu_fault ? "none" : "not sought");
    if (*p->visible_devices)
        printf(" (CUDA_VISIBLE_DEVICES=%s)", p->visible_devices);
}

static void print_rows(const place *places, int rows) {
    int host_width = strlen("host"), cores_width = strlen("cores");
    for (const place *p = places; p < places + rows; p++) {
        host_width = (int)fmax(host_width, (double)strlen(p->host));
        cores_width = (int)fmax(cores_width, (double)strlen(p->cores));
    }
    printf("  rank  %-*s  %-*s  threads  GPU\n", host_width, "host", cores_width, "cores");
    for (int r = 0; r < rows; r++) {
        const place *p = &places[r];
        printf("%6d  %-*s  %-*s  %7d  ", r, host_width, p->host, cores_width, p->cores, p->threads);
        print_gpu(p);
        putchar('\n');
    }
}

/* Hosts with one description. */
typedef struct {
    char description[MESSAGE_BYTES];
    const host *first, *last;
    int hosts;
} kind;

static void describe(const host *h, char description[MESSAGE_BYTES]) {
    const place *p = h->first;
    int used =
        snprintf(description, MESSAGE_BYTES, "%d rank%s, %d thread%s a rank, %d GPU%s", h->ranks,
                 plural(h->ranks), p->threads, plural(p->threads), h->gpus, plural(h->gpus));
    if (*p->model)
        snprintf(description + used, MESSAGE_BYTES - used, " (%s), driver %s, NCCL %s", p->model,
                 p->versions.driver, *p->versions.nccl ? p->versions.nccl : "not found");
}

static void print_kinds(const census *c) {
    kind kinds[MOST_KINDS + 1]; /* the last is for comparing */
    int count = 0, others = 0;
    for (const host *h = c->hosts; h < c->hosts + c->host_count; h++) {
        kinds[count] = (kind){.first = h};
        describe(h, kinds[count].description);
        kind *k = kinds;
        while (strcmp(k->description, kinds[count].description) != 0)
            k++;
        k->last = h;
        k->hosts++;
        others += k == kinds + MOST_KINDS;
        count += k == kinds + count && count < MOST_KINDS;
    }
    for (const kind *k = kinds; k < kinds + count; k++)
        printf("  %d host%s (%s%s%s): %s\n", k->hosts, plural(k->hosts), k->first->first->host,
               k->hosts > 2   ? ", ..., "
               : k->hosts > 1 ? ", "
                              : "",
               k->hosts > 1 ? k->last->first->host : "", k->description);
    if (others)
        printf("  %d host%s of other kinds\n", others, plural(others));
}

void print_ranks(const facts *f, bool all_ranks) {
    const census *c = &f->census;
    int gpus = census_gpus(c), rows = all_ranks || f->ranks <= MOST_ROWS ? f->ranks : MOST_ROWS;
    printf("\n%d rank%s on %d host%s, with %d GPU%s\n", f->ranks, plural(f->ranks), c->host_count,
           plural(c->host_count), gpus, plural(gpus));
    print_rows(c->places, rows);
    if (rows < f->ranks)
        printf("  and %d more, which --all-ranks and --json list\n", f->ranks - rows);
    if (f->ranks > MOST_ROWS)
        print_kinds(c);
}
