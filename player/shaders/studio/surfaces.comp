// Finds where the scene's still triangles cross the links between a grid's nodes, in two steps:
//   0  each item that reaches a link lists its triangles, in the coarsest level of detail that the grid cannot tell from the mesh
//   1  each triangle marks the nodes on both sides of each link that it crosses
// A path along unmarked links then passes through no wall, however thin, and leaves and railings are met as often as their
// area says.

#include "studio/job.glsl"
#include "threads.glsl"
#include "batches.glsl"
#include "surface_input.glsl"

layout(buffer_reference, std430) readonly buffer Material { MATERIAL_FIELDS };

// All of a work group help with a triangle that is wider than this many cells.
const float LARGE_TRIANGLE = 8;

void list_item(uint index) {
    SceneGroup scene = group_of(job.groups, job.group_count, index);
    uint own = index - scene.first_item;
    PosedPart part = pose_part(scene.group, own, job.grid.origin);
    vec3 reach = reach_of(part.axes) / job.grid.cell + 0.01, middle = part.middle / job.grid.cell;
    vec3 low = max(middle - reach, 0), high = min(middle + reach, job.grid.size - 1);
    // A link lies where two of the three coordinates are whole.
    bool reaches_link = all(lessThanEqual(low, high)) && dot(step(ceil(low), high), vec3(1)) >= 2;
    if (!reaches_link || !is_wanted(scene.group, own, STILL_SURFACE)) {
        return;
    }
    BatchAt at = BatchAt(advance(scene.batches, PART(scene.group, own).batch, BATCH_BYTES));
    Levels levels = Levels(at.batch.levels);
    uint level = 0;
    while (level + 1 < at.batch.level_count && levels.at[level + 1].error * part.stretch < job.grid.cell / 8) {
        level++;
    }
    uint triangles = levels.at[level].triangle_count, count = (triangles + FIELD_CHUNK_TRIANGLES - 1) / FIELD_CHUNK_TRIANGLES;
    uint first = atomicAdd(job.chunks.count, count), end = min(first + count, job.chunk_capacity);
    for (uint chunk = first; chunk < end; chunk++) {
        uint done = (chunk - first) * FIELD_CHUNK_TRIANGLES;
        job.chunks.at[chunk] = uvec4(index, levels.at[level].first_triangle + done, triangles - done, 0);
    }
    job.chunks.dispatch.x = FIELD_CHUNK_TRIANGLES / WORK_GROUP_SIZE;
    atomicMax(job.chunks.dispatch.y, min(end, 65535));
    atomicMax(job.chunks.dispatch.z, (end + 65534) / 65535);
}

// Its corners are in cells, and its colour's alpha is the share of it that is solid.
struct Triangle { mat3 corners; uint color; };

Triangle read_triangle(uint index, uint triangle) {
    SceneGroup scene = group_of(job.groups, job.group_count, index);
    uint own = index - scene.first_item;
    Rows matrix = pose_part(scene.group, own, job.grid.origin).instance.eye_from_mesh;
    BatchAt at = BatchAt(advance(scene.batches, PART(scene.group, own).batch, BATCH_BYTES));
    uvec3 numbers = read_indices(at, triangle);
    Triangle read;
    [[unroll]] for (int corner = 0; corner < 3; corner++) {
        Numbers position = Numbers(advance(at.batch.positions, numbers[corner], 12));
        read.corners[corner] = transform_point(matrix, vec3(position.at[0], position.at[1], position.at[2])) / job.grid.cell;
    }
    if (determinant(linear_part(matrix)) < 0) {
        read.corners = mat3(read.corners[0], read.corners[2], read.corners[1]);
    }
    vec4 color = unpackUnorm4x8(Material(at.batch.material).mean_color);
    color.rgb *= unpack_tint(COPY(scene.group, own).tint);
    if (has(at.batch.flags, BATCH_HAS_COLORS)) {
        Words painted = Words(advance(at.batch.colors, numbers.x, 8));
        color.rgb *= vec3(unpackUnorm2x16(painted.at[0]), unpackUnorm2x16(painted.at[1]).x);
    }
    read.color = packUnorm4x8(color) & ~IS_MIRROR | Material(at.batch.material).mean_color & IS_MIRROR;
    return read;
}

// The greatest word wins, so the order of the triangles does not show.
void mark(Grid grid, ivec3 at, uint side, uint steps, vec3 normal, bool is_back, uint color) {
    if (all(lessThan(uvec3(at), grid.size))) {
        uint node = node_index(grid.size, at), closeness = 255 - steps << 24;
        uint surface = closeness | packSnorm4x8(vec4(normal, 0)) & ~SEES_BACK | uint(is_back);
        atomicMax(MutableWords(grid.nodes).at[node * NODE_WORDS + side], surface);
        if (steps < CLOSENESS_STEPS) {
            atomicMax(job.albedos.at[node * 6 + side], closeness | color & 0xffffff);
        }
    }
}

// Takes every `stride`th of the lines along the three axes that the triangle's box holds.
void cross_links(Triangle triangle, uint first, uint stride) {
    Grid grid = job.grid;
    vec3 a = triangle.corners[0], b = triangle.corners[1], c = triangle.corners[2];
    vec3 normal = unit(cross(b - a, c - a));
    // Neighbours overlap by this much of a cell, so that no line slips between them.
    const float OVERLAP = 2e-3;
    ivec3 low = ivec3(ceil(clamp(min(a, min(b, c)) - OVERLAP, vec3(0), vec3(grid.size))));
    ivec3 sides = max(ivec3(floor(clamp(max(a, max(b, c)) + OVERLAP, vec3(-1), vec3(grid.size - 1)))) - low + 1, 0);
    uvec3 counts = uvec3(sides.yzx * sides.zxy) * uvec3(greaterThan(abs(normal), vec3(1e-6)));
    mat3 inward = mat3(cross(normal, unit(b - a)), cross(normal, unit(c - b)), cross(normal, unit(a - c)));
    vec3 offsets = vec3(dot(inward[0], a), dot(inward[1], b), dot(inward[2], c));
    for (uint line = first; line < counts.x + counts.y + counts.z; line += stride) {
        uint axis = uint(line >= counts.x) + uint(line >= counts.x + counts.y);
        int place = int(line - (axis > 0 ? counts.x : 0) - (axis > 1 ? counts.y : 0));
        int across = axis == 0 ? sides.y : axis == 1 ? sides.z : sides.x;
        ivec3 along = ivec3(equal(uvec3(0, 1, 2), uvec3(axis)));
        ivec3 start = low * (1 - along) + along.zxy * (place % across) + along.yzx * (place / across);
        float facing = dot(normal, along), height = dot(normal, a - start) / facing;
        bool is_inside = largest(offsets - (start + along * height) * inward) < OVERLAP && abs(height) < 1e4;
        // Holes are left at random, by the place, so that the same ones are left each time.
        uint noise = uint(dot(start + along * floor(height), vec3(7919, 104729, 1543)) + 1e6) * 0x9e3779b1u;
        if (is_inside && (noise ^ noise >> 15) * 0x85ebca6bu >> 24 <= triangle.color >> 24) {
            ivec3 below = start + along * int(floor(height));
            uint steps = min(uint(fract(height) * CLOSENESS_STEPS), CLOSENESS_STEPS - 1);
            vec3 upward = facing > 0 ? normal : -normal;
            [[unroll]] for (int further = 0; further < 2; further++) {
                uint whole = further * CLOSENESS_STEPS;
                mark(grid, below - along * further, axis * 2, whole + steps, -upward, facing > 0, triangle.color);
                mark(grid, below + along * (further + 1), axis * 2 + 1, whole + CLOSENESS_STEPS - 1 - steps, upward, facing < 0, triangle.color);
            }
        }
    }
}

shared Triangle large_triangles[WORK_GROUP_SIZE];
shared uint large_count;

void main() {
    if (STEP == 0) {
        if (thread_index() < job.item_count) {
            list_item(thread_index());
        }
        return;
    }
    uint lane = gl_LocalInvocationIndex, index = gl_WorkGroupID.z * 65535 + gl_WorkGroupID.y;
    if (lane == 0) {
        large_count = 0;
    }
    barrier();
    uvec4 chunk = index < min(job.chunks.count, job.chunk_capacity) ? job.chunks.at[index] : uvec4(0);
    Triangle own = Triangle(mat3(0), 0);
    if (gl_GlobalInvocationID.x < chunk.z) {
        own = read_triangle(chunk.x, chunk.y + gl_GlobalInvocationID.x);
        vec3 low = max(min(own.corners[0], min(own.corners[1], own.corners[2])), -1);
        vec3 high = min(max(own.corners[0], max(own.corners[1], own.corners[2])), job.grid.size);
        bool is_inside = all(lessThanEqual(low, high));
        if (is_inside && largest(high - low) > LARGE_TRIANGLE) {
            large_triangles[atomicAdd(large_count, 1)] = own;
        }
        own.corners = is_inside && largest(high - low) <= LARGE_TRIANGLE ? own.corners : mat3(0);
    }
    barrier();
    uint count = large_count;
    for (uint turn = 0; turn <= count; turn++) {
        cross_links(own, turn == 0 ? 0 : lane, turn == 0 ? 1 : WORK_GROUP_SIZE);
        own = large_triangles[min(turn, WORK_GROUP_SIZE - 1)];
    }
}
