// What directional, point and spot lights add to a surface. `lights.rs` describes the bins.

layout(set = 0, binding = 2, std430) readonly buffer Bins {
    // For each depth bin, its first word that has a light and the one after its last.
    uvec2 word_ranges[LIGHT_BINS];
    uint bin_words[];
};

// A disc of light is stood in for by its point that is nearest to the mirror's ray. Returns the half vector for that point,
// and the factor that keeps the energy of a highlight that has been widened so.
vec4 glint(vec3 n, vec3 v, vec3 l, float radius, float alpha) {
    vec3 mirrored = reflect(-v, n);
    float cosine = dot(mirrored, l);
    vec3 nearest = cosine > cos(radius) ? mirrored : l * cos(radius) + unit(mirrored - l * cosine) * sin(radius);
    float widening = radius / 2 / max(alpha, LEAST_ALPHA);
    return vec4(unit(v + nearest), 1 / (1 + (PI / 2 + widening) * widening * (1 - alpha)));
}

// What light of unit strength from a disc in direction `l` sends to the eye.
vec3 response(Surface surface, vec3 l, float radius) {
    vec3 n = surface.normal;
    vec3 v = surface.view;
    float alpha = surface.roughness * surface.roughness;
    float facing = dot(n, l);
    float n_l = saturate(facing);
    // Glass treats light from behind as its mirror image in front.
    vec3 h = unit(v + (has(USES, USES_TRANSMISSION) && facing < 0 ? reflect(l, n) : l));
    float energy = 1;
    if (has(LIGHTING, IS_STUDIO)) {
        vec4 widened = glint(n, v, has(USES, USES_TRANSMISSION) && facing < 0 ? reflect(l, n) : l, radius, alpha);
        h = widened.xyz, energy = widened.w;
    }
    float n_h = saturate(dot(n, h));

    Layers layers;
    layers.diffuse = surface.color * (n_l / PI);
    if (has(USES, USES_DIFFUSE_TRANSMISSION)) {
        layers.diffuse = mix(layers.diffuse, scattered_through(surface) * (saturate(-facing) / PI), surface.diffuse_transmission);
    }
    if (has(USES, USES_TRANSMISSION)) {
        float lobe = ggx_lobe(surface.n_v, saturate(-facing), n_h, alpha * refraction_blur()) * saturate(-facing);
        // The backdrop already shows a sky's light through glass, wherever it shows the sky.
        lobe *= has(LIGHTING, IS_STUDIO) && radius > 0 ? energy * alpha : 1;
        vec3 through = surface.color * lobe * transmittance(length(refracted_path(surface, index_of_refraction())));
        layers.diffuse = mix(layers.diffuse, through, surface.transmission);
    }
    if (has(USES, USES_ANISOTROPY)) {
        vec2 alphas = vec2(mix(alpha, 1, surface.anisotropy * surface.anisotropy), alpha);
        layers.specular = vec3(stretched_ggx_lobe(v * surface.grain, l * surface.grain, h * surface.grain + 1e-9, alphas) * n_l);
    } else {
        layers.specular = vec3(ggx_lobe(surface.n_v, n_l, n_h, alpha) * n_l);
    }
    layers.specular *= energy;
    float sheen_albedo = 0;
    if (has(USES, USES_SHEEN)) {
        sheen_albedo = max(reflectance(surface.n_v, surface.sheen_roughness).z, reflectance(n_l, surface.sheen_roughness).z);
        layers.sheen = vec3(sheen_lobe(surface.n_v, n_l, n_h, surface.sheen_roughness) * n_l);
    }
    if (has(USES, USES_CLEARCOAT)) {
        float coat_alpha = surface.coat_roughness * surface.coat_roughness;
        vec4 coat_h = has(LIGHTING, IS_STUDIO) ? glint(surface.coat_normal, v, l, radius, coat_alpha) : vec4(h, 1);
        vec3 cosines = clamp(surface.coat_normal * mat3(v, l, coat_h.xyz), 0, 1);
        layers.coat = vec3(ggx_lobe(cosines.x, cosines.y, cosines.z, coat_alpha) * cosines.y * coat_h.w);
    }
    float edge = grazing(dot(v, h));
    return stack(surface, layers, mix(surface.f0, vec3(1), edge) * surface.specular, mix(surface.color, vec3(1), edge), sheen_albedo);
}

vec3 shine(Surface surface, Light light) {
    Ray ray = ray_to(light, point.position);
    if (ray.strength <= 0) {
        return vec3(0);
    }
    vec3 arriving = light.color * ray.strength;
    if (has(LIGHTING, HAS_SHADOWS)) {
        arriving *= unshadowed(light, ray, surface.smooth_normal);
    }
    return response(surface, ray.direction, light.is_directional ? light.cone.x : 0) * arriving;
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
