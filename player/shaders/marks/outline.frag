// Draws a line around a silhouette, and a faint wash within it for when its edge is out of view.

layout(set = 1, binding = 0) uniform sampler2D mask;
layout(location = 0) in vec2 v_clip;
layout(location = 0) out vec4 picture;

const vec3 ORANGE = vec3(1, 0.35, 0.01);
const float WASH = 0.05;

void main() {
    vec2 uv = v_clip * 0.5 + 0.5, pixel = 1 / vec2(textureSize(mask, 0));
    float near = 0;
    [[unroll]] for (int tap = 0; tap < 12; tap++) {
        float angle = tap * 2.3999632;
        near += textureLod(mask, uv + vec2(cos(angle), sin(angle)) * mix(0.9, 2.2, tap / 11.0) * pixel, 0).x;
    }
    picture = vec4(ORANGE, mix(min(near, 1), WASH, textureLod(mask, uv, 0).x));
}
