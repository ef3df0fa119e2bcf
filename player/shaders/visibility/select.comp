// Finds the clusters that a view draws, in two steps:
//   0  each item that is in view and not hidden lists the clusters of the levels that it may need
//   1  each of those that is in the cut, in view and not hidden takes a slot
// A view with occlusion runs both twice. What seems hidden in phase 0 is put off to phase 1.

#include "visibility/compute.glsl"
#include "visibility/occlusion.glsl"

// Its candidates are clusters with records. If not, they are plain runs of triangles of one level.
const uint ITEM_HAS_CLUSTERS = ITEM_MIRRORED << 1;
const uint ITEM_SPANS_LEVELS = ITEM_MIRRORED << 2;
// An item with no more runs than this takes their slots at once.
const uint MOST_DIRECT_RUNS = 4;

void take_slot(bool is_drawn, Slot slot, uint raster_bin) {
    uint index, unused;
    TAKE(COUNTERS.lists[LIST_CLUSTERS].count, uint(is_drawn), index)
    TAKE(COUNTERS.triangles_drawn, is_drawn ? slot.triangle_count : 0, unused)
    is_drawn = is_drawn && index < pass.slot_capacity;
    if (is_drawn) {
        SLOTS[index] = slot;
    }
    enter_bin(LIST_CLUSTERS, is_drawn ? raster_bin : NONE, false);
}

// Returns false if it is not drawn in this phase.
bool find_item(uint index, out Item item) {
    if (index >= pass.item_count || which == 1 && MutableWords(pass.deferred).at[index] == 0) {
        return false;
    }
    SceneGroup scene = group_of(pass.groups, pass.group_count, index);
    uint own = index - scene.first_item;
    bool is_seen = is_wanted(scene.group, own, pass.view.wanted);
    PosedPart part = pose_part(scene.group, own, pass.view.eye);
    is_seen = is_seen && shows_part(pass.view, part.middle, reach_of(part.axes));
    bool is_put_off = is_seen && is_hidden(part.middle, part.axes, which);
    if (pass.occlusion != OCCLUSION_OFF) {
        MutableWords(pass.deferred).at[index] = uint(is_put_off);
    }
    if (!is_seen || is_put_off) {
        return false;
    }
    item.instance = part.instance;
    item.batch = advance(scene.batches, PART(scene.group, own).batch, BATCH_BYTES);
    item.raster_bin = Words(scene.bins).at[BATCH(item).raster_bin];
    item.shade_bin = Words(scene.bins).at[BATCH(item).shade_bin];
    item.stretch = part.stretch;
    item.tolerances = tolerances(pass.view, part.middle, reach_of(part.axes)) / max(part.stretch, 1e-30);
    item.flags = part.is_mirrored ? ITEM_MIRRORED : 0;
    return true;
}

uint runs_in(uint triangle_count) {
    return (triangle_count + CLUSTER_TRIANGLES - 1) / CLUSTER_TRIANGLES;
}

void select_items() {
    uint index = thread_index();
    Item item;
    bool is_drawn = find_item(index, item);

    // The candidates run from `first` to `end`. They are numbers of clusters, or of triangles.
    uint first = 0, end = 0, count = 0;
    float error = 0;
    Level last;
    last.triangle_count = 0;
    if (is_drawn) {
        Levels levels = Levels(BATCH(item).levels);
        uint level_count = BATCH(item).level_count;
        uint finest = 0;
        while (finest + 1 < level_count && levels.at[finest + 1].error < item.tolerances.x) {
            finest++;
        }
        Level level = levels.at[finest];
        last = levels.at[level_count - 1];
        first = level.first_triangle, end = first + level.triangle_count, count = runs_in(level.triangle_count);
        error = level.error * item.stretch;
        if (has(BATCH(item).flags, BATCH_HAS_CLUSTERS) && count > 1) {
            uint coarsest = finest;
            while (coarsest + 1 < level_count && levels.at[coarsest + 1].least_error < item.tolerances.y) {
                coarsest++;
            }
            first = level.first_cluster, end = levels.at[coarsest].cluster_end, count = end - first;
            item.flags |= ITEM_HAS_CLUSTERS | (coarsest > finest ? ITEM_SPANS_LEVELS : 0);
        }
    }

    // The list has room for every item's last level. An item that finds no room for more makes do with that.
    uint extra = count - min(runs_in(last.triangle_count), count);
    bool was_full = COUNTERS.reserved_slots > pass.spare_slots;
    uint reserved, unused;
    TAKE(COUNTERS.reserved_slots, was_full ? 0 : extra, reserved)
    uint demand = extra == 0 ? 0 : was_full ? pass.spare_slots + 1 : reserved + extra;
    uint most_demanded = subgroupMax(demand);
    if (most_demanded > 0 && gl_SubgroupInvocationID == 0) {
        atomicMax(COUNTERS.peak_demand, most_demanded);
    }
    if (demand > pass.spare_slots) {
        item.flags &= ITEM_MIRRORED;
        first = last.first_triangle, end = first + last.triangle_count, count = runs_in(last.triangle_count);
        error = last.error * item.stretch;
    }
    TAKE(COUNTERS.parts_drawn, uint(is_drawn), unused)
    bool has_clusters = is_drawn && has(item.flags, ITEM_HAS_CLUSTERS);
    if (is_drawn) {
        // Plain runs need no tolerance, and have one error between them.
        item.tolerances = has_clusters ? item.tolerances : vec2(error);
        ITEMS[index] = item;
    }

    uint direct = has_clusters || count > MOST_DIRECT_RUNS ? 0 : count;
    uint most_direct = subgroupMax(direct);
    for (uint run = 0; run < most_direct; run++) {
        uint start = first + run * CLUSTER_TRIANGLES;
        take_slot(run < direct, Slot(index, start, min(end - start, CLUSTER_TRIANGLES), error), item.raster_bin);
    }

    uint chunk_count = direct > 0 ? 0 : (count + 31) / 32;
    uint first_chunk;
    TAKE(COUNTERS.chunk_count, chunk_count, first_chunk)
    uint chunk_end = min(first_chunk + chunk_count, pass.chunk_capacity);
    for (uint chunk = first_chunk; chunk < chunk_end; chunk++) {
        uint start = first + (chunk - first_chunk) * 32 * (has_clusters ? 1 : CLUSTER_TRIANGLES);
        Chunks(pass.chunks).at[chunk] = Chunk(index, start, end, NONE);
    }
    // Each row of the next step's work groups takes `WORK_GROUP_SIZE` chunks.
    uint rows = subgroupMax(chunk_count == 0 ? 0 : (chunk_end + WORK_GROUP_SIZE - 1) / WORK_GROUP_SIZE);
    if (rows > 0 && gl_SubgroupInvocationID == 0) {
        atomicMax(COUNTERS.chunk_dispatch.y, rows);
    }
    if (index == 0) {
        COUNTERS.chunk_dispatch.x = 32;
        COUNTERS.chunk_dispatch.z = 1;
    }
}

// Clusters that were made together must all decide alike, so this may not be rounded differently in two places.
bool is_fine_enough(Item item, vec4 sphere, float error) {
    precise vec3 center = transform_point(item.instance.eye_from_mesh, sphere.xyz) - pass.view.viewpoint.xyz;
    precise float away = sqrt(center.x * center.x + center.y * center.y + center.z * center.z) - sphere.w * item.stretch;
    precise float allowed = (pass.view.tolerance.x + pass.view.tolerance.y * away) / max(item.stretch, 1e-30);
    return error < clamp(allowed, item.tolerances.x, item.tolerances.y) || error == 0 && item.tolerances.x == 0;
}

void select_clusters() {
    uint index = thread_index() / 32;
    uint lane = thread_index() % 32;
    bool is_drawn = index < min(COUNTERS.chunk_count, pass.chunk_capacity);
    Slot slot;
    uint raster_bin = NONE;
    if (is_drawn) {
        Chunk chunk = Chunks(pass.chunks).at[index];
        Item item = ITEMS[chunk.item];
        raster_bin = item.raster_bin;
        uint number = chunk.first + lane * (has(item.flags, ITEM_HAS_CLUSTERS) ? 1 : CLUSTER_TRIANGLES);
        is_drawn = number < chunk.end && has(chunk.pending, 1u << lane);
        slot = Slot(chunk.item, number, min(chunk.end - number, CLUSTER_TRIANGLES), item.tolerances.x);
        if (is_drawn && has(item.flags, ITEM_HAS_CLUSTERS)) {
            Cluster cluster = Clusters(BATCH(item).clusters).at[number];
            slot = Slot(chunk.item, cluster.first_triangle, cluster.counts & 255, cluster.error * item.stretch);
            vec3 middle = vec4(cluster.bounds.xyz, 1) * item.instance.eye_from_mesh;
            mat3 rows = mat3(item.instance.eye_from_mesh);
            vec3 reach = vec3(length(rows[0]), length(rows[1]), length(rows[2])) * cluster.bounds.w;
            bool is_in_cut = !has(item.flags, ITEM_SPANS_LEVELS)
                || is_fine_enough(item, cluster.error_sphere, cluster.error)
                    && !is_fine_enough(item, cluster.coarser_sphere, cluster.coarser_error);
            is_drawn = is_in_cut && is_in_frustum(pass.view, middle, reach);
            vec3 half_size = (1 - vec3(uvec3(cluster.counts) >> uvec3(8, 16, 24) & 255) / 256) * cluster.bounds.w;
            mat3 axes = transpose(mat3(rows[0] * half_size, rows[1] * half_size, rows[2] * half_size));
            // A flat cluster has the smaller box, and one that lies across its mesh's axes the smaller sphere.
            if (is_drawn && (is_hidden(middle, axes, which) || is_hidden(middle, box_facing_view(rows * cluster.bounds.w), which))) {
                is_drawn = false;
                lane = NONE;
            }
        }
    }
    take_slot(is_drawn, slot, raster_bin);

    // Only what was put off stays pending. A subgroup may hold part of a chunk, or two chunks.
    if (which == 0 && pass.occlusion != OCCLUSION_OFF) {
        uint settled = lane == NONE ? 0 : 1u << lane;
        bool is_one_chunk = gl_SubgroupSize <= 32 && subgroupMin(index) == subgroupMax(index);
        uint all_settled = subgroupOr(settled);
        bool is_listed = index < min(COUNTERS.chunk_count, pass.chunk_capacity);
        if (is_listed && (!is_one_chunk || gl_SubgroupInvocationID == 0)) {
            atomicAnd(Chunks(pass.chunks).at[index].pending, ~(is_one_chunk ? all_settled : settled));
        }
    }
}

void main() {
    if (STEP == 0) {
        select_items();
    } else {
        select_clusters();
    }
}
