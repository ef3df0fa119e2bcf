// Makes the picture's bytes from the shaded samples, when nothing is to be drawn over them.

#include "visibility/compute.glsl"
#include "visibility/sample_color.glsl"
#include "sky.glsl"

void main() {
    uint pixel = thread_index();
    if (pixel >= pass.size.x * pass.size.y) {
        return;
    }
    vec4 background = pass.background;
    if (has(pass.picture, PICTURE_SKY)) {
        background.rgb = sky_color((vec2(pixel % pass.size.x, pixel / pass.size.x) + 0.5) / pass.size * 2 - 1);
    }
    vec4 color = vec4(0);
    [[unroll]] for (uint index = 0; index < SAMPLES; index++) {
        uvec2 stored = unpackUint2x32(Samples(pass.samples).at[pixel * SAMPLES + index]);
        color += (stored.y == 0 ? background : vec4(sample_color(pixel, stored.x), 1)) / SAMPLES;
    }
    MutableWords(pass.pixels).at[pixel] = packUnorm4x8(vec4(has(pass.picture, PICTURE_SRGB) ? encode_srgb(color.rgb) : color.rgb, color.a));
}
