// Shades a fragment in the forward passes.

#include "math.glsl"
#include "frame.glsl"
#include "fragment_input.glsl"
#include "bound_material.glsl"
#include "draw.glsl"
#define LAYER_ACCESS readonly
#include "layers.glsl"
#include "shading.glsl"
#include "tone.glsl"

layout(location = 0) out vec4 picture;

void main() {
    read_varyings();
    filter_maps();
    vec4 color = base_color();
    float share = has(USES, USES_BLEND) ? saturate(color.a) : 1;
    if (has(RASTER, RASTER_LAYERED)) {
        Layer layer = own_layer(share);
        share = share < FAINT || gl_HelperInvocation ? 0 : visible_share(layer);
    }
    // Its neighbours still need this fragment for their derivatives.
    if (has(USES, USES_MASK) && is_cut_away() || has(USES, USES_BLEND) && share < FAINT / 4) {
        demote;
    }
    picture = vec4(tone(expose(shade(color.rgb))), share);
    if (has(LIGHTING, HAS_ALPHA) && has(USES, USES_TRANSMISSION) && !has(USES, USES_BLEND)) {
        picture.a = saturate(max(1 - see_through, largest(picture.rgb)));
    }
}
