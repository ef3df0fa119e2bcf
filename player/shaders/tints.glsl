// What glass lets through, in maps that lie over the shadow maps. The alpha is the depth of the pane nearest to the light.

#extension GL_EXT_samplerless_texture_functions : require

layout(set = 0, binding = 9) uniform texture2DArray tint_maps;

vec4 tint_texel(vec2 uv, float layer) {
    return texelFetch(tint_maps, ivec3(clamp(uv * TINT_SIDE, 0, TINT_SIDE - 1), layer), 0);
}

// The margin is for the rounding of a half float.
bool is_behind(vec4 pane, float depth) {
    return pane.a > depth * 1.001;
}
