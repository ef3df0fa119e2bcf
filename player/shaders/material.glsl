// Reading a material at a fragment. A test in `materials.rs` holds these numbers to firepack's.

#define PASSED in
#include "varyings.glsl"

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

layout(set = 1, binding = 0, std140) uniform Material {
    vec4 parameters[PARAMETER_COUNT];
    // For each slot, the two rows of its UV transform. The first row's `w` says which varying it reads.
    mat2x4 lookups[SLOT_COUNT];
} material;
layout(set = 2, binding = 0) uniform sampler2D maps[SLOT_COUNT];

#define NUMBER(parameter) material.parameters[parameter].x
#define COLOR(parameter) material.parameters[parameter].rgb
#define HAS_MAP(slot) has(TEXTURES, 1u << slot)
// A macro, since the index into `maps` must be a constant.
#define SAMPLE(slot) (HAS_MAP(slot) ? texture(maps[slot], lookup(slot)) : vec4(1))

vec2 lookup(uint slot) {
    vec2 uv = v_uv01.xy;
    if (UV_COUNT > 1) {
        float which = material.lookups[slot][0].w;
        uv = which == 0 ? uv : which == 1 || UV_COUNT == 2 ? v_uv01.zw : which == 2 ? v_uv23.xy : v_uv23.zw;
    }
    return has(USES, USES_UV_TRANSFORM) ? vec4(uv, 1, 0) * material.lookups[slot] : uv;
}

vec4 base_color() {
    return material.parameters[BASE_COLOR] * SAMPLE(BASE_COLOR_MAP) * (has(MESH, MESH_COLORS) ? v_color : vec4(1));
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
    return frame.is_orthographic ? -frame.forward : unit(-v_position);
}

// The tangent, the bitangent and the normal, on the side that is seen.
mat3 tangent_frame() {
    vec3 across = dFdx(v_position);
    vec3 down = dFdy(v_position);
    float side = gl_FrontFacing || !has(MESH, MESH_TRIANGLES) ? 1 : -1;
    vec3 normal = has(MESH, MESH_NORMALS) ? unit(v_normal)
        : has(MESH, MESH_TRIANGLES) ? unit(cross(unit(down), unit(across))) * side
        : towards_eye();
    if (has(MESH, MESH_TANGENTS)) {
        vec3 tangent = unit(v_tangent.xyz);
        return mat3(tangent, unit(cross(normal, tangent)) * (v_tangent.w < 0 ? -1 : 1), normal) * side;
    }
    if (UV_COUNT == 0) {
        vec3 tangent = unit(cross(abs(normal.y) < 0.99 ? vec3(0, 1, 0) : vec3(0, 0, -1), normal));
        return mat3(tangent, cross(normal, tangent), normal) * side;
    }
    // With no tangents of its own, the surface takes the directions in which u grows and v shrinks.
    vec2 uv = HAS_MAP(NORMAL_MAP) ? lookup(NORMAL_MAP) : v_uv01.xy;
    vec2 uv_across = dFdx(uv);
    vec2 uv_down = dFdy(uv);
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
