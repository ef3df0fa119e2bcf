// From `mesh.vert` to the fragment shaders. The includer defines PASSED as `out` or `in`.

layout(location = 0) PASSED vec3 v_position;
layout(location = 1) PASSED vec3 v_normal;
layout(location = 2) PASSED vec4 v_tangent;
layout(location = 3) PASSED vec4 v_color;
layout(location = 4) PASSED vec4 v_uv01;
layout(location = 5) PASSED vec4 v_uv23;
layout(location = 6) flat PASSED vec3 v_scale;
