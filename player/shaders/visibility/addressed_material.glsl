// One dispatch or draw serves all the materials that have the same textures, so each is read through its address.

layout(buffer_reference, std430) readonly buffer Material { MATERIAL_FIELDS };
Material material;

#include "material.glsl"
