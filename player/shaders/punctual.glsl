// Directional, point and spot lights, and their shadows. `lights.rs` describes the bins.

struct Light {
    vec3 position; float inverse_range;
    vec3 color; bool is_directional;
    vec3 direction; uint first_shadow_map;
    // How much of the light goes out at a cosine to its direction is `x * cosine + y`, squared.
    vec2 cone; uint shadow_map_count;
    // In the first light only: how many lights come before the binned ones.
    uint unbinned_count;
};

layout(set = 0, binding = 1, std430) readonly buffer Lights { Light lights[]; };
layout(set = 0, binding = 2, std430) readonly buffer Bins {
    // For each depth bin, its first word that has a light and the one after its last.
    uvec2 word_ranges[LIGHT_BINS];
    uint bin_words[];
};
layout(set = 0, binding = 7) uniform sampler2DArrayShadow shadow_maps;

// From the finest of the light's maps that covers the point, which is first lifted off its surface by more than the
// filter is wide.
float unshadowed(Light light, vec3 lift, float distance) {
    vec4 found = vec4(-1);
    for (uint map = light.first_shadow_map; map < light.first_shadow_map + light.shadow_map_count; map++) {
        float texel = frame.shadow_maps[map].texel.x + frame.shadow_maps[map].texel.y * distance;
        vec4 clip = frame.shadow_maps[map].map_from_eye * vec4(point.position + lift * (texel + point.error), 1);
        if (max(abs(clip.x), abs(clip.y)) < clip.w * (1 - 4.0 / SHADOW_SIDE)) {
            found = vec4(clip.xy / clip.w * 0.5 + 0.5, map, saturate(clip.z / clip.w));
            break;
        }
    }
    if (found.z < 0) {
        return 1;
    }
    float lit = 0;
    for (int corner = 0; corner < 4; corner++) {
        vec2 offset = (vec2(corner & 1, corner >> 1) - 0.5) * (1.0 / SHADOW_SIDE);
        lit += textureGrad(shadow_maps, found + vec4(offset, 0, 0), vec2(0), vec2(0));
    }
    return lit / 4;
}

// What light of unit strength from direction `l` sends to the eye.
vec3 response(Surface surface, vec3 l) {
    vec3 n = surface.normal;
    vec3 v = surface.view;
    float alpha = surface.roughness * surface.roughness;
    float facing = dot(n, l);
    float n_l = saturate(facing);
    // Glass treats light from behind as its mirror image in front.
    vec3 h = unit(v + (has(USES, USES_TRANSMISSION) && facing < 0 ? reflect(l, n) : l));
    float n_h = saturate(dot(n, h));

    Layers layers;
    layers.diffuse = surface.color * (n_l / PI);
    if (has(USES, USES_DIFFUSE_TRANSMISSION)) {
        layers.diffuse = mix(layers.diffuse, scattered_through(surface) * (saturate(-facing) / PI), surface.diffuse_transmission);
    }
    if (has(USES, USES_TRANSMISSION)) {
        float lobe = ggx_lobe(surface.n_v, saturate(-facing), n_h, alpha * refraction_blur()) * saturate(-facing);
        vec3 through = surface.color * lobe * transmittance(length(refracted_path(surface, index_of_refraction())));
        layers.diffuse = mix(layers.diffuse, through, surface.transmission);
    }
    if (has(USES, USES_ANISOTROPY)) {
        vec2 alphas = vec2(mix(alpha, 1, surface.anisotropy * surface.anisotropy), alpha);
        layers.specular = vec3(stretched_ggx_lobe(v * surface.grain, l * surface.grain, h * surface.grain + 1e-9, alphas) * n_l);
    } else {
        layers.specular = vec3(ggx_lobe(surface.n_v, n_l, n_h, alpha) * n_l);
    }
    float sheen_albedo = 0;
    if (has(USES, USES_SHEEN)) {
        sheen_albedo = max(reflectance(surface.n_v, surface.sheen_roughness).z, reflectance(n_l, surface.sheen_roughness).z);
        layers.sheen = vec3(sheen_lobe(surface.n_v, n_l, n_h, surface.sheen_roughness) * n_l);
    }
    if (has(USES, USES_CLEARCOAT)) {
        vec3 cosines = clamp(surface.coat_normal * mat3(v, l, h), 0, 1);
        layers.coat = vec3(ggx_lobe(cosines.x, cosines.y, cosines.z, surface.coat_roughness * surface.coat_roughness) * cosines.y);
    }
    float edge = grazing(dot(v, h));
    return stack(surface, layers, mix(surface.f0, vec3(1), edge) * surface.specular, mix(surface.color, vec3(1), edge), sheen_albedo);
}

vec3 shine(Surface surface, Light light) {
    vec3 l = -light.direction;
    float distance = 0;
    float strength = 1;
    if (!light.is_directional) {
        vec3 to_light = light.position - point.position;
        distance = max(length(to_light), 1e-9);
        l = to_light / distance;
        float ramp = saturate(light.cone.x * dot(light.direction, -l) + light.cone.y);
        float range_used = distance * light.inverse_range * distance * light.inverse_range;
        strength = ramp * ramp * saturate(1 - range_used * range_used) / (distance * distance);
    }
    if (strength <= 0) {
        return vec3(0);
    }
    if (has(LIGHTING, HAS_SHADOWS)) {
        vec3 lit_side = dot(surface.smooth_normal, l) < 0 ? -surface.smooth_normal : surface.smooth_normal;
        strength *= unshadowed(light, lit_side * 1.5 + l * 0.5, distance);
    }
    return response(surface, l) * light.color * strength;
}

vec3 punctual_light(Surface surface) {
    vec3 sum = vec3(0);
    // This is read from storage, since no branch may depend on uniforms alone.
    uint unbinned_count = lights[0].unbinned_count;
    for (uint index = 0; index < unbinned_count; index++) {
        sum += shine(surface, lights[index]);
    }
    if (has(LIGHTING, HAS_BINNED_LIGHTS)) {
        vec4 clip = frame.clip_from_eye * vec4(point.position, 1);
        float depth_bin = floatBitsToInt(max(dot(point.position, frame.forward), 1e-20)) * frame.depth_to_bin.x + frame.depth_to_bin.y;
        // Clamped as integers, since a NaN from an overflow converts to any number.
        uvec3 bin = min(uvec3(max(vec3((clip.xy / clip.w * 0.5 + 0.5) * LIGHT_BINS, depth_bin), 0)), LIGHT_BINS - 1);
        uvec2 words = word_ranges[bin.z];
        uvec3 starts = (bin + uvec3(0, 1, 2) * LIGHT_BINS) * frame.words_per_bin;
        for (uint word = words.x; word < words.y; word++) {
            uint near = bin_words[starts.x + word] & bin_words[starts.y + word] & bin_words[starts.z + word];
            for (; near != 0; near &= near - 1) {
                sum += shine(surface, lights[unbinned_count + word * 32 + findLSB(near)]);
            }
        }
    }
    return sum;
}
