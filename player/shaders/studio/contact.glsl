// What `contact.comp` finds for one pixel in four: the occlusion that is finer than the light field, and the key light's shadow.

struct Contact {
    float distance;
    vec3 normal;
    // The share of the ambient light that nothing nearby hides.
    float openness;
    // How far `soft_shadow` replaces the sharp one. It is 0 where the penumbra is too narrow for these pixels.
    float softness;
    vec3 soft_shadow;
};

// The distance of a pixel that shows nothing.
const float NOWHERE = 1e30;
// Texels whose distances differ by more than this many of their widths are taken for two surfaces.
const float STEEPEST_SURFACE = 40;

layout(buffer_reference, std430) buffer MutableContacts { uvec4 at[]; };
layout(buffer_reference, std430) readonly buffer Contacts { uvec4 at[]; };

uint contact_index(ivec2 texel) {
    uvec2 at = uvec2(clamp(texel, ivec2(0), ivec2(frame.contacts_size) - 1));
    return at.y * frame.contacts_size.x + at.x;
}

uvec4 pack_contact(Contact contact) {
    uvec3 shadow = uvec3(clamp(contact.soft_shadow, 0, 1) * 1023 + 0.5);
    return uvec4(
        floatBitsToUint(contact.distance), packSnorm4x8(vec4(contact.normal, 0)),
        packUnorm2x16(vec2(contact.openness, contact.softness)), shadow.r | shadow.g << 10 | shadow.b << 20);
}

Contact unpack_contact(uvec4 words) {
    vec2 shares = unpackUnorm2x16(words.z);
    vec3 shadow = vec3(words.www >> uvec3(0, 10, 20) & 1023) / 1023;
    return Contact(uintBitsToFloat(words.x), unpackSnorm4x8(words.y).xyz, shares.x, shares.y, shadow);
}
