// All that shading knows of the point that it shades. A fragment shader fills it from its varyings, and a compute shader
// from a triangle of the visibility buffer.

struct SurfaceInput {
    vec3 position;
    vec3 normal;
    vec4 tangent;
    vec4 color;
    // The UV sets that the material reads, two in each column.
    mat2x4 uvs;
    vec3 scale;
    // That of its instance, packed.
    uint tint;
    bool is_front;
    // How the position and the UVs change from one pixel to the next.
    vec3 position_dx;
    vec3 position_dy;
    mat2x4 uvs_dx;
    mat2x4 uvs_dy;
    // How far the surface may lie from the one that the shadow maps hold.
    float error;
    // The squares of how much the normal changes from one pixel to the next, both ways.
    float normal_variance;
};

SurfaceInput point;

#define MATERIAL_FIELDS \
    vec4 parameters[PARAMETER_COUNT]; \
    /* For each slot, the two rows of its UV transform. The first row's `w` says which UV set it reads, */ \
    /* and the second's how many taps an anisotropic filter may take. */ \
    mat2x4 lookups[SLOT_COUNT]; \
    uint first_map; \
    /* The base colour's mean over its texture, as four bytes. */ \
    uint mean_color;
