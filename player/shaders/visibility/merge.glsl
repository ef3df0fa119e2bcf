// Adds what the hardware drew to the visibility buffer. The includer names the images' types.

#include "visibility/compute.glsl"

layout(set = 1, binding = 1) uniform DEPTHS depths;
layout(set = 1, binding = 2) uniform IDS ids;

void main() {
    uint pixel = thread_index();
    ivec2 at = ivec2(pixel % pass.size.x, pixel / pass.size.x);
    if (at.y >= pass.size.y || COUNTERS.lists[LIST_LARGE].dispatch.x == 0 && COUNTERS.lists[LIST_LARGE].count <= pass.large_capacity) {
        return;
    }
    [[unroll]] for (int index = 0; index < SAMPLES; index++) {
        float depth = texelFetch(depths, at, index).x;
        if (depth > 0) {
            uint64_t drawn = pack_sample(depth, texelFetch(ids, at, index).x);
            Samples(pass.samples).at[pixel * SAMPLES + index] = max(Samples(pass.samples).at[pixel * SAMPLES + index], drawn);
        }
    }
}
