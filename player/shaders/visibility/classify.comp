// Finds each pixel's fragments: the triangles that it shows, each with the samples that it covers. Step 0 counts them in
// their shading bins, and step 1 lists them there.

#include "visibility/compute.glsl"

void main() {
    uvec2 at = tiled_pixel(pass.size.x);
    uint pixel = at.y * pass.size.x + at.x;
    uint ids[8];
    uint unlisted = 0;
    if (all(lessThan(at, pass.size))) {
        [[unroll]] for (uint index = 0; index < SAMPLES; index++) {
            uvec2 stored = unpackUint2x32(Samples(pass.samples).at[pixel * SAMPLES + index]);
            ids[index] = stored.x;
            unlisted |= stored.y != 0 ? 1u << index : 0;
        }
    }
    [[unroll]] for (uint first = 0; first < SAMPLES; first++) {
        uint coverage = 0;
        uint bin = NONE;
        if (has(unlisted, 1u << first)) {
            [[unroll]] for (uint index = first; index < SAMPLES; index++) {
                coverage |= ids[index] == ids[first] ? unlisted & 1u << index : 0;
            }
            unlisted &= ~coverage;
            bin = ITEMS[SLOTS[ids[first] / CLUSTER_TRIANGLES].item].shade_bin;
        }
        uint place = enter_bin(LIST_FRAGMENTS, bin, STEP == 1);
        if (STEP == 1 && bin != NONE) {
            MutableWords(pass.fragments).at[place] = pixel << SAMPLES | coverage;
        }
    }
}
