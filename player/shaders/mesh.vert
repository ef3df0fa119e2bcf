// Morphs, skins and places a vertex, for every pass.

#include "math.glsl"
#include "frame.glsl"
#define PASSED out
#include "varyings.glsl"
#include "draw.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec2 packed_normal;
layout(location = 2) in ivec2 packed_tangent;
layout(location = 3) in vec4 color;
layout(location = 4) in vec2 stored_uvs[UV_VARYINGS];
layout(location = 8) in uvec4 first_influences;

// Read here rather than as attributes, which cost a GPU as much for each vertex as if they were its own.
#define INSTANCE Instances(draw.instances).at[gl_InstanceIndex]

struct Vertex { vec3 position; vec3 normal; vec3 tangent; vec4 color; vec4 uv01; vec4 uv23; };

vec3 from_octahedron(vec2 folded) {
    float z = 1 - abs(folded.x) - abs(folded.y);
    return normalize(vec3(folded + mix(vec2(1), vec2(-1), greaterThanEqual(folded, vec2(0))) * max(-z, 0), z));
}

vec2 uv(uint index) {
    return index < UV_COUNT ? stored_uvs[index] * draw.uv_ranges[index].zw + draw.uv_ranges[index].xy : vec2(0);
}

void morph(inout Vertex vertex) {
    uvec2 weights = INSTANCE.weights;
    uint end = Words(draw.morph_starts).at[gl_VertexIndex + 1];
    for (uint index = Words(draw.morph_starts).at[gl_VertexIndex]; index < end; index++) {
        uvec4 delta = Quads(draw.morph_deltas).at[index];
        vec3 offset = uintBitsToFloat(delta.yzw) * Numbers(weights).at[delta.x >> 8];
        uint moved = delta.x & 0xff;
        vertex.position += moved == 0 ? offset : vec3(0);
        vertex.normal += moved == 1 ? offset : vec3(0);
        vertex.tangent += moved == 2 ? offset : vec3(0);
        vertex.color += vec4(moved == 3 ? offset : vec3(0), moved == 4 ? offset.x : 0);
        vec4 is_read = vec4(equal(uvec4(draw.uv_sets) >> uvec4(0, 8, 16, 24) & 0xff, uvec4(moved - 8)));
        vertex.uv01 += offset.xyxy * is_read.xxyy;
        vertex.uv23 += offset.xyxy * is_read.zzww;
    }
}

Rows blend_joints(uvec4 influences) {
    uvec4 joints = influences.xxyy >> uvec4(0, 16, 0, 16) & 0xffff;
    vec4 weights = vec4(unpackUnorm2x16(influences.z), unpackUnorm2x16(influences.w));
    Vectors matrices = Vectors(INSTANCE.joints);
    return read_rows(matrices, joints.x * 3) * weights.x + read_rows(matrices, joints.y * 3) * weights.y
        + read_rows(matrices, joints.z * 3) * weights.z + read_rows(matrices, joints.w * 3) * weights.w;
}

void main() {
    Vertex vertex = Vertex(
        position, from_octahedron(packed_normal), from_octahedron(max(vec2(packed_tangent) / 32767, -1)), color,
        vec4(uv(0), uv(1)), vec4(uv(2), uv(3)));
    if (has(MESH, MESH_MORPHS)) {
        morph(vertex);
    }
    Rows matrix = INSTANCE.eye_from_mesh;
    if (INFLUENCE_SETS > 0) {
        Rows skin = blend_joints(first_influences);
        for (uint set = 1; set < INFLUENCE_SETS; set++) {
            skin += blend_joints(Quads(draw.influences).at[uint(gl_VertexIndex) * INFLUENCE_SETS + set]);
        }
        matrix = chain(matrix, skin);
    }

    v_position = vec4(vertex.position, 1) * matrix;
    gl_Position = frame.clip_from_eye * vec4(v_position, 1);
    if (!has(MESH, MESH_TRIANGLES)) {
        gl_PointSize = 1;
    }

    mat3 axes = linear_part(matrix);
    if (has(USES, USES_VOLUME)) {
        v_scale = vec3(length(axes[0]), length(axes[1]), length(axes[2]));
    }
    if (has(MESH, MESH_NORMALS)) {
        // The cofactors are the inverse transpose up to a scale, and exist for a flattened mesh too.
        mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
        float handedness = dot(axes[0], cofactors[0]) < 0 ? -1 : 1;
        v_normal = unit(cofactors * vertex.normal) * handedness;
        if (has(MESH, MESH_TANGENTS)) {
            v_tangent = vec4(unit(axes * vertex.tangent), (packed_tangent.x & 1) == 0 ? handedness : -handedness);
        }
    }
    if (has(MESH, MESH_COLORS)) {
        v_color = clamp(vertex.color, 0, 1);
    }
    if (UV_COUNT > 0) {
        v_uv01 = vertex.uv01;
    }
    if (UV_COUNT > 2) {
        v_uv23 = vertex.uv23;
    }
}
