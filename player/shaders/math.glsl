// Small helpers for every stage.

const float PI = 3.14159265;

// Three rows of an affine matrix, so that a point goes on the left: `vec4(point, 1) * matrix`.
#define Rows mat3x4

layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer Vectors { vec4 at[]; };
layout(buffer_reference, std430, buffer_reference_align = 4) readonly buffer Words { uint at[]; };
layout(buffer_reference, std430, buffer_reference_align = 4) readonly buffer Numbers { float at[]; };
layout(buffer_reference, std430, buffer_reference_align = 4) buffer MutableWords { uint at[]; };

// One part of one copy, as it is drawn. `joints` is the address of its joint matrices, or else of its pose, and its morph
// weights are `weights_at` floats further on.
struct Instance { Rows eye_from_mesh; uvec2 joints; uint weights_at; uint tint; };

uvec2 advance(uvec2 address, uint count, uint bytes_each) {
    uint high, low, carry;
    umulExtended(count, bytes_each, high, low);
    low = uaddCarry(address.x, low, carry);
    return uvec2(low, address.y + high + carry);
}

Rows read_rows(Vectors vectors, uint first) {
    return Rows(vectors.at[first], vectors.at[first + 1], vectors.at[first + 2]);
}

// `inner` is applied first.
Rows chain(Rows outer, Rows inner) {
    Rows chained;
    for (int row = 0; row < 3; row++) {
        chained[row] = inner * outer[row].xyz + vec4(0, 0, 0, outer[row].w);
    }
    return chained;
}

// Every shader gets the same bits from this.
vec3 transform_point(Rows matrix, vec3 point) {
    mat4x3 columns = transpose(matrix);
    precise vec3 moved = fma(columns[0], point.xxx, fma(columns[1], point.yyy, fma(columns[2], point.zzz, columns[3])));
    return moved;
}

// Its columns are the images of the axes.
mat3 linear_part(Rows matrix) {
    return transpose(mat3(matrix));
}

float largest(vec3 v) {
    return max(v.x, max(v.y, v.z));
}

// Like normalize, but good for very short vectors too, and 0 for 0.
vec3 unit(vec3 v) {
    v /= max(largest(abs(v)), 1e-36);
    return v * inversesqrt(max(dot(v, v), 1e-6));
}

float saturate(float x) {
    return clamp(x, 0.0, 1.0);
}

vec3 decode_srgb(vec3 encoded) {
    return mix(pow((encoded + 0.055) / 1.055, vec3(2.4)), encoded / 12.92, lessThan(encoded, vec3(0.04045)));
}

vec3 encode_srgb(vec3 color) {
    return mix(1.055 * pow(color, vec3(1 / 2.4)) - 0.055, color * 12.92, lessThan(color, vec3(0.0031308)));
}

bool has(uint flags, uint flag) {
    return (flags & flag) != 0;
}

// An instance's tint holds the square roots of three factors, in 10 bits each.
vec3 unpack_tint(uint tint) {
    vec3 roots = vec3(uvec3(tint) >> uvec3(0, 10, 20) & 1023) / 512;
    return roots * roots;
}
