// Copies the shaded samples and their depths into a forward pass, which then draws the rest over them.

#include "visibility/pass.glsl"
#include "visibility/sample_color.glsl"

layout(location = 0) in vec2 v_clip;
layout(location = 0) out vec4 picture;

void main() {
    // The backdrop has another size than the picture.
    uvec2 at = min(uvec2((v_clip * 0.5 + 0.5) * pass.size), pass.size - 1);
    uint pixel = at.y * pass.size.x + at.x;
    uvec2 stored = unpackUint2x32(Samples(pass.samples).at[pixel * SAMPLES + gl_SampleID]);
    picture = stored.y == 0 ? pass.background : vec4(sample_color(pixel, stored.x), 1);
    gl_FragDepth = uintBitsToFloat(stored.y);
}
