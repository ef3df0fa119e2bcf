// The lobes that surfaces are made of. Vectors are of unit length; `n_v` is `dot(n, v)`, and so on.

// How far Schlick's Fresnel term has gone from its value at normal incidence to that at a grazing angle.
float grazing(float cosine) {
    float rest = saturate(1 - cosine);
    float squared = rest * rest;
    return squared * squared * rest;
}

// A point light on a perfect mirror would be infinitely small and bright.
const float LEAST_ALPHA = 0.002;

// GGX times height-correlated Smith visibility, as in Appendix B of the glTF specification.
float ggx_lobe(float n_v, float n_l, float n_h, float alpha) {
    float alpha_2 = max(alpha, LEAST_ALPHA) * max(alpha, LEAST_ALPHA);
    float spread = mix(1, alpha_2, n_h * n_h);
    vec2 lean = sqrt(mix(vec2(alpha_2), vec2(1), vec2(n_v * n_v, n_l * n_l)));
    return alpha_2 / max(2 * PI * spread * spread * (n_l * lean.x + n_v * lean.y), 1e-20);
}

// The same with two roughnesses, for vectors in the frame of the grain (Heitz, "Understanding the Masking-Shadowing
// Function in Microfacet-Based BRDFs", 2014).
float stretched_ggx_lobe(vec3 v, vec3 l, vec3 h, vec2 alpha) {
    vec3 stretch = vec3(max(alpha, LEAST_ALPHA), 1);
    float spread = dot(h / stretch, h / stretch);
    float masking = l.z * length(v * stretch) + v.z * length(l * stretch);
    return min(0.5 / max(masking, 1e-6), 1) / (PI * stretch.x * stretch.y * spread * spread);
}

// The fit for how much of the fibres is hidden, from Conty and Kulla, "Production Friendly Microfacet Sheen BRDF", 2017.
vec2 hidden_fibres(vec2 cosines, float alpha) {
    float fine = (1 - alpha) * (1 - alpha);
    vec3 hump = mix(vec3(21.5473, 3.82987, 0.19823), vec3(25.3245, 3.32435, 0.16801), fine);
    vec2 line = mix(vec2(-1.97760, -4.32054), vec2(-1.27393, -4.85967), fine);
    vec3 at = vec3(max(min(cosines, 1 - cosines), 1e-6), 0.5);
    vec3 fit = hump.x / (1 + hump.y * pow(at, hump.zzz)) + line.x * at + line.y;
    return exp(mix(2 * fit.z - fit.xy, fit.xy, lessThan(cosines, vec2(0.5))));
}

float sheen_lobe(float n_v, float n_l, float n_h, float roughness) {
    float alpha = max(roughness * roughness, 0.005);
    float fibres = (2 + 1 / alpha) * pow(max(1 - n_h * n_h, 1e-9), 0.5 / alpha) / (2 * PI);
    vec2 hidden = hidden_fibres(vec2(n_v, n_l), alpha);
    return fibres / max((1 + hidden.x + hidden.y) * 4 * n_v * n_l, 1);
}

// The eye's response to a spectrum that ripples with this path difference in nanometres, in linear sRGB. The colour
// matching functions are sums of Gaussians, so their Fourier transform has a closed form. The figures are from Belcour
// and Barla, "A Practical Extension to Microfacet Theory for the Modeling of Varying Iridescence", 2017.
vec3 ripple_color(float path_difference, vec3 phase) {
    // X, Y, Z and X's second hump, in cycles a micrometre.
    const vec4 MIDDLE = vec4(1.6810, 1.7953, 2.2084, 2.2399);
    const vec4 VARIANCE = vec4(4.3278, 9.3046, 6.6121, 4.5282) * 1e-3;
    const vec4 AREA = vec4(5.4856, 4.4201, 5.2481, 0.97470) * sqrt(2 * PI * VARIANCE) / 1.0685;
    float rate = 2 * PI * path_difference * 1e-3;
    vec4 humps = AREA * cos(MIDDLE * rate + phase.xyzx) * exp(-VARIANCE * rate * rate);
    vec3 xyz = humps.xyz + vec3(humps.w, 0, 0);
    return vec3(
        dot(xyz, vec3(3.2404542, -1.5371385, -0.4985314)),
        dot(xyz, vec3(-0.9692660, 1.8760108, 0.0415560)),
        dot(xyz, vec3(0.0556434, -0.2040259, 1.0572252)));
}

// What a film in air reflects over a base of reflectance `base_f0`: Airy's sum over the bounces inside it, of which the
// first two orders interfere visibly.
vec3 thin_film(float n_v, float ior, float thickness, vec3 base_f0) {
    float cosine_inside = sqrt(max(1 - (1 - n_v * n_v) / (ior * ior), 0));
    float top_amplitude = (ior - 1) / (ior + 1);
    float top = mix(top_amplitude * top_amplitude, 1, grazing(n_v));
    vec3 base_amplitude = sqrt(clamp(base_f0, 0, 0.9999));
    vec3 base_ior = (1 + base_amplitude) / (1 - base_amplitude);
    vec3 bottom_amplitude = (base_ior - ior) / (base_ior + ior);
    vec3 bottom = mix(bottom_amplitude * bottom_amplitude, vec3(1), grazing(cosine_inside));

    vec3 round_trip = clamp(top * bottom, 1e-5, 0.9999);
    vec3 escaping = (1 - top) * (1 - top) * bottom / (1 - round_trip);
    // Light turns half a cycle where it reflects off something denser, as it does at the top.
    vec3 phase = PI * (1 + vec3(lessThan(base_ior, vec3(ior))));
    float path_difference = 2 * ior * thickness * cosine_inside;
    vec3 ripples = sqrt(round_trip) * ripple_color(path_difference, phase) + round_trip * ripple_color(2 * path_difference, 2 * phase);
    return max(top + escaping + 2 * (escaping - (1 - top)) * ripples, 0);
}
