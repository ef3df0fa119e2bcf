// One triangle that covers the picture, as far away as can be.

layout(location = 0) out vec2 v_clip;

void main() {
    v_clip = vec2(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1);
    gl_Position = vec4(v_clip, 0, 1);
}
