// Cuts the holes of a masked or blended caster, or of such a surface in a pass that draws depth alone. Opaque ones have no
// fragment shader.

#include "math.glsl"
#include "frame.glsl"
#include "fragment_input.glsl"
#include "bound_material.glsl"

void main() {
    read_varyings();
    filter_maps();
    if (is_cut_away()) {
        discard;
    }
}
