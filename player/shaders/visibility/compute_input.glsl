// Fills `point` from a triangle, with the gradients that a fragment shader would get from its neighbours.

#include "surface_input.glsl"
#include "visibility/addressed_material.glsl"

#define SAMPLE_MAP(slot) \
    sample_map(HANDLE_OF(slot), material.lookups[slot][1].w != 0, \
        lookup(slot, point.uvs, 1), lookup(slot, point.uvs_dx, 0), lookup(slot, point.uvs_dy, 0))

vec4 sample_map(MapHandle map, bool is_anisotropic, vec2 uv, vec2 dx, vec2 dy) {
    if (!has(RASTER, RASTER_OWN_ANISOTROPY)) {
        return textureGrad(MAP_OF(map), uv, dx, dy);
    }
    // The sampler is not anisotropic, so a few samples are taken along the footprint's longer side.
    vec2 size = vec2(textureSize(MAP_OF(map), 0));
    vec2 sides = max(vec2(length(dx * size), length(dy * size)), 1e-6);
    float longer = max(sides.x, sides.y);
    float count = !is_anisotropic ? 1 : clamp(round(longer / max(min(sides.x, sides.y), 1)), 1, 8);
    vec4 sum = vec4(0);
    for (float tap = 0.5; tap < count; tap++) {
        sum += textureLod(MAP_OF(map), uv + (sides.x > sides.y ? dx : dy) * (tap / count - 0.5), log2(longer / count));
    }
    return sum / count;
}

#include "material.glsl"

// `at` is in pixels, and lies within the triangle.
void interpolate(Item item, Vertex a, Vertex b, Vertex c, mat3x4 clip, vec2 at) {
    // Moving the origin to the point first keeps the precision of a tiny triangle.
    vec2 pixel_size = 2 / vec2(pass.size);
    vec2 origin = at * pixel_size - 1;
    mat3 corners;
    for (int corner = 0; corner < 3; corner++) {
        corners[corner] = vec3((clip[corner].xy - origin * clip[corner].w) / pixel_size, clip[corner].w);
    }
    mat3 planes = transpose(mat3(cross(corners[1], corners[2]), cross(corners[2], corners[0]), cross(corners[0], corners[1])));
    vec3 sums = vec3(1) * planes;
    float scale = abs(sums.z) > 1e-30 ? 1 / sums.z : 0;
    vec3 shares = max(planes[2] * scale, 1e-9);
    shares /= shares.x + shares.y + shares.z;
    vec3 dx = (planes[0] - shares * sums.x) * scale;
    vec3 dy = (planes[1] - shares * sums.y) * scale;

    // Differences from the first corner are interpolated, so that large coordinates do not drown the gradients.
    mat2x3 positions = mat2x3(b.position - a.position, c.position - a.position);
    mat2x4 uv01 = mat2x4(b.uv01 - a.uv01, c.uv01 - a.uv01);
    mat2x4 uv23 = mat2x4(b.uv23 - a.uv23, c.uv23 - a.uv23);
    point = SurfaceInput(
        a.position + positions * shares.yz,
        mat3(a.normal, b.normal, c.normal) * shares,
        mat3x4(a.tangent, b.tangent, c.tangent) * shares,
        mat3x4(a.color, b.color, c.color) * shares,
        mat2x4(a.uv01 + uv01 * shares.yz, a.uv23 + uv23 * shares.yz),
        a.scale,
        !has(BATCH(item).flags, BATCH_DOUBLE_SIDED) || is_front(item, sums.z),
        positions * dx.yz, positions * dy.yz,
        mat2x4(uv01 * dx.yz, uv23 * dx.yz), mat2x4(uv01 * dy.yz, uv23 * dy.yz),
        0);
    material = Material(BATCH(item).material);
}

// The middle of the samples that a triangle covers, which lies within it. No texel beyond its own UVs is then read.
vec2 centroid_of(uint coverage) {
    ivec2 sum = ivec2(0);
    [[unroll]] for (uint index = 0; index < SAMPLES; index++) {
        sum += has(coverage, 1u << index) ? sample_offset(index) : ivec2(0);
    }
    return vec2(sum) / (16 * bitCount(coverage));
}
