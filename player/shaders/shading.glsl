// Physically based shading.

#include "brdf.glsl"
#include "surface.glsl"
#include "ambient.glsl"
#include "punctual.glsl"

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
