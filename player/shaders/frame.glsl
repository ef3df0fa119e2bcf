// What a pass knows of the camera and the light, and how a pipeline is specialised. Positions are in *eye space*: the
// world's axes, with the camera at the origin.

layout(constant_id = 0) const uint MESH = 0;
layout(constant_id = 1) const uint INFLUENCE_SETS = 0;
layout(constant_id = 2) const uint UV_COUNT = 0;
layout(constant_id = 3) const uint USES = 0;
// A bit for each filled slot.
layout(constant_id = 4) const uint TEXTURES = 0;
layout(constant_id = 5) const uint LIGHTING = 0;
layout(constant_id = 6) const uint SHOW = 0;

struct ShadowMap {
    mat4 map_from_eye;
    // A texel's width is `x + y * distance from the light`.
    vec4 texel;
};

layout(set = 0, binding = 0, std140) uniform Frame {
    mat4 clip_from_eye;
    // The ray through a point of the picture is `rays * vec3(clip.xy, 1)`.
    mat3 rays;
    vec3 forward; bool is_orthographic;
    float exposure;
    float environment_intensity;
    bool tone_maps;
    uint unbinned_light_count;
    // The depth bin is `floatBitsToInt(depth) * x + y`.
    vec2 depth_to_bin;
    uint words_per_bin;
    ShadowMap shadow_maps[MOST_SHADOW_MAPS];
} frame;
