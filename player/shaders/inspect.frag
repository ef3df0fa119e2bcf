// Shows one property of each surface, with no light and no alpha.

#include "math.glsl"
#include "frame.glsl"
#include "material.glsl"
#include "draw.glsl"

layout(location = 0) out vec4 picture;

const vec3 LEVEL_COLORS[8] = vec3[](
    vec3(1), vec3(0.1, 0.8, 0.1), vec3(0.1, 0.3, 1), vec3(1, 0.9, 0.1),
    vec3(1, 0.35, 0.02), vec3(0.9, 0.03, 0.03), vec3(0.8, 0.05, 0.8), vec3(0.05, 0.8, 0.8));

vec3 shown() {
    switch (SHOW) {
        case SHOW_BASE_COLOR: return base_color().rgb;
        case SHOW_NORMAL: return shading_normal(tangent_frame()) * 0.5 + 0.5;
        case SHOW_METALLIC: return metallic_and_roughness().xxx;
        case SHOW_ROUGHNESS: return metallic_and_roughness().yyy;
        case SHOW_OCCLUSION: return vec3(occlusion());
        case SHOW_EMISSIVE: return emission();
        case SHOW_UV: return vec3(fract(v_uv01.xy), 0);
        case SHOW_LOD: return LEVEL_COLORS[draw.level] * mix(0.25, 1, abs(dot(tangent_frame()[2], towards_eye())));
        default: return vec3(0.75);
    }
}

void main() {
    picture = vec4(shown(), 1);
}
