// Turns what a sweep brought to each node into its surroundings, and lights the surfaces beside it for the next sweep. Step 0
// follows the sweep of the sky, and step 1 each sweep of the surfaces.

#include "studio/job.glsl"
#include "threads.glsl"

// The most of its light that a surface is thought to get back, before any sweep has said. A white room could keep it for ever.
const float MAX_RETURNED = 0.92;

uint pack_lean(vec4 channel) {
    uvec3 digits = uvec3(ivec3(round(clamp(channel.xyz / max(channel.w, 1e-30), -2, 2) * (511.0 / 2)))) & 1023;
    return digits.x | digits.y << 10 | digits.z << 20;
}

void write_surroundings(MutableWords nodes, uint node, Surroundings around) {
    uint first = node * NODE_WORDS + 6;
    nodes.at[first] = packHalf2x16(around.sky.xy);
    nodes.at[first + 1] = packHalf2x16(around.sky.zw);
    nodes.at[first + 2] = pack_color(vec4(0, 0, 0, 1) * around.bounce);
    uint surfaces = 0;
    [[unroll]] for (uint side = 0; side < 6; side++) {
        surfaces |= nodes.at[node * NODE_WORDS + side];
    }
    bool is_buried = has(surfaces, SEES_BACK) && around.sky.w == 0 && vec4(0, 0, 0, 1) * around.bounce == vec3(0);
    [[unroll]] for (int channel = 0; channel < 3; channel++) {
        nodes.at[first + 3 + channel] = pack_lean(around.bounce[channel]) | (is_buried ? IS_BURIED : 0);
    }
}

// The harmonic of a bundle whose four directions have these values.
vec4 project(mat3x4 ways, vec4 values) {
    return vec4(2 * (values * SOLID_ANGLES) * ways, dot(values, SOLID_ANGLES));
}

// Whether a lamp is seen from a node. The way there is along links, so only a surface whose plane parts the two counts.
bool sees(Grid grid, uvec3 from, vec3 lamp) {
    Words nodes = Words(grid.nodes);
    ivec3 at = ivec3(from), end = ivec3(round(clamp(lamp, vec3(0), vec3(grid.size - 1))));
    vec3 way = lamp - from;
    bool is_seen = true;
    while (is_seen && at != end) {
        vec3 reached = mix((abs(vec3(at) - from) + 0.5) / max(abs(way), 1e-6), vec3(1e30), equal(at, end));
        int axis = reached.x <= min(reached.y, reached.z) ? 0 : reached.y <= reached.z ? 1 : 2;
        ivec3 step = ivec3(equal(ivec3(0, 1, 2), ivec3(axis))) * sign(end - at);
        uint surface = nodes.at[node_index(grid.size, at) * NODE_WORDS + axis * 2 + uint(step.x + step.y + step.z < 0)];
        vec3 crossing = at + step * cells_to(surface), normal = normal_of(surface);
        is_seen = surface < BLOCKS_LINK || dot(normal, from - crossing) * dot(normal, lamp - crossing) > 0;
        at += step;
    }
    return is_seen && (largest(abs(lamp - end)) > 1 || clearance(nodes, node_index(grid.size, end), lamp - end) > -0.05);
}

// `sunlit` says how much of each directional light the node sees.
void light_directly(Grid grid, uvec3 at, uint node, vec4 sunlit) {
    vec3 normals[6], sums[6];
    bool has_surface = false;
    [[unroll]] for (uint side = 0; side < 6; side++) {
        uint surface = Words(grid.nodes).at[node * NODE_WORDS + side];
        normals[side] = normal_of(surface), sums[side] = vec3(0);
        has_surface = has_surface || surface >= BLOCKS_LINK;
    }
    for (uint index = 0; index < (has_surface ? job.light_count : 0); index++) {
        Light light = job.lights.at[index];
        Ray ray = ray_to(light, at * grid.cell);
        // The node stands for a whole cell, which cannot all be that near to a lamp.
        float strength = light.is_directional ? 1 : ray.strength * saturate(pow(ray.distance / grid.cell, 2));
        if (light.shadow_map_count > 0 && strength > 0) {
            strength *= light.is_directional ? sunlit[index % 4] : float(sees(grid, at, light.position / grid.cell));
        }
        [[unroll]] for (uint side = 0; side < 6; side++) {
            sums[side] += light.color * (strength * saturate(dot(normals[side], ray.direction)) / PI);
        }
    }
    [[unroll]] for (uint side = 0; side < 6; side++) {
        job.direct.at[node * 6 + side] = pack_color(sums[side]);
    }
}

Surroundings gather_sky(Grid grid, uvec3 at, uint node, out vec4 sunlit) {
    mat4x3 suns;
    [[unroll]] for (uint sun = 0; sun < 4; sun++) {
        suns[sun] = sun < job.sun_count ? -job.lights.at[sun].direction : vec3(0);
    }
    vec4 sky = vec4(0), sun_weights = vec4(1e-9);
    sunlit = vec4(0);
    for (uint bundle = 0; bundle < FIELD_BUNDLES; bundle++) {
        uint roots = packUnorm4x8(sqrt(job.flow.at[flow_index(from_source(at, grid.size, bundle), grid.size, job.longest, bundle)]));
        MutableWords(grid.sight).at[node * FIELD_BUNDLES + bundle] = roots;
        vec4 seen = unpackUnorm4x8(roots) * unpackUnorm4x8(roots);
        mat3x4 ways = directions_of(bundle);
        sky += project(ways, seen);
        // The shadow maps cover only what the camera sees, so a sun is looked for among the directions that are nearest to it.
        [[unroll]] for (uint sun = 0; sun < 4; sun++) {
            vec4 nearness = exp2(64 * (ways * suns[sun] - 1));
            sunlit[sun] += dot(seen, nearness);
            sun_weights[sun] += dot(vec4(1), nearness);
        }
    }
    sunlit /= sun_weights;
    return Surroundings(sky, mat3x4(0));
}

// The sweep of the sky has more directions, so it says how much is hidden, and this one only how bright that is.
Surroundings gather_bounce(Grid grid, uvec3 at, uint node) {
    mat3x4 bounce = mat3x4(0);
    vec4 all_met = vec4(0, 0, 0, 1e-9), unexplained = vec4(0);
    for (uint bundle = 0; bundle < FIELD_BUNDLES; bundle++) {
        vec4 met = job.flow.at[flow_index(from_source(at, grid.size, bundle), grid.size, job.longest, bundle)];
        vec4 roots = unpackUnorm4x8(Words(grid.sight).at[node * FIELD_BUNDLES + bundle]);
        vec4 hidden = project(directions_of(bundle), 1 - roots * roots) / max(met.a, 0.01);
        bounce += outerProduct(hidden, met.rgb);
        // A bundle whose middle met next to nothing takes the mean of the others.
        unexplained += hidden * max(0.01 - met.a, 0);
        all_met += met;
    }
    bounce += outerProduct(unexplained, all_met.rgb / all_met.a);
    return Surroundings(read_surroundings(Words(grid.nodes), node).sky, bounce);
}

void main() {
    Grid grid = job.grid;
    uint node = thread_index();
    uvec3 at = uvec3(node % grid.size.x, node / grid.size.x % grid.size.y, node / grid.size.x / grid.size.y);
    if (at.z >= grid.size.z) {
        return;
    }
    vec4 sunlit;
    Surroundings around = STEP == 0 ? gather_sky(grid, at, node, sunlit) : gather_bounce(grid, at, node);
    write_surroundings(MutableWords(grid.nodes), node, around);
    if (STEP == 0) {
        light_directly(grid, at, node, sunlit);
    }
    uint sides = 0;
    [[unroll]] for (uint side = 0; side < 6; side++) {
        sides |= uint(Words(grid.nodes).at[node * NODE_WORDS + side] >= BLOCKS_LINK) << side;
    }
    for (; sides != 0; sides &= sides - 1) {
        uint side = findLSB(sides);
        vec3 normal = unit(normal_of(Words(grid.nodes).at[node * NODE_WORDS + side]));
        uint color = job.albedos.at[node * 6 + side];
        vec3 albedo = unpackUnorm4x8(color).rgb;
        vec3 direct = has(color, IS_MIRROR) ? vec3(0) : unpack_color(job.direct.at[node * 6 + side]);
        vec3 light = direct + irradiance_among(around, normal, 0);
        // At first, all that a surface sees is taken to be as bright as itself. That sums every later bounce, and gives a room
        // the right amount of light, which two sweeps then only have to spread.
        if (STEP == 0) {
            light /= 1 - min(albedo * (1 - sky_share(around, normal)), MAX_RETURNED);
        }
        job.radiances.at[node * 6 + side] = pack_color(albedo * light);
    }
}
