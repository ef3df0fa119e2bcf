// Makes a strip of two triangles for each line, a little wider than the line is drawn.

#include "math.glsl"
#include "frame.glsl"

struct Line { vec3 from; uint color; vec3 to; float hidden_share; };
layout(buffer_reference, std430) readonly buffer Lines { Line at[]; };
layout(push_constant) uniform Push { vec3 eye; float half_width; Lines lines; };

layout(location = 0) flat out vec4 v_color;
layout(location = 1) flat out vec2 v_width_and_hidden_share;
// How many pixels it is from the middle of the line, and the depth there.
layout(location = 2) out vec2 v_place;

void main() {
    Line line = lines.at[gl_VertexIndex / 6];
    vec4 from = frame.clip_from_eye * vec4(line.from - eye, 1), to = frame.clip_from_eye * vec4(line.to - eye, 1);
    // It is cut to the near plane and to a little beyond the picture's sides, so that both ends have a place in pixels.
    vec2 kept = vec2(0, 1);
    [[unroll]] for (int side = 0; side < 5; side++) {
        vec4 plane = side == 4 ? vec4(0, 0, -1, 1) : vec4(side == 0 ? 1 : side == 1 ? -1 : 0, side == 2 ? 1 : side == 3 ? -1 : 0, 0, 1.1);
        float start = dot(plane, from), end = dot(plane, to), crossing = start / (start - end);
        kept = start < 0 && end < 0 ? vec2(1, 0) : start < 0 ? vec2(max(kept.x, crossing), kept.y)
            : end < 0 ? vec2(kept.x, min(kept.y, crossing)) : kept;
    }
    vec4 first = mix(from, to, kept.x), last = mix(from, to, kept.y);
    vec2 along = unit(vec3((last.xy / last.w - first.xy / first.w) * frame.size, 0)).xy;

    uint corner = 0x312210 >> gl_VertexIndex % 6 * 4 & 3;
    vec4 end = corner < 2 ? first : last;
    float aside = ((corner & 1) == 0 ? -1 : 1) * (half_width + 0.5);
    v_color = unpackUnorm4x8(line.color);
    v_width_and_hidden_share = vec2(half_width, line.hidden_share);
    v_place = vec2(aside, end.z / end.w);
    gl_Position = kept.x < kept.y ? vec4(end.xy / end.w + vec2(-along.y, along.x) * aside * 2 / frame.size, 0.5, 1) : vec4(2, 2, 0, 1);
}
