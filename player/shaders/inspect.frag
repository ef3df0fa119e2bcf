// Draws the views that show one property, in the forward passes.

#include "math.glsl"
#include "frame.glsl"
#include "fragment_input.glsl"
#include "bound_material.glsl"
#include "draw.glsl"
#include "inspect.glsl"

layout(location = 0) out vec4 picture;

void main() {
    read_varyings();
    filter_maps();
    picture = vec4(shown(draw.level, 0), 1);
}
