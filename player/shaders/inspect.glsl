// Shows one property of a surface, with no light and no alpha.

const vec3 LEVEL_COLORS[8] = vec3[](
    vec3(1), vec3(0.1, 0.8, 0.1), vec3(0.1, 0.3, 1), vec3(1, 0.9, 0.1),
    vec3(1, 0.35, 0.02), vec3(0.9, 0.03, 0.03), vec3(0.8, 0.05, 0.8), vec3(0.05, 0.8, 0.8));

// From too few texels for the picture, through as many as it has pixels, to far more.
const vec3 SCALE_COLORS[7] = vec3[](
    vec3(0.02, 0.02, 0.5), vec3(0.03, 0.2, 1), vec3(0.03, 0.7, 0.8), vec3(0.08, 0.7, 0.08), vec3(0.9, 0.8, 0.03), vec3(1, 0.28, 0.02),
    vec3(0.8, 0.02, 0.02));

// `steps` are counted from the green one.
vec3 on_scale(float steps) {
    float place = clamp(steps + 3, 0, 6);
    return mix(SCALE_COLORS[int(place)], SCALE_COLORS[min(int(place) + 1, 6)], fract(place));
}

// The pipeline has one texture at most. Returns the place in it, and the steps to the next pixels, in texels.
mat3x2 texel_footprint() {
    mat3x2 footprint = mat3x2(0);
#define FOOTPRINT(slot) \
    if (HAS_MAP(slot)) { \
        vec2 size = vec2(textureSize(MAP(slot), 0)); \
        footprint = mat3x2(lookup(slot, point.uvs, 1) * size, lookup(slot, point.uvs_dx, 0) * size, lookup(slot, point.uvs_dy, 0) * size); \
    }
    FOOTPRINT(0) FOOTPRINT(1) FOOTPRINT(2) FOOTPRINT(3) FOOTPRINT(4) FOOTPRINT(19)
    return footprint;
}

// Squares of 32 texels show where a texture is stretched. They fade out before they would alias.
vec3 texel_density() {
    mat3x2 texels = texel_footprint();
    float area = max(length(cross(point.position_dx, point.position_dy)), 1e-30);
    float per_metre = sqrt(max(abs(texels[1].x * texels[2].y - texels[1].y * texels[2].x), 1e-30) / area);
    vec2 square = floor(texels[0] / 32);
    float contrast = smoothstep(16, 4, max(length(texels[1]), length(texels[2])));
    return on_scale(log2(per_metre / 512)) * (1 - 0.3 * contrast * mod(square.x + square.y, 2));
}

// The level that a full anisotropic filter reads. It is negative where the largest is magnified.
vec3 mip_level() {
    mat3x2 texels = texel_footprint();
    vec2 sides = max(vec2(length(texels[1]), length(texels[2])), 1e-9);
    return on_scale(log2(max(min(sides.x, sides.y), max(sides.x, sides.y) / 16)));
}

// `cluster` is any number that tells it from its neighbours.
vec3 shown(uint level, uint cluster) {
    float facing = mix(0.25, 1, abs(dot(tangent_frame()[2], towards_eye())));
    switch (SHOW) {
        case SHOW_BASE_COLOR: return base_color().rgb;
        case SHOW_NORMAL: return shading_normal(tangent_frame()) * 0.5 + 0.5;
        case SHOW_METALLIC: return metallic_and_roughness().xxx;
        case SHOW_ROUGHNESS: return metallic_and_roughness().yyy;
        case SHOW_OCCLUSION: return vec3(occlusion());
        case SHOW_EMISSIVE: return emission();
        case SHOW_UV: return vec3(fract(point.uvs[0].xy), 0);
        case SHOW_LOD: return LEVEL_COLORS[level == 0 ? 0 : (level - 1) % 7 + 1] * facing;
        case SHOW_CLUSTERS: return mix(vec3(0.03), vec3(1), pow(unpackUnorm4x8(~cluster * 0x9e3779b1u).yzw, vec3(2))) * facing;
        case SHOW_TEXEL_DENSITY: return (TEXTURES == 0 ? vec3(0.2) : texel_density()) * facing;
        case SHOW_MIPS: return (TEXTURES == 0 ? vec3(0.2) : mip_level()) * facing;
        default: return vec3(0.75);
    }
}
