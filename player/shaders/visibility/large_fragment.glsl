// Writes the id of a large triangle wherever it passes its alpha test.

#include "visibility/pass.glsl"
#include "fragment_input.glsl"
#include "visibility/addressed_material.glsl"
#include "material.glsl"

layout(location = 7) flat in uint v_id;
layout(location = 8) flat in uvec2 v_material;
layout(location = 0) out uint id;

void write_id() {
    if (has(USES, USES_MASK | USES_BLEND)) {
        read_varyings();
        material = Material(v_material);
        filter_maps();
        if (is_cut_away()) {
            discard;
        }
    }
    id = v_id;
}
