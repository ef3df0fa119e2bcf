// Tone maps each sample over the background and takes the pixel's mean, so that the edge of a bright thing is as smooth as
// any other. It also keeps the light beyond white for the bloom, and meters the picture. Step 0 reads the HDR target, and step 1
// the visibility pipeline's samples.

#include "math.glsl"
#include "frame.glsl"
#include "threads.glsl"
#include "studio/background.glsl"

#ifdef MULTISAMPLED
layout(set = 1, binding = 0) uniform sampler2DMS target;
#else
layout(set = 1, binding = 0) uniform sampler2D target;
#endif
// `toned` has two words of half floats for each pixel.
layout(push_constant) uniform Push { Words samples; MutableWords toned; MutableWords glare; MutableWords histogram; };

// Tone mapping has all but reached white here.
const float BLOOM_THRESHOLD = 1.5;
// The sun is a million times brighter than that, and would fill the picture with its glare.
const float MAX_GLARE = 64;

// The colour is multiplied by the alpha.
vec4 read_sample(uvec2 at, uint index) {
    if (STEP == 0) {
        return clamp(texelFetch(target, ivec2(at), int(index)), 0, 65000);
    }
    uint first = ((at.y * frame.size.x + at.x) * SAMPLES + index) * 2;
    return samples.at[first + 1] == 0 ? vec4(0) : vec4(unpack_color(samples.at[first]), 1);
}

// The sky is left out, as a camera's meter would discount it.
void meter(uvec2 at, vec4 shown) {
    if (at % (frame.size.y / 128 + 1) == uvec2(0) && shown.a > 0.5) {
        float stops = log2(max(largest(shown.rgb) / shown.a, 1e-30));
        atomicAdd(histogram.at[uint(clamp(stops * METER_BINS_PER_STOP + METER_BINS / 2, 0, METER_BINS - 1))], 1);
    }
}

void main() {
    uvec2 at = tiled_pixel(frame.size.x);
    if (any(greaterThanEqual(at, frame.size))) {
        return;
    }
    vec4 drawn[SAMPLES];
    float least_alpha = 1;
    [[unroll]] for (uint index = 0; index < SAMPLES; index++) {
        drawn[index] = read_sample(at, index);
        least_alpha = min(least_alpha, drawn[index].a);
    }
    meter(at, drawn[0]);
    vec2 clip = (at + 0.5) / frame.size * 2 - 1;
    vec3 shade = has(SHOW, BACKGROUND_GROUND) && least_alpha < 1 ? ground_shade(clip) : vec3(1);
    vec4 sky = has(SHOW, BACKGROUND_SKY) ? vec4(sky_color(clip) * shade, 1) : vec4(0);
    vec4 plain = vec4(frame.background.rgb * shade, background_alpha(shade));

    vec4 color = vec4(0), beyond_white = vec4(0);
    [[unroll]] for (uint index = 0; index < SAMPLES; index++) {
        vec4 own = drawn[index] + sky * (1 - min(drawn[index].a, 1));
        float alpha = min(own.a, 1);
        color += (vec4(neutral(own.rgb / max(alpha, 1e-4)), 1) * alpha + plain * (1 - alpha)) / SAMPLES;
        // A bright sample counts for less beside dim ones, so that a speck at an edge does not flare.
        float peak = largest(own.rgb), excess = max(peak - BLOOM_THRESHOLD, 0);
        beyond_white += vec4(own.rgb / max(peak, 1) * excess / (1 + excess / MAX_GLARE), 1) / (1 + min(excess, MAX_GLARE) / 4);
    }
    uint pixel = at.y * frame.size.x + at.x;
    toned.at[pixel * 2] = packHalf2x16(color.rg);
    toned.at[pixel * 2 + 1] = packHalf2x16(color.ba);
    glare.at[pixel] = pack_color(beyond_white.rgb / beyond_white.a);
}
