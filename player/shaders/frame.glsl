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
    // A texel's width is `x + y * distance from the light`. `z` is how dark its shadows are. `w` is the tangent of the light's
    // radius if it is the key light, whose shadows `studio/contact.comp` softens.
    vec4 texel;
    // Its corner, its side and its layer in the array of maps.
    vec4 tile;
};

// A box in which something counts fully, and towards whose faces it fades out.
struct Fade { vec4 center; vec4 reach; vec4 sharpness; };
// The nodes of one level of the light field. `origin` is where the first one is.
struct Grid { vec3 origin; float cell; uvec3 size; uint open_faces; uvec2 nodes; uvec2 sight; };
struct FieldLevel { Fade fade; Grid grid; };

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
    // In linear light. It is all 0 in a transparent picture.
    vec4 background;
    // An orthographic camera's ray through a point of the picture starts at `ray_origins * clip.xy`.
    mat2x4 ray_origins;
    // The distance along `forward` is `(x * depth + y) / (z * depth + w)`.
    vec4 depth_to_distance;
    uvec2 size;
    // The most light that the target holds, where it is not tone mapped.
    float ceiling;
    float ground_height;
    // Each pixel's depth, `depth_stride` words apart, once the opaque surfaces have been rasterised.
    uvec2 depths;
    uint depth_stride;
    // What `studio/contact.comp` found, at half the picture's size.
    uvec2 contacts;
    uvec2 contacts_size;
    Fade field_extent;
    // From coarse to fine.
    FieldLevel field_levels[FIELD_LEVELS];
    ShadowMap shadow_maps[MAX_SHADOW_VIEWS];
} frame;

vec3 ray_point(vec2 clip, float distance) {
    return (frame.ray_origins * clip).xyz + frame.rays * vec3(clip, 1) * distance;
}

float distance_of(float depth) {
    return dot(frame.depth_to_distance.xy, vec2(depth, 1)) / dot(frame.depth_to_distance.zw, vec2(depth, 1));
}

// It is 0 where nothing opaque was drawn.
float opaque_depth(ivec2 pixel) {
    uvec2 at = uvec2(clamp(pixel, ivec2(0), ivec2(frame.size) - 1));
    return Numbers(frame.depths).at[(at.y * frame.size.x + at.x) * frame.depth_stride];
}

// Where a direction of the world lies in the environment's cubes.
vec3 to_sky(vec3 direction) {
    vec2 turn = frame.sky_turn;
    return vec3(turn.x * direction.x - turn.y * direction.z, direction.y, turn.y * direction.x + turn.x * direction.z);
}

// A transparent picture is laid on a page, where a shadow or a glow that met its edge would end in a straight line.
float edge_fade(vec2 clip) {
    vec2 inside = 1 - smoothstep(0.72, 0.98, abs(clip));
    return max(inside.x * inside.y, frame.background.a);
}

// Vulkan's standard sample locations, in sixteenths of a pixel.
ivec2 sample_offset(uint index) {
    // These are scalars, since Mesa 22 specialises a choice between vectors wrongly.
    uint xs = SAMPLES == 1 ? 8 : SAMPLES == 2 ? 0x4c : SAMPLES == 4 ? 0xa2e6 : 0xfb135d79u;
    uint ys = SAMPLES == 1 ? 8 : SAMPLES == 2 ? 0x4c : SAMPLES == 4 ? 0xea62 : 0x1f7d39b5u;
    return ivec2(xs >> index * 4 & 15, ys >> index * 4 & 15);
}
