// Finds, from the depths, what the light field and the shadow maps' filter are too coarse or too narrow for:
//   0  each texel takes the distance of the first of its four pixels
//   1  it takes a few samples of its surroundings and of the key light, which are other ones for each texel in a block of 4 by 4
//   2  it takes the mean of such a block, from its own surface only
// The samples are the same in every frame, and all 16 sets are in every mean, so there is no noise to flicker.

#include "math.glsl"
#include "frame.glsl"
#include "threads.glsl"
#include "tints.glsl"
#include "studio/contact.glsl"
#include "studio/ground.glsl"

layout(set = 1, binding = 0) uniform sampler2DArray shadow_depths;
layout(push_constant) uniform Push { uvec2 distances; MutableContacts noisy; };

// How far occlusion and a penumbra may reach, as shares of the picture's height.
const float OCCLUSION_REACH = 0.1;
const float PENUMBRA_REACH = 0.25;
const int DIRECTIONS = 4, STEPS = 6, SEARCH_TAPS = 12, FILTER_TAPS = 12;
const float GOLDEN_ANGLE = 2.3999632;

vec2 clip_of(ivec2 texel) {
    return (texel * 2 + 0.5) / frame.size * 2 - 1;
}

float distance_at(ivec2 texel) {
    bool is_inside = all(lessThan(uvec2(texel), frame.contacts_size));
    return is_inside ? Numbers(distances).at[contact_index(texel)] : NOWHERE;
}

// Of a texel, at this distance.
float width_at(float distance) {
    return length(frame.ray_origins[1].xyz + frame.rays[1] * distance) * 4 / frame.size.y;
}

// The step to a neighbour, on the side where the surface runs on more smoothly.
vec3 tangent(ivec2 texel, float distance, ivec2 way) {
    vec2 near = vec2(distance_at(texel - way), distance_at(texel + way));
    vec2 bends = abs(2 * near - vec2(distance_at(texel - way * 2), distance_at(texel + way * 2)) - distance);
    bends = min(bends, NOWHERE / 4) + abs(near - distance) * 0.1;
    int side = bends.x < bends.y ? -1 : 1;
    float other = side < 0 ? near.x : near.y;
    other = abs(other - distance) < STEEPEST_SURFACE * width_at(distance) ? other : distance;
    return (ray_point(clip_of(texel + way * side), other) - ray_point(clip_of(texel), distance)) * side;
}

// The cosine-weighted light of a slice through the eye's ray, from that ray out to an angle. The normal leans into it by `lean`.
float arc_light(float angle, float lean) {
    return (cos(lean) - cos(2 * angle - lean) + 2 * angle * sin(lean)) / 4;
}

// Each direction in the picture has a horizon (Jimenez and others' ground-truth ambient occlusion). What lies beyond the reach in
// space counts for nothing, so a thing in front casts no halo on what is far behind it.
float openness(ivec2 texel, float distance, vec3 normal, float width, vec2 jitter) {
    float texels = max(OCCLUSION_REACH * frame.contacts_size.y, 3), reach = texels * width;
    vec3 position = ray_point(clip_of(texel), distance), view = -unit(frame.rays * vec3(clip_of(texel), 1));
    float hidden = 0;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        float angle = (direction + jitter.x) * (2 * PI / DIRECTIONS);
        vec2 across = vec2(cos(angle), sin(angle));
        vec3 aside = ray_point(clip_of(texel) + across * 64 / frame.size, distance) - position;
        vec2 in_slice = vec2(max(dot(normal, view), 1e-3), dot(normal, unit(aside - view * dot(aside, view))));
        // Horizons are cosines of angles from the eye's ray, and the surface's own is the lowest.
        float lean = atan(in_slice.y, in_slice.x), lowest = -sin(lean), highest = 0, sum = 0;
        [[unroll]] for (int tap = 0; tap < STEPS; tap++) {
            float share = (tap + jitter.y) / STEPS;
            ivec2 other = texel + ivec2(round(across * mix(1, texels, share * share)));
            vec3 way = (ray_point(clip_of(other), min(distance_at(other), NOWHERE / 1e12)) - position) / reach;
            float away = max(min(length(way), 10), 1e-6);
            // The margins are for rounding and for facets.
            float stands_out = smoothstep(0.05, 0.25, (dot(way, normal) - 0.2 / texels) / away);
            float rise = away < 1.5 ? max(dot(way, view) / away - lowest, 0) * stands_out * smoothstep(1.5, 0.5, away) : 0;
            highest = max(highest, rise), sum += rise;
        }
        // A wall is as high in most steps as in its highest, and a thin thing is not.
        float horizon = acos(clamp(lowest + min(highest, sum / 2), -1, 1));
        hidden += sum > 0 ? length(in_slice) * (arc_light(lean + PI / 2, lean) - arc_light(horizon, lean)) : 0;
    }
    return 1 - hidden * 2 / DIRECTIONS;
}

// The key light's map, seen from one point. Offsets and heights are in metres, across the light and towards it.
struct Lookup { vec2 uv; float depth; float layer; float uv_scale; float depth_scale; vec2 slope; };

// The heights of the nearest caster and of the nearest pane.
vec2 heights_at(Lookup from, vec2 offset, out vec3 tint) {
    vec2 uv = from.uv + offset * from.uv_scale;
    vec4 pane = has(LIGHTING, HAS_TINTS) ? tint_texel(uv, from.layer) : vec4(1, 1, 1, 0);
    vec2 depths = vec2(textureLod(shadow_depths, vec3(uv, from.layer), 0).x, pane.a / 1.001);
    tint = pane.rgb;
    // The surface itself rises on one side, and may curve.
    float own = max(dot(from.slope, offset), 0) + length(offset) * 0.2;
    vec2 heights = (depths - from.depth) / from.depth_scale;
    return floor(uv) == vec2(0) ? heights * vec2(greaterThan(heights, vec2(own))) * sign(depths) : vec2(0);
}

// Percentage-closer soft shadows: the casters' height above the point says how wide the penumbra is.
void soften(inout Contact contact, vec3 position, float width, vec2 jitter) {
    float spread = frame.shadow_maps[0].texel.w, most = PENUMBRA_REACH * frame.contacts_size.y * width;
    uint map = 0;
    float search = 0;
    [[unroll]] for (uint cascade = 0; cascade < MAX_CASCADES; cascade++) {
        ShadowMap own = frame.shadow_maps[cascade];
        vec4 clip = own.map_from_eye * vec4(position, 1);
        float reach = min(spread * (1 - clip.z) / length(transpose(own.map_from_eye)[2].xyz), most);
        search = cascade == 0 ? reach : search;
        bool falls_short = max(abs(clip.x), abs(clip.y)) + 2 * search / (own.texel.x * SHADOW_SIDE) > 0.99;
        map += uint(map == cascade && falls_short && frame.shadow_maps[cascade + 1].texel.w > 0);
    }
    ShadowMap chosen = frame.shadow_maps[map];
    mat3 axes = transpose(mat3(chosen.map_from_eye));
    vec3 facing = contact.normal * mat3(unit(axes[0]), unit(axes[1]), unit(axes[2]));
    float texel = chosen.texel.x;
    vec3 lifted = position + contact.normal * (2 * texel + width / 2) + unit(axes[2]) * texel;
    vec4 clip = chosen.map_from_eye * vec4(lifted, 1);
    Lookup from = Lookup(
        clip.xy * 0.5 + 0.5, clip.z, chosen.tile.w, 1 / (texel * SHADOW_SIDE), length(axes[2]), -facing.xy / max(facing.z, 0.25));

    vec2 found = vec2(0);
    vec3 sum = vec3(0), tint;
    float radius = 0;
    // One loop searches and then filters.
    for (int tap = 0; tap < (spread > 0 && contact.distance < NOWHERE ? SEARCH_TAPS + FILTER_TAPS : 0); tap++) {
        bool searches = tap < SEARCH_TAPS;
        float angle = tap * GOLDEN_ANGLE + jitter.x * 2 * PI;
        float share = searches ? max(tap - jitter.y, 0) / (SEARCH_TAPS - 1) : (tap - SEARCH_TAPS + jitter.y) / FILTER_TAPS;
        float away = searches ? search * share * share : radius * sqrt(share);
        vec2 heights = heights_at(from, vec2(cos(angle), sin(angle)) * away, tint);
        float height = max(heights.x, heights.y);
        if (searches) {
            // What is too low for its offset is not in front of the light.
            found += height > 0 && height * spread > away * 0.8 ? vec2(sqrt(height), 1) : vec2(0);
            radius = min(spread * pow(found.x / max(found.y, 1), 2), most);
        } else {
            sum += heights.x > 0 ? vec3(0) : heights.y > 0 ? tint : vec3(1);
        }
    }
    if (found.y > 0) {
        contact.soft_shadow = sum / FILTER_TAPS;
        contact.softness = max(smoothstep(0.75, 2.5, radius / width) * smoothstep(0.5, 2, radius / texel), 2.0 / 65535);
    }
}

Contact take_samples(ivec2 texel) {
    Contact contact = Contact(distance_at(texel), -frame.forward, 1, 0, vec3(1));
    if (contact.distance >= NOWHERE) {
        return contact;
    }
    vec3 position = ray_point(clip_of(texel), contact.distance);
    contact.normal = unit(cross(unit(tangent(texel, contact.distance, ivec2(0, 1))), unit(tangent(texel, contact.distance, ivec2(1, 0)))));
    // Bayer's order keeps the sets of neighbours unlike.
    uvec2 place = uvec2(texel) & 3;
    uint rank = ((place.x ^ place.y) & 1) << 3 | (place.y & 1) << 2 | (place.x ^ place.y) & 2 | place.y >> 1;
    vec2 jitter = (vec2(rank, rank * 7 % 16) + 0.5) / 16;
    float width = width_at(contact.distance);
    contact.openness = openness(texel, contact.distance, contact.normal, width, jitter);
    if (has(LIGHTING, HAS_SHADOWS)) {
        soften(contact, position, width, jitter);
    }
    return contact;
}

Contact blur(ivec2 texel) {
    Contact own = unpack_contact(noisy.at[contact_index(texel)]);
    vec3 position = ray_point(clip_of(texel), own.distance), shadow = vec3(0);
    float width = width_at(own.distance), openness = 0, weights = 0;
    vec2 softness = vec2(0, 1e-9);
    for (int tap = 0; tap < (own.distance < NOWHERE ? 25 : 0); tap++) {
        ivec2 offset = ivec2(tap % 5, tap / 5) - 2;
        Contact other = unpack_contact(noisy.at[contact_index(texel + offset)]);
        // The texels at the two ends have the same set of samples, and share its weight.
        vec2 box = min(2.5 - abs(offset), 1);
        float off_plane = abs(dot(ray_point(clip_of(texel + offset), other.distance) - position, own.normal)) / width;
        // In a crease a texel's normal is like none of its neighbours', and it would keep its noise if they counted for nothing.
        float weight = box.x * box.y * mix(0.1, 1, smoothstep(0.3, 0.8, dot(own.normal, other.normal)));
        weight = offset == ivec2(0) ? 1 : other.distance < NOWHERE ? weight * saturate(2 - off_plane / 1.5) : 0;
        openness += other.openness * weight;
        shadow += other.soft_shadow * weight;
        // A texel that found no caster says nothing of the penumbra's width.
        softness += vec2(other.softness, sign(other.softness)) * weight;
        weights += weight;
    }
    return weights > 0 ? Contact(own.distance, own.normal, openness / weights, softness.x / softness.y, shadow / weights) : own;
}

void main() {
    ivec2 texel = ivec2(tiled_pixel(frame.contacts_size.x));
    if (any(greaterThanEqual(texel, frame.contacts_size))) {
        return;
    }
    if (STEP == 0) {
        float depth = opaque_depth(texel * 2);
        float distance = depth > 0 ? min(distance_of(depth), NOWHERE) : ground_distance(clip_of(texel));
        MutableWords(distances).at[contact_index(texel)] = floatBitsToUint(distance);
    } else if (STEP == 1) {
        noisy.at[contact_index(texel)] = pack_contact(take_samples(texel));
    } else {
        MutableContacts(frame.contacts).at[contact_index(texel)] = pack_contact(blur(texel));
    }
}
