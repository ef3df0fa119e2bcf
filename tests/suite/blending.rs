//! Blended surfaces in any order, against values worked out by hand.

use end_to_end::shapes::*;
use firepack::*;
use fireplay::{Camera, ViewMode};

use crate::studio::{Studio, assert_near};

/// Tone mapping leaves such a colour as it is, since it has a channel at 0.
const FULL: f32 = 0.7;

fn paint(alpha_mode: AlphaMode, color: [f32; 4]) -> Material {
    let mut material = colored(color);
    (material.shading, material.alpha_mode, material.double_sided) = (Shading::Unlit, alpha_mode, true);
    material
}

/// One blended mesh of squares that fill the picture. Each has the depths of its left and right edges, and its colour.
fn sheets(sheets: impl IntoIterator<Item = ([f32; 2], [f32; 4])>) -> SceneContent<'static> {
    let (mut positions, mut indices, mut colors) = (Vec::new(), Vec::new(), Vec::new());
    for ([left, right], color) in sheets {
        indices.extend([0, 1, 2, 0, 2, 3].map(|corner| positions.len() as u32 + corner));
        positions.extend([[-1.0, -1.0, left], [1.0, -1.0, right], [1.0, 1.0, right], [-1.0, 1.0, left]]);
        colors.extend([color.map(|part| (part * 65535.0) as u16); 4]);
    }
    let (mut content, mut mesh) = (SceneContent::default(), Mesh::new("sheets", positions, indices));
    mesh.colors = colors.into();
    add_shown(&mut content, mesh, paint(AlphaMode::Blend, [FULL, FULL, FULL, 1.0]), Transform::IDENTITY);
    content
}

#[test]
fn the_order_of_a_meshs_faces_does_not_show() {
    let mut studio = Studio::new(ViewMode::Lit);
    let near_to_far =
        [([3.0; 2], [1.0, 1.0, 0.0, 0.0]), ([2.0; 2], [1.0, 0.0, 0.0, 0.5]), ([1.0; 2], [0.0, 1.0, 0.0, 0.25])];
    for samples in [1, 4] {
        studio.view.samples = samples;
        for order in [[0, 1, 2], [2, 1, 0], [1, 0, 2], [2, 0, 1]] {
            let shot = studio.shoot_once(sheets(order.map(|index| near_to_far[index])));
            // The first point is on the edge between two triangles.
            for (x, y) in [(0.01, 0.01), (0.5, -0.2)] {
                assert_near(shot.linear(x, y), [FULL * 0.5, FULL * 0.5 * 0.25, 0.0]);
            }
        }
    }
}

#[test]
fn solid_faces_that_are_marked_as_blended_hide_each_other_even_where_they_cross() {
    let mut studio = Studio::new(ViewMode::Lit);
    let (red, green) = (([1.0, -1.0], [1.0, 0.0, 0.0, 1.0]), ([-1.0, 1.0], [0.0, 1.0, 0.0, 1.0]));
    let inner = ([-2.0; 2], [0.0, 0.0, 1.0, 1.0]);
    for order in [[red, green, inner], [inner, green, red]] {
        let shot = studio.shoot_once(sheets(order));
        assert_near([shot.linear(-0.02, 0.3), shot.linear(0.02, 0.3)].concat(), [FULL, 0.0, 0.0, 0.0, FULL, 0.0]);
    }
}

#[test]
fn more_layers_than_the_first_pool_holds_are_all_counted() {
    // 200 layers of 64 by 64 pixels are 819,200 fragments. The nearest is listed last, and hides half of the rest.
    let behind = (0..199).map(|layer| ([layer as f32 * -0.01; 2], [0.0, 0.0, 0.0, 0.01]));
    let green = ([-3.0; 2], [0.0, 1.0, 0.0, 0.9]);
    let all = [green].into_iter().chain(behind).chain([([1.0; 2], [1.0, 0.0, 0.0, 0.5])]);
    let shot = Studio::new(ViewMode::Lit).shoot_once(sheets(all));
    assert_near(shot.linear(0.5, -0.2), [FULL * 0.5, FULL * 0.9 * 0.5 * 0.99_f32.powi(199), 0.0]);
}

#[test]
fn a_decal_in_the_plane_of_its_wall_shows_whole() {
    let mut studio = Studio::new(ViewMode::Lit);
    for (wall_mode, eye) in [AlphaMode::Opaque, AlphaMode::Blend]
        .into_iter()
        .flat_map(|mode| [[0.0, 0.0, 1.0], [0.7, 0.4, 0.6], [-1.1, 0.2, 0.5]].map(|eye| (mode, eye)))
    {
        let mut content = SceneContent::default();
        let decal = paint(AlphaMode::Blend, [FULL, 0.0, 0.0, 0.75]);
        add_shown(&mut content, square(), decal, placed([0.1, 0.0, 0.0], [1.3; 3]));
        add_shown(&mut content, square(), paint(wall_mode, [0.0, FULL, 0.0, 1.0]), placed([0.0; 3], [37.0; 3]));
        studio.view.camera = Camera::look_at(eye, [0.0; 3], 0.4);
        let shot = studio.shoot_once(content);
        for step in 0..400 {
            let [x, y] = [step % 20, step / 20].map(|at| at as f32 * 0.09 - 0.9);
            assert_near(shot.linear(x, y), [FULL * 0.75, FULL * 0.25, 0.0]);
        }
    }
}

#[test]
fn blended_faces_show_through_glass_in_any_order() {
    let mut studio = Studio::new(ViewMode::Lit);
    let (near, far) = (([2.0; 2], [1.0, 0.0, 0.0, 0.5]), ([1.0; 2], [0.0, 1.0, 0.0, 1.0]));
    for order in [[near, far], [far, near]] {
        let (mut content, mut glass) = (sheets(order), chalk());
        glass.set(Parameter::Transmission, &[1.0]).set(Parameter::Roughness, &[0.0]);
        add_even_sky(&mut content, 0.0);
        add_shown(&mut content, square(), glass, Transform::from_translation([0.0, 0.0, 5.0]));
        assert_near(studio.shoot_once(content).linear(0.5, -0.2), [FULL * 0.5, FULL * 0.5, 0.0]);
    }
}
