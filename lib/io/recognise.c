/* Tells a file's format by its content. */
#include "core/file.h"
#include "io/input.h"
#include "io/npy_format.h"

#include <string.h>

#define HDF5_MAGIC "\x89HDF\r\n\x1a\n"

enum { HEAD_BYTES = 512, LEAST_USER_BLOCK = 512 };

/* What people have instead of an array file, and how they get one from it. */
static const struct {
    const char *magic, *remark;
} others[] = {
    {"PK\3\4", "a zip or .npz archive; save one array of it, as with "
               "numpy.save('u.npy', numpy.load(FILE)['arr_0'])"},
    {"PK\5\6", "an empty zip or .npz archive; save one array with numpy.save"},
    {"\x0e\x03\x13\x01", "an HDF4 file; convert it with h4toh5"},
    {"MATLAB 5", "a MAT-file of before version 7.3; save it with -v7.3, which makes HDF5"},
    {"\x1f\x8b", "compressed; unpack it with gunzip"},
    {"BZh", "compressed; unpack it with bunzip2"},
    {"\3757zXZ", "compressed; unpack it with unxz"},
    {"\x28\xb5\x2f\xfd", "compressed; unpack it with unzstd"},
    {"\x89PNG", "a picture, which has colours and not values; give the .npy or .h5 output"},
    {"\x80\2", "a Python pickle; save the array with numpy.save"},
    {"\x80\3", "a Python pickle; save the array with numpy.save"},
    {"\x80\4", "a Python pickle; save the array with numpy.save"},
    {"\x80\5", "a Python pickle; save the array with numpy.save"},
    {"<?xml", "XML; if it is an .xdmf file, give the .h5 file beside it"},
    {"version https://git-lfs", "a Git LFS pointer; fetch the file with git lfs pull"},
    {"\xef\xbf\xbdNUMPY", "a .npy file that was copied as text; copy it again as binary"},
    {"\xc2\x93NUMPY", "a .npy file that was copied as text; copy it again as binary"},
};

static bool starts_with(const char *head, const char *magic) {
    return strncmp(head, magic, strlen(magic)) == 0;
}

/* The signature may follow a user block, as in MATLAB's files. */
bool ovl_has_hdf5_signature(int fd, int64_t bytes) {
    char found[sizeof HDF5_MAGIC] = "";
    for (uint64_t at = 0; at < (uint64_t)bytes; at = at ? 2 * at : LEAST_USER_BLOCK)
        if (ovl_file_read(fd, found, sizeof found - 1, (int64_t)at) &&
            strcmp(found, HDF5_MAGIC) == 0)
            return true;
    return false;
}

static bool is_text(const char *head, int64_t bytes) {
    if (starts_with(head, "\xff\xfe") || starts_with(head, "\xfe\xff")) /* UTF-16 */
        return true;
    for (int64_t i = 0; i < bytes; i++)
        if ((unsigned char)head[i] < ' ' && (head[i] < '\t' || head[i] > '\r'))
            return false;
    return true;
}

static const char *what_else(const char *head, int64_t bytes) {
    if (bytes == 0)
        return "empty; write or copy it again";
    if (starts_with(OVL_NPY_MAGIC, head) && (int64_t)strlen(head) == bytes)
        return "truncated inside its header; write or copy it again";
    for (int i = 0; i < OVL_COUNT(others); i++)
        if (starts_with(head, others[i].magic))
            return others[i].remark;
    if (is_text(head, bytes))
        return "text; convert it, as with numpy.save('u.npy', numpy.loadtxt(FILE)), adding "
               "delimiter=',' for CSV";
    return "not a .npy, HDF5 or netCDF file; if it is bare values, convert it, as with "
           "numpy.save('u.npy', numpy.fromfile(FILE, TYPE).reshape(ROWS, COLUMNS))";
}

ovl_status ovl_input_recognise(ovl_input *in) {
    char head[HEAD_BYTES + 1] = "";
    int64_t bytes = ovl_min(in->bytes, HEAD_BYTES);
    if (!ovl_file_read(in->fd, head, bytes, 0))
        return ovl_input_failure(in);
    if (starts_with(head, OVL_NPY_MAGIC))
        in->reader = &ovl_npy_reader;
    else if (starts_with(head, "CDF\1") || starts_with(head, "CDF\2") || starts_with(head, "CDF\5"))
        in->reader = &ovl_netcdf_reader;
    else if (ovl_has_hdf5_signature(in->fd, in->bytes))
        in->reader = &ovl_hdf5_reader;
    OVL_REQUIRE(in->reader, "'%s' is %s", in->path, what_else(head, bytes));
    return OVL_OK;
}
