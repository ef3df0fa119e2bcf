//! Content that uses every section of a pack and every kind of record.
//!
//! `golden/everything.pack` holds it in format 1, so it must stay as it is. Every number in it is exact, or comes from
//! arithmetic that is the same on every platform.

use firepack::*;

pub fn everything() -> SceneContent<'static> {
    let mut content = SceneContent::default();
    content.scene.name = "Everything ♻".into();
    content.scene.extras = r#"{"level":1}"#.into();
    content.metadata.copyright = "The firepack contributors".into();
    content.metadata.xmp = r#"[{"dc:title":"Everything"}]"#.into();
    add_images(&mut content.assets);
    add_materials(&mut content.assets);
    add_meshes(&mut content.assets);
    add_nodes(&mut content);
    add_clips(&mut content.animations);
    content
}

fn add_images(assets: &mut Assets<'static>) {
    use ImageFormat::*;
    for (index, format) in [Rgba8, Rgba8Srgb, Bc4, Bc5, Bc7, Bc7Srgb, Rgb9e5].into_iter().enumerate() {
        let mut layout = if format == Rgb9e5 { ImageLayout::new(2, 2, format) } else { ImageLayout::new(5, 3, format) };
        layout.mip_count = layout.full_mip_count();
        match format {
            Rgb9e5 => layout.shape = ImageShape::Cube,
            Bc4 => layout.swizzle = [Channel::Red, Channel::Red, Channel::Zero, Channel::One],
            _ => {}
        }
        // The fourth byte is the exponent of light near 1, and the first makes a BC7 block one of mode 6.
        let texels = (0..layout.byte_len()).map(|at| [0x40, (at * 29) as u8, (at * 53 + 128) as u8, 0x7e][at % 4]);
        let image = assets.add_image(Image::new(format.name(), layout, texels.collect::<Vec<_>>()));
        if format != Rgb9e5 {
            let mut texture = Texture::new(image);
            texture.name = format!("texture {index}");
            texture.sampler.magnify = [Filter::Linear, Filter::Nearest][index % 2];
            texture.sampler.minify = [Filter::Nearest, Filter::Linear][index % 2];
            texture.sampler.mip = [None, Some(Filter::Nearest), Some(Filter::Linear)][index % 3];
            texture.sampler.wrap = [[Wrap::Repeat, Wrap::Mirror], [Wrap::Clamp, Wrap::Repeat]][index % 2];
            assets.add_texture(texture);
        }
    }
    let mut environment = Environment::new("sky", ImageId(6), ImageId(6));
    (environment.sky, environment.intensity) = (Some(ImageId(6)), 1.5);
    assets.add_environment(environment);
}

fn add_materials(assets: &mut Assets<'static>) {
    let mut layered = Material::new("layered");
    layered.extras = r#"{"friction":0.5}"#.into();
    layered.double_sided = true;
    for &parameter in &Parameter::ALL[..30] {
        let value: Vec<f32> = parameter.default_value().iter().map(|default| default * 0.75 + 0.125).collect();
        layered.set(parameter, &value);
    }
    for (index, &slot) in (0..).zip(&TextureSlot::ALL[..20]) {
        let mut texture = TextureUse::new(TextureId(index % 6));
        texture.uv_set = (index % 2) as u8;
        texture.transform = UvTransform { offset: [0.25, 0.0], rotation: index as f32 / 16.0, scale: [1.0, 2.0] };
        layered.set_texture(slot, Some(texture));
    }
    let mut glossy = Material::new("glossy");
    (glossy.shading, glossy.alpha_mode) = (Shading::SpecularGlossiness, AlphaMode::Mask);
    glossy.set(Parameter::BaseColor, &[1.0, 0.25, 0.0]).set(Parameter::SpecularColor, &[0.125; 3]);
    let mut flat = Material::new("flat");
    (flat.shading, flat.alpha_mode) = (Shading::Unlit, AlphaMode::Blend);
    flat.set(Parameter::BaseColor, &[0.0, 0.5, 1.0, 0.75]);
    assets.materials = vec![layered, glossy, flat];
    assets.variants = vec!["winter".into()];
}

fn add_meshes(assets: &mut Assets<'static>) {
    let corners = vec![[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];
    let mut rich = Mesh::new("rich", corners.clone(), vec![0, 1, 2, 0, 2, 3]);
    rich.normals = vec![PackedNormal([0, 0]); 4].into();
    rich.tangents = vec![PackedTangent([32767, 0]); 4].into();
    let quantized = vec![[0, 65535], [65535, 65535], [65535, 0], [0, 0]];
    rich.uv_sets = vec![
        UvSet::Quantized { values: quantized.into(), offset: [-0.5, 0.0], scale: [2.0, 1.0] },
        UvSet::Float(vec![[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]].into()),
    ];
    rich.colors = vec![[65535, 40000, 65535, 65535]; 4].into();
    let sets = [
        Influences { joints: [0; 4], weights: [40000, 0, 0, 0] },
        Influences { joints: [1, 0, 0, 0], weights: [25535, 0, 0, 0] },
    ];
    rich.influences = sets.repeat(4).into();
    use MorphAttribute::*;
    let deltas = [Position, Normal, Tangent, Color, Alpha, Uv(1)]
        .map(|attribute| MorphDelta::new(1, attribute, [0.25, 0.0, 0.0]));
    let runs = [vec![], vec![MorphDelta::new(0, Position, [0.0, -0.5, 0.0])], deltas.to_vec(), vec![]];
    rich.morphs = Morphs::new(vec![MorphTarget::new("sag"), MorphTarget::new("lean")], runs);
    rich.lods = vec![Lod::new(Indices::U16(vec![0, 1, 2].into()), 1.0)];
    rich.update_bounds();

    let mut plain = Mesh::new("plain", corners.clone(), Vec::new());
    plain.indices = Indices::U32(vec![0, 1, 2].into());
    let mut lines = Mesh::new("lines", corners.clone(), vec![0, 1, 1, 2]);
    lines.topology = Topology::Lines;
    let mut points = Mesh::new("points", corners, vec![3]);
    points.topology = Topology::Points;
    assets.meshes = vec![rich, plain, lines, points];

    assets.render_objects = [0, 1, 2, 2]
        .into_iter()
        .zip(0..)
        .map(|(material, mesh)| RenderObject::new(MeshId(mesh), MaterialId(material)))
        .collect();
    let object = &mut assets.render_objects[1];
    (object.name, object.extras, object.variants) = ("fin".into(), "[1,2]".into(), vec![(VariantId(0), MaterialId(2))]);
}

fn add_nodes(content: &mut SceneContent<'static>) {
    let assets = &mut content.assets;
    let raised = Transform::from_translation([0.0, 1.0, 0.0]);
    assets.add_skin(Skin::new(
        "skin",
        vec![NodeId(0), NodeId(1)],
        vec![Transform::IDENTITY.to_affine(), raised.to_affine()],
    ));
    let mut spot = Light::new("spot", LightKind::Spot { inner_angle: 0.25, outer_angle: 0.75 }, 8.0);
    (spot.color, spot.range) = ([1.0, 0.5, 0.25], Some(20.0));
    assets.lights =
        vec![Light::new("sun", LightKind::Directional, 1.0), Light::new("bulb", LightKind::Point, 2.0), spot];
    assets.cameras = vec![
        Camera::new("lens", Projection::Perspective { y_fov: 1.0, aspect: Some(1.5), near: 0.125, far: None }),
        Camera::new("plan", Projection::Orthographic { half_width: 4.0, half_height: 4.0, near: 0.0, far: 16.0 }),
    ];

    let scene = &mut content.scene;
    let hip = scene.add_node(&Node::named("hip"));
    scene.add_node(&Node::named("knee").under(hip).at(Transform::from_translation([0.0, -1.0, 0.0])));
    let mut body = Node::named("body").showing(&[RenderObjectId(0)]);
    (body.skin, body.morph_weights, body.extras) = (Some(SkinId(0)), &[0.5, 1.0], r#"{"health":3}"#);
    scene.add_node(&body);
    let leaning = Transform {
        translation: [2.5, 0.0, 0.0],
        rotation: [0.0, 0.0, 0.6, 0.8],
        scale: [-1.0, 1.0, 1.0],
        shear: [0.5, 0.0, 0.0],
    };
    let mut fin = Node::named("fin").showing(&[RenderObjectId(1), RenderObjectId(2), RenderObjectId(3)]).at(leaning);
    fin.casts_shadow = false;
    scene.add_node(&fin);
    for light in 0..3 {
        let mut lamp = Node::named("lamp").at(Transform::from_translation([1.0, 0.0, 6.0]));
        (lamp.light, lamp.camera, lamp.visible) =
            (Some(LightId(light)), (light < 2).then_some(CameraId(light)), light != 1);
        scene.add_node(&lamp);
    }
}

fn add_clips(animations: &mut Animations<'static>) {
    let mut turn = Curve::new(Interpolation::Linear, 4, vec![0.0, 2.0], Vec::new());
    turn.values = CurveValues::Snorm16(vec![0, 0, 0, 32767, 0, 0, 19660, 26214].into());
    animations.curves = vec![
        turn,
        Curve::new(Interpolation::Step, 1, vec![0.0, 2.0], vec![1.0, 0.5]),
        Curve::new(Interpolation::Linear, 2, vec![0.5, 1.0], vec![0.0, 0.25, 0.5, 1.0]),
        Curve::new(
            Interpolation::CubicSpline,
            3,
            vec![0.0, 1.0],
            (0..18).map(|number| 0.5 + number as f32 / 32.0).collect::<Vec<_>>(),
        ),
    ];
    let bind = |pairs: &[(u32, Target)]| {
        pairs.iter().map(|&(curve, target)| Binding { curve: CurveId(curve), target }).collect()
    };
    let all_kinds = [
        (0, Target::Node(NodeId(1), NodeProperty::Rotation)),
        (3, Target::Node(NodeId(0), NodeProperty::Translation)),
        (3, Target::Node(NodeId(0), NodeProperty::Scale)),
        (2, Target::Node(NodeId(2), NodeProperty::MorphWeights)),
        (1, Target::Node(NodeId(5), NodeProperty::Visible)),
        (3, Target::Material(MaterialId(1), Parameter::Emissive)),
        (2, Target::UvTransform(MaterialId(0), TextureSlot::BaseColor, UvTransformPart::Offset)),
        (3, Target::Light(LightId(2), LightProperty::Color)),
        (1, Target::Camera(CameraId(0), CameraProperty::YFov)),
    ];
    animations.add_clip("all", bind(&all_kinds));
    let mut other_kinds = vec![
        (1, Target::Node(NodeId(2), NodeProperty::MorphWeight(1))),
        (1, Target::UvTransform(MaterialId(0), TextureSlot::Normal, UvTransformPart::Rotation)),
        (2, Target::UvTransform(MaterialId(0), TextureSlot::Normal, UvTransformPart::Scale)),
    ];
    other_kinds.extend(LightProperty::ALL[1..5].iter().map(|&property| (1, Target::Light(LightId(2), property))));
    other_kinds.extend(CameraProperty::ALL[1..6].iter().map(|&property| (1, Target::Camera(CameraId(1), property))));
    let spare = animations.add_clip("spare", bind(&other_kinds));
    animations.clips[spare.index()].autoplay = false;
}

/// A square with every part of a cluster hierarchy: two clusters, then one in a level of its own, then one in a further level.
pub fn clustered() -> SceneContent<'static> {
    let (mut content, mut mesh) = (SceneContent::default(), crate::shapes::square());
    let level = |indices: [u16; 3], error| Lod::new(Indices::U16(indices.to_vec().into()), error);
    mesh.lods = vec![level([0, 1, 2], 1.5)];
    let cluster = |first_triangle, error, coarser_error, radius: f32| Cluster {
        bounds: [0.0, 0.0, 0.0, 1.5],
        error_sphere: [0.0, 0.25, 0.0, radius],
        coarser_sphere: [0.0, 0.25, 0.0, radius + 1.0],
        error,
        coarser_error,
        first_triangle,
        triangle_count: 1,
        insets: [3, 2, 255],
    };
    let clusters = [
        cluster(0, 0.0, 1.5, 2.0),
        cluster(1, 0.0, 1.5, 2.0),
        cluster(2, 1.5, 3.0, 3.0),
        cluster(3, 3.0, f32::MAX, 4.0),
    ];
    mesh.set_hierarchy(clusters.to_vec(), vec![level([1, 2, 3], 3.0)]);
    crate::shapes::add_shown(&mut content, mesh, Material::new(""), Transform::IDENTITY);
    content
}
