// Reading a material's textures at `point`. The includer declares `material` and its maps, and defines `SAMPLE_BY_DEVICE`.

#define HAS_MAP(slot) has(TEXTURES, 1u << slot)
// These are macros, since the index into `maps` must be a constant.
#define SAMPLE(slot) (!HAS_MAP(slot) ? vec4(1) : has(RASTER, RASTER_OWN_ANISOTROPY) ? filtered[slot] \
    : SAMPLE_BY_DEVICE(MAP(slot), lookup(slot, point.uvs, 1), lookup(slot, point.uvs_dx, 0), lookup(slot, point.uvs_dy, 0)))
#define FOR_EACH_SLOT(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7) DO(8) DO(9) \
    DO(10) DO(11) DO(12) DO(13) DO(14) DO(15) DO(16) DO(17) DO(18) DO(19)

// Mesa 22 can read one number of a matrix in a buffer as 0, so the matrix is always read whole.
mat2x4 lookup_rows(uint slot) {
    return material.lookups[slot];
}

// `offset_weight` is 1 for coordinates, and 0 for their gradients.
vec2 lookup(uint slot, mat2x4 uvs, float offset_weight) {
    mat2x4 rows = lookup_rows(slot);
    vec2 uv = uvs[0].xy;
    if (UV_COUNT > 1) {
        float which = rows[0].w;
        vec4 pair = UV_COUNT == 2 ? uvs[0] : mix(uvs[0], uvs[1], bvec4(which >= 2));
        uv = mix(pair.xy, pair.zw, bvec2(mod(which, 2) == 1));
    }
    return has(USES, USES_UV_TRANSFORM) ? vec4(uv, offset_weight, 0) * rows : uv;
}

// Taps along the longer side of a pixel's footprint in a texture.
struct Taps { vec2 middle; vec2 side; float count; float level; };

Taps plan_taps(uint slot, vec2 size) {
    vec2 dx = lookup(slot, point.uvs_dx, 0);
    vec2 dy = lookup(slot, point.uvs_dy, 0);
    vec2 sides = max(vec2(length(dx * size), length(dy * size)), 1e-6);
    float longer = max(sides.x, sides.y);
    float count = clamp(round(longer / max(min(sides.x, sides.y), 1)), 1, lookup_rows(slot)[1].w);
    return Taps(lookup(slot, point.uvs, 1), sides.x > sides.y ? dx : dy, count, log2(longer / count));
}

vec4 filtered[SLOT_COUNT];

// Must come before any `SAMPLE`. One loop serves all slots, since the time that LLVM takes over lavapipe's loops doubles with
// each one that follows another.
void filter_maps() {
    if (!has(RASTER, RASTER_OWN_ANISOTROPY) || TEXTURES == 0) {
        return;
    }
    Taps taps[SLOT_COUNT];
    float most = 1;
#define PLAN(slot) \
    if (HAS_MAP(slot)) { \
        taps[slot] = plan_taps(slot, vec2(textureSize(MAP(slot), 0))); \
        filtered[slot] = vec4(0); \
        most = max(most, taps[slot].count); \
    }
    FOR_EACH_SLOT(PLAN)
#define TAP(slot) \
    if (HAS_MAP(slot)) { \
        vec2 uv = taps[slot].middle + taps[slot].side * (tap / taps[slot].count - 0.5); \
        filtered[slot] += textureLod(MAP(slot), uv, taps[slot].level) * (float(tap < taps[slot].count) / taps[slot].count); \
    }
    // A loop that tests at its end would be wrong on Mesa 22, for the pixels that leave it before their neighbours.
    for (float tap = 0.5; tap < most; tap++) {
        FOR_EACH_SLOT(TAP)
    }
}
