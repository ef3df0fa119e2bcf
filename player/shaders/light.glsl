// A directional, point or spot light.

struct Light {
    vec3 position; float inverse_range;
    vec3 color; bool is_directional;
    vec3 direction; uint first_shadow_map;
    // How much of the light goes out at a cosine to its direction is `x * cosine + y`, squared. A directional light has its
    // radius in `x`, in radians.
    vec2 cone; uint shadow_map_count;
    // In the first light only: how many lights come before the binned ones.
    uint unbinned_count;
};

// The way to a light, and the share of its colour that comes from there if nothing is between.
struct Ray { vec3 direction; float distance; float strength; };

Ray ray_to(Light light, vec3 position) {
    if (light.is_directional) {
        return Ray(-light.direction, 0, 1);
    }
    vec3 to_light = light.position - position;
    float distance = max(length(to_light), 1e-9);
    vec3 l = to_light / distance;
    float ramp = saturate(light.cone.x * dot(light.direction, -l) + light.cone.y);
    float range_used = distance * light.inverse_range * distance * light.inverse_range;
    return Ray(l, distance, ramp * ramp * saturate(1 - range_used * range_used) / (distance * distance));
}
