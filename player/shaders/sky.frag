// The environment, wherever nothing else was drawn.

#include "math.glsl"
#include "frame.glsl"
#include "tone.glsl"
#include "sky.glsl"

layout(location = 0) in vec2 v_clip;
layout(location = 0) out vec4 picture;

void main() {
    picture = vec4(sky_color(v_clip), 1);
}
