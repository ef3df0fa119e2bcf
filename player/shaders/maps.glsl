// How a material's textures are bound. `render/device/texture_sets.rs` makes the sets.

#ifdef TEXTURE_TABLE
// One set has the slots of many materials, end to end.
layout(set = 2, binding = 0) uniform sampler2D maps[];
#define MAP(slot) maps[nonuniformEXT(material.first_map + (slot))]
#elif defined(FEW_SAMPLERS)
// Metal allows a shader 16 samplers, so the slots of a material share theirs, as `sampler_of` in `texture_sets.rs` says.
layout(set = 2, binding = 0) uniform texture2D maps[SLOT_COUNT];
layout(set = 2, binding = 1) uniform sampler map_samplers[SHARED_SAMPLERS];
#define SAMPLER_OF(slot) ((slot) == SLOT_COUNT - 1 ? 1 : (slot) < CORE_SLOTS ? (slot) \
    : CORE_SLOTS + bitCount((TEXTURES & (1u << (slot)) - 1) >> CORE_SLOTS) % (SHARED_SAMPLERS - CORE_SLOTS))
#define MAP(slot) sampler2D(maps[slot], map_samplers[SAMPLER_OF(slot)])
#else
layout(set = 2, binding = 0) uniform sampler2D maps[SLOT_COUNT];
#define MAP(slot) maps[slot]
#endif
