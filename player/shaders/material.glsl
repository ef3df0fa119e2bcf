// Reading a material at `point`. A test in `materials.rs` holds these numbers to firepack's.

#include "sampling.glsl"

const uint
    BASE_COLOR = 0, METALLIC = 1, ROUGHNESS = 2, EMISSIVE = 3, EMISSIVE_STRENGTH = 4, NORMAL_SCALE = 5,
    OCCLUSION_STRENGTH = 6, ALPHA_CUTOFF = 7, IOR = 8, SPECULAR = 9, SPECULAR_COLOR = 10, CLEARCOAT = 11,
    CLEARCOAT_ROUGHNESS = 12, CLEARCOAT_NORMAL_SCALE = 13, SHEEN_COLOR = 14, SHEEN_ROUGHNESS = 15,
    ANISOTROPY_STRENGTH = 16, ANISOTROPY_ROTATION = 17, IRIDESCENCE = 18, IRIDESCENCE_IOR = 19,
    IRIDESCENCE_THICKNESS_MIN = 20, IRIDESCENCE_THICKNESS_MAX = 21, TRANSMISSION = 22, THICKNESS = 23,
    ATTENUATION_DISTANCE = 24, ATTENUATION_COLOR = 25, DISPERSION = 26, DIFFUSE_TRANSMISSION = 27,
    DIFFUSE_TRANSMISSION_COLOR = 28, GLOSSINESS = 29;
const uint
    BASE_COLOR_MAP = 0, METALLIC_ROUGHNESS_MAP = 1, NORMAL_MAP = 2, OCCLUSION_MAP = 3, EMISSIVE_MAP = 4,
    SPECULAR_MAP = 5, SPECULAR_COLOR_MAP = 6, CLEARCOAT_MAP = 7, CLEARCOAT_ROUGHNESS_MAP = 8, CLEARCOAT_NORMAL_MAP = 9,
    SHEEN_COLOR_MAP = 10, SHEEN_ROUGHNESS_MAP = 11, ANISOTROPY_MAP = 12, IRIDESCENCE_MAP = 13,
    IRIDESCENCE_THICKNESS_MAP = 14, TRANSMISSION_MAP = 15, THICKNESS_MAP = 16, DIFFUSE_TRANSMISSION_MAP = 17,
    DIFFUSE_TRANSMISSION_COLOR_MAP = 18, SPECULAR_GLOSSINESS_MAP = 19;

#define NUMBER(parameter) material.parameters[parameter].x
#define COLOR(parameter) material.parameters[parameter].rgb

vec4 untextured_color() {
    return material.parameters[BASE_COLOR] * vec4(unpack_tint(point.tint), 1) * (has(MESH, MESH_COLORS) ? point.color : vec4(1));
}

vec4 base_color() {
    return untextured_color() * SAMPLE(BASE_COLOR_MAP);
}

// Whether an alpha test fails. A blended surface casts a shadow where it is at least half opaque.
bool is_cut_away() {
    float alpha = base_color().a;
    if (has(USES, USES_MASK) && HAS_MAP(BASE_COLOR_MAP)) {
        // A level of a few texels passes the test everywhere or nowhere, and distant leaves would all vanish at once. So the
        // test reads no level smaller than 8 by 8, and covers the right share of the pixels on average.
        vec2 size = vec2(textureSize(MAP(BASE_COLOR_MAP), 0));
        vec2 across = lookup(BASE_COLOR_MAP, point.uvs_dx, 0) * size, down = lookup(BASE_COLOR_MAP, point.uvs_dy, 0) * size;
        float coarsest = max(log2(max(size.x, size.y)) - 3, 0);
        if (log2(max(dot(across, across), dot(down, down))) / 2 > coarsest) {
            vec2 uv = lookup(BASE_COLOR_MAP, point.uvs, 1);
            int level = min(int(coarsest), textureQueryLevels(MAP(BASE_COLOR_MAP)) - 1);
            // Filtering would blur the level towards its mean, so the sampler is used only where its wrap mode matters.
            vec4 texel = floor(uv) == vec2(0)
                ? texelFetch(MAP(BASE_COLOR_MAP), ivec2(uv * textureSize(MAP(BASE_COLOR_MAP), level)), level)
                : textureLod(MAP(BASE_COLOR_MAP), uv, level);
            alpha = untextured_color().a * texel.a;
        }
    }
    return alpha < (has(USES, USES_MASK) ? NUMBER(ALPHA_CUTOFF) : 0.5);
}

vec3 emission() {
    return COLOR(EMISSIVE) * NUMBER(EMISSIVE_STRENGTH) * SAMPLE(EMISSIVE_MAP).rgb;
}

float occlusion() {
    return HAS_MAP(OCCLUSION_MAP) ? mix(1, SAMPLE(OCCLUSION_MAP).r, NUMBER(OCCLUSION_STRENGTH)) : 1;
}

vec2 metallic_and_roughness() {
    if (has(USES, USES_GLOSSINESS)) {
        return vec2(0, saturate(1 - NUMBER(GLOSSINESS) * SAMPLE(SPECULAR_GLOSSINESS_MAP).a));
    }
    return clamp(vec2(NUMBER(METALLIC), NUMBER(ROUGHNESS)) * SAMPLE(METALLIC_ROUGHNESS_MAP).bg, 0, 1);
}

vec3 towards_eye() {
    return mix(unit(-point.position), -frame.forward, bvec3(frame.is_orthographic));
}

// The tangent, the bitangent and the normal, on the side that is seen.
mat3 tangent_frame() {
    vec3 across = point.position_dx;
    vec3 down = point.position_dy;
    float side = point.is_front || !has(MESH, MESH_TRIANGLES) ? 1 : -1;
    vec3 normal = has(MESH, MESH_NORMALS) ? unit(point.normal)
        : has(MESH, MESH_TRIANGLES) ? unit(cross(unit(down), unit(across))) * side
        : towards_eye();
    if (has(MESH, MESH_TANGENTS)) {
        vec3 tangent = unit(point.tangent.xyz);
        return mat3(tangent, unit(cross(normal, tangent)) * (point.tangent.w < 0 ? -1 : 1), normal) * side;
    }
    if (UV_COUNT == 0) {
        vec3 tangent = unit(cross(abs(normal.y) < 0.99 ? vec3(0, 1, 0) : vec3(0, 0, -1), normal));
        return mat3(tangent, cross(normal, tangent), normal) * side;
    }
    // With no tangents of its own, the surface takes the directions in which u grows and v shrinks.
    vec2 uv_across = HAS_MAP(NORMAL_MAP) ? lookup(NORMAL_MAP, point.uvs_dx, 0) : point.uvs_dx[0].xy;
    vec2 uv_down = HAS_MAP(NORMAL_MAP) ? lookup(NORMAL_MAP, point.uvs_dy, 0) : point.uvs_dy[0].xy;
    float winding = uv_across.x * uv_down.y - uv_across.y * uv_down.x < 0 ? -1 : 1;
    vec3 along_u = (across * uv_down.y - down * uv_across.y) * winding;
    vec3 along_v = (down * uv_across.x - across * uv_down.x) * winding;
    vec3 tangent = unit(along_u - normal * dot(normal, along_u));
    vec3 bitangent = cross(normal, tangent);
    return mat3(tangent, dot(bitangent, along_v) > 0 ? -bitangent : bitangent, normal) * side;
}

vec3 bend_normal(mat3 tangents, vec2 texel, float scale) {
    vec2 slope = texel * 2 - 1;
    return unit(tangents * vec3(slope * scale, sqrt(max(1 - dot(slope, slope), 1e-6))));
}

vec3 shading_normal(mat3 tangents) {
    return HAS_MAP(NORMAL_MAP) ? bend_normal(tangents, SAMPLE(NORMAL_MAP).xy, NUMBER(NORMAL_SCALE)) : tangents[2];
}
