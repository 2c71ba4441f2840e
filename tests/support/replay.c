/* Runs a harness without libFuzzer: on each of its seeds, on each beginning of one, and
 * on one with any bit flipped. */
#include "fuzz.h"

#include <glob.h>
#include <string.h>
#include <unistd.h>

static void run(const uint8_t *data, size_t size) {
    uint8_t *exact = malloc(size ? size : 1);
    INSIST(exact);
    LLVMFuzzerTestOneInput(memcpy(exact, data, size), size);
    free(exact);
}

static void replay(const char *path) {
    puts(path);
    fflush(stdout);
    uint8_t seed[4096];
    FILE *file = fopen(path, "rb");
    INSIST(file);
    size_t size = fread(seed, 1, sizeof seed, file);
    INSIST(feof(file) && fclose(file) == 0);
    for (size_t length = 0; length <= size; length++)
        run(seed, length);
    for (size_t bit = 0; bit < 8 * size; bit++) {
        seed[bit / 8] ^= 1U << bit % 8;
        run(seed, size);
        seed[bit / 8] ^= 1U << bit % 8;
    }
}

int main(void) {
    const char *source = getenv("SOURCE");
    INSIST(source);
    glob_t seeds;
    INSIST(chdir(source) == 0 && glob(fuzz_seeds, 0, NULL, &seeds) == 0);
    for (size_t i = 0; i < seeds.gl_pathc; i++)
        replay(seeds.gl_pathv[i]);
    globfree(&seeds);
    return 0;
}
