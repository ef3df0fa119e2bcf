// Morphing, skinning and placing a vertex, wherever its attributes came from.

layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer Quads { uvec4 at[]; };

// `tangent.w` is the sign of the bitangent. `scale` is that of the mesh, along its own axes.
struct Vertex { vec3 position; vec3 normal; vec4 tangent; vec4 color; vec4 uv01; vec4 uv23; vec3 scale; };

// The addresses of a mesh's streams, and which of its UV sets the material reads, a byte each.
struct Deformers { uvec2 influences; uvec2 morph_starts; uvec2 morph_deltas; uint uv_sets; };

vec3 from_octahedron(vec2 folded) {
    float z = 1 - abs(folded.x) - abs(folded.y);
    return normalize(vec3(folded + mix(vec2(1), vec2(-1), greaterThanEqual(folded, vec2(0))) * max(-z, 0), z));
}

vec4 unpack_tangent(ivec2 stored) {
    return vec4(from_octahedron(max(vec2(stored) / 32767, -1)), (stored.x & 1) == 0 ? 1 : -1);
}

void morph(inout Vertex vertex, uint number, Deformers mesh, uvec2 weights) {
    uint end = Words(mesh.morph_starts).at[number + 1];
    for (uint index = Words(mesh.morph_starts).at[number]; index < end; index++) {
        uvec4 delta = Quads(mesh.morph_deltas).at[index];
        vec3 offset = uintBitsToFloat(delta.yzw) * Numbers(weights).at[delta.x >> 8];
        uint moved = delta.x & 0xff;
        vertex.position += moved == 0 ? offset : vec3(0);
        vertex.normal += moved == 1 ? offset : vec3(0);
        vertex.tangent.xyz += moved == 2 ? offset : vec3(0);
        vertex.color += vec4(moved == 3 ? offset : vec3(0), moved == 4 ? offset.x : 0);
        vec4 is_read = vec4(equal(uvec4(mesh.uv_sets) >> uvec4(0, 8, 16, 24) & 0xff, uvec4(moved - 8)));
        vertex.uv01 += offset.xyxy * is_read.xxyy;
        vertex.uv23 += offset.xyxy * is_read.zzww;
    }
}

Rows blend_joints(uvec4 influences, Vectors matrices) {
    uvec4 joints = influences.xxyy >> uvec4(0, 16, 0, 16) & 0xffff;
    vec4 weights = vec4(unpackUnorm2x16(influences.z), unpackUnorm2x16(influences.w));
    return read_rows(matrices, joints.x * 3) * weights.x + read_rows(matrices, joints.y * 3) * weights.y
        + read_rows(matrices, joints.z * 3) * weights.z + read_rows(matrices, joints.w * 3) * weights.w;
}

// Takes vertex `number` of a mesh to eye space.
Vertex place_vertex(Vertex vertex, uvec4 first_influences, uint number, Deformers mesh, Instance instance) {
    if (has(MESH, MESH_MORPHS)) {
        morph(vertex, number, mesh, advance(instance.joints, instance.weights_at, 4));
    }
    Rows matrix = instance.eye_from_mesh;
    if (INFLUENCE_SETS > 0) {
        Rows skin = blend_joints(first_influences, Vectors(instance.joints));
        for (uint set = 1; set < INFLUENCE_SETS; set++) {
            skin += blend_joints(Quads(mesh.influences).at[number * INFLUENCE_SETS + set], Vectors(instance.joints));
        }
        matrix = chain(matrix, skin);
    }
    vertex.position = transform_point(matrix, vertex.position);

    mat3 axes = linear_part(matrix);
    vertex.scale = vec3(length(axes[0]), length(axes[1]), length(axes[2]));
    // The cofactors are the inverse transpose up to a scale, and exist for a flattened mesh too.
    mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    float handedness = dot(axes[0], cofactors[0]) < 0 ? -1 : 1;
    vertex.normal = unit(cofactors * vertex.normal) * handedness;
    vertex.tangent = vec4(unit(axes * vertex.tangent.xyz), vertex.tangent.w * handedness);
    vertex.color = clamp(vertex.color, 0, 1);
    return vertex;
}
