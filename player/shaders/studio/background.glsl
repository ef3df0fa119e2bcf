// What lies behind the scene in the studio look. `SHOW` has the `BACKGROUND_` flags.

#include "surface_input.glsl"
#include "environment.glsl"
#include "studio/surroundings.glsl"
#include "studio/ground.glsl"
#include "lights.glsl"
#include "tone.glsl"
#include "sky.glsl"

// The ground is never drawn. It darkens the background by the share of its light that the scene keeps from it.
vec3 ground_shade(vec2 clip) {
    const vec3 UP = vec3(0, 1, 0);
    float distance = ground_distance(clip);
    if (distance >= NOWHERE) {
        return vec3(1);
    }
    point.position = ray_point(clip, distance);
    vec2 pixel = 2 / vec2(frame.size);
    point.position_dx = ray_point(clip + vec2(pixel.x, 0), distance) - point.position;
    point.position_dy = ray_point(clip + vec2(0, pixel.y), min(ground_distance(clip + vec2(0, pixel.y)), distance * 2)) - point.position;
    point.error = 0, point.is_front = true;
    look_around(UP, vec3(0));
    // Near the horizon the depths are too far apart to tell a plane from a stair.
    float slope = -unit(frame.rays * vec3(clip, 1)).y * STEEPEST_SURFACE;
    float openness = mix(1, contact.openness, smoothstep(1.5, 2.5, slope));
    vec3 open = irradiance(UP) + 1e-20, lit = open * min(sky_share(around, UP), openness);
    for (uint index = 0; index < lights[0].unbinned_count; index++) {
        Ray ray = ray_to(lights[index], point.position);
        vec3 arriving = lights[index].color * ray.strength * saturate(ray.direction.y) / PI;
        open += arriving;
        lit += has(LIGHTING, HAS_SHADOWS) ? arriving * unshadowed(lights[index], ray, UP) : arriving;
    }
    // Rounding in the field must leave the open background exactly as it is.
    vec3 shade = min(lit / open * 1.004, 1);
    return mix(vec3(1), shade, edge_fade(clip));
}

// Browsers and paint programs blend in sRGB, and this much black darkens a page there as the shade would in linear light.
float background_alpha(vec3 shade) {
    return mix(1 - pow(dot(shade, vec3(1.0 / 3)), 1 / 2.2), 1, frame.background.a);
}
