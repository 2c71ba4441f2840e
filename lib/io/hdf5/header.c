#include "io/hdf5/header.h"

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

static void compose(const ovl_header *header, char text[OVL_HEADER_BYTES]) {
    memset(text, 0, OVL_HEADER_BYTES);
    snprintf(text, OVL_HEADER_BYTES,
             OVL_CHECKPOINT_TITLE "version %" PRId64 "\nbytes %" PRId64 "\nhead %" PRId64
                                  "\nchecksum %016" PRIx64 "\n",
             header->version, header->bytes, header->head_bytes, header->checksum);
}

static bool sum_head(int fd, ovl_header *header) {
    char piece[1 << 14];
    header->checksum = 0;
    for (int64_t at = OVL_HEADER_BYTES, bytes; at < header->head_bytes; at += bytes) {
        bytes = ovl_min(header->head_bytes - at, sizeof piece);
        if (!ovl_file_read(fd, piece, bytes, at))
            return false;
        header->checksum += ovl_sum(piece, 1, at - OVL_HEADER_BYTES, bytes);
    }
    return true;
}

/* It opens the temporary file anew, as NFS shows only then what other nodes wrote. */
static ovl_status write_header(const ovl_temporary *temporary, int64_t head_bytes, int64_t bytes) {
    ovl_header header = {OVL_CHECKPOINT_VERSION, bytes, head_bytes};
    int fd = open(temporary->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return ovl_temporary_failure(temporary);
    ovl_status status = sum_head(fd, &header) ? OVL_OK : ovl_temporary_failure(temporary);
    close(fd);
    OVL_TRY(status);
    char text[OVL_HEADER_BYTES];
    compose(&header, text);
    return ovl_file_write(temporary->fd, text, sizeof text, 0) ? OVL_OK
                                                               : ovl_temporary_failure(temporary);
}

ovl_status ovl_header_write(const ovl_temporary *temporary, int64_t head_bytes, int64_t bytes) {
    OVL_TRY(ovl_io_watch(temporary->context, true));
    return ovl_io_end_watch(temporary->context, write_header(temporary, head_bytes, bytes));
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
    OVL_REQUIRE(bytes >= OVL_HEADER_BYTES,
                "the checkpoint '%s' is truncated to %" PRId64 " bytes; " OVL_DAMAGE_REMEDY, path,
                bytes);
    return OVL_OK;
}

static ovl_status check_lines(const char *path, int fd, const char *text, int64_t bytes,
                              ovl_header *header) {
    *header = (ovl_header){number_after(text, "\nversion "), number_after(text, "\nbytes "),
                           number_after(text, "\nhead ")};
    OVL_REQUIRE(header->version <= OVL_CHECKPOINT_VERSION,
                "the checkpoint '%s' has format version %" PRId64
                ", which is newer than the %d of liboverlap %s; upgrade the library",
                path, header->version, OVL_CHECKPOINT_VERSION, ovl_version());
    OVL_REQUIRE(bytes >= header->bytes,
                "the checkpoint '%s' is truncated: it has %" PRId64 " of its %" PRId64
                " bytes; " OVL_DAMAGE_REMEDY,
                path, bytes, header->bytes);
    bool plausible = header->version > 0 && bytes == header->bytes && header->head_bytes <= bytes &&
                     header->head_bytes > OVL_HEADER_BYTES;
    if (plausible && !sum_head(fd, header))
        return read_failure(path);
    char expected[OVL_HEADER_BYTES];
    compose(header, expected);
    OVL_REQUIRE(plausible && memcmp(text, expected, sizeof expected) == 0,
                "the checkpoint '%s' is altered or damaged: its metadata (format version, step, "
                "names, shapes and length) fail their checksum; " OVL_DAMAGE_REMEDY,
                path);
    return OVL_OK;
}

ovl_status ovl_header_check(const char *path, int fd, ovl_header *header) {
    struct stat file;
    if (fstat(fd, &file) != 0)
        return read_failure(path);
    OVL_REQUIRE(S_ISREG(file.st_mode), "'%s' is no checkpoint: it is not a regular file", path);
    char text[OVL_HEADER_BYTES + 1] = "";
    if (!ovl_file_read(fd, text, ovl_min(file.st_size, OVL_HEADER_BYTES), 0))
        return read_failure(path);
    OVL_TRY(check_title(path, text, file.st_size));
    return check_lines(path, fd, text, file.st_size, header);
}
