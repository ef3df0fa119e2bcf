// Cuts the holes of a masked or blended caster. Opaque ones have no fragment shader.

#include "math.glsl"
#include "frame.glsl"
#include "material.glsl"

void main() {
    if (base_color().a < (has(USES, USES_MASK) ? NUMBER(ALPHA_CUTOFF) : 0.5)) {
        discard;
    }
}
