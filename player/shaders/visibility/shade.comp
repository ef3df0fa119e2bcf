// Shades the fragments of bin `which`, and puts each one's colour in place of its id in the samples that it covers.

#include "visibility/compute.glsl"
#include "visibility/triangle.glsl"
#include "visibility/compute_input.glsl"
#include "shading.glsl"
#include "inspect.glsl"
#include "tone.glsl"

uint level_of(Item item, uint triangle) {
    uint level = 0;
    while (level + 1 < BATCH(item).level_count && Levels(BATCH(item).levels).at[level + 1].first_triangle <= triangle) {
        level++;
    }
    return level;
}

void main() {
    if (thread_index() >= BIN(LIST_FRAGMENTS, which).size) {
        return;
    }
    uint fragment = Words(pass.fragments).at[BIN(LIST_FRAGMENTS, which).start + thread_index()];
    uint pixel = fragment >> SAMPLES;
    uint coverage = fragment & (1u << SAMPLES) - 1;
    MutableWords samples = MutableWords(advance(pass.samples, pixel, SAMPLES * 8));
    uint id = samples.at[findLSB(coverage) * 2];
    Slot slot = SLOTS[id / CLUSTER_TRIANGLES];
    Item item = ITEMS[slot.item];

    uvec3 numbers = read_indices(item, slot.first_triangle + id % CLUSTER_TRIANGLES);
    Vertex a = read_vertex(item, numbers.x), b = read_vertex(item, numbers.y), c = read_vertex(item, numbers.z);
    mat3x4 clip = mat3x4(to_clip(a.position), to_clip(b.position), to_clip(c.position));
    interpolate(item, a, b, c, clip, vec2(pixel % pass.size.x, pixel / pass.size.x) + centroid_of(coverage));
    // A stated error is that of the worst vertex, and most of a surface is much nearer.
    point.error = slot.error / 4;

    uint color = pack_color(SHOW == SHOW_LIT
        ? expose(shade(base_color().rgb))
        : shown(SHOW == SHOW_LOD ? level_of(item, slot.first_triangle) : 0, slot.first_triangle * 31 + slot.item));
    [[unroll]] for (uint index = 0; index < SAMPLES; index++) {
        if (has(coverage, 1u << index)) {
            samples.at[index * 2] = color;
        }
    }
}
