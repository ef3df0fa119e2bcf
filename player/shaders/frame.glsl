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
layout(constant_id = 7) const uint SAMPLES = 1;
layout(constant_id = 8) const uint STEP = 0;
// The `RASTER_` flags.
layout(constant_id = 9) const uint RASTER = 0;

struct ShadowMap {
    mat4 map_from_eye;
    // A texel's width is `x + y * distance from the light`.
    vec4 texel;
};

// No branch may depend on uniforms alone, here or in a material; `mix` chooses without one. Mesa 22's lavapipe answers such a
// branch by building the shader again for every draw, and never frees it.
layout(set = 0, binding = 0, std140) uniform Frame {
    mat4 clip_from_eye;
    // The ray through a point of the picture is `rays * vec3(clip.xy, 1)`.
    mat3 rays;
    vec3 forward; bool is_orthographic;
    float exposure;
    float environment_intensity;
    bool tone_maps;
    uint words_per_bin;
    // The depth bin is `floatBitsToInt(depth) * x + y`.
    vec2 depth_to_bin;
    // Two depths that differ by this share are the same but for rounding.
    float depth_tolerance;
    // What `layers.glsl` works with.
    uvec2 layer_lists;
    uvec2 layers;
    uint layer_capacity;
    uint layers_width;
    // The cosine and the sine of the environment's rotation about +Y.
    vec2 sky_turn;
    ShadowMap shadow_maps[MOST_SHADOW_MAPS];
} frame;

// Where a direction of the world lies in the environment's cubes.
vec3 to_sky(vec3 direction) {
    vec2 turn = frame.sky_turn;
    return vec3(turn.x * direction.x - turn.y * direction.z, direction.y, turn.y * direction.x + turn.x * direction.z);
}

// Vulkan's standard sample locations, in sixteenths of a pixel.
ivec2 sample_offset(uint index) {
    // These are scalars, since Mesa 22 specialises a choice between vectors wrongly.
    uint xs = SAMPLES == 1 ? 8 : SAMPLES == 2 ? 0x4c : SAMPLES == 4 ? 0xa2e6 : 0xfb135d79u;
    uint ys = SAMPLES == 1 ? 8 : SAMPLES == 2 ? 0x4c : SAMPLES == 4 ? 0xea62 : 0x1f7d39b5u;
    return ivec2(xs >> index * 4 & 15, ys >> index * 4 & 15);
}
