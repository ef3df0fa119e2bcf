// Places a corner of a game's UI. A vertex is five words: its position in pixels, its UV and its colour.

#include "marks/ui.glsl"

layout(location = 0) out vec4 v_color;
layout(location = 1) out vec2 v_uv;

void main() {
    uint first = indices.at[gl_VertexIndex] * 5;
    vec4 place = uintBitsToFloat(uvec4(vertices.at[first], vertices.at[first + 1], vertices.at[first + 2], vertices.at[first + 3]));
    v_color = unpackUnorm4x8(vertices.at[first + 4]);
    v_uv = place.zw;
    gl_Position = vec4(place.xy * pixel_size - 1, 0.5, 1);
}
