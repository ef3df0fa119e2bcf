// Places the corners of the large triangles of bin `which`. Instance 0 draws those that are listed, and each later one a
// cluster of the bin that found the list full.

#include "visibility/pass.glsl"
#include "visibility/triangle.glsl"
#define PASSED out
#include "varyings.glsl"

layout(location = 7) flat out uint v_id;
layout(location = 8) flat out uvec2 v_material;

void main() {
    uint entry = gl_VertexIndex / 3;
    v_id = gl_InstanceIndex == 0 ? Words(pass.sorted_large).at[entry]
        : Words(pass.sorted_slots).at[BIN(LIST_CLUSTERS, which).start + gl_InstanceIndex - 1] * CLUSTER_TRIANGLES + entry;
    Slot slot = SLOTS[v_id / CLUSTER_TRIANGLES];
    Item item = ITEMS[slot.item];
    bool is_drawn = gl_InstanceIndex == 0 || has(slot.triangle_count, SLOT_ALL_LARGE) && entry < slot.triangle_count - SLOT_ALL_LARGE;
    uvec3 numbers = read_indices(item, slot.first_triangle + (is_drawn ? v_id % CLUSTER_TRIANGLES : 0));
    if (gl_InstanceIndex != 0 && is_drawn) {
        mat3x4 clip;
        for (int corner = 0; corner < 3; corner++) {
            clip[corner] = to_clip(read_vertex(item, numbers[corner]).position);
        }
        is_drawn = !is_culled(item, winding_of(clip));
    }
    Vertex vertex = read_vertex(item, numbers[gl_VertexIndex % 3]);
    gl_Position = is_drawn ? to_clip(vertex.position) : vec4(2, 2, 0, 1);
    if (has(USES, USES_MASK | USES_BLEND)) {
        v_position = vec4(0, 0, 0, 1);
        v_color = vertex.color;
        v_uv01 = v_center_uv01 = vertex.uv01;
        v_uv23 = v_center_uv23 = vertex.uv23;
        v_material = BATCH(item).material;
    }
}
