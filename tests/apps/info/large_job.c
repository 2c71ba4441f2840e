/* Prints overlap-info's report of a made-up job: 512 hosts of 8 ranks, which are dealt out in turn.
 * Ranks share GPUs on n007, and each of the last ten hosts has its own number of threads. */
#include "info/print.h"

#include <stdlib.h>
#include <string.h>

enum { HOSTS = 512, RANKS = 8 * HOSTS, PLAIN_HOSTS = HOSTS - 10 };

int main(int argc, char **argv) {
    static place places[RANKS];
    static facts f = {.ranks = RANKS, .census = {places}, .placed = true};
    static findings all;
    for (int r = 0; r < RANKS; r++) {
        int h = r % HOSTS, gpu = r / HOSTS % (h == 7 ? 4 : 8);
        place *p = &places[r];
        *p = (place){.cores = "0-7", h < PLAIN_HOSTS ? 8 : h, 8, "GPU", .versions = {"580.1"}};
        snprintf(p->host, sizeof p->host, "n%03d", h);
        snprintf(p->gpu_bus, sizeof p->gpu_bus, "0000:0%d:00.0", gpu);
    }
    if (argc != 2 || !census_count_hosts(&f.census, RANKS))
        return EXIT_FAILURE;
    findings_collect(&f, &all);
    if (strcmp(argv[1], "json") == 0)
        print_json(&f, &all, true);
    else
        print_text(&f, &all, strcmp(argv[1], "all") == 0);
    free(f.census.hosts);
    return EXIT_SUCCESS;
}
