// Draws the background into the backdrop that glass looks into.

#include "math.glsl"
#include "frame.glsl"
#include "studio/background.glsl"

layout(location = 0) in vec2 v_clip;
layout(location = 0) out vec4 picture;

void main() {
    vec3 shade = has(SHOW, BACKGROUND_GROUND) ? ground_shade(v_clip) : vec3(1);
    vec3 light = has(SHOW, BACKGROUND_SKY) ? sky_color(v_clip) : untone(frame.background.rgb);
    picture = vec4(light * shade, background_alpha(shade));
}
