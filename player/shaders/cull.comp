// Turns the copies of one rig into indirect draws, in three steps:
//   0  each part of each copy that is in view takes a place in the bucket for its mesh, facing and level of detail
//   1  one work group adds the buckets up into draw commands
//   2  each of those parts writes its instance record at its place
// `visibility.rs` makes the same choices for the sorted parts.

#include "math.glsl"

layout(local_size_x = CULL_GROUP_SIZE) in;
layout(constant_id = 0) const uint STEP = 0;

struct Copy { Rows world_from_scene; uint flags; uint pose; };
struct Part {
    Rows scene_from_mesh;
    vec3 center; uint flags;
    vec3 half_size; uint first_bucket;
    uint level_count; uint matrix_at; uint bounds_at; uint joints_at;
    uint weights_at;
};
struct Bucket { uint index_count; uint first_index; float error; uint triangles; };
struct Command { uint index_count; uint instance_count; uint first_index; int vertex_offset; uint first_instance; };

layout(buffer_reference, std430) readonly buffer Sight {
    vec4 planes[6];
    vec3 eye; uint wanted;
    // An error is small enough if it is at most `tolerance.x + tolerance.y * distance`.
    vec2 tolerance;
};
layout(buffer_reference, std430) readonly buffer Copies { Copy at[]; };
layout(buffer_reference, std430) readonly buffer Parts { Part at[]; };
layout(buffer_reference, std430) readonly buffer Buckets { Bucket at[]; };
layout(buffer_reference, std430) buffer Counts { uint at[]; };
layout(buffer_reference, std430) buffer Commands { Command at[]; };
layout(buffer_reference, std430) buffer Places { uvec2 at[]; };
layout(buffer_reference, std430) writeonly buffer Instances { Instance at[]; };
layout(buffer_reference, std430) writeonly buffer Totals { uint parts; float triangles; };

layout(push_constant) uniform Job {
    Sight sight;
    Copies copies;
    Parts parts;
    Buckets buckets;
    Counts counts;
    Commands commands;
    Places places;
    Instances instances;
    Totals totals;
    uvec2 poses;
    uint item_count;
    uint part_count;
    uint bucket_count;
    uint pose_len;
    uint hidden_at;
};

uvec2 advance(uvec2 address, uint count, uint bytes_each) {
    uint high, low, carry;
    umulExtended(count, bytes_each, high, low);
    low = uaddCarry(address.x, low, carry);
    return uvec2(low, address.y + high + carry);
}

Rows eye_from_part(uint copy, uint part, uvec2 pose) {
    Rows eye_from_scene = copies.at[copy].world_from_scene;
    vec3 eye = sight.eye;
    for (int row = 0; row < 3; row++) {
        eye_from_scene[row].w -= eye[row];
    }
    uint matrix_at = parts.at[part].matrix_at;
    return chain(eye_from_scene, matrix_at == NONE ? parts.at[part].scene_from_mesh : read_rows(Vectors(pose), matrix_at / 4));
}

uint choose_bucket(uint copy, uint part, uvec2 pose) {
    uint wanted = sight.wanted;
    bool is_wanted = has(parts.at[part].flags, wanted) && (copies.at[copy].flags & (wanted | VISIBLE)) == (wanted | VISIBLE);
    if (!is_wanted || has(Words(pose).at[hidden_at + part / 32], 1u << (part % 32))) {
        return NONE;
    }

    vec4 center = vec4(parts.at[part].center, 1);
    vec3 half_size = parts.at[part].half_size;
    uint bounds_at = parts.at[part].bounds_at;
    if (bounds_at != NONE) {
        center = Vectors(pose).at[bounds_at / 4];
        half_size = Vectors(pose).at[bounds_at / 4 + 1].xyz;
    }
    float signed_stretch = center.w;
    Rows matrix = eye_from_part(copy, part, pose);
    mat3 axes = linear_part(matrix);
    vec3 middle = vec4(center.xyz, 1) * matrix;
    vec3 reach = mat3(abs(axes[0]), abs(axes[1]), abs(axes[2])) * half_size;
    for (int side = 0; side < 6; side++) {
        vec4 plane = sight.planes[side];
        if (dot(plane.xyz, middle) + dot(abs(plane.xyz), reach) + plane.w < 0) {
            return NONE;
        }
    }

    uint bucket = parts.at[part].first_bucket;
    uint level_count = parts.at[part].level_count;
    if (determinant(axes) * signed_stretch < 0) {
        bucket += level_count;
    }
    float stretch = abs(signed_stretch) * largest(vec3(length(axes[0]), length(axes[1]), length(axes[2])));
    float allowed = sight.tolerance.x + sight.tolerance.y * length(max(abs(middle) - reach, 0));
    for (uint level = 1; level < level_count && buckets.at[bucket + 1].error * stretch < allowed; level++) {
        bucket++;
    }
    return bucket;
}

shared uint shared_parts[CULL_GROUP_SIZE];
shared float shared_triangles[CULL_GROUP_SIZE];

void write_commands() {
    uint thread = gl_LocalInvocationIndex;
    uint share = (bucket_count + CULL_GROUP_SIZE - 1) / CULL_GROUP_SIZE;
    uint first = min(thread * share, bucket_count);
    uint end = min(first + share, bucket_count);
    uint own_parts = 0;
    float own_triangles = 0;
    for (uint bucket = first; bucket < end; bucket++) {
        own_parts += counts.at[bucket];
        own_triangles += float(counts.at[bucket]) * float(buckets.at[bucket].triangles);
    }
    shared_parts[thread] = own_parts;
    shared_triangles[thread] = own_triangles;
    barrier();

    uint next_instance = 0;
    float triangles = own_triangles;
    for (uint earlier = 0; earlier < thread; earlier++) {
        next_instance += shared_parts[earlier];
        triangles += shared_triangles[earlier];
    }
    for (uint bucket = first; bucket < end; bucket++) {
        uint count = counts.at[bucket];
        commands.at[bucket] = Command(buckets.at[bucket].index_count, count, buckets.at[bucket].first_index, 0, next_instance);
        next_instance += count;
        counts.at[bucket] = 0;
    }
    if (thread == CULL_GROUP_SIZE - 1) {
        totals.parts = next_instance;
        totals.triangles = triangles;
    }
}

void main() {
    if (STEP == 1) {
        write_commands();
        return;
    }
    uint item = (gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x) * CULL_GROUP_SIZE + gl_LocalInvocationIndex;
    if (item >= item_count) {
        return;
    }
    uint copy = item / part_count;
    uint part = item % part_count;
    uvec2 pose = advance(poses, copies.at[copy].pose, pose_len * 4);
    if (STEP == 0) {
        uint bucket = choose_bucket(copy, part, pose);
        places.at[item] = uvec2(bucket, bucket == NONE ? 0 : atomicAdd(counts.at[bucket], 1));
        return;
    }
    uvec2 place = places.at[item];
    if (place.x != NONE) {
        instances.at[commands.at[place.x].first_instance + place.y] = Instance(
            eye_from_part(copy, part, pose), advance(pose, parts.at[part].joints_at, 4), advance(pose, parts.at[part].weights_at, 4));
    }
}
