//! Materials, textures and variants.

use firepack::{AlphaMode, Filter, Material, Parameter, Shading, TextureSlot, UvTransform, VariantId, Wrap};

use super::*;

fn textured() -> Gltf {
    Gltf::triangle().textured(json!({ "uri": "data:,plain" }))
}

fn import_material(material: Value) -> Material {
    textured().with("/materials/0", material).import().clean().assets.materials.remove(0)
}

#[test]
fn every_parameter_and_texture_is_read_from_its_place() {
    // Each number is its parameter's code plus 2, and each texture's rotation is its slot's code.
    let texture = |code: u8, scale: u8| json!({ "index": 0, "scale": scale, "strength": scale, "extensions": { "KHR_texture_transform": { "rotation": code } } });
    let plain = |code| texture(code, 0);
    let layered = import_material(json!({
        "pbrMetallicRoughness": {
            "baseColorFactor": [2, 2, 2, 2], "metallicFactor": 3, "roughnessFactor": 4,
            "baseColorTexture": plain(0), "metallicRoughnessTexture": plain(1),
        },
        "emissiveFactor": [5, 5, 5], "alphaCutoff": 9, "alphaMode": "MASK", "doubleSided": true,
        "normalTexture": texture(2, 7), "occlusionTexture": texture(3, 8), "emissiveTexture": plain(4),
        "extensions": {
            "KHR_materials_emissive_strength": { "emissiveStrength": 6 },
            "KHR_materials_ior": { "ior": 10 },
            "KHR_materials_specular": {
                "specularFactor": 11, "specularColorFactor": [12, 12, 12],
                "specularTexture": plain(5), "specularColorTexture": plain(6),
            },
            "KHR_materials_clearcoat": {
                "clearcoatFactor": 13, "clearcoatRoughnessFactor": 14, "clearcoatTexture": plain(7),
                "clearcoatRoughnessTexture": plain(8), "clearcoatNormalTexture": texture(9, 15),
            },
            "KHR_materials_sheen": {
                "sheenColorFactor": [16, 16, 16], "sheenRoughnessFactor": 17,
                "sheenColorTexture": plain(10), "sheenRoughnessTexture": plain(11),
            },
            "KHR_materials_anisotropy": { "anisotropyStrength": 18, "anisotropyRotation": 19, "anisotropyTexture": plain(12) },
            "KHR_materials_iridescence": {
                "iridescenceFactor": 20, "iridescenceIor": 21,
                "iridescenceThicknessMinimum": 22, "iridescenceThicknessMaximum": 23,
                "iridescenceTexture": plain(13), "iridescenceThicknessTexture": plain(14),
            },
            "KHR_materials_transmission": { "transmissionFactor": 24, "transmissionTexture": plain(15) },
            "KHR_materials_volume": {
                "thicknessFactor": 25, "attenuationDistance": 26, "attenuationColor": [27, 27, 27],
                "thicknessTexture": plain(16),
            },
            "KHR_materials_dispersion": { "dispersion": 28 },
            "KHR_materials_diffuse_transmission": {
                "diffuseTransmissionFactor": 29, "diffuseTransmissionColorFactor": [30, 30, 30],
                "diffuseTransmissionTexture": plain(17), "diffuseTransmissionColorTexture": plain(18),
            },
        },
    }));
    let older = import_material(json!({
        "pbrMetallicRoughness": { "metallicFactor": 0, "metallicRoughnessTexture": plain(0) },
        "extensions": { "KHR_materials_pbrSpecularGlossiness": {
            "diffuseFactor": [2, 2, 2, 2], "specularFactor": [12, 12, 12], "glossinessFactor": 31,
            "diffuseTexture": plain(0), "specularGlossinessTexture": plain(19),
        } },
    }));
    assert_eq!((layered.alpha_mode, layered.double_sided), (AlphaMode::Mask, true));
    assert_eq!(older.shading, Shading::SpecularGlossiness);
    for (material, counts) in [(layered, (Parameter::ALL.len() - 1, TextureSlot::ALL.len() - 1)), (older, (3, 2))] {
        assert_eq!((material.changed_parameters().count(), material.textures().count()), counts);
        for (parameter, value) in material.changed_parameters() {
            assert!(value.iter().all(|&number| number == f32::from(parameter as u8 + 2)), "{parameter:?}");
        }
        material.textures().for_each(|(slot, used)| assert_eq!(used.transform.rotation, f32::from(slot as u8)));
    }
    assert_eq!(import_material(json!({ "extensions": { "KHR_materials_unlit": {} } })).shading, Shading::Unlit);
}

#[test]
fn a_texture_transform_may_choose_another_uv_set() {
    let transform = json!({ "offset": [1, 2], "rotation": 3, "scale": [4, 5], "texCoord": 1 });
    let gltf = textured()
        .with("/materials/0/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform", transform);
    let content = gltf.import().warned(&["no-uvs"]);
    let used = content.assets.materials[0].texture(TextureSlot::BaseColor).unwrap();
    assert_eq!(
        (used.uv_set, used.transform),
        (1, UvTransform { offset: [1.0, 2.0], rotation: 3.0, scale: [4.0, 5.0] })
    );
}

#[test]
fn samplers_keep_their_filters_and_wrapping() {
    let with = |sampler: Value| textured().with("/textures/0/sampler", 0).with("/samplers", [sampler]).import();
    let sampler =
        with(json!({ "magFilter": 9728, "minFilter": 9985, "wrapS": 33071, "wrapT": 33648 })).clean().assets.textures
            [0]
        .sampler;
    assert_eq!(
        (sampler.magnify, sampler.minify, sampler.mip),
        (Filter::Nearest, Filter::Linear, Some(Filter::Nearest))
    );
    assert_eq!(sampler.wrap, [Wrap::Clamp, Wrap::Mirror]);
    assert_eq!(with(json!({ "minFilter": 9729 })).clean().assets.textures[0].sampler.mip, None);
    assert_eq!(
        with(json!({ "magFilter": 9987, "wrapS": 0 })).warned(&["sampler-value"]).assets.textures[0].sampler,
        Default::default()
    );
}

#[test]
fn an_extension_image_comes_before_its_fallback() {
    for extension in ["EXT_texture_webp", "KHR_texture_basisu"] {
        let mut gltf = textured().with(&format!("/textures/0/extensions/{extension}/source"), 1);
        let view = gltf.view(b"packed");
        gltf.add("images", json!({ "bufferView": view, "mimeType": "image/wrong" }));
        assert_eq!(image_words(&gltf.import().imported(&[])), ["packed"]);
        gltf.set("/images/1", json!({ "uri": "absent.webp" }));
        assert_eq!(image_words(&gltf.import().imported(&["fallback-image"])), ["plain"]);
    }
}

#[test]
fn faulty_materials_are_mended_or_refused() {
    let with = |key: &str, value: Value| textured().with(&format!("/materials/0/{key}"), value).import();
    assert_eq!(
        with("emissiveFactor", json!([1, 0, 0, 1])).warned(&["color-length"]).assets.materials[0]
            .get(Parameter::Emissive),
        [1.0, 0.0, 0.0]
    );
    with("normalTexture/index", json!(-1)).warned(&["negative-index", "no-texture"]);
    assert!(textured().with("/textures/0", json!({})).import().warned(&["no-image"]).assets.images.is_empty());
    with("normalTexture/index", json!(1)).refused("materials[0].normalTexture.index", "out of range");
    with("alphaMode", json!("ADD")).refused("materials[0].alphaMode", "ADD");
    with("alphaCutoff", json!(1e60)).refused("materials[0].alphaCutoff", "not finite");
    with("normalTexture", json!({ "index": 0, "texCoord": 32 })).refused("materials[0].normalTexture", "limit");
}

#[test]
fn variants_bring_their_materials_and_unused_ones_stay_out() {
    let mut gltf = Gltf::triangle().with("/materials", json!([{ "alphaMode": "unused" }, { "name": "red" }]));
    gltf.set("/extensions/KHR_materials_variants/variants", json!([{ "name": "Plain" }, { "name": "Red" }]));
    gltf.primitive("extensions/KHR_materials_variants/mappings", json!([{ "material": 1, "variants": [1] }]));
    let assets = gltf.import().clean().assets;
    let worn =
        |variant| &*assets.materials[assets.render_objects[0].material_for(Some(VariantId(variant))).index()].name;
    assert_eq!((worn(0), worn(1), assets.materials.len()), ("default", "red", 2));
    assert_eq!(assets.variants, ["Plain", "Red"]);
}
