#include "io/hdf5/seal.h"

#include "core/file.h"
#include "grid/box.h"
#include "io/hdf5/sum.h"
#include "io/ranks.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void compose(const ovl_seal *seal, char text[OVL_SEAL_BYTES]) {
    memset(text, 0, OVL_SEAL_BYTES);
    snprintf(text, OVL_SEAL_BYTES,
             OVL_CHECKPOINT_TITLE "version %" PRId64 "\nbytes %" PRId64 "\nhead %" PRId64
                                  "\nchecksum %016" PRIx64 "\n",
             seal->version, seal->bytes, seal->head_bytes, seal->checksum);
}

static bool sum_head(int fd, ovl_seal *seal) {
    char piece[1 << 14];
    seal->checksum = 0;
    for (int64_t at = OVL_SEAL_BYTES, bytes; at < seal->head_bytes; at += bytes) {
        bytes = ovl_min(seal->head_bytes - at, sizeof piece);
        if (!ovl_file_read(fd, piece, bytes, at))
            return false;
        seal->checksum += ovl_sum(piece, 1, at - OVL_SEAL_BYTES, bytes);
    }
    return true;
}

/* It opens the draft anew, as NFS shows only then what other nodes wrote. */
static ovl_status write_seal(const ovl_draft *draft, int64_t head_bytes, int64_t bytes) {
    ovl_seal seal = {OVL_CHECKPOINT_VERSION, bytes, head_bytes};
    int fd = open(draft->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return ovl_draft_failure(draft);
    ovl_status status = sum_head(fd, &seal) ? OVL_OK : ovl_draft_failure(draft);
    close(fd);
    OVL_TRY(status);
    char text[OVL_SEAL_BYTES];
    compose(&seal, text);
    return ovl_file_write(draft->fd, text, sizeof text, 0) ? OVL_OK : ovl_draft_failure(draft);
}

ovl_status ovl_seal_write(const ovl_draft *draft, int64_t head_bytes, int64_t bytes) {
    OVL_TRY(ovl_io_watch(draft->context, true));
    return ovl_io_end_watch(draft->context, write_seal(draft, head_bytes, bytes));
}

/* 0 if there is no such line. The whole text is compared later. */
static int64_t number_after(const char *text, const char *label) {
    const char *at = strstr(text, label);
    return at ? strtoll(at + strlen(label), NULL, 10) : 0;
}

static ovl_status read_failure(const char *path) {
    return OVL_FAIL(OVL_ERR_IO, "cannot read '%s': %s", path, strerror(errno));
}

static ovl_status check_title(const char *path, const char *text, int64_t bytes) {
    OVL_REQUIRE(strncmp(text, "\x89HDF", 4) != 0,
                "'%s' is an HDF5 file but no checkpoint; an output or a rewritten checkpoint can "
                "only be loaded as an input",
                path);
    OVL_REQUIRE(
        memcmp(text, OVL_CHECKPOINT_TITLE, ovl_min(bytes, sizeof OVL_CHECKPOINT_TITLE - 1)) == 0,
        "'%s' is no checkpoint, or its start is damaged; name a file that was saved as one", path);
    OVL_REQUIRE(bytes >= OVL_SEAL_BYTES,
                "the checkpoint '%s' is truncated to %" PRId64 " bytes; " OVL_DAMAGE_REMEDY, path,
                bytes);
    return OVL_OK;
}

static ovl_status check_lines(const char *path, int fd, const char *text, int64_t bytes,
                              ovl_seal *seal) {
    *seal = (ovl_seal){number_after(text, "\nversion "), number_after(text, "\nbytes "),
                       number_after(text, "\nhead ")};
    OVL_REQUIRE(seal->version <= OVL_CHECKPOINT_VERSION,
                "the checkpoint '%s' has format version %" PRId64
                ", which is newer than the %d of liboverlap %s; upgrade the library",
                path, seal->version, OVL_CHECKPOINT_VERSION, ovl_version());
    OVL_REQUIRE(bytes >= seal->bytes,
                "the checkpoint '%s' is truncated: it has %" PRId64 " of its %" PRId64
                " bytes; " OVL_DAMAGE_REMEDY,
                path, bytes, seal->bytes);
    bool plausible = seal->version > 0 && bytes == seal->bytes && seal->head_bytes <= bytes &&
                     seal->head_bytes > OVL_SEAL_BYTES;
    if (plausible && !sum_head(fd, seal))
        return read_failure(path);
    char expected[OVL_SEAL_BYTES];
    compose(seal, expected);
    OVL_REQUIRE(plausible && memcmp(text, expected, sizeof expected) == 0,
                "the checkpoint '%s' is altered or damaged: its metadata (format version, step, "
                "names, shapes and length) fail their checksum; " OVL_DAMAGE_REMEDY,
                path);
    return OVL_OK;
}

ovl_status ovl_seal_check(const char *path, int fd, ovl_seal *seal) {
    struct stat file;
    if (fstat(fd, &file) != 0)
        return read_failure(path);
    OVL_REQUIRE(S_ISREG(file.st_mode), "'%s' is no checkpoint: it is not a regular file", path);
    char text[OVL_SEAL_BYTES + 1] = "";
    if (!ovl_file_read(fd, text, ovl_min(file.st_size, OVL_SEAL_BYTES), 0))
        return read_failure(path);
    OVL_TRY(check_title(path, text, file.st_size));
    return check_lines(path, fd, text, file.st_size, seal);
}
