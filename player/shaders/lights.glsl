// The frame's lights, and their shadows at `point`.

#include "light.glsl"
#include "tints.glsl"

layout(set = 0, binding = 1, std430) readonly buffer Lights { Light lights[]; };
layout(set = 0, binding = 7) uniform sampler2DArrayShadow shadow_maps;

// Taps a texel apart, along each side of the filter.
const int SHADOW_TAPS = (LIGHTING & IS_STUDIO) != 0 ? 3 : 2;

// `found` has the coordinates, the layer and the depth.
vec3 tint_at(vec4 found) {
    vec2 first = found.xy - 0.5 / TINT_SIDE, shares = fract(first * TINT_SIDE);
    vec3 sum = vec3(0);
    [[unroll]] for (int corner = 0; corner < 4; corner++) {
        vec2 step = vec2(corner & 1, corner >> 1), weights = mix(1 - shares, shares, step);
        vec4 pane = tint_texel(first + step / TINT_SIDE, found.z);
        sum += (is_behind(pane, found.w) ? pane.rgb : vec3(1)) * weights.x * weights.y;
    }
    return sum;
}

// From the finest of the light's maps that covers the point, which is first lifted off its surface by more than the
// filter is wide.
vec3 unshadowed(Light light, Ray ray, vec3 normal) {
    vec3 lift = (dot(normal, ray.direction) < 0 ? -normal : normal) * (0.75 * SHADOW_TAPS) + ray.direction * 0.5;
    vec4 found = vec4(-1);
    vec2 darkness_and_softening = vec2(0);
    for (uint map = light.first_shadow_map; map < light.first_shadow_map + light.shadow_map_count; map++) {
        vec4 texel = frame.shadow_maps[map].texel, tile = frame.shadow_maps[map].tile;
        vec3 lifted = point.position + lift * (texel.x + texel.y * ray.distance + point.error);
        vec4 clip = frame.shadow_maps[map].map_from_eye * vec4(lifted, 1);
        darkness_and_softening = texel.zw;
        if (max(abs(clip.x), abs(clip.y)) < clip.w * (1 - 4.0 / SHADOW_SIDE / tile.z)) {
            found = vec4((clip.xy / clip.w * 0.5 + 0.5) * tile.z + tile.xy, tile.w, saturate(clip.z / clip.w));
            break;
        }
    }
    vec3 lit = vec3(1);
    if (found.z >= 0) {
        float sum = 0;
        [[unroll]] for (int tap = 0; tap < SHADOW_TAPS * SHADOW_TAPS; tap++) {
            vec2 offset = (vec2(tap % SHADOW_TAPS, tap / SHADOW_TAPS) - (SHADOW_TAPS - 1) / 2.0) * (1.0 / SHADOW_SIDE);
            sum += textureGrad(shadow_maps, found + vec4(offset, 0, 0), vec2(0), vec2(0));
        }
        lit = vec3(sum / (SHADOW_TAPS * SHADOW_TAPS));
        // Glass and blended surfaces are in the tint maps themselves.
        if (has(LIGHTING, HAS_TINTS) && !has(USES, USES_TRANSMISSION | USES_BLEND)) {
            lit *= tint_at(found);
        }
    }
    if (!has(LIGHTING, IS_STUDIO)) {
        return lit;
    }
    lit = mix(lit, contact.soft_shadow, darkness_and_softening.y > 0 ? contact.softness : 0);
    return mix(vec3(1), lit, darkness_and_softening.x);
}
