// How a material's textures are bound. `render/device/texture_sets.rs` makes the sets.

#ifdef TEXTURE_TABLE
// One set has the slots of many materials, end to end.
layout(set = 2, binding = 0) uniform sampler2D maps[];
#define MAP(slot) maps[nonuniformEXT(material.first_map + (slot))]
#elif defined(FEW_SAMPLERS)
// Metal allows a shader 16 samplers, so the slots of a material share theirs.
layout(set = 2, binding = 0) uniform texture2D maps[SLOT_COUNT];
layout(set = 2, binding = 1) uniform sampler map_samplers[SHARED_SAMPLERS];
#define MAP(slot) sampler2D(maps[slot], map_samplers[material.sampler_of[(slot) / 4][(slot) % 4]])
#else
layout(set = 2, binding = 0) uniform sampler2D maps[SLOT_COUNT];
#define MAP(slot) maps[slot]
#endif
