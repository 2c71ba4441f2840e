/* The colour map is a path through the OKLab space. Its lightness rises evenly, so that it reads
 * in grey and to the colour-blind, while its hue turns from indigo through teal to yellow. That
 * leaves the reds for values that are not finite. */
#include "io/png/palette.h"

#include <math.h>
#include <string.h>

/* The matrices that define OKLab: to the cube roots of the cones' responses, then to linear sRGB.
 */
static const double to_cones[3][3] = {
    {1, 0.3963377774, 0.2158037573},
    {1, -0.1055613458, -0.0638541728},
    {1, -0.0894841775, -1.2914855480},
};
static const double to_light[3][3] = {
    {4.0767416621, -3.3077115913, 0.2309699292},
    {-1.2684380046, 2.6097574011, -0.3413193965},
    {-0.0041960863, -0.7034186147, 1.7076147010},
};

static double dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static uint8_t encode(double light) {
    double value = light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055;
    return (uint8_t)lround(255 * value);
}

void ovl_palette_colour(int shade, uint8_t rgb[3]) {
    static const uint8_t orange_red_magenta[][3] = {{255, 144, 0}, {224, 0, 0}, {255, 0, 255}};
    if (shade > OVL_SHADE_TOP) {
        memcpy(rgb, orange_red_magenta[shade - OVL_SHADE_MINUS_INFINITY], 3);
        return;
    }
    double t = (double)shade / OVL_SHADE_TOP, hue = (290 - 185 * t) * M_PI / 180;
    double chroma = 0.10 + 0.06 * t - 0.16 * t * (1 - t); /* it sags, as sRGB has no vivid teal */
    double lab[3] = {0.22 + 0.73 * t, chroma * cos(hue), chroma * sin(hue)}, cones[3];
    for (int i = 0; i < 3; i++)
        cones[i] = pow(dot(to_cones[i], lab), 3);
    for (int i = 0; i < 3; i++)
        rgb[i] = encode(dot(to_light[i], cones));
}
