// Multiplies a tint map by what one face of glass, or of a blended surface, lets through.

#include "math.glsl"
#include "frame.glsl"
#include "fragment_input.glsl"
#include "bound_material.glsl"
#include "draw.glsl"
#include "brdf.glsl"
#include "surface.glsl"

layout(set = 0, binding = 7) uniform sampler2DArrayShadow shadow_maps;
layout(location = 0) out vec4 tint;

// Glass reflects a little of the light that meets it squarely, and bends most of it aside towards a rim.
const float PASSED_SQUARELY = 0.88;
const float PASSED_AT_RIM = 0.4;

vec3 through_glass(vec3 color) {
    mat4 rows = transpose(frame.clip_from_eye);
    float slant = 1 - abs(dot(tangent_frame()[2], unit(cross(rows[0].xyz, rows[1].xyz))));
    float clear = saturate(NUMBER(TRANSMISSION) * SAMPLE(TRANSMISSION_MAP).r) * (1 - metallic_and_roughness().x);
    if (has(USES, USES_VOLUME)) {
        // The light meets two faces of a solid, and each takes half.
        float thickness = NUMBER(THICKNESS) * SAMPLE(THICKNESS_MAP).g * dot(point.scale, vec3(1.0 / 3));
        color = sqrt(color * transmittance(thickness));
    }
    return color * clear * mix(PASSED_SQUARELY, PASSED_AT_RIM, slant * slant);
}

void main() {
    read_varyings();
    filter_maps();
    vec4 color = base_color();
    float alpha = has(USES, USES_BLEND) ? saturate(color.a) : has(USES, USES_MASK) && is_cut_away() ? 0 : 1;
    vec3 passed = has(USES, USES_TRANSMISSION) ? through_glass(max(color.rgb, 0)) : vec3(0);
    // A pane that is in shadow must not tint what is lit in front of it. The draw's rank is the map's layer.
    vec4 place = vec4(gl_FragCoord.xy / TINT_SIDE, draw.rank, gl_FragCoord.z);
    if (alpha < 0.004 || textureGrad(shadow_maps, place, vec2(0), vec2(0)) < 0.25) {
        discard;
    }
    tint = vec4(mix(vec3(1), passed, alpha), gl_FragCoord.z);
}
