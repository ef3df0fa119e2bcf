// Shades a fragment in the forward passes.

#include "math.glsl"
#include "frame.glsl"
#include "fragment_input.glsl"
#include "bound_material.glsl"
#include "shading.glsl"
#include "tone.glsl"

layout(location = 0) out vec4 picture;

void main() {
    read_varyings();
    vec4 color = base_color();
    // Its neighbours still need this fragment for their derivatives.
    if (has(USES, USES_MASK) && is_cut_away()) {
        demote;
    }
    picture = vec4(tone(expose(shade(color.rgb))), has(USES, USES_BLEND) ? color.a : 1);
}
