// Writes which part is at a pixel, and where. The draw's rank numbers the part.

#include "math.glsl"
#include "frame.glsl"
#include "fragment_input.glsl"
#include "bound_material.glsl"
#include "draw.glsl"

layout(location = 0) out uvec4 hit;

// What is fainter than this is not what the user meant.
const float MIN_ALPHA = 0.1;

void main() {
    read_varyings();
    filter_maps();
    if (has(USES, USES_MASK) && is_cut_away() || has(USES, USES_BLEND) && base_color().a < MIN_ALPHA) {
        discard;
    }
    hit = uvec4(floatBitsToUint(point.position), draw.rank + 1);
}
