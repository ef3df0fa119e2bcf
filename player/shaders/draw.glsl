// What one draw knows of its mesh: `DrawConstants` in `binding.rs`.

layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer Instances { Instance at[]; };

layout(push_constant) uniform Draw {
    // The offset and the scale of each UV set that the material reads.
    vec4 uv_ranges[UV_VARYINGS];
    uvec2 instances;
    uvec2 influences;
    uvec2 morph_starts;
    uvec2 morph_deltas;
    // Which of the mesh's sets those are, a byte each.
    uint uv_sets;
    // Set only for the view that shows it.
    uint level;
    // Of blended faces in one plane, those of lower rank lie on top.
    uint rank;
} draw;
