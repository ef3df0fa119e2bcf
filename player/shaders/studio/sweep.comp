// Carries one bundle of directions through a grid, from the corner that its light comes from. A node takes from its three
// neighbours on that side, each by how much the direction runs that way, so a direction costs one step for each node and
// spreads like a cone. In step 0 the four numbers say how much of the sky each direction sees. In step 1 they are the radiance of
// the surfaces that the bundle's middle meets, and the share of it that meets any.

#include "studio/job.glsl"

layout(local_size_x_id = 10) in;

void main() {
    uint bundle = gl_WorkGroupID.x, longest = job.longest;
    uvec3 size = job.grid.size, sides = uvec3(lessThan(signs_of(bundle), vec3(0))) + uvec3(0, 2, 4);
    Words nodes = Words(job.grid.nodes);
    MutableWords radiances = job.radiances;
    Flow flow = job.flow;
    mat3x4 ways = STEP == 0 ? directions_of(bundle) : outerProduct(vec4(1), middle_direction(bundle));

    // The nodes on the three faces where the light enters have been filled.
    ivec3 last = ivec3(longest_last(size, longest)) - 1;
    for (int front = 3; front <= last.x + last.y + last.z; front++) {
        ivec2 low = max(front - last.yx - last.z, 1), span = min(last.xy, front - 2) - low + 1;
        for (int index = int(gl_LocalInvocationIndex); index < span.x * span.y; index += int(gl_WorkGroupSize.x)) {
            ivec2 across = low + ivec2(index % span.x, index / span.x);
            int along = front - across.x - across.y;
            if (along >= 1 && along <= last.z) {
                uvec3 steps = longest_last(uvec3(across, along), longest);
                uint node = node_index(size, from_source(steps, size, bundle));
                vec4 sum = vec4(0), weights = vec4(0);
                [[unroll]] for (int axis = 0; axis < 3; axis++) {
                    uvec3 before = steps;
                    before[axis]--;
                    uint surface = nodes.at[node * NODE_WORDS + sides[axis]];
                    vec4 weight = abs(ways[axis]), seen = flow.at[flow_index(before, size, longest, bundle)];
                    if (surface >= BLOCKS_LINK) {
                        // A direction that leaves a slope never meets it, though a step along an axis may.
                        weight *= mix(vec4(1e-5), vec4(1), lessThan(ways * normal_of(surface), vec4(0)));
                        seen = STEP == 0 ? vec4(0) : vec4(unpack_color(radiances.at[node * 6 + sides[axis]]), 1);
                    }
                    sum += seen * weight;
                    weights += weight;
                }
                flow.at[flow_index(steps, size, longest, bundle)] = sum / weights;
            }
        }
        memoryBarrierBuffer();
        barrier();
    }
}
