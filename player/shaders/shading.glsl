// Physically based shading.

#include "brdf.glsl"
#include "surface.glsl"
#include "environment.glsl"
#include "studio/surroundings.glsl"
#include "ambient.glsl"
#include "lights.glsl"
#include "punctual.glsl"

vec3 shade(vec3 color) {
    if (has(USES, USES_UNLIT)) {
        return color;
    }
    if (!has(MESH, MESH_TRIANGLES | MESH_NORMALS)) {
        return color + emission();
    }
    Surface surface = read_surface(color);
    vec3 unoccluded = vec3(occlusion());
    if (has(LIGHTING, IS_STUDIO)) {
        look_around(surface.smooth_normal, surface.view);
        // A map of occlusion shows the same creases, so the darker of the two is taken.
        unoccluded = min(unoccluded, contact_light(color, surface.smooth_normal));
    }
    vec3 light = ambient_light(surface) * unoccluded + emission() * (has(USES, USES_CLEARCOAT) ? 1 - surface.coat : 1);
    return has(LIGHTING, HAS_LIGHTS) ? light + punctual_light(surface) : light;
}
