// Places a vertex for the forward passes.

#include "math.glsl"
#include "frame.glsl"
#include "vertex.glsl"
#define PASSED out
#include "varyings.glsl"
#include "draw.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec2 packed_normal;
layout(location = 2) in ivec2 packed_tangent;
layout(location = 3) in vec4 color;
layout(location = 4) in vec2 stored_uvs[UV_VARYINGS];
layout(location = 8) in uvec4 first_influences;

// Blended parts are drawn by two pipelines, which must cover the same samples.
invariant gl_Position;

vec2 uv(uint index) {
    return index < UV_COUNT ? stored_uvs[index] * draw.uv_ranges[index].zw + draw.uv_ranges[index].xy : vec2(0);
}

void main() {
    Vertex vertex = Vertex(
        position, from_octahedron(packed_normal), unpack_tangent(packed_tangent), color,
        vec4(uv(0), uv(1)), vec4(uv(2), uv(3)), vec3(1));
    Deformers deformers = Deformers(draw.influences, draw.morph_starts, draw.morph_deltas, draw.uv_sets);
    // The instance is read here rather than as attributes, which cost a GPU as much for each vertex as if they were its own.
    vertex = place_vertex(vertex, first_influences, gl_VertexIndex, deformers, Instances(draw.instances).at[gl_InstanceIndex]);

    gl_Position = frame.clip_from_eye * vec4(vertex.position, 1);
    // A decal must win against the wall that it lies on.
    if (has(USES, USES_BLEND) && !has(RASTER, RASTER_SHADOW)) {
        gl_Position.z *= 1 + frame.depth_tolerance;
    }
    if (!has(MESH, MESH_TRIANGLES)) {
        gl_PointSize = 1;
    }
    v_position = vec4(vertex.position, 1);
    v_center_position = vertex.position;
    v_tint = Instances(draw.instances).at[gl_InstanceIndex].tint;
    if (has(USES, USES_VOLUME)) {
        v_scale = vertex.scale;
    }
    if (has(MESH, MESH_NORMALS)) {
        v_normal = vertex.normal;
    }
    if (has(MESH, MESH_TANGENTS)) {
        v_tangent = vertex.tangent;
    }
    if (has(MESH, MESH_COLORS)) {
        v_color = vertex.color;
    }
    if (UV_COUNT > 0) {
        v_uv01 = v_center_uv01 = vertex.uv01;
    }
    if (UV_COUNT > 2) {
        v_uv23 = v_center_uv23 = vertex.uv23;
    }
}
