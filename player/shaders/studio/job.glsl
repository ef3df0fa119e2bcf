// What the steps that make one level of the light field work with. Positions are measured from its first node.

#include "math.glsl"
#include "frame.glsl"
#include "environment.glsl"
#include "packed_color.glsl"
#include "light.glsl"
#include "studio/field.glsl"

layout(buffer_reference, std430) readonly buffer FieldLights { Light at[]; };
layout(buffer_reference, std430) coherent buffer Flow { vec4 at[]; };
// Up to `FIELD_CHUNK_TRIANGLES` triangles of a part of a copy: the item, the first triangle and the count.
layout(buffer_reference, std430) buffer FieldChunks { uvec3 dispatch; uint count; uvec4 at[]; };

// It is not a uniform block, since the steps branch on it.
layout(buffer_reference, std430) readonly buffer FieldJob {
    // Its origin is in the world.
    Grid grid;
    // The next coarser level. Every face of the coarsest is open, and it does not read this.
    Grid outer;
    uvec2 groups;
    FieldChunks chunks;
    // For each side of each node: the colour of the surface there, under its closeness; what the lights give that surface; and
    // all that it sends back.
    MutableWords albedos; MutableWords direct; MutableWords radiances;
    // What each node sees in each bundle of directions.
    Flow flow;
    // The directional ones come first.
    FieldLights lights;
    uint group_count; uint item_count; uint chunk_capacity; uint sun_count; uint light_count;
    // The axis with the most nodes.
    uint longest;
};

layout(push_constant) uniform Push { FieldJob job; };

// A bundle is the four directions through a quarter of a cube's face. Its low three bits say which axes they go down.
vec3 signs_of(uint bundle) {
    return 1 - 2 * vec3(uvec3(bundle) >> uvec3(0, 1, 2) & 1);
}

// The share of the sphere that each of the four stands for.
const vec4 SOLID_ANGLES = vec4(0.20136, 0.12039, 0.12039, 0.08146) / (4 * PI);

// The columns have the x, the y and the z of all four.
mat3x4 directions_of(uint bundle) {
    const vec4 U = vec4(0.25, 0.75, 0.25, 0.75), V = vec4(0.25, 0.25, 0.75, 0.75), LENGTHS = sqrt(1 + U * U + V * V);
    uint face = bundle / 8;
    vec3 signs = signs_of(bundle);
    return mat3x4(
        (face == 0 ? vec4(1) : U) / LENGTHS * signs.x,
        (face == 1 ? vec4(1) : face == 0 ? U : V) / LENGTHS * signs.y,
        (face == 2 ? vec4(1) : V) / LENGTHS * signs.z);
}

vec3 middle_direction(uint bundle) {
    return normalize(SOLID_ANGLES * directions_of(bundle));
}

// Counts nodes from the corner that a bundle's light comes from, or turns such a count back.
uvec3 from_source(uvec3 at, uvec3 size, uint bundle) {
    return mix(size - 1 - at, at, lessThan(signs_of(bundle), vec3(0)));
}

// Puts the longest axis last.
uvec3 longest_last(uvec3 at, uint longest) {
    return longest == 0 ? at.zyx : longest == 1 ? at.xzy : at;
}

// Nodes that are as many steps from that corner lie together, since the sweep takes them together.
uint flow_index(uvec3 steps, uvec3 size, uint longest, uint bundle) {
    uvec3 at = longest_last(steps, longest), sides = longest_last(size, longest);
    return node_index(sides, uvec3(at.xy, (at.x + at.y + at.z) % sides.z + bundle * sides.z));
}
