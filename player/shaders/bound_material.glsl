// The forward passes bind one material for each draw.

layout(set = 1, binding = 0, std140) uniform Material { MATERIAL_FIELDS } material;

#include "maps.glsl"
#include "material.glsl"
