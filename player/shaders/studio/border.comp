// Fills the nodes on a grid's faces for the sweep of the same step. Light comes from the sky where the scene ends there, and
// otherwise from the next coarser level.

#include "studio/job.glsl"
#include "threads.glsl"

void main() {
    Grid grid = job.grid, outer = job.outer;
    uint face = gl_WorkGroupID.z;
    uvec3 size = grid.size, sides = longest_last(size, face / 2);
    uint index = gl_GlobalInvocationID.x, longest = job.longest;
    if (index >= sides.x * sides.y) {
        return;
    }
    uvec3 at = longest_last(uvec3(index % sides.x, index / sides.x, face % 2 == 0 ? sides.z - 1 : 0), face / 2);
    uvec3 on_faces = uvec3(equal(at, size - 1)) << uvec3(0, 2, 4) | uvec3(equal(at, uvec3(0))) << uvec3(1, 3, 5);
    uint faces = on_faces.x | on_faces.y | on_faces.z;

    uint nearest = 0;
    float most = -1;
    for (uint corner = 0; corner < (has(faces & ~grid.open_faces, 63) ? 8 : 0); corner++) {
        uint node;
        float weight = weigh_corner(outer, (at * grid.cell - outer.origin) / outer.cell, vec3(0), vec3(0), true, corner, node);
        nearest = weight > most ? node : nearest;
        most = max(most, weight);
    }
    Surroundings beyond = read_surroundings(Words(outer.nodes), nearest);
    for (uint bundle = 0; bundle < FIELD_BUNDLES; bundle++) {
        uvec3 upwind = uvec3(1) << uvec3(lessThan(signs_of(bundle), vec3(0))) + uvec3(0, 2, 4);
        uint entered = faces & (upwind.x | upwind.y | upwind.z);
        // A node on an edge is filled once, by the first of its faces.
        if (entered != 0 && findLSB(entered) == face) {
            vec4 roots = has(entered, grid.open_faces) ? vec4(1) : unpackUnorm4x8(Words(outer.sight).at[nearest * FIELD_BUNDLES + bundle]);
            vec4 seen = roots * roots;
            if (STEP == 1) {
                float hidden = 1 - dot(seen, SOLID_ANGLES) * FIELD_BUNDLES;
                seen = hidden > 1e-3 ? vec4(blocker_radiance(beyond, middle_direction(bundle)), 1) * hidden : vec4(0);
            }
            job.flow.at[flow_index(from_source(at, size, bundle), size, longest, bundle)] = seen;
        }
    }
}
