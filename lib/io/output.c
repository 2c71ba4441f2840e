#include "io/output.h"

#include "core/file.h"
#include "core/sized.h"
#include "io/bands.h"
#include "io/dense.h"
#include "io/ranks.h"

#include <string.h>

OVL_ENDS_WITH(ovl_save_config, slice);

static const struct {
    const char *extension;
    ovl_status (*save)(const ovl_output *out);
} formats[] = {
    {".npy", ovl_npy_save},
    {".h5", ovl_hdf5_save},
    {".hdf5", ovl_hdf5_save},
    {".png", ovl_png_save},
};

ovl_status ovl_formats_describe(ovl_formats_info *info) {
    ovl_formats_info ours = {
        .hdf5 = ovl_hdf5_version(), .png = ovl_png_version(), .netcdf = ovl_netcdf_version()};
    return ovl_sized_export(info, &ours, sizeof ours);
}

/* Not strcasecmp, which follows the locale. */
bool ovl_has_extension(const char *path, const char *extension) {
    const char *at = strrchr(path, '.');
    for (; at && *at && *extension; at++, extension++)
        if ((*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at) != *extension)
            return false;
    return at && !*at && !*extension;
}

ovl_status ovl_output_write(const ovl_temporary *temporary, const void *data, size_t bytes,
                            int64_t offset) {
    OVL_TRY(ovl_io_watch(temporary->context, true));
    bool done = ovl_file_write(temporary->fd, data, bytes, offset);
    return ovl_io_end_watch(temporary->context, done ? OVL_OK : ovl_temporary_failure(temporary));
}

typedef struct {
    const ovl_output *out;
    ovl_axis_map map;
    ovl_slab_fn write;
    void *user;
} slab_writer;

static ovl_status read_cells(const ovl_box *box, void *values, void *user) {
    const slab_writer *w = user;
    return ovl_field_read_with_walls(w->out->field, box, values);
}

static ovl_status write_band(const ovl_box *band, void *values, void *user) {
    const slab_writer *w = user;
    ovl_slab slab = ovl_array_slab(&w->map, &w->out->info, band);
    return w->write(&slab, values, w->user);
}

ovl_status ovl_output_slabs(const ovl_output *out, ovl_slab_fn write, void *user,
                            ovl_status status) {
    const ovl_field_info *info = &out->info;
    slab_writer w = {out, .write = write, user};
    ovl_array_match(&out->array, info, &w.map);
    ovl_bands bands = {.field = info,
                       .cells = info->owned,
                       .tile = read_cells,
                       .file = write_band,
                       .user = &w,
                       .band_cells = ovl_band_cells(info),
                       .saving = true};
    return ovl_bands_move(&bands, status);
}

typedef struct {
    const ovl_temporary *temporary;
    ovl_dense_file file;
} dense_temporary;

static ovl_status write_slab(const ovl_slab *slab, const void *values, void *user) {
    const dense_temporary *to = user;
    OVL_TRY(ovl_io_watch(to->temporary->context, true));
    bool done = ovl_dense_write(&to->file, slab, values);
    return ovl_io_end_watch(to->temporary->context,
                            done ? OVL_OK : ovl_temporary_failure(to->temporary));
}

ovl_status ovl_output_dense(const ovl_output *out, const ovl_temporary *temporary, int64_t start) {
    dense_temporary to = {temporary, {temporary->fd, start, &out->array}};
    return ovl_output_slabs(out, write_slab, &to, OVL_OK);
}

static ovl_status import(ovl_output *out, const ovl_save_config *config) {
    OVL_REQUIRE(out->path && *out->path, "the output's path is empty");
    if (config)
        OVL_TRY(ovl_sized_import(&out->config, sizeof out->config, config));
    OVL_REQUIRE(!(out->config.flags & ~OVL_OVERWRITE), "`flags` may have only OVL_OVERWRITE");
    return ovl_array_of(&out->info, &out->array);
}

static ovl_status match_config(const ovl_output *out) {
    const ovl_save_config *config = &out->config;
    const ovl_fact facts[] = {
        ovl_fact_text("`name`", config->name ? config->name : ""),
        ovl_fact_real("`time`", config->time),
        ovl_fact_reals("`range`", config->range, OVL_COUNT(config->range)),
        {"`pixels`", config->pixels},
        {"`first_component`", config->first_component},
        {"`components`", config->components},
        {"`flags`", config->flags},
        {"`slice_normal`", config->slice_normal},
        {"`slice`", config->slice},
    };
    return ovl_group_match(&out->group, facts, OVL_COUNT(facts));
}

static ovl_status save(ovl_field *field, const char *path, const ovl_save_config *config,
                       bool trial) {
    ovl_output out = {field, OVL_INIT(ovl_field_info), .path = path, .trial = trial};
    OVL_TRY(ovl_field_describe(field, &out.info));
    OVL_TRY(ovl_io_group(out.info.context, &out.group));
    OVL_TRY(ovl_io_match_path(&out.group, path));
    OVL_TRY(ovl_group_agree(&out.group, import(&out, config)));
    OVL_TRY(match_config(&out));
    for (int i = 0; i < OVL_COUNT(formats); i++)
        if (ovl_has_extension(path, formats[i].extension))
            return formats[i].save(&out);
    return OVL_FAIL(
        OVL_ERR_ARGUMENT,
        "cannot write '%s': the extension gives the format; end it in .npy, .h5 or .png", path);
}

ovl_status ovl_file_save(ovl_field *field, const char *path, const ovl_save_config *config) {
    return save(field, path, config, false);
}

ovl_status ovl_file_check_save(ovl_field *field, const char *path, const ovl_save_config *config) {
    return save(field, path, config, true);
}
