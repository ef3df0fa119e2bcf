// Turns the copies of one rig into indirect draws, in three steps:
//   0  each part of each copy that is in view takes a place in the bucket for its mesh, facing and level of detail
//   1  one work group adds the buckets up into draw commands
//   2  each of those parts writes its instance record at its place
// `cull_view.rs` makes the same choices for the sorted parts.

#include "math.glsl"
#include "parts.glsl"

layout(local_size_x = CULL_GROUP_SIZE) in;
layout(constant_id = 0) const uint STEP = 0;

struct Bucket { uint index_count; uint first_index; float error; uint triangles; };
struct Command { uint index_count; uint instance_count; uint first_index; int vertex_offset; uint first_instance; };

layout(buffer_reference, std430) readonly buffer ViewAt { CullView view; };
layout(buffer_reference, std430) readonly buffer Buckets { Bucket at[]; };
layout(buffer_reference, std430) buffer Counts { uint at[]; };
layout(buffer_reference, std430) buffer Commands { Command at[]; };
layout(buffer_reference, std430) buffer Places { uvec2 at[]; };
layout(buffer_reference, std430) writeonly buffer Instances { Instance at[]; };
layout(buffer_reference, std430) writeonly buffer Totals { uint parts; float triangles; };

layout(push_constant) uniform Job {
    Group group;
    ViewAt view_at;
    Buckets buckets;
    Counts counts;
    Commands commands;
    Places places;
    Instances instances;
    Totals totals;
    uint bucket_count;
};

uint choose_bucket(uint item) {
    CullView view = view_at.view;
    PosedPart part = pose_part(group, item, view.eye);
    if (!is_wanted(group, item, view.wanted) || !shows_part(view, part.middle, reach_of(part.axes))) {
        return NONE;
    }
    uint level_count = PART(group, item).level_count;
    uint bucket = PART(group, item).first_bucket + (part.is_mirrored ? level_count : 0);
    float allowed = tolerances(view, part.middle, reach_of(part.axes)).x;
    for (uint level = 1; level < level_count && buckets.at[bucket + 1].error * part.stretch < allowed; level++) {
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
    if (item >= group.item_count) {
        return;
    }
    if (STEP == 0) {
        uint bucket = choose_bucket(item);
        places.at[item] = uvec2(bucket, bucket == NONE ? 0 : atomicAdd(counts.at[bucket], 1));
        return;
    }
    uvec2 place = places.at[item];
    if (place.x != NONE) {
        instances.at[commands.at[place.x].first_instance + place.y] = pose_part(group, item, view_at.view.eye).instance;
    }
}
