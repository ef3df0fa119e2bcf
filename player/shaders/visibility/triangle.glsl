// Reads a triangle's vertices from its mesh's streams.

#include "vertex.glsl"

layout(buffer_reference, std430, buffer_reference_align = 8) readonly buffer Pairs { uvec2 at[]; };

// Set in a slot's count if the hardware must draw all its triangles.
const uint SLOT_ALL_LARGE = 1u << 31;

uvec3 read_indices(Item item, uint triangle) {
    return read_indices(BatchAt(item.batch), triangle);
}

vec2 read_uv(Item item, uint set, uint number) {
    if (set >= UV_COUNT) {
        return vec2(0);
    }
    uvec2 stream = BATCH(item).uvs[set];
    vec2 stored = has(BATCH(item).flags, BATCH_FLOAT_UVS << set)
        ? uintBitsToFloat(Pairs(stream).at[number]) : unpackUnorm2x16(Words(stream).at[number]);
    return stored * BATCH(item).uv_ranges[set].zw + BATCH(item).uv_ranges[set].xy;
}

// Returns it in eye space.
Vertex read_vertex(Item item, uint number) {
    Numbers position = Numbers(advance(BATCH(item).positions, number, 12));
    Vertex vertex = Vertex(
        vec3(position.at[0], position.at[1], position.at[2]), vec3(0, 0, 1), vec4(1, 0, 0, 1), vec4(1),
        vec4(read_uv(item, 0, number), read_uv(item, 1, number)), vec4(read_uv(item, 2, number), read_uv(item, 3, number)), vec3(1));
    if (has(MESH, MESH_NORMALS)) {
        vertex.normal = from_octahedron(unpackSnorm2x16(Words(BATCH(item).normals).at[number]));
    }
    if (has(MESH, MESH_TANGENTS)) {
        vertex.tangent = unpack_tangent(ivec2(Words(BATCH(item).tangents).at[number]) << ivec2(16, 0) >> 16);
    }
    if (has(MESH, MESH_COLORS)) {
        uvec2 color = Pairs(BATCH(item).colors).at[number];
        vertex.color = vec4(unpackUnorm2x16(color.x), unpackUnorm2x16(color.y));
    }
    Deformers deformers = Deformers(BATCH(item).influences, BATCH(item).morph_starts, BATCH(item).morph_deltas, BATCH(item).uv_sets);
    uvec4 influences = INFLUENCE_SETS > 0 ? Quads(deformers.influences).at[number * INFLUENCE_SETS] : uvec4(0);
    return place_vertex(vertex, influences, number, deformers, item.instance);
}

// Both rasterisers must get the same bits, or an edge that they share would crack.
vec4 to_clip(vec3 position) {
    mat4 matrix = pass.clip_from_eye;
    precise vec4 clip = fma(matrix[0], position.xxxx, fma(matrix[1], position.yyyy, fma(matrix[2], position.zzzz, matrix[3])));
    return clip;
}

// `winding` has the sign of the triangle's area in the picture, whose y runs down.
bool is_front(Item item, float winding) {
    return winding < 0 != has(item.flags, ITEM_MIRRORED);
}

// A wall blocks light from either side, even if it is seen from only one.
bool is_culled(Item item, float winding) {
    return !has(RASTER, RASTER_SHADOW) && !has(BATCH(item).flags, BATCH_DOUBLE_SIDED) && !is_front(item, winding);
}

// It holds for a triangle that reaches behind the eye too.
float winding_of(mat3x4 clip) {
    return dot(clip[0].xyw, cross(clip[1].xyw - clip[0].xyw, clip[2].xyw - clip[0].xyw));
}
