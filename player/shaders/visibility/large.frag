#include "visibility/large_fragment.glsl"

void main() {
    write_id();
}
