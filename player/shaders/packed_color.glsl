// Light of any strength in one word.

#ifndef PACKED_COLOR
#define PACKED_COLOR

// The square root, with nine bits for each channel and a shared exponent, is finer than a picture's sRGB.
uint pack_color(vec3 color) {
    color = clamp(sqrt(max(color, 0)), 0, 65000);
    int exponent = int(floatBitsToUint(max(largest(color) * 1.001, 1.0 / 65536)) >> 23) - 111;
    uvec3 digits = uvec3(color * exp2(float(24 - exponent)) + 0.5);
    return digits.r | digits.g << 9 | digits.b << 18 | uint(exponent) << 27;
}

vec3 unpack_color(uint stored) {
    vec3 root = vec3(uvec3(stored) >> uvec3(0, 9, 18) & 511) * exp2(float(stored >> 27) - 24);
    return root * root;
}

#endif
