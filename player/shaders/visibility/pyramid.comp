// Makes level `which` of the depth pyramid. A texel of level 0 covers two pixels each way.

#include "visibility/compute.glsl"

void main() {
    uvec4 level = pass.pyramid_levels[which];
    uvec2 texel = uvec2(thread_index() % level.y, thread_index() / level.y);
    if (texel.y >= level.z) {
        return;
    }
    uvec4 finer = which == 0 ? uvec4(0, pass.size, 0) : pass.pyramid_levels[max(which, 1) - 1];
    // The bits of positive floats are in the order of their values.
    uint furthest = NONE;
    [[unroll]] for (uint corner = 0; corner < 4; corner++) {
        uvec2 at = min(texel * 2 + uvec2(corner & 1, corner >> 1), finer.yz - 1);
        uint first = finer.x + at.y * finer.y + at.x;
        if (which == 0) {
            [[unroll]] for (uint index = 0; index < SAMPLES; index++) {
                furthest = min(furthest, Words(pass.samples).at[(first * SAMPLES + index) * 2 + 1]);
            }
        } else {
            furthest = min(furthest, MutableWords(pass.pyramid).at[first]);
        }
    }
    MutableWords(pass.pyramid).at[level.x + thread_index()] = furthest;
}
