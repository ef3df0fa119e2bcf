//! The materials and textures of FBX files.

use firepack::{AlphaMode, Parameter, TextureSlot};

use super::fbx_file::*;
use super::fbx_geometry::BLENDER;
use super::*;

/// A square with one material, and that material's id.
fn painted(shading: &str, items: &str) -> (Fbx, u32) {
    let mut fbx = Fbx::new();
    let node = fbx.node("a", 0, "");
    fbx.square(node, &layer("Material", "AllSame", "Materials", "0"));
    let material =
        fbx.part(node, ["Material", "Paint", ""], &format!("ShadingModel: \"{shading}\"\n{}", properties(items)));
    (fbx, material)
}

fn add_texture(fbx: &mut Fbx, material: u32, property: &str, path: &str, items: &str) -> u32 {
    let body = format!("FileName: \"{path}\"\nRelativeFilename: \"{path}\"\n{}", properties(items));
    let texture = fbx.add("Texture", "", "", &body);
    fbx.link(texture, material, property)
}

fn png(texels: &[[u8; 4]]) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    let image = image::RgbaImage::from_raw(texels.len() as u32, 1, texels.concat()).unwrap();
    image.write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

#[test]
fn each_tools_numbers_become_physically_based_ones() {
    let numbers = |shading, items, creator| {
        let (mut fbx, _) = painted(shading, items);
        fbx.creator = creator;
        let material = fbx.import().clean().assets.materials.remove(0);
        assert!(material.double_sided);
        let [color, metallic, roughness, specular] =
            [Parameter::BaseColor, Parameter::Metallic, Parameter::Roughness, Parameter::Specular]
                .map(|it| material.get(it));
        (
            [color[0], color[3], metallic[0], roughness[0], specular[0]].map(|it| (it * 100.0).round()),
            material.alpha_mode,
        )
    };
    let lambert = "DiffuseColor=0.5,0,0;DiffuseFactor=0.8;TransparentColor=0,0,0;TransparencyFactor=1";
    assert_eq!(numbers("lambert", lambert, "Maya"), ([40.0, 100.0, 0.0, 90.0, 0.0], AlphaMode::Opaque));
    let phong = "DiffuseColor=1,0,0;SpecularColor=1,1,1;Shininess=30;TransparentColor=1,1,1;TransparencyFactor=0.25";
    assert_eq!(numbers("phong", phong, "Max"), ([100.0, 75.0, 0.0, 50.0, 100.0], AlphaMode::Blend));
    let principled = "DiffuseColor=0.5,0,0;Shininess=49;ReflectionFactor=1;TransparencyFactor=0";
    assert_eq!(numbers("phong", principled, BLENDER), ([50.0, 100.0, 100.0, 30.0, 100.0], AlphaMode::Opaque));
    let physical = "3dsMax|ClassIDa=1030429932;3dsMax|ClassIDb=-559038463;3dsMax|Parameters|base_color=0.5,0,0,1;\
                    3dsMax|Parameters|base_weight=1;3dsMax|Parameters|roughness=0.2;3dsMax|Parameters|metalness=0.6";
    assert_eq!(numbers("unknown", physical, "Max"), ([50.0, 100.0, 60.0, 20.0, 100.0], AlphaMode::Opaque));
    painted("phong", "TransparentColor=1,1,1;TransparencyFactor=1").0.import().warned(&["invisible-material"]);
}

#[test]
fn a_picture_is_found_by_its_name_near_the_file() {
    let (mut fbx, material) = painted("phong", "DiffuseColor=0,0,0;DiffuseFactor=0.8");
    add_texture(&mut fbx, material, "DiffuseColor", r"C:\Users\kay\maps\Wood.psd", "");
    for found in ["m/Wood.png", "m/a.fbm/Wood.tga", "m/Textures/wood.PNG", "m/maps/Wood.jpg", "Textures/Wood.png"] {
        let folder = Folder::new();
        let outcome = folder.write(found, "wood").import("m/a.fbx", fbx.text());
        assert_eq!(outcome.log.files_read.len(), 2, "{found}");
        assert_eq!(outcome.log.files_missed.contains(&folder.path("m/Wood.png")), found != "m/Wood.png");
        let imported = outcome.imported(&[]);
        assert_eq!(image_words(&imported), ["wood"]);
        assert_eq!(imported.content.assets.materials[0].get(Parameter::BaseColor), [1.0; 4]);
    }

    let mut folder = Folder::new();
    folder.write("Textures/Wood.png", "wood").write("m/a.fbx", "");
    folder.options.root = Some(folder.path("m"));
    folder.import("m/a.fbx", fbx.text()).refused("material \"Paint\"", "put \"Wood.psd\" beside the file");
    folder.options.placeholders = true;
    assert!(matches!(
        folder.import("m/a.fbx", fbx.text()).imported(&["missing-image"]).images[0].bytes,
        ImageBytes::Placeholder
    ));
}

#[test]
fn a_lesser_map_that_is_missing_is_left_out() {
    let (mut fbx, material) = painted("phong", "");
    add_texture(&mut fbx, material, "SpecularColor", "gone.png", "");
    assert!(fbx.import().imported(&["missing-image"]).images.is_empty());
}

#[test]
fn embedded_maps_are_packed_into_one_image() {
    let (mut fbx, material) = painted("phong", "Shininess=25;ReflectionFactor=0");
    fbx.creator = BLENDER;
    for (property, grey) in [("ShininessExponent", 40), ("ReflectionFactor", 200)] {
        let texture = add_texture(&mut fbx, material, property, &format!("{property}.png"), "");
        let content = base64::engine::general_purpose::STANDARD.encode(png(&[[grey, grey, grey, 255]]));
        fbx.part(texture, ["Video", "", "Clip"], &format!("Filename: \"{property}.png\"\nContent: , \"{content}\"\n"));
    }
    let imported = fbx.import().imported(&[]);
    let ImageBytes::Derived(recipe) = &imported.images[0].bytes else { panic!("{:?}", imported.images) };
    let layers: Vec<_> = recipe.layers.iter().map(|layer| layer.read().unwrap()).collect();
    assert_eq!(recipe.follow(&layers, false).unwrap().bytes, [255, 40, 200, 255]);
    let material = &imported.content.assets.materials[0];
    assert_eq!([Parameter::Roughness, Parameter::Metallic].map(|it| material.get(it)[0]), [1.0; 2]);
}

#[test]
fn a_colour_maps_alpha_cuts_out_and_blends_only_when_it_is_given_as_opacity() {
    use AlphaMode::*;
    for (alphas, modes) in [([255, 255], [Opaque, Opaque]), ([0, 255], [Mask, Mask]), ([100, 120], [Opaque, Blend])] {
        let (folder, (mut fbx, material)) = (Folder::new(), painted("phong", ""));
        folder.write("leaf.png", png(&alphas.map(|alpha| [0, 200, 0, alpha])));
        for (property, mode) in ["DiffuseColor", "TransparentColor"].into_iter().zip(modes) {
            add_texture(&mut fbx, material, property, "leaf.png", "");
            assert_eq!(folder.import("a.fbx", fbx.text()).clean().assets.materials[0].alpha_mode, mode, "{alphas:?}");
        }
    }
}

#[test]
fn a_textures_transform_moves_the_same_texel_under_each_point() {
    // Both are a scale of 2 by 3, a quarter turn and then an offset. They take (1, 1) to (-2.9, 2.2), with v running up.
    for (creator, items) in
        [("Maya", "Scaling=2,3,1;Rotation=0,0,90"), (BLENDER, "Scaling=0.5,0.33333333,1;Rotation=0,0,-1.5707963")]
    {
        let (folder, (mut fbx, material)) = (Folder::new(), painted("phong", ""));
        fbx.creator = creator;
        add_texture(&mut fbx, material, "DiffuseColor", "a.png", &format!("Translation=0.1,0.2,0;{items}"));
        let content = folder.write("a.png", "a").import("a.fbx", fbx.text()).clean();
        let [u, v] = content.assets.materials[0].texture(TextureSlot::BaseColor).unwrap().transform.rows();
        assert_near([u[0] + u[2], 1.0 - (v[0] + v[2]), 0.0], [-2.9, 2.2, 0.0]);
    }
}
