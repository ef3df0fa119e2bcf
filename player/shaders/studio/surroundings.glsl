// What stands around `point`, from the light field and from the pixels near it.

#include "packed_color.glsl"
#include "studio/field.glsl"
#include "studio/contact.glsl"

// Nothing gets less than this share of the sky's light, so that a closed room with no lamp is dark and not black.
const float MIN_SKY_SHARE = 0.01;

Surroundings around = OPEN_AIR;
Contact contact = Contact(0, vec3(0), 1, 0, vec3(1));

float weight_in(Fade fade, vec3 position) {
    vec3 inside = smoothstep(0, 1, (fade.reach.xyz - abs(position - fade.center.xyz)) * fade.sharpness.xyz);
    return inside.x * inside.y * inside.z;
}

// The way to the eye is known to be free, so the field is read a little way along it.
Surroundings read_field(vec3 normal, vec3 view) {
    uint finest = 0;
    float own_share = 1;
    [[unroll]] for (uint level = 1; level < FIELD_LEVELS; level++) {
        float share = weight_in(frame.field_levels[level].fade, point.position);
        finest = share > 0 ? level : finest;
        own_share = share > 0 ? share : own_share;
    }
    float presence = weight_in(frame.field_extent, point.position) * weight_in(frame.field_levels[0].fade, point.position);
    Surroundings all = Surroundings(OPEN_AIR.sky * (1 - presence), mat3x4(0)), sum = Surroundings(vec4(0), mat3x4(0));
    float weights = 0;
    // One loop takes the finest level's corners, and then those of the level that it fades into.
    uint corners = presence > 0 ? (own_share < 1 ? 16 : 8) : 0;
    for (uint corner = 0; corner < corners; corner++) {
        Grid grid = frame.field_levels[finest - corner / 8].grid;
        uint node;
        float weight = weigh_corner(grid, (point.position - grid.origin) / grid.cell, normal, view * 0.2, point.is_front, corner % 8, node);
        Surroundings own = read_surroundings(Words(grid.nodes), node);
        sum = Surroundings(sum.sky + own.sky * weight, sum.bounce + own.bounce * weight);
        weights += weight;
        if (corner % 8 == 7) {
            float share = presence * (corner < 8 ? own_share : 1 - own_share) / max(weights, 1e-30);
            all = Surroundings(all.sky + sum.sky * share, all.bounce + sum.bounce * share);
            sum = Surroundings(vec4(0), mat3x4(0)), weights = 0;
        }
    }
    return all;
}

// Only those of the four nearest texels count that lie on this surface, so that nothing spills over an edge.
void read_contact() {
    vec4 clip = frame.clip_from_eye * vec4(point.position, 1);
    vec2 at = (clip.xy / clip.w * 0.5 + 0.5) * frame.size / 2 - 0.25;
    float distance = dot(point.position, frame.forward);
    float tolerance = 2 * (length(point.position_dx) + length(point.position_dy)) + abs(distance) * 1e-4;
    // With no such texel, nothing is hidden and the shadow is the sharp one.
    float weights = 1e-5;
    vec2 openness = vec2(weights);
    float softness = 0;
    vec3 shadow = vec3(weights);
    [[unroll]] for (int corner = 0; corner < 4; corner++) {
        vec2 texel = floor(at) + vec2(corner & 1, corner >> 1), bilinear = 1.02 - abs(at - texel);
        Contact other = unpack_contact(Contacts(frame.contacts).at[contact_index(ivec2(texel))]);
        float gap = min(abs(other.distance - distance) / max(tolerance, 1e-30), 1e6);
        float weight = bilinear.x * bilinear.y * saturate(2 - gap);
        // On the rim of a round thing no texel may be near enough, and a pixel that was left open would be a bright speck.
        openness += vec2(other.openness, 1) * max(weight, 1e-2 / (1 + gap * gap));
        softness += other.softness * weight;
        shadow += other.soft_shadow * weight;
        weights += weight;
    }
    contact = Contact(distance, vec3(0), openness.x / openness.y, softness / weights, shadow / weights);
}

void look_around(vec3 normal, vec3 view) {
    around = read_field(normal, view);
    if (!has(USES, USES_TRANSMISSION)) {
        read_contact();
    }
}

// What hides the light nearby sends it on again and again. Its colour is unknown, and is taken to be darker than this surface's
// own unless that is white, since a thing that seems to float is the worse mistake.
vec3 contact_light(vec3 color, vec3 normal) {
    // Where the field hides about half of the sky, it has most likely seen the same things.
    float seen = sky_share(around, normal);
    float openness = min(contact.openness / mix(1, seen, smoothstep(0.1, 0.5, seen) * 0.5), 1);
    return openness / max(1 - min(color * -largest(-color), 1) * (1 - openness), 1e-4);
}
