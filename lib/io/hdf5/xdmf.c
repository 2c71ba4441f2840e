/* Every mesh has three axes, since VTK would put one of two in the plane x = 0. */
#include "io/hdf5/xdmf.h"

#include "io/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    FILE *xml;
    const ovl_output *out;
    const char *file, *dataset;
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
    for (int a = OVL_AXES - 1; a >= 0; a--)
        fprintf(p->xml, "%" PRId64 "%s", ovl_box_length(&p->out->info.framed, a), a ? " " : "");
}

/* Values lie at their indices, and those on faces half a cell lower. */
static void put_mesh(const page *p) {
    const ovl_field_info *field = &p->out->info;
    char number[OVL_NUMBER_ROOM];
    fprintf(p->xml, "   <Time Value=\"%s\"/>\n", ovl_number_text(p->out->config.time, number));
    fputs("   <Topology TopologyType=\"3DCoRectMesh\" Dimensions=\"", p->xml);
    put_points(p);
    fputs("\"/>\n   <Geometry GeometryType=\"ORIGIN_DXDYDZ\">\n"
          "    <DataItem Format=\"XML\" NumberType=\"Float\" Precision=\"8\" Dimensions=\"3\">",
          p->xml);
    for (int a = OVL_AXES - 1; a >= 0; a--) {
        double shift = a < field->axes && ovl_on_faces(field->centring, a) ? 0.5 : 0;
        fprintf(p->xml, "%s%s", ovl_number_text((double)field->framed.lo[a] - shift, number),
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
    put_text(p->xml, p->dataset);
    fputs(is_trimmed(p->dataset[strlen(p->dataset) - 1]) ? "/" : "", p->xml);
}

/* VTK's two readers agree on a Vector of any length, but not on a Matrix or a HyperSlab. */
static void put_values(const page *p) {
    ovl_element element = p->out->array.element;
    int components = p->out->info.components;
    fputs("   <Attribute Name=\"", p->xml);
    put_text(p->xml, p->dataset);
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

static void put_page(const page *p) {
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Xdmf Version=\"2.0\">\n <Domain>\n"
          "  <Grid Name=\"grid\" GridType=\"Uniform\">\n",
          p->xml);
    put_mesh(p);
    put_values(p);
    fputs("  </Grid>\n </Domain>\n</Xdmf>\n", p->xml);
}

static ovl_status check(const page *p) {
    const char *path = p->out->path;
    OVL_REQUIRE(strnlen(path, PATH_MAX) < PATH_MAX,
                "the output's path '%.40s...' is longer than %d bytes", path, PATH_MAX - 1);
    OVL_REQUIRE(is_text(p->file) && is_text(p->dataset),
                "cannot write '%s': the .xdmf file beside it cannot hold a name that has control "
                "characters or is not UTF-8; rename the file or the dataset",
                path);
    OVL_REQUIRE(!strchr(p->dataset, ':'),
                "cannot write '%s': XDMF cannot refer to a dataset '%s'; choose a `name` with no "
                "colon",
                path, p->dataset);
    OVL_REQUIRE(isfinite(p->out->config.time), "cannot write '%s': `time` is not finite", path);
    return OVL_OK;
}

ovl_status ovl_xdmf_compose(ovl_xdmf *xdmf, const ovl_output *out, const char *dataset) {
    const char *slash = strrchr(out->path, '/');
    page p = {.out = out, slash ? slash + 1 : out->path, dataset};
    OVL_TRY(check(&p));
    snprintf(xdmf->path, sizeof xdmf->path, "%.*s.xdmf", (int)(strrchr(out->path, '.') - out->path),
             out->path);
    OVL_TRY(OVL_ALLOCATED(p.xml = open_memstream(&xdmf->text, &xdmf->bytes)));
    put_page(&p);
    bool whole = !ferror(p.xml);
    return OVL_ALLOCATED(fclose(p.xml) == 0 && whole && xdmf->text);
}
