//! The compute rasteriser: its edges, occlusion, and full work lists. Every picture of a `Studio` is also drawn with it.

use end_to_end::programs::{Workshop, share_covered, share_differing};
use end_to_end::shapes::*;
use firepack::*;
use fireplay::{Camera, Rasterizer, ViewMode};

use crate::studio::{Shot, Studio};

fn studio(mode: ViewMode) -> Studio {
    let mut studio = Studio::new(mode);
    studio.view.rasterizer = Rasterizer::Compute;
    studio
}

/// A grid of balls in many colours, ten metres behind the origin.
fn crowd() -> SceneContent<'static> {
    let mut content = SceneContent::default();
    for index in 0..25 {
        let place = [(index % 5) as f32 - 2.0, (index / 5) as f32 - 2.0, -10.0];
        add_shown(&mut content, sphere(), colored([index as f32 / 25.0, 1.0, 0.5, 1.0]), placed(place, [0.4; 3]));
    }
    content
}

fn alone(mesh: Mesh<'static>) -> SceneContent<'static> {
    let mut content = SceneContent::default();
    add_shown(&mut content, mesh, chalk(), Transform::IDENTITY);
    content
}

#[test]
fn the_two_rasterisers_share_edges_with_no_gap_and_no_overlap() {
    // From inside a ball every sample has exactly one triangle, whichever rasteriser draws it.
    let (mut studio, mut content) = (studio(ViewMode::BaseColor), alone(sphere()));
    content.assets.materials[0].double_sided = true;
    studio.add(content);
    studio.view.camera = Camera::look_at([0.3, 0.2, 0.6], [0.0, 0.3, -1.0], 2.0);
    for large_triangle in [0.0, 3.0, 6.0, 90.0] {
        (studio.view.large_triangle, studio.view.mode, studio.view.samples) = (large_triangle, ViewMode::BaseColor, 4);
        assert!(studio.shoot().0.pixels.iter().all(|pixel| *pixel == [255; 3]), "{large_triangle}");
        (studio.view.mode, studio.view.samples) = (ViewMode::Overdraw, 1);
        let counts = studio.shoot().0.pixels;
        assert!(counts.iter().all(|pixel| *pixel == counts[0] && pixel[2] > 100), "{large_triangle}");
    }
}

/// Checks the next frame against one without occlusion, and returns the parts that it drew.
fn parts_drawn(studio: &mut Studio, reference: &mut Studio) -> u64 {
    reference.view = studio.view;
    reference.view.occlusion = false;
    let [found, wanted]: [Shot; 2] = [studio.shoot(), reference.shoot()];
    assert!(found == wanted);
    assert_eq!(reference.player().stats().parts_drawn, 26);
    studio.player().stats().parts_drawn
}

#[test]
fn occlusion_skips_what_is_hidden_and_never_what_has_come_into_view() {
    let [(mut studio, wall), (mut reference, same_wall)] = [(); 2].map(|()| {
        let mut studio = studio(ViewMode::BaseColor);
        studio.add(crowd());
        let wall = studio.add(alone(square()));
        (studio, wall)
    });
    let from_the_front = Camera::look_at([0.0, 0.0, 3.0], [0.0, 0.0, -10.0], 0.9);
    studio.view.camera = from_the_front;
    assert!(parts_drawn(&mut studio, &mut reference) >= 1);
    assert_eq!(parts_drawn(&mut studio, &mut reference), 1);

    // The camera cuts to the far side, and back.
    studio.view.camera = Camera::look_at([0.5, 0.5, -20.0], [0.0, 0.0, 0.0], 0.9);
    assert_eq!(parts_drawn(&mut studio, &mut reference), 26);
    studio.view.camera = from_the_front;
    let counts = [0.0, 0.0, 0.0, 0.9, 1.8].map(|x| {
        for (studio, wall) in [(&mut studio, wall), (&mut reference, same_wall)] {
            let transform = Transform::from_translation([x, 0.0, 0.0]).to_affine();
            studio.player().world_mut().instance_mut(wall).unwrap().set_transform(transform).unwrap();
        }
        parts_drawn(&mut studio, &mut reference)
    });
    assert!(counts[2] == 1 && (2..26).contains(&counts[3]) && counts[4] == 26, "{counts:?}");
}

#[test]
fn a_full_list_of_large_triangles_loses_none() {
    let mut studio = studio(ViewMode::BaseColor);
    studio.add(crowd());
    (studio.view.camera, studio.view.large_triangle) = (Camera::look_at([0.0; 3], [0.0, 0.0, -10.0], 0.5), 0.0);
    let wanted = studio.shoot();
    studio.view.max_clusters = 1;
    assert!(studio.shoot() == wanted);
}

#[test]
fn a_full_list_of_clusters_gives_coarser_detail_and_one_warning() {
    let shop = Workshop::default();
    shop.cook("Showcase/Showcase.gltf", "showcase.pack", "");
    let common = "showcase.pack --rasterizer compute --view base-color --lod-error 0.05";
    let [whole, short] = ["", "--max-clusters 80"].map(|limit| {
        let output = shop.run(&format!("fireplay {common} {limit} --size 160x120 --validation --benchmark 12 --json"));
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        let warnings = String::from_utf8(output.stderr).unwrap().matches("coarser detail").count();
        assert!(report["passes"].as_array().unwrap().iter().any(|pass| pass["name"] == "raster"));
        (report["triangles_drawn"].as_u64().unwrap(), warnings, shop.screenshot(&format!("{common} {limit}")))
    });
    assert_eq!([whole.1, short.1], [0, 1]);
    assert!(short.0 < whole.0 / 2, "{} {}", short.0, whole.0);
    assert!((share_covered(&short.2) / share_covered(&whole.2) - 1.0).abs() < 0.03);
    assert!(share_differing(&short.2, &whole.2) < 0.05);
}

#[test]
fn the_number_of_draws_does_not_grow_with_the_meshes() {
    let mut studio = studio(ViewMode::Lit);
    let counts = [alone(sphere()), crowd()].map(|content| {
        studio.shoot_once(content);
        studio.player().stats().draw_calls
    });
    assert_eq!(counts[0], counts[1]);
}
