// Fills `point` in a fragment shader.

#include "surface_input.glsl"
#define PASSED in
#include "varyings.glsl"

#define SAMPLE_BY_DEVICE(map, uv, dx, dy) texture(map, uv)

void read_varyings() {
    // Mesa 22 corrects a centroid for perspective as if it were the pixel's centre, which scales all its values alike. The
    // position's `w` is 1 at every vertex, and so shows by how much.
    float mend = 1 / v_position.w;
    vec3 normal = has(MESH, MESH_NORMALS) ? unit(v_normal) : vec3(0);
    vec3 normal_dx = dFdx(normal), normal_dy = dFdy(normal);
    point = SurfaceInput(
        v_position.xyz * mend, v_normal * mend, v_tangent * mend, v_color * mend, mat2x4(v_uv01, v_uv23) * mend,
        v_scale, v_tint, gl_FrontFacing,
        dFdx(v_center_position), dFdy(v_center_position),
        mat2x4(dFdx(v_center_uv01), dFdx(v_center_uv23)), mat2x4(dFdy(v_center_uv01), dFdy(v_center_uv23)), 0,
        dot(normal_dx, normal_dx) + dot(normal_dy, normal_dy));
}
