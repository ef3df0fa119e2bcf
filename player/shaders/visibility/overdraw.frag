// Also counts the fragment. It is a shader of its own, since one that may write to memory loses the early depth test.

#include "visibility/large_fragment.glsl"

void main() {
    atomicAdd(MutableWords(pass.pixels).at[uint(gl_FragCoord.y) * pass.size.x + uint(gl_FragCoord.x)], 1);
    write_id();
}
