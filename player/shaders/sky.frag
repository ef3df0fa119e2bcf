// The environment, wherever nothing else was drawn.

#include "math.glsl"
#include "frame.glsl"
#include "tone.glsl"

layout(set = 0, binding = 6) uniform samplerCube sky;
layout(location = 0) in vec2 v_clip;
layout(location = 0) out vec4 picture;

void main() {
    picture = vec4(expose(textureLod(sky, frame.rays * vec3(v_clip, 1), 0).rgb * frame.environment_intensity), 1);
}
