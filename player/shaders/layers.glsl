// Blending that does not depend on the order of triangles. `layers.frag` lists each pixel's blended fragments and darkens
// what lies behind them. `lit.frag` then adds the share of each one's colour that those in front let through. The includer
// defines `LAYER_ACCESS`.

// The depth is that at the pixel's centre. The slopes, relative to it, give the depth of each sample.
struct Layer { uint next; float depth; uint slopes; uint absorbance_and_coverage; uint rank; };
// `first` counts from 1, and 0 ends a list. Nothing shows that is further than `solid_depth`, which is a float's bits.
struct LayerList { uint first; uint solid_depth; };

layout(buffer_reference, std430, buffer_reference_align = 4) LAYER_ACCESS buffer LayerPool { Layer at[]; };
layout(buffer_reference, std430, buffer_reference_align = 8) LAYER_ACCESS buffer LayerLists { uint count; uint padding; LayerList at[]; };

// Less than this changes no pixel.
const float FAINT = 1.0 / 512;
// An absorbance is the number of times that the light is halved, so that those of several layers add up.
const float ABSORBANCE_STEPS = 4096;
const float SOLID_ABSORBANCE = 12;
// It keeps the slopes of a face that is seen squarely within the range of half floats.
const float SLOPE_SCALE = 256;
// This bounds the time that one pixel can take.
const uint MAX_LAYERS_WALKED = 4096;

uint pixel_index() {
    return uint(gl_FragCoord.y) * frame.layers_width + uint(gl_FragCoord.x);
}

// All fragments of a quad must call this.
Layer own_layer(float alpha) {
    float depth = gl_FragCoord.z;
    vec2 slopes = clamp(vec2(dFdx(depth), dFdy(depth)) / max(abs(depth), 1e-30) * SLOPE_SCALE, -6e4, 6e4);
    uint absorbance = uint(min(-log2(max(1 - alpha, 1e-9)), SOLID_ABSORBANCE) * ABSORBANCE_STEPS + 0.5);
    return Layer(0, depth, packHalf2x16(slopes), absorbance << 16 | gl_SampleMaskIn[0], draw.rank);
}

float absorbance_of(Layer layer) {
    return (layer.absorbance_and_coverage >> 16) / ABSORBANCE_STEPS;
}

vec2 slopes_of(Layer layer) {
    return unpackHalf2x16(layer.slopes) * (abs(layer.depth) / SLOPE_SCALE);
}

// How far the depth of any sample may lie from that of the centre, rounding included.
float reach_of(Layer layer) {
    return dot(abs(slopes_of(layer)), vec2(0.54)) + abs(layer.depth) * frame.depth_tolerance;
}

bool is_hidden(Layer layer) {
    return layer.depth + reach_of(layer) < uintBitsToFloat(LayerLists(frame.layer_lists).at[pixel_index()].solid_depth);
}

// How much of this fragment's colour reaches the eye, as the mean over the samples that it covers.
float visible_share(Layer own) {
    if (is_hidden(own)) {
        return 0;
    }
    // For each sample, the absorbance in front of this fragment, and that at its own depth and rank.
    vec2 sums[SAMPLES];
    for (uint index = 0; index < SAMPLES; index++) {
        sums[index] = vec2(has(own.absorbance_and_coverage, 1u << index) ? 0 : SOLID_ABSORBANCE * 2, 0);
    }
    vec2 own_slopes = slopes_of(own);
    uint next = LayerLists(frame.layer_lists).at[pixel_index()].first;
    for (uint walked = 0; next != 0 && walked < MAX_LAYERS_WALKED; walked++) {
        Layer other = LayerPool(frame.layers).at[next - 1];
        vec2 slopes = slopes_of(other);
        // Snapping corners to the rasteriser's grid tilts two faces of one plane by a fraction of their slope.
        float tolerance = abs(own.depth) * frame.depth_tolerance + min(length(slopes), length(own_slopes)) / 32;
        float clearest = SOLID_ABSORBANCE;
        for (uint index = 0; index < SAMPLES; index++) {
            float lead = other.depth - own.depth + dot(slopes - own_slopes, vec2(sample_offset(index % 8)) / 16 - 0.5);
            bool is_level = abs(lead) <= tolerance;
            bvec2 counts = bvec2(is_level ? other.rank < own.rank : lead > 0, is_level && other.rank == own.rank);
            sums[index] += vec2(counts) * (has(other.absorbance_and_coverage, 1u << index) ? absorbance_of(other) : 0);
            clearest = min(clearest, sums[index].x);
        }
        next = clearest < SOLID_ABSORBANCE ? other.next : 0;
    }
    float share = 0;
    for (uint index = 0; index < SAMPLES; index++) {
        // Faces in one plane share what they stop between them. This fragment is among them, unless the list was full.
        float level = max(sums[index].y, absorbance_of(own));
        share += exp2(-sums[index].x) * (1 - exp2(-level)) * absorbance_of(own) / level;
    }
    return share / bitCount(own.absorbance_and_coverage & 0xffff);
}
