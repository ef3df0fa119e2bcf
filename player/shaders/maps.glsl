// How a material's textures are bound. `render/device/texture_sets.rs` makes the sets.

#ifdef TEXTURE_TABLE
// One set has the slots of many materials, end to end.
layout(set = 2, binding = 0) uniform sampler2D maps[];
#define MapHandle uint
#define HANDLE_OF(slot) (material.first_map + (slot))
#define MAP_OF(handle) maps[nonuniformEXT(handle)]
#elif defined(FEW_SAMPLERS)
// Metal allows a shader 16 samplers, so the slots of a material share theirs.
layout(set = 2, binding = 0) uniform texture2D maps[SLOT_COUNT];
layout(set = 2, binding = 1) uniform sampler map_samplers[SHARED_SAMPLERS];
#define MapHandle uint
#define HANDLE_OF(slot) (slot)
#define MAP_OF(handle) sampler2D(maps[handle], map_samplers[material.sampler_of[(handle) / 4][(handle) % 4]])
#else
layout(set = 2, binding = 0) uniform sampler2D maps[SLOT_COUNT];
#define MapHandle sampler2D
#define HANDLE_OF(slot) maps[slot]
#define MAP_OF(handle) handle
#endif

#define MAP(slot) MAP_OF(HANDLE_OF(slot))
