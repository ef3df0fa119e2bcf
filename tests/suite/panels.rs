//! Selecting, searching, and the panels' lists and sliders, in the real window.

use std::fs;

use end_to_end::programs::*;
use end_to_end::shapes::*;
use firepack::*;
use image::RgbImage;

use crate::xvfb::Desktop;

const SIZE: [u32; 2] = [800, 900];
/// A metre is 90 pixels at the origin, which is in the window's middle.
const CAMERA: &str = "--eye 0,0,5 --target 0,0,0 --fov 90";
const BACKGROUND: [u8; 3] = [0x20, 0x24, 0x28];
const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// The heights of the panel's rows, for a pack with no clips and no cameras.
const LOOK_ROW: u32 = 189;
const EXPOSURE_ROW: u32 = LOOK_ROW + 2 * ROW;
const ENVIRONMENT_ROW: u32 = LOOK_ROW + 3 * ROW;
const SKY_ROTATION_ROW: u32 = LOOK_ROW + 4 * ROW;
const DETAIL_ROW: u32 = LOOK_ROW + 5 * ROW;
const FIRST_OVERLAYS_ROW: u32 = LOOK_ROW + 7 * ROW;
const FIRST_NODE_ROW: u32 = 451;
const ROW: u32 = 21;

/// A red card at pixel 328, 450, and a stand with a blue card at 472, 450. Each is 72 pixels wide.
fn cards() -> SceneContent<'static> {
    let mut content = SceneContent::default();
    let [red, blue] =
        [[1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]].map(|it| add_object(&mut content, square(), colored(it)));
    content.scene.add_node(&Node::named("red card").showing(&red).at(placed([-0.8, 0.0, 0.0], [0.4; 3])));
    let stand = content.scene.add_node(&Node::named("stand").at(placed([0.8, 0.0, 0.0], [0.4; 3])));
    content.scene.add_node(&Node::named("blue card").under(stand).showing(&blue));
    content
}

fn open<'a>(shop: &'a Workshop, content: &SceneContent<'_>, flags: &str) -> Desktop<'a> {
    fs::write(shop.path("a.pack"), pack_bytes(content)).unwrap();
    Desktop::open(shop, &format!("a.pack {CAMERA} {flags}"), SIZE)
}

fn shows(at: (u32, u32), color: [u8; 3]) -> impl Fn(&RgbImage) -> bool {
    // What is selected has a light wash over it.
    move |picture| picture[at].0.iter().zip(color).all(|(found, wanted)| found.abs_diff(wanted) <= 70)
}

/// The columns between the panels in which the middle row is of the outline's orange.
fn outline(picture: &RgbImage) -> Vec<u32> {
    (275..510).filter(|&x| matches!(picture[(x, 450)].0, [200..=255, 90..=200, 0..60])).collect()
}

fn has_inspector(picture: &RgbImage) -> bool {
    picture[(797, 890)].0 != BACKGROUND
}

/// Waits for the scene beside the panel to be the picture that these flags give.
#[track_caller]
fn wait_for_picture_of(desktop: &Desktop<'_>, shop: &Workshop, flags: &str) -> RgbImage {
    shop.succeed(&format!("fireplay a.pack {CAMERA} {flags} --size 800x900 --screenshot wanted.png"));
    let beside_panel = |picture: &RgbImage| image::imageops::crop_imm(picture, 280, 0, 520, 900).to_image();
    let wanted = beside_panel(&image::open(shop.path("wanted.png")).unwrap().into_rgb8());
    desktop.wait_to_see(|picture| share_differing(&wanted, &beside_panel(picture)) < 1e-4);
    wanted
}

#[test]
fn a_click_selects_and_outlines_and_f_frames() {
    let shop = Workshop::default();
    let desktop = open(&shop, &cards(), "--view base-color");
    desktop.click(328, 450);
    desktop.wait_for_log("selected red card\n", 1);
    let selected = desktop.wait_to_see(|picture| has_inspector(picture) && !outline(picture).is_empty());
    let edges = outline(&selected);
    assert!(edges.iter().all(|x| x.abs_diff(292) <= 4 || x.abs_diff(364) <= 4), "{edges:?}");

    desktop.click(472, 450);
    desktop.wait_for_log("selected stand / blue card\n", 1);
    desktop.wait_to_see(|picture| outline(picture).first().is_some_and(|x| x.abs_diff(436) <= 4));
    desktop.xdotool("key r");
    desktop.wait_for_log("selected stand / blue card\n", 2);

    // The card then fills most of what the two panels leave, and the other one is out of sight.
    desktop.xdotool("key f");
    desktop.wait_to_see(|picture| [310, 470].iter().all(|&x| shows((x, 450), BLUE)(picture)));
    desktop.click(400, 20);
    desktop.wait_for_log("selected nothing", 1);
    desktop.wait_to_see(|picture| !has_inspector(picture) && outline(picture).is_empty());

    desktop.xdotool("mousemove 400 450 mousedown 1 mousemove 420 450 mouseup 1");
    assert!(!has_inspector(&desktop.settled()), "a drag selected something");
    desktop.quit();
}

#[test]
fn in_the_tree_a_name_selects_and_only_its_box_hides() {
    let shop = Workshop::default();
    let desktop = open(&shop, &cards(), "--view base-color");
    desktop.click(70, FIRST_NODE_ROW);
    desktop.wait_for_log("selected red card\n", 1);
    desktop.wait_to_see(|picture| has_inspector(picture) && shows((328, 450), RED)(picture));

    desktop.click(13, FIRST_NODE_ROW + ROW);
    desktop.click(80, FIRST_NODE_ROW + 2 * ROW);
    desktop.wait_for_log("selected stand / blue card\n", 1);
    desktop.click(32, FIRST_NODE_ROW + ROW);
    desktop.wait_to_see(|picture| shows((472, 450), BACKGROUND)(picture) && shows((328, 450), RED)(picture));
    assert_eq!(desktop.log().matches("debug: selected").count(), 2);
    desktop.click(32, FIRST_NODE_ROW + ROW);
    desktop.wait_to_see(shows((472, 450), BLUE));
    desktop.quit();
}

#[test]
fn a_node_and_a_clip_are_found_among_100_000() {
    let (shop, mut content) = (Workshop::default(), cards());
    let mut held_at = |height: f32| {
        let keys = Curve::new(Interpolation::Linear, 3, vec![0.0], vec![-0.8, height, 0.0]);
        let curve = content.animations.add_curve(keys);
        vec![Binding { curve, target: Target::Node(NodeId(0), NodeProperty::Translation) }]
    };
    let [rest, raised, lowered] = [0.0, 2.0, -2.0].map(&mut held_at);
    for number in 0..100_000 {
        content.scene.add_node(&Node::named(&format!("Peg {number}")));
        let bindings = match number {
            76_543 => &raised,
            99_999 => &lowered,
            _ => &rest,
        };
        content.animations.add_clip(format!("Take {number}"), bindings.clone());
    }
    let desktop = open(&shop, &content, "--view base-color --animation none");
    let (search_row, first_clip_row) = (231, 253);
    desktop.click(130, search_row);
    desktop.xdotool("type 76543");
    desktop.click(130, first_clip_row);
    desktop.wait_to_see(shows((328, 270), RED));
    desktop.click(130, search_row);
    desktop.xdotool("key ctrl+a 9 9 9 9 9 Return");
    desktop.wait_to_see(shows((328, 630), RED));

    // Letters that are keys of the window go to the search alone: "p" would save a picture, and "e" would fly.
    desktop.xdotool("key slash 4 3 2 1 0 space p e g Return");
    desktop.wait_for_log("selected Peg 43210\n", 1);
    desktop.xdotool("key slash B L U E Return");
    desktop.wait_for_log("selected stand / blue card\n", 1);
    desktop.wait_to_see(|picture| outline(picture).first().is_some_and(|x| x.abs_diff(436) <= 4));
    assert!(!shop.path("a-1.png").exists());
    desktop.quit();
}

#[test]
fn each_slider_and_switch_does_what_its_flag_does() {
    let shop = Workshop::default();
    fs::write(shop.path("ball.obj"), bumpy_ball()).unwrap();
    shop.succeed("firecook ball.obj -o a.pack");
    let desktop = Desktop::open(&shop, &format!("a.pack {CAMERA} --msaa 1 --exposure 0.5"), SIZE);
    let mut seen = vec![wait_for_picture_of(&desktop, &shop, "--msaa 1 --exposure 0.5")];
    let mut expect = |flags: &str| {
        let picture = wait_for_picture_of(&desktop, &shop, &format!("--msaa 1 {flags}"));
        assert!(share_differing(seen.last().unwrap(), &picture) > 1e-3, "{flags} changed nothing");
        seen.push(picture);
    };
    let slide_to_end = |row| desktop.drag([140, row], [260, row]);
    slide_to_end(SKY_ROTATION_ROW);
    expect("--exposure 0.5 --sky-rotation 180");
    slide_to_end(DETAIL_ROW);
    expect("--exposure 0.5 --sky-rotation 180 --lod-error 32");
    desktop.drag([140, EXPOSURE_ROW], [5, EXPOSURE_ROW]);
    expect("--exposure 0.001 --sky-rotation 180 --lod-error 32");
    // A click on a slider's number lets one be typed.
    desktop.click(222, EXPOSURE_ROW);
    desktop.xdotool("key ctrl+a 0 period 2 Return");
    expect("--exposure 0.2 --sky-rotation 180 --lod-error 32");
    slide_to_end(ENVIRONMENT_ROW);
    let flags = "--exposure 0.2 --sky-rotation 180 --lod-error 32 --environment-intensity 4";
    expect(flags);
    desktop.click(188, LOOK_ROW);
    expect(&format!("{flags} --look studio"));
    desktop.click(101, FIRST_OVERLAYS_ROW);
    expect(&format!("{flags} --look studio --overlay axes"));
    desktop.quit();
}

/// It has enough triangles to be given levels of detail.
fn bumpy_ball() -> String {
    let ball = sphere();
    let points = ball.positions.iter().map(|[x, y, z]| {
        let radius = 1.2 + 0.1 * (9.0 * x).sin() * (9.0 * y).sin();
        format!("v {} {} {}\n", x * radius, y * radius, z * radius)
    });
    let corners: Vec<u32> = ball.indices.to_vec().iter().map(|index| index + 1).collect();
    points.chain(corners.chunks(3).map(|face| format!("f {} {} {}\n", face[0], face[1], face[2]))).collect()
}

#[test]
fn the_texture_viewer_shows_channels_and_mips_and_follows_a_reload() {
    let shop = Workshop::default();
    let painted = |largest: [u8; 4]| {
        let (mut content, mut material) = (SceneContent::default(), chalk());
        let mut layout = ImageLayout::new(2, 2, ImageFormat::Rgba8);
        layout.mip_count = 2;
        let image = Image::new("paint", layout, [&largest.repeat(4)[..], &[30, 90, 150, 255]].concat());
        let texture = Texture::new(content.assets.add_image(image));
        material.set_texture(TextureSlot::BaseColor, Some(TextureUse::new(content.assets.add_texture(texture))));
        add_shown(&mut content, square(), material, placed([0.0, -3.0, 0.0], [0.2; 3]));
        content
    };
    let desktop = open(&shop, &painted([200, 100, 50, 255]), "--view base-color");
    let canvas_is = |color| desktop.wait_to_see(|picture| picture[(450, 290)].0 == color);
    desktop.click(60, FIRST_NODE_ROW + 51);
    canvas_is([200, 100, 50]);
    desktop.click(409, 96);
    canvas_is([100; 3]);
    AtomicFile::write(shop.path("a.pack"), &pack_bytes(&painted([200, 170, 50, 255]))).unwrap();
    canvas_is([170; 3]);
    desktop.drag([330, 117], [500, 117]);
    canvas_is([90; 3]);
    desktop.quit();
}
