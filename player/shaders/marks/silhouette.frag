// Marks the pixels of the parts that are outlined, hidden or not.

#include "math.glsl"
#include "frame.glsl"
#include "fragment_input.glsl"
#include "bound_material.glsl"

layout(location = 0) out vec4 mask;

void main() {
    read_varyings();
    filter_maps();
    if (has(USES, USES_MASK) && is_cut_away()) {
        discard;
    }
    mask = vec4(1);
}
