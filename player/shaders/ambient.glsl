// The light of the environment, and of the scene behind glass.

// The rest of the scene, exposed and not tone mapped.
layout(set = 0, binding = 8) uniform sampler2D backdrop;

// What a surface that faces this way gets. In the studio look, things hide the sky and shine in its place.
vec3 diffuse_light(vec3 normal) {
    return has(LIGHTING, IS_STUDIO) ? irradiance_among(around, normal, MIN_SKY_SHARE) : irradiance(normal);
}

vec3 specular_light(Surface surface, vec3 direction, float roughness) {
    vec3 sky = prefiltered(direction, roughness);
    if (!has(LIGHTING, IS_STUDIO)) {
        return sky;
    }
    // The field is too smooth to tell the surface's own horizon from what stands on it, so that much is allowed for.
    float share = saturate(sky_share(around, direction) / max(dot(surface.smooth_normal, direction) / 2 + 0.5, 0.5));
    share = mix(share * smoothstep(0.1, 0.9, share) / max(share, 0.3), share, roughness);
    return at_least(mix(blocker_radiance(around, direction), sky, share), sky * MIN_SKY_SHARE);
}

// Fibres catch light from all around, so sheen takes the mean of the whole sky, much as the Khronos Sample Renderer does.
// Irradiance is smooth enough for the corners of a tetrahedron to give it.
vec3 mean_radiance() {
    vec3 sum = irradiance(vec3(1, 1, 1)) + irradiance(vec3(1, -1, -1)) + irradiance(vec3(-1, 1, -1)) + irradiance(vec3(-1, -1, 1));
    return sum / 4;
}

// What microfacets reflect in one bounce, and in all later ones (Fdez-Aguera, "A Multiple-Scattering Microfacet Model
// for Real-Time Image-Based Lighting", 2019).
vec3 reflected_share(Surface surface, vec2 split_sum, vec3 f0, float weight) {
    vec3 fresnel = mix(f0, max(vec3(1 - surface.roughness), f0), grazing(surface.n_v));
    vec3 first = weight * (fresnel * split_sum.x + split_sum.y);
    vec3 again = weight * mix(f0, vec3(1), 1.0 / 21) * (1 - split_sum.x - split_sum.y);
    return first / (1 - again);
}

// A stretched highlight is stood in for by a mirror that leans, along the grain, towards the eye.
vec3 mirror_normal(Surface surface) {
    if (!has(USES, USES_ANISOTROPY)) {
        return surface.normal;
    }
    vec3 across = surface.grain[1];
    vec3 leaning = surface.view - across * dot(across, surface.view);
    return unit(mix(leaning, surface.normal, pow(1 - surface.anisotropy * (1 - surface.roughness), 4)));
}

// The share of a transparent picture's background that shows through this fragment.
float see_through = 0;

vec3 seen_through(Surface surface, float ior) {
    vec3 path = refracted_path(surface, ior);
    vec4 exit = frame.clip_from_eye * vec4(point.position + path, 1);
    float level = float(textureQueryLevels(backdrop) - 1) * surface.refraction_roughness * saturate(2 * ior - 2);
    vec4 behind = textureLod(backdrop, exit.xy / max(exit.w, 1e-20) * 0.5 + 0.5, level);
    vec3 passed = transmittance(length(path));
    if (!has(LIGHTING, HAS_ALPHA)) {
        return behind.rgb * passed;
    }
    // One alpha cannot filter colours. What all three channels pass goes into it, and the rest is drawn as it is over white.
    vec3 open = passed * (1 - behind.a);
    see_through = -largest(-open * surface.color);
    return behind.rgb * passed + open - see_through / max(surface.color, 1e-6);
}

vec3 transmitted(Surface surface) {
    float ior = index_of_refraction();
    vec3 light = seen_through(surface, ior);
    if (has(USES, USES_DISPERSION)) {
        float spread = (ior - 1) * NUMBER(DISPERSION) / 40;
        light.r = seen_through(surface, max(ior - spread, 1)).r;
        light.b = seen_through(surface, ior + spread).b;
    }
    return light / frame.exposure * surface.color;
}

vec3 ambient_light(Surface surface) {
    Layers layers;
    layers.diffuse = diffuse_light(surface.normal) * surface.color;
    if (has(USES, USES_DIFFUSE_TRANSMISSION)) {
        layers.diffuse = mix(layers.diffuse, diffuse_light(-surface.normal) * scattered_through(surface), surface.diffuse_transmission);
    }
    if (has(USES, USES_TRANSMISSION)) {
        layers.diffuse = mix(layers.diffuse, transmitted(surface), surface.transmission);
    }
    layers.specular = specular_light(surface, reflect(-surface.view, mirror_normal(surface)), surface.roughness);
    float sheen_albedo = 0;
    if (has(USES, USES_SHEEN)) {
        vec2 sheen = reflectance(surface.n_v, surface.sheen_roughness).zw;
        sheen_albedo = sheen.x;
        vec3 all_around = mean_radiance();
        if (has(LIGHTING, IS_STUDIO)) {
            all_around = mix(blocker_radiance(around, surface.normal), all_around, sky_share(around, surface.normal));
        }
        layers.sheen = all_around * sheen.y;
    }
    if (has(USES, USES_CLEARCOAT)) {
        layers.coat = specular_light(surface, reflect(-surface.view, surface.coat_normal), surface.coat_roughness);
    }
    vec2 split_sum = reflectance(surface.n_v, surface.roughness).xy;
    vec3 dielectric = reflected_share(surface, split_sum, surface.f0, surface.specular);
    see_through *= has(USES, USES_TRANSMISSION) ? surface.transmission * (1 - surface.metallic) * (1 - dielectric.g) : 0;
    return stack(surface, layers, dielectric, reflected_share(surface, split_sum, surface.color, 1), sheen_albedo);
}
