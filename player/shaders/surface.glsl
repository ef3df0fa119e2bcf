// All that shading needs to know of one fragment. What a material does not use is compiled away.

struct Surface {
    vec3 view;
    vec3 normal;
    // Before any normal map.
    vec3 smooth_normal;
    float n_v;
    vec3 color;
    float metallic;
    float roughness;
    // The dielectric's reflectance at normal incidence, and the weight of its whole reflection.
    vec3 f0;
    float specular;

    // The direction of the grain, the one across it, and the normal.
    mat3 grain;
    float anisotropy;
    vec3 sheen_color;
    float sheen_roughness;
    vec3 coat_normal;
    float coat_roughness;
    // The share of light that the coat reflects.
    float coat;
    float iridescence;
    vec3 film_on_dielectric;
    vec3 film_on_metal;

    float transmission;
    // The backdrop has mips of its own, so this is not raised against aliasing.
    float refraction_roughness;
    float diffuse_transmission;
    vec3 diffuse_transmission_color;
    float thickness;
};

// An index of 0 stands for an infinite one.
float index_of_refraction() {
    return mix(max(NUMBER(IOR), 1), 1e4, NUMBER(IOR) == 0);
}

void read_layers(inout Surface surface, mat3 tangents) {
    if (has(USES, USES_ANISOTROPY)) {
        vec3 texel = HAS_MAP(ANISOTROPY_MAP) ? SAMPLE(ANISOTROPY_MAP).rgb : vec3(1, 0.5, 1);
        vec2 painted = texel.xy * 2 - 1;
        vec2 turn = vec2(cos(NUMBER(ANISOTROPY_ROTATION)), sin(NUMBER(ANISOTROPY_ROTATION)));
        vec3 along = unit(tangents * vec3(painted.x * turn + painted.y * vec2(-turn.y, turn.x), 0));
        surface.grain = mat3(along, unit(cross(surface.smooth_normal, along)), surface.normal);
        surface.anisotropy = saturate(NUMBER(ANISOTROPY_STRENGTH) * texel.z);
    }
    if (has(USES, USES_SHEEN)) {
        surface.sheen_color = COLOR(SHEEN_COLOR) * SAMPLE(SHEEN_COLOR_MAP).rgb;
        surface.sheen_roughness = saturate(NUMBER(SHEEN_ROUGHNESS) * SAMPLE(SHEEN_ROUGHNESS_MAP).a);
    }
    if (has(USES, USES_CLEARCOAT)) {
        surface.coat_normal = HAS_MAP(CLEARCOAT_NORMAL_MAP)
            ? bend_normal(tangents, SAMPLE(CLEARCOAT_NORMAL_MAP).xy, NUMBER(CLEARCOAT_NORMAL_SCALE))
            : surface.smooth_normal;
        surface.coat_roughness = saturate(NUMBER(CLEARCOAT_ROUGHNESS) * SAMPLE(CLEARCOAT_ROUGHNESS_MAP).g);
        float fresnel = mix(0.04, 1, grazing(dot(surface.coat_normal, surface.view)));
        surface.coat = saturate(NUMBER(CLEARCOAT) * SAMPLE(CLEARCOAT_MAP).r) * fresnel;
    }
    if (has(USES, USES_IRIDESCENCE)) {
        float thickness = mix(NUMBER(IRIDESCENCE_THICKNESS_MIN), NUMBER(IRIDESCENCE_THICKNESS_MAX), SAMPLE(IRIDESCENCE_THICKNESS_MAP).g);
        float ior = max(NUMBER(IRIDESCENCE_IOR), 1);
        float strength = saturate(NUMBER(IRIDESCENCE) * SAMPLE(IRIDESCENCE_MAP).r);
        surface.iridescence = thickness > 0 ? strength : 0;
        surface.film_on_dielectric = thin_film(surface.n_v, ior, thickness, surface.f0 * surface.specular);
        surface.film_on_metal = thin_film(surface.n_v, ior, thickness, surface.color);
    }
}

// The squares of how much a normal map's slopes change from one pixel to the next.
#define MAP_VARIANCE(slot, scale, variance) if (HAS_MAP(slot)) { \
    vec2 uv = lookup(slot, point.uvs, 1), size = vec2(textureSize(MAP(slot), 0)); \
    vec2 dx = lookup(slot, point.uvs_dx, 0), dy = lookup(slot, point.uvs_dy, 0); \
    float level = log2(max(max(length(dx * size), length(dy * size)), 1)); \
    vec4 steps = vec4(textureLod(MAP(slot), uv + dx, level).xy, textureLod(MAP(slot), uv + dy, level).xy); \
    steps = (steps - textureLod(MAP(slot), uv, level).xyxy) * 2 * NUMBER(scale); \
    variance += dot(steps, steps); \
}

// A pixel holds many normals, and so reflects as a rougher surface does. Without this a highlight that is narrower than a
// pixel comes and goes (Tokuyoshi and Kaplanyan's geometric specular antialiasing).
float roughened(float roughness, float variance) {
    float alpha = roughness * roughness;
    return sqrt(sqrt(saturate(alpha * alpha + min(variance / 2, 0.25))));
}

void filter_highlights(inout Surface surface) {
    float variance = point.normal_variance;
    MAP_VARIANCE(NORMAL_MAP, NORMAL_SCALE, variance)
    surface.roughness = roughened(surface.roughness, variance);
    if (has(USES, USES_CLEARCOAT)) {
        variance = point.normal_variance;
        MAP_VARIANCE(CLEARCOAT_NORMAL_MAP, CLEARCOAT_NORMAL_SCALE, variance)
        surface.coat_roughness = roughened(surface.coat_roughness, variance);
    }
}

Surface read_surface(vec3 color) {
    Surface surface;
    mat3 tangents = tangent_frame();
    surface.view = towards_eye();
    surface.smooth_normal = tangents[2];
    surface.normal = shading_normal(tangents);
    surface.n_v = saturate(dot(surface.normal, surface.view));
    surface.color = color;
    vec2 finish = metallic_and_roughness();
    surface.metallic = finish.x;
    surface.roughness = finish.y;

    float amplitude = (index_of_refraction() - 1) / (index_of_refraction() + 1);
    if (has(USES, USES_GLOSSINESS)) {
        surface.f0 = min(COLOR(SPECULAR_COLOR) * SAMPLE(SPECULAR_GLOSSINESS_MAP).rgb, 1);
        surface.specular = 1;
    } else {
        surface.f0 = min(amplitude * amplitude * COLOR(SPECULAR_COLOR) * SAMPLE(SPECULAR_COLOR_MAP).rgb, 1);
        surface.specular = saturate(NUMBER(SPECULAR) * SAMPLE(SPECULAR_MAP).a);
    }
    read_layers(surface, tangents);
    surface.refraction_roughness = surface.roughness;
    if (has(LIGHTING, IS_STUDIO)) {
        filter_highlights(surface);
    }

    if (has(USES, USES_TRANSMISSION)) {
        surface.transmission = saturate(NUMBER(TRANSMISSION) * SAMPLE(TRANSMISSION_MAP).r);
    }
    if (has(USES, USES_DIFFUSE_TRANSMISSION)) {
        surface.diffuse_transmission = saturate(NUMBER(DIFFUSE_TRANSMISSION) * SAMPLE(DIFFUSE_TRANSMISSION_MAP).a);
        surface.diffuse_transmission_color = COLOR(DIFFUSE_TRANSMISSION_COLOR) * SAMPLE(DIFFUSE_TRANSMISSION_COLOR_MAP).rgb;
    }
    surface.thickness = has(USES, USES_VOLUME) ? NUMBER(THICKNESS) * SAMPLE(THICKNESS_MAP).g : 0;
    return surface;
}

// The way through the volume, from where the eye's ray enters it.
vec3 refracted_path(Surface surface, float ior) {
    return has(USES, USES_VOLUME) ? refract(-surface.view, surface.normal, 1 / ior) * surface.thickness * point.scale : vec3(0);
}

// What is left of white light after this far through the volume.
vec3 transmittance(float distance) {
    if (!has(USES, USES_VOLUME)) {
        return vec3(1);
    }
    float depth = mix(0.0, distance / NUMBER(ATTENUATION_DISTANCE), NUMBER(ATTENUATION_DISTANCE) > 0);
    return pow(max(COLOR(ATTENUATION_COLOR), 1e-30), vec3(depth));
}

vec3 scattered_through(Surface surface) {
    float depth = has(USES, USES_VOLUME) ? surface.thickness * dot(point.scale, vec3(1.0 / 3)) : 0;
    return surface.diffuse_transmission_color * transmittance(depth);
}

// A surface whose index is near the air's hardly scatters what passes through it, however rough it is.
float refraction_blur() {
    return saturate(2 * index_of_refraction() - 2);
}

// What each layer would send to the eye if it were alone, and had no Fresnel term.
struct Layers { vec3 diffuse; vec3 specular; vec3 sheen; vec3 coat; };

// Stacks them as the extensions describe. `sheen_albedo` is the share of light that white fibres would catch.
vec3 stack(Surface surface, Layers layers, vec3 dielectric_fresnel, vec3 metal_fresnel, float sheen_albedo) {
    vec3 dielectric = mix(layers.diffuse, layers.specular, dielectric_fresnel);
    if (has(USES, USES_IRIDESCENCE)) {
        vec3 filmed = layers.diffuse * (1 - largest(surface.film_on_dielectric)) + layers.specular * surface.film_on_dielectric;
        dielectric = mix(dielectric, filmed, surface.iridescence);
        metal_fresnel = mix(metal_fresnel, surface.film_on_metal, surface.iridescence);
    }
    vec3 light = mix(dielectric, layers.specular * metal_fresnel, surface.metallic);
    if (has(USES, USES_SHEEN)) {
        light = light * (1 - largest(surface.sheen_color) * sheen_albedo) + layers.sheen * surface.sheen_color;
    }
    return has(USES, USES_CLEARCOAT) ? mix(light, layers.coat, surface.coat) : light;
}

layout(set = 0, binding = 3) uniform sampler2D reflectance_table;

// The split sum's scale and bias, the albedo of sheen, and how much of the sky sheen shows.
vec4 reflectance(float cosine, float roughness) {
    return textureLod(reflectance_table, (vec2(cosine, roughness) * (REFLECTANCE_SIDE - 1) + 0.5) / REFLECTANCE_SIDE, 0);
}
