// From `mesh.vert` to the fragment shaders. The includer defines PASSED as `out` or `in`.

layout(location = 0) PASSED vec3 v_position;
layout(location = 1) PASSED vec3 v_normal;
layout(location = 2) PASSED vec4 v_tangent;
layout(location = 3) PASSED vec4 v_color;
// A fragment that covers only some samples must not read texels beyond its triangle's own.
layout(location = 4) centroid PASSED vec4 v_uv01;
layout(location = 5) centroid PASSED vec4 v_uv23;
layout(location = 6) flat PASSED vec3 v_scale;
// The same at the pixel's centre, which is where derivatives must be taken.
layout(location = 9) PASSED vec4 v_center_uv01;
layout(location = 10) PASSED vec4 v_center_uv23;
