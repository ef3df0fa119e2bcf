// The light of the environment, and of the scene behind glass.

layout(set = 0, binding = 4) uniform samplerCube diffuse_environment;
layout(set = 0, binding = 5) uniform samplerCube specular_environment;
// The rest of the scene, exposed and not tone mapped.
layout(set = 0, binding = 8) uniform sampler2D backdrop;

vec3 prefiltered(vec3 direction, float roughness) {
    float level = roughness * float(textureQueryLevels(specular_environment) - 1);
    return textureLod(specular_environment, to_sky(direction), level).rgb * frame.environment_intensity;
}

vec3 irradiance(vec3 normal) {
    return textureLod(diffuse_environment, to_sky(normal), 0).rgb * frame.environment_intensity;
}

// Fibres catch light from all around, so sheen takes the mean of the whole sky, much as the Khronos Sample Renderer does.
// Irradiance is smooth enough for the corners of a tetrahedron to give it.
vec3 mean_radiance() {
    return (irradiance(vec3(1, 1, 1)) + irradiance(vec3(1, -1, -1)) + irradiance(vec3(-1, 1, -1)) + irradiance(vec3(-1, -1, 1))) / 4;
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

vec3 seen_through(Surface surface, float ior) {
    vec3 path = refracted_path(surface, ior);
    vec4 exit = frame.clip_from_eye * vec4(point.position + path, 1);
    float level = float(textureQueryLevels(backdrop) - 1) * surface.roughness * saturate(2 * ior - 2);
    return textureLod(backdrop, exit.xy / max(exit.w, 1e-20) * 0.5 + 0.5, level).rgb * transmittance(length(path));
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
    layers.diffuse = irradiance(surface.normal) * surface.color;
    if (has(USES, USES_DIFFUSE_TRANSMISSION)) {
        layers.diffuse = mix(layers.diffuse, irradiance(-surface.normal) * scattered_through(surface), surface.diffuse_transmission);
    }
    if (has(USES, USES_TRANSMISSION)) {
        layers.diffuse = mix(layers.diffuse, transmitted(surface), surface.transmission);
    }
    layers.specular = prefiltered(reflect(-surface.view, mirror_normal(surface)), surface.roughness);
    float sheen_albedo = 0;
    if (has(USES, USES_SHEEN)) {
        vec2 sheen = reflectance(surface.n_v, surface.sheen_roughness).zw;
        sheen_albedo = sheen.x;
        layers.sheen = mean_radiance() * sheen.y;
    }
    if (has(USES, USES_CLEARCOAT)) {
        layers.coat = prefiltered(reflect(-surface.view, surface.coat_normal), surface.coat_roughness);
    }
    vec2 split_sum = reflectance(surface.n_v, surface.roughness).xy;
    vec3 dielectric = reflected_share(surface, split_sum, surface.f0, surface.specular);
    return stack(surface, layers, dielectric, reflected_share(surface, split_sum, surface.color, 1), sheen_albedo);
}
