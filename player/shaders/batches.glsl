// The whole scene as tables, for shaders that read meshes through their addresses.

#include "parts.glsl"

// A group, with the numbers that its own bins have in this frame.
struct SceneGroup { Group group; uvec2 batches; uvec2 bins; uint first_item; uint padding; };

// One mesh in one material.
struct Batch {
    vec4 uv_ranges[UV_VARYINGS];
    uvec2 uvs[UV_VARYINGS];
    uvec2 positions; uvec2 normals; uvec2 tangents; uvec2 colors;
    uvec2 influences; uvec2 morph_starts; uvec2 morph_deltas; uvec2 indices;
    uvec2 clusters; uvec2 levels; uvec2 material;
    uint level_count; uint flags; uint uv_sets; uint raster_bin; uint shade_bin;
};
struct Level {
    uint first_triangle; uint triangle_count; uint first_cluster; uint cluster_end;
    // The greatest and the least error of its clusters.
    float error; float least_error;
};

layout(buffer_reference, std430, buffer_reference_align = 8) readonly buffer SceneGroups { SceneGroup at[]; };
layout(buffer_reference, std430) readonly buffer BatchAt { Batch batch; };
layout(buffer_reference, std430, buffer_reference_align = 4) readonly buffer Levels { Level at[]; };

SceneGroup group_of(uvec2 groups, uint group_count, uint item) {
    uint low = 0;
    for (uint high = group_count; high - low > 1;) {
        uint middle = (low + high) / 2;
        bool is_after = SceneGroups(groups).at[middle].first_item <= item;
        low = is_after ? middle : low;
        high = is_after ? high : middle;
    }
    return SceneGroups(groups).at[low];
}

uvec3 read_indices(BatchAt from, uint triangle) {
    if (has(from.batch.flags, BATCH_WIDE_INDICES)) {
        Words indices = Words(advance(from.batch.indices, triangle, 12));
        return uvec3(indices.at[0], indices.at[1], indices.at[2]);
    }
    Words indices = Words(advance(from.batch.indices, triangle / 2, 12));
    uvec2 words = uvec2(indices.at[triangle & 1], indices.at[(triangle & 1) + 1]);
    uvec4 halves = words.xxyy >> uvec4(0, 16, 0, 16) & 0xffff;
    return (triangle & 1) == 0 ? halves.xyz : halves.yzw;
}
