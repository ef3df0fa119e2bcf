// Draws a smooth line, which is fainter or gone behind opaque surfaces.

#include "math.glsl"
#include "frame.glsl"

layout(location = 0) flat in vec4 v_color;
layout(location = 1) flat in vec2 v_width_and_hidden_share;
layout(location = 2) in vec2 v_place;
layout(location = 0) out vec4 picture;

void main() {
    // A line that lies on a surface is in front of the furthest part of it nearby.
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float own = opaque_depth(pixel);
    vec4 steps = abs(vec4(
        opaque_depth(pixel - ivec2(1, 0)), opaque_depth(pixel - ivec2(0, 1)),
        opaque_depth(pixel + ivec2(1, 0)), opaque_depth(pixel + ivec2(0, 1))) - own);
    float slope = dot(min(steps.xy, steps.zw), vec2(1));
    bool is_hidden = own > 0 && v_place.y < own * (1 - 8 * frame.depth_tolerance) - slope * (v_width_and_hidden_share.x + 1.5);
    float coverage = saturate(v_width_and_hidden_share.x + 0.5 - abs(v_place.x));
    picture = vec4(v_color.rgb, v_color.a * coverage * (is_hidden ? v_width_and_hidden_share.y : 1));
}
