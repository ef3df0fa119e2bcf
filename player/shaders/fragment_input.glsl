// Fills `point` in a fragment shader.

#include "surface_input.glsl"
#define PASSED in
#include "varyings.glsl"

#define SAMPLE_BY_DEVICE(map, uv, dx, dy) texture(map, uv)

void read_varyings() {
    point = SurfaceInput(
        v_position, v_normal, v_tangent, v_color, mat2x4(v_uv01, v_uv23), v_scale, gl_FrontFacing,
        dFdx(v_center_position), dFdy(v_center_position),
        mat2x4(dFdx(v_center_uv01), dFdx(v_center_uv23)), mat2x4(dFdy(v_center_uv01), dFdy(v_center_uv23)), 0);
}
