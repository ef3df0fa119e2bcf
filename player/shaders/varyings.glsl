// From `mesh.vert` to the fragment shaders. The includer defines PASSED as `out` or `in`.

// A fragment that covers only some samples is shaded at a point within its triangle. The pixel's centre may lie beyond it,
// among other texels or on the far side of a wall.
layout(location = 0) centroid PASSED vec4 v_position;
layout(location = 1) centroid PASSED vec3 v_normal;
layout(location = 2) centroid PASSED vec4 v_tangent;
layout(location = 3) centroid PASSED vec4 v_color;
layout(location = 4) centroid PASSED vec4 v_uv01;
layout(location = 5) centroid PASSED vec4 v_uv23;
layout(location = 6) flat PASSED vec3 v_scale;
// The same at the pixel's centre, which is where derivatives must be taken.
layout(location = 9) PASSED vec4 v_center_uv01;
layout(location = 10) PASSED vec4 v_center_uv23;
layout(location = 11) PASSED vec3 v_center_position;
// That of the instance, packed.
layout(location = 12) flat PASSED uint v_tint;
