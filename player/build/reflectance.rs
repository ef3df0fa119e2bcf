//! How much light a surface reflects in all, by view angle and roughness.

use std::f64::consts::{PI, TAU};

use half::f16;

const SAMPLES: u32 = 512;

/// Four half floats a texel, with `n . v` across and roughness down, each from 0 at the first texel's centre to 1 at
/// the last's: the scale and the bias of the split sum (Karis, "Real Shading in Unreal Engine 4", 2013), the albedo of
/// sheen, and how much of the sky sheen shows.
pub fn table(side: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (row, column) in (0..side).flat_map(|row| (0..side).map(move |column| (row, column))) {
        let [roughness, cosine] = [row, column].map(|step| f64::from(step) / f64::from(side - 1));
        let cosine = cosine.max(0.004);
        let [scale, bias] = split_sum(cosine, roughness * roughness);
        let sheen = sheen_albedo(cosine, (roughness * roughness).max(0.005));
        bytes.extend(
            [scale, bias, sheen, sheen_under_sky(cosine, roughness.max(0.07))]
                .into_iter()
                .flat_map(|value| f16::from_f64(value).to_le_bytes()),
        );
    }
    bytes
}

/// A Fibonacci lattice, which covers the unit square evenly.
fn sample_points() -> impl Iterator<Item = (f64, f64)> {
    (0..SAMPLES).map(|index| {
        ((f64::from(index) + 0.5) / f64::from(SAMPLES), (f64::from(index) * 0.618_033_988_749_895).fract())
    })
}

/// GGX with height-correlated Smith visibility, sampled by its half vectors.
fn split_sum(n_v: f64, alpha: f64) -> [f64; 2] {
    let alpha_2 = alpha * alpha;
    let mut sums = [0.0; 2];
    for (rise, turn) in sample_points() {
        let n_h = ((1.0 - rise) / (1.0 + (alpha_2 - 1.0) * rise)).sqrt();
        let v_h = (1.0 - n_v * n_v).sqrt() * (1.0 - n_h * n_h).sqrt() * (TAU * turn).cos() + n_v * n_h;
        let n_l = 2.0 * v_h * n_h - n_v;
        if n_l > 0.0 {
            let smith = |cosine: f64| (alpha_2 + (1.0 - alpha_2) * cosine * cosine).sqrt();
            let weight = 2.0 * n_l * v_h / n_h / (n_l * smith(n_v) + n_v * smith(n_l));
            let fresnel = (1.0 - v_h).powi(5);
            sums = [sums[0] + weight * (1.0 - fresnel), sums[1] + weight * fresnel];
        }
    }
    sums.map(|sum| sum / f64::from(SAMPLES))
}

/// The lobe of `sheen_lobe` in `brdf.glsl`, over an evenly sampled hemisphere.
fn sheen_albedo(n_v: f64, alpha: f64) -> f64 {
    let smooth = (1.0 - alpha) * (1.0 - alpha);
    let [a, b, c, d, e] =
        [(21.5473, 25.3245), (3.82987, 3.32435), (0.19823, 0.16801), (-1.97760, -1.27393), (-4.32054, -4.85967)]
            .map(|(rough, fine)| rough + (fine - rough) * smooth);
    let fit = |x: f64| a / (1.0 + b * x.powf(c)) + d * x + e;
    let lambda = |cosine: f64| if cosine < 0.5 { fit(cosine) } else { 2.0 * fit(0.5) - fit(1.0 - cosine) }.exp();
    let lambda_view = lambda(n_v);
    let reflected = sample_points().map(|(n_l, turn)| {
        let v_l = (1.0 - n_v * n_v).sqrt() * (1.0 - n_l * n_l).sqrt() * (TAU * turn).cos() + n_v * n_l;
        let sine_2 = (1.0 - (n_v + n_l).powi(2) / (2.0 + 2.0 * v_l)).max(0.0);
        charlie_distribution(sine_2, alpha)
            * (1.0 / ((1.0 + lambda_view + lambda(n_l)) * 4.0 * n_v * n_l)).min(1.0)
            * n_l
    });
    (reflected.sum::<f64>() * 2.0 * PI / f64::from(SAMPLES)).min(1.0)
}

/// KHR_materials_sheen leaves light from a sky to the renderer, and assets are tuned in the Khronos Sample Renderer. This
/// is the integral that it takes: it counts each fibre by the distributions of both the roughness and its square, under
/// Ashikhmin's visibility, which draws the sheen further towards the rim than the lobe's albedo would.
fn sheen_under_sky(n_v: f64, roughness: f64) -> f64 {
    let shown = sample_points().map(|(share, turn)| {
        let sine = share.powf(1.0 / (2.0 + roughness.powi(-2)));
        let n_h = (1.0 - sine * sine).sqrt();
        let v_h = (1.0 - n_v * n_v).sqrt() * sine * (TAU * turn).cos() + n_v * n_h;
        let n_l = (2.0 * v_h * n_h - n_v).max(0.0);
        charlie_distribution(sine * sine, roughness) * (0.25 / (n_l + n_v - n_l * n_v)).min(1.0) * n_l * v_h.max(0.0)
    });
    (shown.sum::<f64>() * 4.0 * TAU / f64::from(SAMPLES)).min(1.0)
}

/// The density of fibres that face a direction whose angle to the normal has this squared sine (Estevez and Kulla,
/// "Production Friendly Microfacet Sheen BRDF", 2017).
fn charlie_distribution(sine_2: f64, alpha: f64) -> f64 {
    (2.0 + 1.0 / alpha) * sine_2.powf(0.5 / alpha) / TAU
}
