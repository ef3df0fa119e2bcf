// Copies one level of a texture as materials read it: decoded, and with its channels in place.

#include "math.glsl"
#include "threads.glsl"

layout(set = 1, binding = 0) uniform sampler2D source;
// It takes one texel in `stride` each way.
layout(push_constant) uniform Push { MutableWords texels; uvec2 size; int level; uint stride; bool is_srgb; };

void main() {
    uvec2 at = uvec2(thread_index() % size.x, thread_index() / size.x);
    if (at.y < size.y) {
        vec4 texel = texelFetch(source, ivec2(at * stride), level);
        texels.at[thread_index()] = packUnorm4x8(vec4(mix(texel.rgb, encode_srgb(texel.rgb), bvec3(is_srgb)), texel.a));
    }
}
