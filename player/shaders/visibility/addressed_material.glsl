// One dispatch or draw serves all the materials of a set of textures, so each is read through its address.

layout(buffer_reference, std430) readonly buffer Material { MATERIAL_FIELDS };
Material material;

#include "maps.glsl"
