// Shows one property of a surface, with no light and no alpha.

const vec3 LEVEL_COLORS[8] = vec3[](
    vec3(1), vec3(0.1, 0.8, 0.1), vec3(0.1, 0.3, 1), vec3(1, 0.9, 0.1),
    vec3(1, 0.35, 0.02), vec3(0.9, 0.03, 0.03), vec3(0.8, 0.05, 0.8), vec3(0.05, 0.8, 0.8));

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
        default: return vec3(0.75);
    }
}
