// Adds a blended fragment to its pixel's list, and darkens what lies behind it.

#include "math.glsl"
#include "frame.glsl"
#include "fragment_input.glsl"
#include "bound_material.glsl"
#include "draw.glsl"
#define LAYER_ACCESS
#include "layers.glsl"

layout(early_fragment_tests) in;
layout(location = 0) out vec4 picture;

void main() {
    read_varyings();
    filter_maps();
    float alpha = saturate(base_color().a);
    Layer layer = own_layer(alpha);
    picture = vec4(0, 0, 0, alpha);
    if (alpha < FAINT || gl_HelperInvocation || is_hidden(layer)) {
        discard;
    }
    LayerLists lists = LayerLists(frame.layer_lists);
    if (absorbance_of(layer) == SOLID_ABSORBANCE && bitCount(gl_SampleMaskIn[0]) == SAMPLES) {
        atomicMax(lists.at[pixel_index()].solid_depth, floatBitsToUint(max(layer.depth - reach_of(layer), 0)));
    }
    uint index = atomicAdd(lists.count, 1);
    if (index < frame.layer_capacity) {
        layer.next = atomicExchange(lists.at[pixel_index()].first, index + 1);
        LayerPool(frame.layers).at[index] = layer;
    }
}
