//! Point clouds, ZBrush's colours, and the statements that are passed over.

use firepack::{Parameter, Topology};

use super::obj::CORNERS;
use super::*;

const RED: [u16; 4] = [65535, 0, 0, 65535];
const BLUE: [u16; 4] = [0, 0, 65535, 65535];
const HALF_GREEN: [u16; 4] = [0, 14146, 0, 65535];

fn import_obj(text: impl AsRef<[u8]>) -> Outcome {
    Folder::new().import("model.obj", text)
}

#[test]
fn vertices_alone_are_a_point_cloud() {
    let scan = "v 0 0 0 1 0 0\nvn 0 1 0\nv 1 0 0 0 0 1\no far wall\nv 0 1 0 1 1 1\n";
    let cloud = import_obj(scan).clean();
    assert_eq!(cloud, import_obj(scan.replace("o far", "p 1 2\no far") + "p 3").clean());
    assert_eq!(tree(&cloud), [("model", None), ("far wall", None)]);
    assert_eq!((first_mesh(&cloud).topology, &*first_mesh(&cloud).colors), (Topology::Points, &[RED, BLUE][..]));
}

#[test]
fn vertices_that_were_meant_for_a_surface_are_no_point_cloud() {
    import_obj(format!("{CORNERS}vt 0 0")).warned(&["nothing-to-draw"]);
    import_obj(format!("{CORNERS}curv 0 1 1 2 3")).warned(&["free-form", "nothing-to-draw"]);
    assert_eq!(import_obj(format!("{CORNERS}v 5 5 5\nf 1 2 3")).clean().assets.meshes.len(), 1);
}

#[test]
fn polypaint_colours_the_vertices_before_it() {
    let block = "# The following MRGB block has colours\n#MRGB ffff000000008000\r\n#MRGB FF0000FF\n# End\n";
    for text in [format!("{CORNERS}{block}f 1 2 3"), format!("{block}{CORNERS}f 1 2 3"), format!("{CORNERS}{block}")] {
        let content = import_obj(text).clean();
        assert_eq!(*first_mesh(&content).colors, [RED, HALF_GREEN, BLUE]);
        assert_eq!(content.assets.materials[0].get(Parameter::BaseColor), [1.0; 4]);
    }
    let tools = format!("o bare\n{CORNERS}f 1 2 3\no painted\n{CORNERS}{block}f 4 5 6\no last\n{CORNERS}f 7 8 9");
    let content = import_obj(tools).clean();
    let colors: Vec<_> = content.assets.meshes.iter().map(|mesh| &*mesh.colors).collect();
    assert_eq!(colors, [&[][..], &[RED, HALF_GREEN, BLUE], &[]]);
}

#[test]
fn polypaint_that_adds_nothing_or_cannot_be_matched_is_left_out() {
    let with = |digits: &str| import_obj(format!("{CORNERS}#MRGB {digits}\nf 1 2 3"));
    let plain = import_obj(format!("{CORNERS}f 1 2 3")).clean();
    assert_eq!(with(&"80ffffff".repeat(3)).clean(), plain);
    for digits in ["ffff0000ff00", "ffff0000ff00zz00ff0000ff", &"ffff0000".repeat(4)] {
        assert_eq!(with(digits).warned(&["ignored-statement"]), plain);
    }

    let folder = Folder::new();
    image::RgbImage::new(1, 1).save(folder.path("skin.png")).unwrap();
    folder.write("head.mtl", "newmtl skin\nmap_Kd skin.png");
    let paint = "ffff0000".repeat(3);
    let text = format!("mtllib head.mtl\nusemtl skin\n{CORNERS}#MRGB {paint}\nvt 0 0\nf 1/1 2/1 3/1");
    assert!(first_mesh(&folder.import("head.obj", text).clean()).colors.is_empty());
}

#[test]
fn every_skipped_statement_is_named() {
    let outcome = import_obj(format!("{CORNERS}f 1 2 3\nvc 1\nbevel on\nvc 2\ncrease 1\nusemap wood\ndeg 3\nend"));
    let said: Vec<_> = outcome.warnings.iter().map(|it| (it.message.split_once(": ").unwrap().1, it.count)).collect();
    assert_eq!(
        said,
        [
            (r#""deg" (line 10), "end" (line 11)"#, 2),
            (r#""vc" (line 5), "crease" (line 8)"#, 3),
            (r#""bevel" (line 6), "usemap" (line 9)"#, 2)
        ]
    );
    outcome.warned(&["free-form", "unknown-word", "ignored-statement"]);
}
