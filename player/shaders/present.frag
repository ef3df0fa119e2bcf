// Copies the picture to the window so that the stored bytes are the same, whether or not either format is sRGB.

#include "math.glsl"

layout(set = 0, binding = 0) uniform sampler2D picture;
layout(push_constant) uniform Formats { bool picture_decodes; bool window_encodes; };
layout(location = 0) in vec2 v_clip;
layout(location = 0) out vec4 window;

void main() {
    vec3 color = textureLod(picture, v_clip * 0.5 + 0.5, 0).rgb;
    if (picture_decodes && !window_encodes) {
        color = encode_srgb(color);
    } else if (window_encodes && !picture_decodes) {
        color = decode_srgb(color);
    }
    window = vec4(color, 1);
}
