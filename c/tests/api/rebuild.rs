//! Builds a pack's whole content again from what the C API says of it.

use std::mem::MaybeUninit;

use bytemuck::cast;
use firepack::*;
use firepack_c::*;

use crate::client::{Handle, array, flag, get, id, named, optional, text};
use crate::rebuild_assets::{image, material, mesh, texture};

pub fn rebuild(pack: &Handle) -> SceneContent<'static> {
    fn each<T>(pack: &Handle, count: usize, item: impl Fn(&Handle, usize) -> T) -> Vec<T> {
        (0..count).map(|index| item(pack, index)).collect()
    }
    let info = get!(firepack_get_info(pack));
    let mut content = SceneContent::default();
    (content.scene.name, content.scene.extras) = (text(info.name), text(info.extras));
    (content.metadata.copyright, content.metadata.xmp) = (text(info.copyright), text(info.xmp));
    (content.metadata.is_bundle, content.look) = (flag(info.is_bundle), look(pack));
    content.custom_sections = each(pack, info.custom_section_count, custom_section);
    content.animations.curves = each(pack, info.curve_count, curve);
    content.animations.clips = each(pack, info.clip_count, clip);
    (0..info.node_count).for_each(|index| add_node(pack, index, &mut content.scene));

    let assets = &mut content.assets;
    assets.images = each(pack, info.image_count, |pack, index| {
        image(get!(firepack_get_image(pack, index)), |level| get!(firepack_get_level(pack, index, level)))
    });
    assets.textures = each(pack, info.texture_count, texture);
    assets.materials = each(pack, info.material_count, material);
    assets.meshes = each(pack, info.mesh_count, mesh);
    assets.render_objects = each(pack, info.render_object_count, render_object);
    assets.variants = each(pack, info.variant_count, |pack, index| text(get!(firepack_get_variant(pack, index)).name));
    assets.skins = each(pack, info.skin_count, |pack, index| {
        let from = get!(firepack_get_skin(pack, index));
        Skin::new(text(from.name), array(from.joints, from.joint_count), array(from.joint_from_mesh, from.joint_count))
    });
    assets.lights = each(pack, info.light_count, light);
    assets.cameras = each(pack, info.camera_count, camera);
    assets.environments = each(pack, info.environment_count, environment);
    assets.colliders = each(pack, info.collider_count, |pack, index| {
        let from = get!(firepack_get_collider(pack, index));
        Collider::new(NodeId(from.node), CollisionMeshId(from.collision_mesh))
    });
    assets.collision_meshes = each(pack, info.collision_mesh_count, |pack, index| {
        let from = get!(firepack_get_collision_mesh(pack, index));
        let shape = named(CollisionShape::ALL, from.shape);
        CollisionMesh::new(shape, array(from.positions, from.vertex_count), array(from.triangles, from.triangle_count))
    });
    content
}

fn look(pack: &Handle) -> Look {
    let (from, mut look) = (get!(firepack_get_look(pack)), Look::default());
    look.style = flag(from.has_style).then(|| named(LookStyle::ALL, from.style));
    look.exposure = match from.exposure {
        firepack_exposure::Unset => None,
        firepack_exposure::Fixed => Some(Exposure::Fixed(from.exposure_factor)),
        firepack_exposure::Auto => Some(Exposure::Auto),
    };
    look.sky = flag(from.has_sky).then_some(flag(from.sky));
    look.sky_rotation = flag(from.has_sky_rotation).then_some(from.sky_rotation);
    look.sky_intensity = flag(from.has_sky_intensity).then_some(from.sky_intensity);
    look
}

fn custom_section(pack: &Handle, index: usize) -> CustomSection<'static> {
    let from = get!(firepack_get_custom_section(pack, index));
    let [tag, rest]: [[u8; 4]; 2] = cast(from.tag);
    assert_eq!(rest, [0; 4]);
    let mut section = CustomSection::new(tag, array(from.data, from.byte_count));
    (section.index, section.version) = (from.index, from.version as u16);
    section
}

fn add_node(pack: &Handle, index: usize, scene: &mut Scene<'_>) {
    let from = get!(firepack_get_node(pack, index));
    let (name, extras) = (text(from.name), text(from.extras));
    let objects = array(from.render_objects, from.render_object_count);
    let weights = array(from.morph_weights, from.morph_weight_count);
    let mut node = Node::named(&name).showing(&objects).at(cast(from.transform));
    (node.extras, node.morph_weights, node.parent) = (&extras, &weights, id(from.parent).map(NodeId));
    (node.visible, node.casts_shadow) = (flag(from.visible), flag(from.casts_shadow));
    (node.skin, node.light) = (id(from.skin).map(SkinId), id(from.light).map(LightId));
    node.camera = id(from.camera).map(CameraId);
    scene.add_node(&node);
}

fn render_object(pack: &Handle, index: usize) -> RenderObject {
    let from = get!(firepack_get_render_object(pack, index));
    let mut object = RenderObject::new(MeshId(from.mesh), MaterialId(from.material));
    (object.name, object.extras) = (text(from.name), text(from.extras));
    object.model = (from.model.length > 0).then(|| text(from.model).into());
    for pair in (0..from.replacement_count).map(|at| get!(firepack_get_replacement(pack, index, at))) {
        object.variants.push((VariantId(pair.variant), MaterialId(pair.material)));
    }
    object
}

fn light(pack: &Handle, index: usize) -> Light {
    let from = get!(firepack_get_light(pack, index));
    let kind = match from.kind {
        firepack_light_kind::Directional => LightKind::Directional,
        firepack_light_kind::Point => LightKind::Point,
        firepack_light_kind::Spot => LightKind::Spot { inner_angle: from.inner_angle, outer_angle: from.outer_angle },
    };
    let mut light = Light::new(text(from.name), kind, from.intensity);
    (light.color, light.casts_shadows) = (from.color, flag(from.casts_shadows));
    light.range = flag(from.has_range).then_some(from.range);
    light
}

fn camera(pack: &Handle, index: usize) -> Camera {
    let from @ firepack_camera { y_fov, half_width, half_height, z_near: near, .. } =
        get!(firepack_get_camera(pack, index));
    let (aspect, far) = (flag(from.has_aspect).then_some(from.aspect), flag(from.has_z_far).then_some(from.z_far));
    let projection = match from.projection {
        firepack_projection::Perspective => Projection::Perspective { y_fov, aspect, near, far },
        firepack_projection::Orthographic => {
            Projection::Orthographic { half_width, half_height, near, far: far.unwrap() }
        }
    };
    Camera::new(text(from.name), projection)
}

fn environment(pack: &Handle, index: usize) -> Environment {
    let from = get!(firepack_get_environment(pack, index));
    let mut environment = Environment::new(text(from.name), ImageId(from.diffuse), ImageId(from.specular));
    (environment.sky, environment.intensity) = (id(from.sky).map(ImageId), from.intensity);
    if flag(from.has_sun) {
        let [diffuse, specular] = [firepack_sunless::Diffuse, firepack_sunless::Specular].map(|cube| {
            let level = |level| get!(firepack_get_sunless_level(pack, index, MaybeUninit::new(cube), level));
            image(get!(firepack_get_sunless_image(pack, index, MaybeUninit::new(cube))), level)
        });
        let sun = environment.sun.insert(Sun::new(from.sun_direction, from.sun_irradiance, diffuse, specular));
        sun.radius = from.sun_radius;
    }
    environment
}

fn curve(pack: &Handle, index: usize) -> Curve<'static> {
    let from = get!(firepack_get_curve(pack, index));
    let (interpolation, times) = (named(Interpolation::ALL, from.interpolation), array(from.times, from.key_count));
    let mut curve = Curve::new(interpolation, from.component_count, times, optional(from.floats, from.number_count));
    assert_ne!(from.floats.is_null(), from.snorms.is_null());
    if from.floats.is_null() {
        curve.values = CurveValues::Snorm16(array(from.snorms, from.number_count).into());
    }
    curve
}

fn clip(pack: &Handle, index: usize) -> Clip {
    let from = get!(firepack_get_clip(pack, index));
    let bindings = (0..from.binding_count).map(|at| binding(get!(firepack_get_binding(pack, index, at))));
    let mut clip = Clip::new(text(from.name), from.duration, bindings.collect());
    (clip.speed, clip.phase, clip.autoplay) = (from.speed, from.phase, flag(from.autoplay));
    for marker in (0..from.marker_count).map(|at| get!(firepack_get_marker(pack, index, at))) {
        clip.markers.push(Marker::new(text(marker.name), marker.time));
    }
    if let Some(translation) = id(from.root_translation) {
        let motion = clip.root_motion.insert(RootMotion::new(CurveId(translation), CurveId(from.root_heading)));
        motion.node = id(from.root_node).map(NodeId);
    }
    clip
}

fn binding(from: firepack_binding) -> Binding {
    use firepack_target::*;
    let node = |property| Target::Node(NodeId(from.id), property);
    let uv = |part| Target::UvTransform(MaterialId(from.id), named(TextureSlot::ALL, from.slot), part);
    let light = |property| Target::Light(LightId(from.id), property);
    let camera = |property| Target::Camera(CameraId(from.id), property);
    let target = match from.target {
        NodeTranslation => node(NodeProperty::Translation),
        NodeRotation => node(NodeProperty::Rotation),
        NodeScale => node(NodeProperty::Scale),
        NodeMorphWeights => node(NodeProperty::MorphWeights),
        NodeMorphWeight => node(NodeProperty::MorphWeight(from.morph_weight)),
        NodeVisible => node(NodeProperty::Visible),
        MaterialParameter => Target::Material(MaterialId(from.id), named(Parameter::ALL, from.parameter)),
        MaterialUvOffset => uv(UvTransformPart::Offset),
        MaterialUvRotation => uv(UvTransformPart::Rotation),
        MaterialUvScale => uv(UvTransformPart::Scale),
        LightColor => light(LightProperty::Color),
        LightIntensity => light(LightProperty::Intensity),
        LightRange => light(LightProperty::Range),
        LightInnerAngle => light(LightProperty::InnerAngle),
        LightOuterAngle => light(LightProperty::OuterAngle),
        CameraYFov => camera(CameraProperty::YFov),
        CameraAspect => camera(CameraProperty::Aspect),
        CameraNear => camera(CameraProperty::Near),
        CameraFar => camera(CameraProperty::Far),
        CameraHalfWidth => camera(CameraProperty::HalfWidth),
        CameraHalfHeight => camera(CameraProperty::HalfHeight),
    };
    assert!(target.components().is_none_or(|count| count == from.component_count));
    Binding { curve: CurveId(from.curve), target }
}
