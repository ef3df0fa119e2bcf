// What both stages of the UI pass know of a mesh.

#include "math.glsl"

layout(push_constant) uniform Push { Words vertices; Words indices; vec2 pixel_size; bool picture_encodes; };
