/* Every mesh has three axes, since VTK would put one of two in the plane x = 0. */
#include "io/hdf5/xdmf.h"

#include "io/number.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define HEAD "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Xdmf Version=\"2.0\">\n <Domain>\n"
#define GRID "  <Grid Name=\"grid"

typedef struct {
    FILE *xml;
    const char *file;
    const ovl_xdmf_field *field; /* that is being written */
} page;

/* The bytes of the first character, or 0 unless it is UTF-8 that XML keeps as it is. */
static int character_bytes(const unsigned char *text) {
    static const uint32_t least[] = {0, ' ', 0x80, 0x800, 0x10000};
    int bytes = *text < 0x80 ? 1 : *text < 0xc0 ? 0 : *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;
    uint32_t code = *text & (0xff >> bytes);
    for (int i = 1; i < bytes; i++) {
        if (text[i] >> 6 != 2)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    bool is_character = code <= 0x10ffff && code >> 11 != 0xd800 >> 11 && (code | 1) != 0xffff;
    return is_character && code >= least[bytes] ? bytes : 0;
}

static bool is_text(const char *text) {
    for (int bytes; *text; text += bytes)
        if (!(bytes = character_bytes((const unsigned char *)text)))
            return false;
    return true;
}

static void put_text(FILE *xml, const char *text) {
    for (; *text; text++) {
        const char *entity = *text == '&'   ? "&amp;"
                             : *text == '<' ? "&lt;"
                             : *text == '>' ? "&gt;"
                             : *text == '"' ? "&quot;"
                                            : NULL;
        if (entity)
            fputs(entity, xml);
        else
            fputc(*text, xml);
    }
}

static void put_points(const page *p) {
    const ovl_form *form = &p->field->form;
    for (int a = OVL_AXES - 1; a >= 0; a--)
        fprintf(p->xml, "%" PRId64 "%s", form->frame_low[a] + form->cells[a] + form->frame_high[a],
                a ? " " : "");
}

/* Values lie at their indices, and those on faces half a cell lower. */
static void put_mesh(const page *p) {
    const ovl_form *form = &p->field->form;
    char number[OVL_NUMBER_ROOM];
    fprintf(p->xml, "   <Time Value=\"%s\"/>\n", ovl_number_text(p->field->time, number));
    fputs("   <Topology TopologyType=\"3DCoRectMesh\" Dimensions=\"", p->xml);
    put_points(p);
    fputs("\"/>\n   <Geometry GeometryType=\"ORIGIN_DXDYDZ\">\n"
          "    <DataItem Format=\"XML\" NumberType=\"Float\" Precision=\"8\" Dimensions=\"3\">",
          p->xml);
    for (int a = OVL_AXES - 1; a >= 0; a--) {
        double shift = ovl_on_faces((int)form->centring, a) ? 0.5 : 0;
        fprintf(p->xml, "%s%s", ovl_number_text((double)-form->frame_low[a] - shift, number),
                a ? " " : "");
    }
    fputs("</DataItem>\n"
          "    <DataItem Format=\"XML\" NumberType=\"Float\" Precision=\"8\" Dimensions=\"3\">"
          "1 1 1</DataItem>\n   </Geometry>\n",
          p->xml);
}

/* At either end of a reference, VTK drops these. */
static bool is_trimmed(char byte) {
    return (signed char)byte <= ' ';
}

/* VTK takes what precedes the first colon of two as a kind of storage. */
static void put_reference(const page *p) {
    fprintf(p->xml, "%s%s", strchr(p->file, ':') ? "FILE:" : "", is_trimmed(*p->file) ? "./" : "");
    put_text(p->xml, p->file);
    fputs(":/", p->xml);
    put_text(p->xml, p->field->name);
    fputs(is_trimmed(p->field->name[strlen(p->field->name) - 1]) ? "/" : "", p->xml);
}

/* VTK's two readers agree on a Vector of any length, but not on a Matrix or a HyperSlab.
 * XDMF has no complex numbers. */
static void put_values(const page *p) {
    if (p->field->form.meaning == OVL_COMPLEX)
        return;
    ovl_element element = ovl_element_of((ovl_type)p->field->form.type);
    int components = (int)p->field->form.components;
    fputs("   <Attribute Name=\"", p->xml);
    put_text(p->xml, p->field->name);
    fprintf(p->xml,
            "\" AttributeType=\"%s\" Center=\"Node\">\n"
            "    <DataItem Format=\"HDF\" NumberType=\"%s\" Precision=\"%d\" Dimensions=\"",
            components > 1 ? "Vector" : "Scalar",
            element.kind == 'f'   ? "Float"
            : element.kind == 'i' ? "Int"
                                  : "UChar",
            element.bytes);
    put_points(p);
    if (components > 1)
        fprintf(p->xml, " %d", components);
    fputs("\">", p->xml);
    put_reference(p);
    fputs("</DataItem>\n   </Attribute>\n", p->xml);
}

static bool share_a_mesh(const ovl_xdmf_field *a, const ovl_xdmf_field *b) {
    size_t from = offsetof(ovl_form, centring);
    return a->time == b->time && memcmp((const char *)&a->form + from,
                                        (const char *)&b->form + from, sizeof a->form - from) == 0;
}

static const ovl_xdmf_field *nth(const ovl_xdmf_field *saved, const ovl_xdmf_field *others, int n) {
    return n ? &others[n - 1] : saved;
}

/* A grid for each mesh and time. */
static void put_page(page *p, const ovl_xdmf_field *saved, const ovl_xdmf_field *others,
                     int count) {
    fputs(HEAD, p->xml);
    for (int n = 0; n <= count; n++) {
        const ovl_xdmf_field *leader = p->field = nth(saved, others, n);
        int first = 0;
        while (first < n && !share_a_mesh(nth(saved, others, first), leader))
            first++;
        if (first < n)
            continue;
        fprintf(p->xml, GRID "%.0d\" GridType=\"Uniform\">\n", n);
        put_mesh(p);
        for (int later = n; later <= count; later++)
            if (share_a_mesh(p->field = nth(saved, others, later), leader))
                put_values(p);
        fputs("  </Grid>\n", p->xml);
    }
    fputs(" </Domain>\n</Xdmf>\n", p->xml);
}

bool ovl_xdmf_can_name(const char *dataset) {
    return is_text(dataset) && !strchr(dataset, ':');
}

static const char *file_of(const ovl_output *out) {
    const char *slash = strrchr(out->path, '/');
    return slash ? slash + 1 : out->path;
}

ovl_status ovl_xdmf_place(ovl_xdmf *xdmf, const ovl_output *out, const char *dataset) {
    const char *path = out->path;
    OVL_REQUIRE(strnlen(path, PATH_MAX) < PATH_MAX,
                "the output's path '%.40s...' is longer than %d bytes", path, PATH_MAX - 1);
    OVL_REQUIRE(is_text(file_of(out)) && is_text(dataset),
                "cannot write '%s': the .xdmf file beside it cannot hold a name that has control "
                "characters or is not UTF-8; rename the file or the dataset",
                path);
    OVL_REQUIRE(ovl_xdmf_can_name(dataset),
                "cannot write '%s': XDMF cannot refer to a dataset '%s'; choose a `name` with no "
                "colon",
                path, dataset);
    OVL_REQUIRE(isfinite(out->config.time), "cannot write '%s': `time` is not finite", path);
    snprintf(xdmf->path, sizeof xdmf->path, "%.*s.xdmf", (int)(strrchr(path, '.') - path), path);
    return OVL_OK;
}

ovl_status ovl_xdmf_compose(ovl_xdmf *xdmf, const ovl_output *out, const char *dataset,
                            const ovl_xdmf_field *others, int count) {
    page p = {open_memstream(&xdmf->text, &xdmf->bytes), file_of(out)};
    OVL_TRY(OVL_ALLOCATED(p.xml));
    put_page(&p, &(ovl_xdmf_field){dataset, ovl_form_of(&out->info), out->config.time}, others,
             count);
    bool whole = !ferror(p.xml);
    return OVL_ALLOCATED(fclose(p.xml) == 0 && whole && xdmf->text);
}

bool ovl_xdmf_is_foreign(const ovl_xdmf *xdmf) {
    char start[sizeof HEAD GRID] = "";
    int fd = open(xdmf->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    bool is_ours = read(fd, start, sizeof start - 1) <= 0 || strcmp(start, HEAD GRID) == 0;
    close(fd);
    return !is_ours;
}
