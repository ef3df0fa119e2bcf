// Spreads the light beyond white, through a pyramid of ever smaller pictures:
//   0  a level is made from the next larger one
//   1  a level takes in the next smaller one
//   2  the glare is laid over the tone-mapped picture, whose bytes are written to `to`

#include "math.glsl"
#include "frame.glsl"
#include "threads.glsl"
#include "packed_color.glsl"

layout(push_constant) uniform Push { Words from; uvec2 from_size; MutableWords to; uvec2 size; Words toned; float strength; };

// The share of each level's glare that is spread further still.
const float SCATTER = 0.65;

vec3 glare_at(ivec2 texel) {
    uvec2 at = uvec2(clamp(texel, ivec2(0), ivec2(from_size) - 1));
    return unpack_color(from.at[at.y * from_size.x + at.x]);
}

vec3 halved(ivec2 texel) {
    vec3 sum = vec3(0);
    [[unroll]] for (int tap = 0; tap < 16; tap++) {
        ivec2 offset = ivec2(tap % 4, tap / 4) - 1;
        vec2 weights = (2 - abs(offset - 0.5)) / 4;
        sum += glare_at(texel * 2 + offset) * weights.x * weights.y;
    }
    return sum;
}

vec3 doubled(ivec2 texel) {
    ivec2 own = texel / 2, other = own + texel % 2 * 2 - 1;
    return (glare_at(own) * 9 + (glare_at(ivec2(other.x, own.y)) + glare_at(ivec2(own.x, other.y))) * 3 + glare_at(other)) / 16;
}

void main() {
    uint index = thread_index();
    ivec2 texel = ivec2(index % size.x, index / size.x);
    if (texel.y >= size.y) {
        return;
    }
    if (STEP == 0) {
        to.at[index] = pack_color(halved(texel));
    } else if (STEP == 1) {
        to.at[index] = pack_color(mix(unpack_color(to.at[index]), doubled(texel), SCATTER));
    } else {
        vec4 color = vec4(unpackHalf2x16(toned.at[index * 2]), unpackHalf2x16(toned.at[index * 2 + 1]));
        // Glare brings a colour nearer to white, and never past it.
        vec3 glare = doubled(texel) * strength * mix(edge_fade((texel + 0.5) / size * 2 - 1), 1, color.a);
        color += (1 - color) * (1 - exp(-vec4(glare, largest(glare))));
        to.at[index] = packUnorm4x8(vec4(encode_srgb(max(color.rgb, 0)), color.a));
    }
}
