// What every step of the visibility pipeline knows of its view and of the work lists. `records.rs` has the same structs.

#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require

#include "math.glsl"
#include "frame.glsl"
#include "batches.glsl"
#include "packed_color.glsl"

// This many invocations share the triangles of a cluster.
const uint RASTER_LANES = 32;
// An item's matrix turns its triangles over.
const uint ITEM_MIRRORED = 1;

struct Cluster {
    vec4 bounds; vec4 error_sphere; vec4 coarser_sphere;
    float error; float coarser_error; uint first_triangle;
    // The low byte is its number of triangles, and the others are its insets.
    uint counts;
};

// A part of a copy that is in view.
struct Item {
    Instance instance;
    uvec2 batch; uint raster_bin; uint shade_bin;
    // The errors that are allowed at its nearest and furthest points, in the mesh's units.
    vec2 tolerances; float stretch; uint flags;
};
// Up to 32 of an item's clusters, or of its plain runs of triangles, that are still to be tested.
struct Chunk { uint item; uint first; uint end; uint pending; };
// A cluster that is drawn. A triangle's id is its slot times `CLUSTER_TRIANGLES`, plus its place in the cluster.
struct Slot { uint item; uint first_triangle; uint triangle_count; float error; };

// The work of one pipeline and one set of textures: a range of a sorted list, and the commands that run over it.
struct Bin { uint count; uint start; uint cursor; uint size; uvec4 dispatch; uvec4 draws[2]; };
// Entries are appended in any order, and then sorted into bins. A phase sorts those from `first` on.
struct List { uint count; uint first; uint end; uint allocated; uvec4 dispatch; };

layout(buffer_reference, std430) readonly buffer Clusters { Cluster at[]; };
layout(buffer_reference, std430) buffer Items { Item at[]; };
layout(buffer_reference, std430) buffer Chunks { Chunk at[]; };
layout(buffer_reference, std430) buffer Slots { Slot at[]; };
layout(buffer_reference, std430, buffer_reference_align = 8) buffer Samples { uint64_t at[]; };
layout(buffer_reference, std430) buffer Counters {
    // The most spare slots that any view of the frame wanted. All that follows starts each view at zero.
    uint peak_demand;
    uint parts_drawn; uint triangles_drawn; uint reserved_slots;
    uvec3 chunk_dispatch; uint chunk_count;
    List lists[3];
    Bin bins[];
};

layout(set = 1, binding = 0, std140) uniform Pass {
    CullView view;
    mat4 clip_from_eye;
    // The view that the depth pyramid was made in, until this frame makes it again.
    mat4 earlier_clip_from_eye;
    // For each level, its offset, its width and its height.
    uvec4 pyramid_levels[16];
    // For each list, its first bin and its number of bins.
    uvec4 list_bins[3];
    vec4 background;
    uvec2 size;
    uvec2 groups; uvec2 items; uvec2 deferred; uvec2 chunks; uvec2 slots; uvec2 sorted_slots; uvec2 large; uvec2 sorted_large;
    uvec2 counters; uvec2 samples; uvec2 pyramid; uvec2 fragments; uvec2 pixels;
    uint group_count; uint item_count; uint slot_capacity; uint chunk_capacity; uint spare_slots; uint large_capacity;
    // One of the `OCCLUSION_` values.
    uint occlusion;
    // A triangle that is wider or higher than this many pixels goes to the hardware.
    float large_triangle;
    // The `PICTURE_` flags.
    uint picture;
} pass;

// What it means depends on the step: the phase, a bin, a list or a level of the pyramid.
layout(push_constant) uniform Push { uint which; };

#define ITEMS Items(pass.items).at
#define SLOTS Slots(pass.slots).at
#define COUNTERS Counters(pass.counters)
#define BIN(list, bin) COUNTERS.bins[pass.list_bins[list].x + (bin)]
#define BATCH(item) BatchAt(item.batch).batch

// A sample has its depth in its upper half, so that the nearest is the greatest, and 0 is empty. Its lower half is a
// triangle's id until it is shaded, and then its colour.
uint64_t pack_sample(float depth, uint payload) {
    return packUint2x32(uvec2(payload, floatBitsToUint(depth)));
}
