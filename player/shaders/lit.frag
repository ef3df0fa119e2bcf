// Physically based shading.

#include "math.glsl"
#include "frame.glsl"
#include "material.glsl"
#include "brdf.glsl"
#include "surface.glsl"
#include "ambient.glsl"
#include "punctual.glsl"
#include "tone.glsl"

layout(location = 0) out vec4 picture;

vec3 shade(vec3 color) {
    if (has(USES, USES_UNLIT)) {
        return color;
    }
    if (!has(MESH, MESH_TRIANGLES | MESH_NORMALS)) {
        return color + emission();
    }
    Surface surface = read_surface(color);
    vec3 light = ambient_light(surface) * occlusion() + emission() * (has(USES, USES_CLEARCOAT) ? 1 - surface.coat : 1);
    return has(LIGHTING, HAS_LIGHTS) ? light + punctual_light(surface) : light;
}

void main() {
    vec4 color = base_color();
    // Its neighbours still need this fragment for their derivatives.
    if (has(USES, USES_MASK) && color.a < NUMBER(ALPHA_CUTOFF)) {
        demote;
    }
    picture = vec4(expose(shade(color.rgb)), has(USES, USES_BLEND) ? color.a : 1);
}
