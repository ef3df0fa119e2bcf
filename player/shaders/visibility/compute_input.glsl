// Fills `point` from a triangle, with the gradients that a fragment shader would get from its neighbours.

#include "surface_input.glsl"
#include "visibility/addressed_material.glsl"

#define SAMPLE_BY_DEVICE(map, uv, dx, dy) textureGrad(map, uv, dx, dy)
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
    mat2x3 normal_steps = mat2x3(b.normal - a.normal, c.normal - a.normal) * mat2(dx.yz, dy.yz);
    point = SurfaceInput(
        a.position + positions * shares.yz,
        mat3(a.normal, b.normal, c.normal) * shares,
        mat3x4(a.tangent, b.tangent, c.tangent) * shares,
        mat3x4(a.color, b.color, c.color) * shares,
        mat2x4(a.uv01 + uv01 * shares.yz, a.uv23 + uv23 * shares.yz),
        a.scale, item.instance.tint,
        !has(BATCH(item).flags, BATCH_DOUBLE_SIDED) || is_front(item, sums.z),
        positions * dx.yz, positions * dy.yz,
        mat2x4(uv01 * dx.yz, uv23 * dx.yz), mat2x4(uv01 * dy.yz, uv23 * dy.yz),
        0, dot(normal_steps[0], normal_steps[0]) + dot(normal_steps[1], normal_steps[1]));
    material = Material(BATCH(item).material);
    filter_maps();
}

// The middle of the samples that a triangle covers, which lies within it. No texel beyond its own UVs is then read.
vec2 centroid_of(uint coverage) {
    ivec2 sum = ivec2(0);
    [[unroll]] for (uint index = 0; index < SAMPLES; index++) {
        sum += has(coverage, 1u << index) ? sample_offset(index) : ivec2(0);
    }
    return vec2(sum) / (16 * bitCount(coverage));
}
