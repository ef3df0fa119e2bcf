// The light field: grids of nodes that know what they see in each direction. `render/studio/field.rs` says how it is made.
//
// A node has 12 words. The first six are the nearest surfaces along +X, -X, +Y and so on, and the rest are its `Surroundings`.

const uint NODE_WORDS = 12;
// A surface's word has its closeness in the top byte, and below that its normal, which faces the node. 0 is none within two cells.
const uint CLOSENESS_STEPS = 127;
// The normal's lowest bit is set where the node sees the surface's back.
const uint SEES_BACK = 1;
// This bit of a node's last word says that it is inside something solid: no light reaches it, and it sees a surface's back.
const uint IS_BURIED = 1u << 31;
// This bit of a surface's colour says that it is polished metal, which does not spread the light of lamps.
const uint IS_MIRROR = 1u << 16;
// From this word on, the surface lies between the node and its neighbour.
const uint BLOCKS_LINK = 256 - CLOSENESS_STEPS << 24;

// Each vector is a first-order spherical harmonic under a cosine lobe, so that `dot(it, vec4(normal, 1))` is its value. `sky` is
// the share of the sky that is seen, and `bounce` has the red, the green and the blue that everything else sends.
struct Surroundings { vec4 sky; mat3x4 bounce; };

const Surroundings OPEN_AIR = Surroundings(vec4(0, 0, 0, 1), mat3x4(0));

uint node_index(uvec3 size, uvec3 at) {
    return (at.z * size.y + at.y) * size.x + at.x;
}

float cells_to(uint surface) {
    return (255.5 - (surface >> 24)) / CLOSENESS_STEPS;
}

vec3 normal_of(uint surface) {
    return unpackSnorm4x8(surface).xyz;
}

// How far, in cells, a point lies in front of the surfaces that the node has on that side. It is negative behind one.
float clearance(Words nodes, uint node, vec3 offset) {
    float least = 1;
    [[unroll]] for (int axis = 0; axis < 3; axis++) {
        uint surface = nodes.at[node * NODE_WORDS + axis * 2 + uint(offset[axis] < 0)];
        vec3 normal = normal_of(surface);
        least = min(least, surface == 0 ? 1 : dot(normal, offset) + abs(normal[axis]) * cells_to(surface));
    }
    return least;
}

// One corner of the cell around `at`, and its weight for a surface there. A node behind that surface, or behind any other one,
// has next to none, so that no light leaks. `free` is a step from there that is known to cross nothing.
float weigh_corner(Grid grid, vec3 at, vec3 normal, vec3 free, bool is_outside, uint corner, out uint node) {
    at = clamp(at, vec3(0), vec3(grid.size) - 1);
    vec3 lifted = clamp(at + normal * 0.25 + free, vec3(0), vec3(grid.size) - 1.001);
    uvec3 place = uvec3(lifted) + (uvec3(corner) >> uvec3(0, 1, 2) & 1);
    vec3 offset = at - place, shares = 1.001 - abs(lifted - place);
    node = node_index(grid.size, place);
    float clear = clearance(Words(grid.nodes), node, offset + normal * 0.05 + free);
    float doubt = min(clear - 0.03, 0) * 40 + clamp(0.02 - dot(offset, normal), -0.1, 0) * 300;
    // In the narrow gap under a round thing no node is in plain sight, and those within it are the nearest.
    bool is_buried = is_outside && has(Words(grid.nodes).at[node * NODE_WORDS + NODE_WORDS - 1], IS_BURIED);
    return shares.x * shares.y * shares.z * exp2(max(doubt, -60) + (is_buried ? 0 : 36));
}

// A colour's direction is relative to its mean, and so lies between -2 and 2.
vec3 unpack_lean(uint word) {
    return vec3(ivec3(word) << ivec3(22, 12, 2) >> 22) * (2.0 / 511);
}

Surroundings read_surroundings(Words nodes, uint node) {
    uint first = node * NODE_WORDS + 6;
    vec3 mean = unpack_color(nodes.at[first + 2]);
    return Surroundings(
        vec4(unpackHalf2x16(nodes.at[first]), unpackHalf2x16(nodes.at[first + 1])),
        mat3x4(
            vec4(unpack_lean(nodes.at[first + 3]), 1) * mean.r,
            vec4(unpack_lean(nodes.at[first + 4]), 1) * mean.g,
            vec4(unpack_lean(nodes.at[first + 5]), 1) * mean.b));
}

float sky_share(Surroundings around, vec3 direction) {
    return saturate(dot(around.sky, vec4(direction, 1)));
}

// The mean radiance of whatever hides the sky on that side. Where next to nothing does, it is that of all sides.
vec3 blocker_radiance(Surroundings around, vec3 direction) {
    const float ALL_SIDES = 0.05;
    vec3 light = max(vec4(direction, 1) * around.bounce, 0) + vec4(0, 0, 0, ALL_SIDES) * around.bounce;
    return light / (max(1 - dot(around.sky, vec4(direction, 1)), 0) + ALL_SIDES * max(1 - around.sky.w, 1e-3));
}

// The mean radiance of the part of the sky that is seen.
vec3 sky_radiance(Surroundings around, vec3 normal) {
    vec3 lean = around.sky.xyz - normal * dot(normal, around.sky.xyz);
    return irradiance(normal * (max(dot(around.sky, vec4(normal, 1)), around.sky.w) + 1e-4) + lean * 0.6);
}

// Makes a light up to the strength of `least`, and leaves a stronger one its colour.
vec3 at_least(vec3 light, vec3 least) {
    return light + least * saturate(1 - largest(light) / max(largest(least), 1e-30));
}

vec3 irradiance_among(Surroundings around, vec3 normal, float min_sky_share) {
    vec3 sky = sky_radiance(around, normal), light = mix(blocker_radiance(around, normal), sky, sky_share(around, normal));
    return at_least(light, sky * min_sky_share);
}
