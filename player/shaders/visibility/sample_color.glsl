// What a shaded sample looks like in the picture.

#include "tone.glsl"

// The colours of 1, 2, 4 and so on up to 64 fragments in a pixel.
const vec3 HEAT[7] = vec3[](
    vec3(0, 0.03, 0.4), vec3(0, 0.4, 0.6), vec3(0.03, 0.6, 0.03), vec3(0.9, 0.8, 0), vec3(1, 0.25, 0), vec3(0.8, 0, 0), vec3(1));

vec3 sample_color(uint pixel, uint stored) {
    if (has(pass.picture, PICTURE_OVERDRAW)) {
        float heat = clamp(log2(float(MutableWords(pass.pixels).at[pixel])), 0, 6);
        return mix(HEAT[int(heat)], HEAT[min(int(heat) + 1, 6)], fract(heat));
    }
    return has(pass.picture, PICTURE_LIT) ? tone(unpack_color(stored)) : min(unpack_color(stored), 1);
}
