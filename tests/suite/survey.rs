//! A survey is drawn as the same things would be at the origin.

use std::fs;

use end_to_end::programs::*;

const SITE: [f64; 3] = [512_345.0, 120.0, 5_412_345.0];

/// Writes `NAME.obj`, a fan of thin blades about `site`, and `NAME.scene`, which puts three small fans about it.
fn write_sources(shop: &Workshop, name: &str, [x, y, z]: [f64; 3]) {
    let blade = |index: u8| {
        let corner = |(radius, turn): (f64, f64)| {
            let (sin, cos) = (f64::from(index) * 0.7 + turn).sin_cos();
            format!("v {:.4} {:.4} {:.4}\n", x + radius * cos, y + radius * sin, z + radius * turn)
        };
        [(0.1, 0.0), (1.0, 0.0), (0.9, 0.4)].map(corner).concat() + "f -3 -2 -1\n"
    };
    fs::write(shop.path(&format!("{name}.obj")), (0..9).map(blade).collect::<String>()).unwrap();
    let entity = |along: f64| format!("Entity e{along} model Fan scale 0.4 x {} y {y} z {}\n", x + along, z + along);
    let level = format!("Model Fan near.obj\n{}", [-0.71, 0.13, 0.82].map(entity).concat());
    fs::write(shop.path(&format!("{name}.scene")), level).unwrap();
}

#[test]
fn a_survey_looks_as_it_would_at_the_origin() {
    let shop = Workshop::default();
    write_sources(&shop, "near", [0.0; 3]);
    write_sources(&shop, "far", SITE);
    for source in ["obj", "scene", "scene --flatten"] {
        let [near, far] = [("near", [0.0; 3]), ("far", SITE)].map(|(name, [x, y, z])| {
            shop.succeed(&format!("firecook {name}.{source} -o {name}.pack --strict"));
            let aim = format!("--eye {},{},{} --target {},{y},{z}", x + 0.7, y + 0.3, z + 2.8, x + 0.2);
            ["", &aim].map(|camera| shop.screenshot(&format!("{name}.pack {camera}")))
        });
        for (near, far) in near.iter().zip(&far) {
            assert!(share_covered(near) > 0.01 && share_differing(near, far) < 0.002, "{source}");
        }
    }
}
