// Colours a game's UI. Toolkits expect a gradient to be even in sRGB, so the vertices' colours are decoded only here.

#include "marks/ui.glsl"

layout(set = 0, binding = 0) uniform sampler2D image;
layout(location = 0) in vec4 v_color;
layout(location = 1) in vec2 v_uv;
layout(location = 0) out vec4 picture;

void main() {
    vec4 color = vec4(decode_srgb(v_color.rgb), v_color.a) * textureLod(image, v_uv, 0);
    picture = vec4(mix(encode_srgb(color.rgb), color.rgb, bvec3(picture_encodes)), color.a);
}
