// Rasterises the small triangles of the clusters in bin `which`, and lists the large ones for the hardware. It keeps to the
// hardware's rules: corners snap to 1/256 of a pixel, and a sample on an edge belongs to the triangle below or right of it.

#include "visibility/compute.glsl"
#include "visibility/triangle.glsl"
#include "visibility/compute_input.glsl"

const bool IS_SHADOW = (RASTER & RASTER_SHADOW) != 0;
const bool TESTS_ALPHA = (USES & (USES_MASK | USES_BLEND)) != 0;

float depth_at(uint index) {
    return uintBitsToFloat(MutableWords(pass.samples).at[IS_SHADOW ? index : index * 2 + 1]);
}

void write_sample(uint index, float depth, uint id) {
    if (IS_SHADOW) {
        atomicMax(MutableWords(pass.samples).at[index], floatBitsToUint(min(depth, 1)));
    } else {
        atomicMax(Samples(pass.samples).at[index], pack_sample(depth, id));
    }
}

// Returns true if the triangle is left to the hardware.
bool rasterize(Item item, uint triangle, uint id) {
    uvec3 numbers = read_indices(item, triangle);
    Vertex a = read_vertex(item, numbers.x), b = read_vertex(item, numbers.y), c = read_vertex(item, numbers.z);
    mat3x4 clip = mat3x4(to_clip(a.position), to_clip(b.position), to_clip(c.position));
    mat4x3 rows = transpose(clip);
    vec3 w = rows[3];
    // A caster before a shadow map's near plane is clamped onto it.
    bvec3 is_too_near = IS_SHADOW ? lessThanEqual(w, vec3(0)) : greaterThan(rows[2], w);
    bool is_outside = all(is_too_near) || all(lessThan(rows[2], vec3(0)))
        || all(greaterThan(rows[0], w)) || all(lessThan(rows[0], -w)) || all(greaterThan(rows[1], w)) || all(lessThan(rows[1], -w));
    if (is_outside) {
        return false;
    }
    vec2 half_size = vec2(pass.size) / 2;
    precise vec3 xs = fma(rows[0] * (1 / w), half_size.xxx, half_size.xxx);
    precise vec3 ys = fma(rows[1] * (1 / w), half_size.yyy, half_size.yyy);
    if (any(is_too_near) || !(max(largest(xs) + largest(-xs), largest(ys) + largest(-ys)) <= pass.large_triangle)) {
        return !is_culled(item, winding_of(clip));
    }

    ivec3 x = ivec3(roundEven(xs * 256)), y = ivec3(roundEven(ys * 256));
    int area = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0]);
    // No sample is nearer than this to a pixel's edge.
    const int MARGIN = 128 / int(SAMPLES);
    ivec2 low = max(ivec2(min(x[0], min(x[1], x[2])), min(y[0], min(y[1], y[2]))) + MARGIN - 1 >> 8, 0);
    ivec2 high = min(ivec2(max(x[0], max(x[1], x[2])), max(y[0], max(y[1], y[2]))) - MARGIN >> 8, ivec2(pass.size) - 1);
    if (area == 0 || any(lessThan(high, low)) || is_culled(item, float(area))) {
        return false;
    }

    // Each edge function belongs to the edge opposite one corner, and is positive inside.
    ivec3 per_x = (y.yzx - y.zxy) * sign(area), per_y = (x.zxy - x.yzx) * sign(area);
    ivec3 bias = ivec3(0);
    [[unroll]] for (int edge = 0; edge < 3; edge++) {
        bias[edge] = per_x[edge] > 0 || per_x[edge] == 0 && per_y[edge] > 0 ? 0 : -1;
    }
    ivec3 row_start = per_x * (low.x * 256 - x.yzx) + per_y * (low.y * 256 - y.yzx) + bias;
    vec3 depths = rows[2] / w;
    vec2 slopes = (depths.yz - depths.x) / abs(area);
    float base = depths.x - dot(slopes, vec2(bias.yz));
    if (IS_SHADOW) {
        base -= 256 * max(abs(dot(slopes, vec2(per_x.yz))), abs(dot(slopes, vec2(per_y.yz))));
    }

    // One loop over the box keeps invocations with boxes of different shapes in step.
    ivec3 edges = row_start;
    for (ivec2 pixel = low; pixel.y <= high.y;) {
        uint first = (pixel.y * pass.size.x + pixel.x) * SAMPLES;
        uint coverage = 0;
        float sample_depths[8];
        [[unroll]] for (uint index = 0; index < SAMPLES; index++) {
            ivec2 offset = sample_offset(index) * 16;
            ivec3 at = edges + per_x * offset.x + per_y * offset.y;
            sample_depths[index] = base + dot(slopes, vec2(at.yz));
            coverage |= (at.x | at.y | at.z) >= 0 && sample_depths[index] > 0 ? 1u << index : 0;
        }
        if (coverage != 0) {
            if (has(RASTER, RASTER_COUNTS_OVERDRAW)) {
                atomicAdd(MutableWords(pass.pixels).at[first / SAMPLES], 1);
            }
            if (TESTS_ALPHA) {
                // Most leaves of a tree are behind others, and those need no texel.
                bool is_nearer = false;
                [[unroll]] for (uint index = 0; index < SAMPLES; index++) {
                    is_nearer = is_nearer || has(coverage, 1u << index) && sample_depths[index] >= depth_at(first + index);
                }
                if (is_nearer) {
                    interpolate(item, a, b, c, clip, pixel + centroid_of(coverage));
                    is_nearer = !is_cut_away();
                }
                coverage = is_nearer ? coverage : 0;
            }
            [[unroll]] for (uint index = 0; index < SAMPLES; index++) {
                if (has(coverage, 1u << index)) {
                    write_sample(first + index, sample_depths[index], id);
                }
            }
        }
        bool ends_row = pixel.x == high.x;
        row_start += ends_row ? per_y * 256 : ivec3(0);
        edges = ends_row ? row_start : edges + per_x * 256;
        pixel = ends_row ? ivec2(low.x, pixel.y + 1) : ivec2(pixel.x + 1, pixel.y);
    }
    return false;
}

void main() {
    uint entry = thread_index() / RASTER_LANES;
    uint index = 0;
    Slot slot = Slot(0, 0, 0, 0);
    Item item;
    if (entry < BIN(LIST_CLUSTERS, which).size) {
        index = MutableWords(pass.sorted_slots).at[BIN(LIST_CLUSTERS, which).start + entry];
        slot = SLOTS[index];
        slot.triangle_count &= ~SLOT_ALL_LARGE;
        item = ITEMS[slot.item];
    }
    uint most = subgroupMax(slot.triangle_count);
    for (uint first = 0; first < most; first += RASTER_LANES) {
        uint own_triangle = first + thread_index() % RASTER_LANES;
        uint id = index * CLUSTER_TRIANGLES + own_triangle;
        bool is_large = own_triangle < slot.triangle_count && rasterize(item, slot.first_triangle + own_triangle, id);
        if (subgroupMax(uint(is_large)) != 0) {
            uint place, unused;
            TAKE(COUNTERS.lists[LIST_LARGE].count, uint(is_large), place)
            bool fits = is_large && place < pass.large_capacity;
            TAKE(BIN(LIST_LARGE, which).count, uint(fits), unused)
            if (fits) {
                MutableWords(pass.large).at[place] = id;
            } else if (is_large) {
                atomicOr(SLOTS[index].triangle_count, SLOT_ALL_LARGE);
            }
        }
    }
}
