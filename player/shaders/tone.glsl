// From light to the picture.

// Khronos PBR Neutral. Colours below the knee lose only the 4% that a dielectric reflects on top of its base colour;
// brighter ones are squeezed towards 1 and fade to white.
vec3 neutral(vec3 light) {
    const float GLARE = 0.04;
    const float KNEE = 0.8 - GLARE;
    const float FADE = 0.15;
    float darkest = min(-largest(-light), 2 * GLARE);
    light -= darkest * (1 - darkest / (4 * GLARE));
    float peak = largest(light);
    if (peak <= KNEE) {
        return light;
    }
    float squeezed = 1 - (1 - KNEE) * (1 - KNEE) / (peak + 1 - 2 * KNEE);
    return squeezed * mix(vec3(1), light / peak, 1 / (1 + FADE * (peak - squeezed)));
}

// The light that gives a colour, near enough for one that is to be seen through glass.
vec3 untone(vec3 color) {
    float darkest = -largest(-color);
    return color + (darkest < 0.04 ? sqrt(darkest / 6.25) - darkest : 0.04);
}

vec3 expose(vec3 light) {
    return clamp(light * frame.exposure, 0, 1e30);
}

vec3 tone(vec3 exposed) {
    return mix(min(exposed, frame.ceiling), neutral(exposed), bvec3(frame.tone_maps));
}
