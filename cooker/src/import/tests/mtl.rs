//! MTL materials as tools write them.

use firepack::{AlphaMode, Material, Parameter, TextureSlot};
use image::{GrayImage, Luma, Rgb, RgbImage, Rgba, RgbaImage};

use super::obj::{CORNERS, with_material};
use super::*;
use crate::import::picture;

impl Folder {
    fn paint(&self, name: &str, color: [u8; 3]) -> &Self {
        RgbImage::from_pixel(1, 1, Rgb(color)).save(self.path(name)).unwrap();
        self
    }

    fn paint_greys(&self, name: &str, width: u32, greys: &[u8]) -> &Self {
        GrayImage::from_raw(width, greys.len() as u32 / width, greys.to_vec()).unwrap().save(self.path(name)).unwrap();
        self
    }
}

fn material(imported: &Imported) -> &Material {
    &imported.content.assets.materials[0]
}

/// The texels that the first material has in a slot.
#[track_caller]
fn texels(imported: &Imported, slot: TextureSlot) -> Vec<u8> {
    let texture = material(imported).texture(slot).unwrap().texture;
    let decoded = match &imported.images[imported.content.assets.textures[texture.index()].image.index()].bytes {
        ImageBytes::File(path) => picture::decode(&fs::read(path).unwrap(), false),
        ImageBytes::Derived(recipe) => {
            let files: Vec<_> = recipe.layers.iter().map(|layer| fs::read(&layer.path).unwrap()).collect();
            recipe.follow(&files, false)
        }
        other => panic!("{other:?}"),
    };
    decoded.unwrap().bytes
}

#[test]
fn an_opacity_map_becomes_the_alpha_of_the_colour() {
    let folder = Folder::new();
    folder.paint("leaf.png", [10, 20, 30]).paint_greys("mask.png", 2, &[0, 200]).paint("red.png", [77, 0, 0]);
    RgbImage::from_pixel(4, 1, Rgb([1, 2, 3])).save(folder.path("wide.png")).unwrap();
    RgbaImage::from_pixel(1, 1, Rgba([9, 9, 9, 99])).save(folder.path("alpha.png")).unwrap();
    let joined = |mtl: &str| texels(&with_material(&folder, mtl).imported(&[]), TextureSlot::BaseColor);
    assert_eq!(joined("map_Kd leaf.png\nmap_d mask.png"), [10, 20, 30, 0, 10, 20, 30, 200]);
    assert_eq!(joined("map_Kd wide.png\nmap_d mask.png"), [0, 50, 150, 200].map(|alpha| [1, 2, 3, alpha]).concat());
    assert_eq!(joined("map_Kd leaf.png\nmap_d alpha.png"), [10, 20, 30, 99]);
    assert_eq!(joined("map_Kd alpha.png\nmap_d alpha.png"), [9, 9, 9, 99]);
    assert_eq!(joined("map_d -imfchan r red.png"), [255, 255, 255, 77]);
    with_material(&folder, "map_Kd a.png\nmap_d b.png").refused_with(&[("line 2", "a.png"), ("line 3", "b.png")]);
}

#[test]
fn a_colour_map_with_clear_and_solid_texels_is_a_cut_out() {
    let folder = Folder::new();
    let mode = |alphas: [u8; 4], more: &str| {
        RgbaImage::from_fn(4, 1, |x, _| Rgba([9, 9, 9, alphas[x as usize]])).save(folder.path("leaf.png")).unwrap();
        material(&with_material(&folder, &format!("map_Kd leaf.png\n{more}")).imported(&[])).alpha_mode
    };
    assert_eq!(mode([0, 128, 255, 255], "d 1"), AlphaMode::Mask);
    assert_eq!(mode([0, 100, 150, 255], ""), AlphaMode::Blend);
    assert_eq!(mode([0, 0, 255, 255], "d 0.5"), AlphaMode::Blend);
    for alphas in [[255; 4], [0; 4], [60, 100, 200, 255]] {
        assert_eq!(mode(alphas, ""), AlphaMode::Opaque, "{alphas:?}");
    }
}

#[test]
fn a_material_that_could_never_be_seen_is_opaque() {
    for statement in ["Tr 1", "Tr 1.000000", "d 0", "d 0\nTr 1", "d -1"] {
        let outcome = with_material(&Folder::new(), statement);
        assert!(outcome.warnings[0].kind.is_note() && outcome.warnings[0].place == "line 2");
        let imported = outcome.imported(&["invisible-material"]);
        assert_eq!(
            (material(&imported).alpha_mode, material(&imported).get(Parameter::BaseColor)[3]),
            (AlphaMode::Opaque, 1.0)
        );
    }
    with_material(&Folder::new(), "d 1\nTr 1").clean();
}

#[test]
fn a_bump_map_holds_normals_or_heights() {
    let folder = Folder::new();
    let normals = |mtl: &str| texels(&with_material(&folder, mtl).imported(&[]), TextureSlot::Normal);
    folder.paint("normals.png", [200, 128, 230]).paint("xy.png", [200, 128, 0]).paint("brick.png", [150, 80, 60]);
    assert_eq!(normals("map_Bump normals.png"), [200, 128, 230]);
    assert_eq!(normals("bump -imfchan l xy.png"), [200, 128, 0]);
    assert_eq!(normals("bump brick.png"), [128, 128, 255]);
    assert_eq!(normals("map_Kd normals.png\nbump normals.png"), [128, 128, 255]);

    // White is 4 texels high, so a step of 51 is a slope of 0.8, and the normal is (-0.625, 0, 0.781).
    folder.paint_greys("across.png", 3, &[0, 51, 102]).paint_greys("down.png", 1, &[0, 51, 102]);
    assert_eq!(normals("bump -clamp on across.png"), [48, 128, 227].repeat(3));
    assert_eq!(normals("bump -clamp on down.png"), [128, 207, 227].repeat(3));
    // Across the seam of a map that repeats, the slope is -0.4.
    assert_eq!(normals("bump across.png"), [175, 128, 246, 48, 128, 227, 175, 128, 246]);
    // In a map of 1024, white is 8 texels high.
    GrayImage::from_fn(1024, 1, |x, _| Luma([if x < 2 { 0 } else { 51 }])).save(folder.path("long.png")).unwrap();
    assert_eq!(normals("bump long.png")[3..6], [48, 128, 227]);

    for keyword in ["map_Bump", "norm"] {
        let imported = with_material(&folder, &format!("{keyword} -bm 0.25 normals.png")).imported(&[]);
        assert_eq!(material(&imported).get(Parameter::NormalScale), [0.25]);
    }
    assert_eq!(normals("bump normals.png\nnorm normals.png"), [200, 128, 230]);
    with_material(&folder, "norm normals.png\nbump across.png").imported(&["ignored-statement"]);
}

#[test]
fn roughness_and_metal_are_packed_as_gltf_has_them() {
    let folder = Folder::new();
    folder.paint("a.png", [60; 3]).paint("b.png", [90; 3]).paint("orm.png", [10, 20, 30]);
    folder.paint("a_Gloss.png", [60; 3]).paint("a_rough.png", [60; 3]);
    let finish = |imported: Imported| {
        let texel = texels(&imported, TextureSlot::MetallicRoughness);
        ([texel[1], texel[2]], [Parameter::Roughness, Parameter::Metallic].map(|it| material(&imported).get(it)[0]))
    };
    let of = |maps: &str| finish(with_material(&folder, &format!("Pr 0.5\nPm 0.25\n{maps}")).imported(&[]));
    assert_eq!(of("map_Pr a.png\nmap_Pm b.png"), ([60, 90], [1.0, 1.0]));
    assert_eq!(of("map_Ns a.png\nmap_refl b.png"), ([60, 90], [1.0, 1.0]));
    assert_eq!(of("map_Pr a.png"), ([60, 255], [1.0, 0.25]));
    assert_eq!(of("refl b.png"), ([255, 90], [0.5, 1.0]));
    assert_eq!(of("map_Pr orm.png\nmap_Pm orm.png").0, [20, 30]);
    assert_eq!(of("map_Pr -imfchan r orm.png\nmap_Pm -imfchan g orm.png").0, [10, 20]);
    assert_eq!(of("map_Ns a_Gloss.png").0[0], 195);
    assert_eq!(finish(with_material(&folder, "map_Pr a.png\nmap_Ns b.png").imported(&["ignored-statement"])).0[0], 60);

    for (comment, map, roughness) in
        [("Blender 4.2 MTL File", "a", 60), ("3ds Max", "a", 195), ("3ds Max", "a_rough", 60)]
    {
        folder.write("m.mtl", format!("# {comment}\n\nnewmtl m\nmap_Ns {map}.png"));
        let imported = folder.import("m.obj", format!("mtllib m.mtl\nusemtl m\n{CORNERS}f 1 2 3")).imported(&[]);
        assert_eq!(finish(imported).0[0], roughness, "{comment} {map}");
    }
}

#[test]
fn the_other_pbr_statements_have_their_parameters() {
    use Parameter::*;
    let folder = Folder::new();
    folder.paint("shine.png", [60; 3]);
    let values = |mtl: &str| {
        let imported = with_material(&folder, mtl).imported(&[]);
        let all = [SheenColor, SheenRoughness, Clearcoat, ClearcoatRoughness, AnisotropyStrength, AnisotropyRotation];
        all.map(|parameter| material(&imported).get(parameter)[0])
    };
    assert_eq!(
        values("Ps 0.1\nPc 0.2\nPcr 0.3\naniso 0.4\nanisor 0.5"),
        [0.1, 0.5, 0.2, 0.3, 0.4, std::f32::consts::PI]
    );
    assert_eq!(values("Ps 0\nPc 0\nPcr 0.03\naniso 0\nanisor 0.5"), [0.0; 6]);
    let imported = with_material(&folder, "Ks 0 0 0\nmap_Ks shine.png").imported(&[]);
    assert_eq!((texels(&imported, TextureSlot::Specular)[3], material(&imported).get(Specular)[0]), (60, 1.0));
}

#[test]
fn a_map_that_release_1_ignored_is_never_an_error_nor_a_new_warning() {
    let folder = Folder::new();
    folder.write("junk.png", "not an image").paint("metal.png", [90; 3]);
    let outcome = with_material(&folder, "Pr 0.5\nmap_Pr junk.png\nbump gone.png\ndisp d.png\nmap_Pm metal.png");
    for words in ["junk.png cannot be read", "(line 3)", "\"gone.png\" is not found", "\"disp\" is ignored (line 5)"] {
        assert!(outcome.warnings[0].message.contains(words), "{:?}", outcome.warnings);
    }
    let imported = outcome.imported(&["mtl-map"]);
    assert_eq!((imported.images.len(), material(&imported).get(Parameter::Roughness)), (1, &[0.5][..]));

    for statement in [
        "map_refl gone.png",
        "map_refl junk.png",
        r"map_refl C:\art\METAL.png",
        "Pc thick",
        "refl -type sphere metal.png",
    ] {
        with_material(&folder, statement).imported(&["ignored-statement"]);
    }
}

#[test]
fn one_note_names_every_ignored_statement() {
    with_material(&Folder::new(), "Ka 1 1 1\nKs 0.5 0.5 0.5\nNi 1.45\nillum 2\nTf 1 1 1\nmap_Ka\nbump").clean();
    let outcome = with_material(&Folder::new(), "map_Ka a.png\nillum 7\nsparkle\nKa 1 0 0\nmap_Ka b.png");
    let wanted = "\"map_ka\" is ignored (lines 2, 6); \"illum\" is ignored (line 3); \"sparkle\" is ignored (line 4); \
                  \"ka\" is ignored (line 5)";
    assert_eq!(outcome.warnings[0].message, wanted);
    outcome.imported(&["ignored-statement"]);

    let outcome = with_material(&Folder::new(), "Kd red\nNs high");
    assert!(["\"red\"", "\"high\"", "(line 3)"].iter().all(|words| outcome.warnings[0].message.contains(words)));
    outcome.imported(&["mtl-value"]);
}
