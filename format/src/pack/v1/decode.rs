//! From records to the model. Only structure is checked here; meaning is validation's job.

use super::codes::{IMAGE_FORMATS, from_code};
use super::records::*;
use crate::pack::payload::{Decoded, SliceReader, StoredSections, malformed};
use crate::pack::sections::{self, SectionType};
use crate::{
    Aabb, Binding, Camera, CameraId, Clip, Curve, CurveId, CurveValues, Environment, Fault, Image, ImageFormat,
    ImageId, ImageLayout, Indices, Light, LightId, LightKind, Lod, Material, MaterialId, Mesh, MeshId, Metadata,
    MorphTarget, Morphs, NodeId, NodeProperty, Parameter, Projection, RenderObject, Sampler, SceneContent, Skin,
    Target, Texture, TextureId, TextureUse, UvSet, UvTransform, VariantId,
};

pub fn metadata<'a>(stored: &StoredSections<'a>, content: &mut SceneContent<'a>) -> Result<(), Fault> {
    let mut records = stored.table(sections::METADATA, |record: MetadataRecord<'_>| Ok(record))?;
    let MetadataRecord { scene_name, scene_extras, copyright, xmp } = records.pop().unwrap_or_default();
    if !records.is_empty() {
        return Err(malformed(sections::METADATA, "it has more than one record"));
    }
    (content.scene.name, content.scene.extras) = (scene_name.into(), scene_extras.into());
    content.metadata = Metadata { copyright: copyright.into(), xmp: xmp.into(), is_bundle: false };
    Ok(())
}

pub fn nodes<'a>(stored: &StoredSections<'a>, content: &mut SceneContent<'a>) -> Result<(), Fault> {
    let (scene, text) = (&mut content.scene, str::from_utf8(stored.bytes(sections::NODE_TEXT, 0)));
    scene.rows = stored.array(sections::NODES)?;
    scene.text = text.map_err(|error| malformed(sections::NODE_TEXT, error.to_string()))?.into();
    scene.render_objects = stored.array(sections::NODE_OBJECTS)?;
    scene.morph_weights = stored.array(sections::NODE_WEIGHTS)?;
    Ok(())
}

pub fn images<'a>(stored: &StoredSections<'a>, content: &mut SceneContent<'a>) -> Result<(), Fault> {
    images_as(sections::IMAGES, IMAGE_FORMATS, stored, content)
}

/// A format's code is its position in `formats`.
pub fn images_as<'a>(
    section: SectionType,
    formats: &[ImageFormat],
    stored: &StoredSections<'a>,
    content: &mut SceneContent<'a>,
) -> Result<(), Fault> {
    let mut texels = (0..=u32::MAX).map(|id| stored.bytes(sections::TEXELS, id));
    content.assets.images =
        stored.table(section, |record| image(record, formats, texels.next().unwrap_or_default()))?;
    Ok(())
}

pub fn meshes<'a>(stored: &StoredSections<'a>, content: &mut SceneContent<'a>) -> Result<(), Fault> {
    let [mut vertices, mut indices] = [sections::VERTICES, sections::INDICES].map(|section| stored.slices(section));
    content.assets.meshes = stored.table(sections::MESHES, |record| mesh(record, &mut vertices, &mut indices))?;
    Ok(())
}

pub fn skins<'a>(stored: &StoredSections<'a>, content: &mut SceneContent<'a>) -> Result<(), Fault> {
    let mut joints = stored.slices(sections::JOINTS);
    content.assets.skins = stored.table(sections::SKINS, |record| skin(record, &mut joints))?;
    Ok(())
}

pub fn curves<'a>(stored: &StoredSections<'a>, content: &mut SceneContent<'a>) -> Result<(), Fault> {
    let [times, mut values] = [sections::KEY_TIMES, sections::KEY_VALUES].map(|section| stored.slices(section));
    content.animations.curves = stored.table(sections::CURVES, |record| curve(record, &times, &mut values))?;
    Ok(())
}

/// Declares the decoders of the tables that refer to no array.
macro_rules! plain_tables {
    ($($part:ident.$table:ident = $section:ident, $item:expr;)+) => {$(
        pub fn $table<'a>(stored: &StoredSections<'a>, content: &mut SceneContent<'a>) -> Result<(), Fault> {
            content.$part.$table = stored.table(sections::$section, $item)?;
            Ok(())
        }
    )+};
}

plain_tables! {
    assets.textures = TEXTURES, texture;
    assets.materials = MATERIALS, material;
    assets.render_objects = RENDER_OBJECTS, render_object;
    assets.variants = VARIANTS, |name: &str| Ok(name.to_owned());
    assets.lights = LIGHTS, light;
    assets.cameras = CAMERAS, camera;
    assets.environments = ENVIRONMENTS, environment;
    animations.clips = CLIPS, clip;
}

fn image<'a>(record: ImageRecord<'_>, formats: &[ImageFormat], texels: &'a [u8]) -> Decoded<Image<'a>> {
    let [red, green, blue, alpha] = record.swizzle.map(from_code);
    let layout = ImageLayout {
        width: record.width,
        height: record.height,
        format: *formats
            .get(usize::from(record.format))
            .ok_or_else(|| format!("{} is not a known image format", record.format))?,
        shape: from_code(record.shape)?,
        mip_count: record.mip_count,
        swizzle: [red?, green?, blue?, alpha?],
    };
    Ok(Image::new(record.name, layout, texels))
}

fn texture(record: TextureRecord<'_>) -> Decoded<Texture> {
    let sampler = Sampler {
        magnify: from_code(record.magnify)?,
        minify: from_code(record.minify)?,
        mip: record.mip.map(from_code).transpose()?,
        wrap: [from_code(record.wrap[0])?, from_code(record.wrap[1])?],
    };
    Ok(Texture { name: record.name.into(), image: ImageId(record.image), sampler })
}

fn material(record: MaterialRecord<'_>) -> Decoded<Material> {
    if !record.parameters.is_sorted_by(|a, b| a.0 < b.0) || !record.textures.is_sorted_by(|a, b| a.slot < b.slot) {
        return Err("its parameters or textures are repeated or out of order".into());
    }
    let mut material = Material::new(record.name);
    material.extras = record.extras.into();
    material.shading = from_code(record.shading)?;
    material.alpha_mode = from_code(record.alpha_mode)?;
    material.double_sided = record.double_sided;
    for (code, value) in record.parameters {
        let parameter: Parameter = from_code(code)?;
        if value.len() != parameter.default_value().len() {
            return Err(format!("{} has {} components", parameter.name(), value.len()));
        }
        material.set(parameter, &value);
    }
    for TextureUseRecord { slot, texture, uv_set, offset, rotation, scale } in record.textures {
        let transform = UvTransform { offset, rotation, scale };
        material.set_texture(from_code(slot)?, Some(TextureUse { texture: TextureId(texture), uv_set, transform }));
    }
    Ok(material)
}

fn mesh<'a>(
    record: MeshRecord<'_>,
    vertices: &mut SliceReader<'a>,
    indices: &mut SliceReader<'a>,
) -> Decoded<Mesh<'a>> {
    let mut index_list = |slice| match record.index_bytes {
        2 => indices.take(slice).map(Indices::U16),
        4 => indices.take(slice).map(Indices::U32),
        other => Err(format!("an index cannot have {other} bytes")),
    };
    let uv_sets = record.uv_sets.iter().map(|set| match set.quantized {
        None => vertices.take(set.values).map(UvSet::Float),
        Some([offset, scale]) => vertices.take(set.values).map(|values| UvSet::Quantized { values, offset, scale }),
    });
    let targets = record.morph_targets.iter().map(|&(name, reach)| MorphTarget { name: name.into(), reach });
    Ok(Mesh {
        name: record.name.into(),
        topology: from_code(record.topology)?,
        uv_sets: uv_sets.collect::<Decoded<_>>()?,
        positions: vertices.take(record.positions)?,
        normals: vertices.take(record.normals)?,
        tangents: vertices.take(record.tangents)?,
        colors: vertices.take(record.colors)?,
        influences: vertices.take(record.influences)?,
        morphs: Morphs {
            targets: targets.collect(),
            starts: vertices.take(record.morph_starts)?,
            deltas: vertices.take(record.morph_deltas)?,
        },
        indices: index_list(record.indices)?,
        lods: record
            .lods
            .iter()
            .map(|&(slice, error)| Ok(Lod::new(index_list(slice)?, error)))
            .collect::<Decoded<_>>()?,
        bounds: Aabb { min: record.bounds[0], max: record.bounds[1] },
        joint_bounds: vertices.take(record.joint_bounds)?,
        hierarchy: None,
    })
}

fn render_object(record: RenderObjectRecord<'_>) -> Decoded<RenderObject> {
    Ok(RenderObject {
        name: record.name.into(),
        extras: record.extras.into(),
        model: None,
        mesh: MeshId(record.mesh),
        material: MaterialId(record.material),
        variants: record
            .variants
            .iter()
            .map(|&(variant, material)| (VariantId(variant), MaterialId(material)))
            .collect(),
    })
}

fn skin<'a>(record: SkinRecord<'_>, joints: &mut SliceReader<'a>) -> Decoded<Skin<'a>> {
    Ok(Skin::new(record.name, joints.take(record.joints)?, joints.take(record.joint_from_mesh)?))
}

fn light(record: LightRecord<'_>) -> Decoded<Light> {
    let kind = match record.kind {
        LightKindRecord::Directional => LightKind::Directional,
        LightKindRecord::Point => LightKind::Point,
        LightKindRecord::Spot { inner_angle, outer_angle } => LightKind::Spot { inner_angle, outer_angle },
    };
    Ok(Light { color: record.color, range: record.range, ..Light::new(record.name, kind, record.intensity) })
}

fn camera(record: CameraRecord<'_>) -> Decoded<Camera> {
    let projection = match record.projection {
        ProjectionRecord::Perspective { y_fov, aspect, near, far } => {
            Projection::Perspective { y_fov, aspect, near, far }
        }
        ProjectionRecord::Orthographic { half_width, half_height, near, far } => {
            Projection::Orthographic { half_width, half_height, near, far }
        }
    };
    Ok(Camera::new(record.name, projection))
}

fn environment(record: EnvironmentRecord<'_>) -> Decoded<Environment> {
    Ok(Environment {
        name: record.name.into(),
        diffuse: ImageId(record.diffuse),
        specular: ImageId(record.specular),
        sky: record.sky.map(ImageId),
        intensity: record.intensity,
        sun: None,
    })
}

/// Curves may share times: validation reads no more of them than the curve has values of its own.
fn curve<'a>(record: CurveRecord, times: &SliceReader<'a>, values: &mut SliceReader<'a>) -> Decoded<Curve<'a>> {
    Ok(Curve {
        interpolation: from_code(record.interpolation)?,
        components: record.components as usize,
        times: times.share(record.times)?,
        values: if record.snorm16 {
            CurveValues::Snorm16(values.take(record.values)?)
        } else {
            CurveValues::Float(values.take(record.values)?)
        },
    })
}

fn clip(record: ClipRecord<'_>) -> Decoded<Clip> {
    let bindings =
        record.bindings.into_iter().map(|(curve, to)| Ok(Binding { curve: CurveId(curve), target: target(to)? }));
    let bindings = bindings.collect::<Decoded<_>>()?;
    Ok(Clip { autoplay: record.autoplay, ..Clip::new(record.name, record.duration, bindings) })
}

fn target(record: TargetRecord) -> Decoded<Target> {
    Ok(match record {
        TargetRecord::Translation { node } => Target::Node(NodeId(node), NodeProperty::Translation),
        TargetRecord::Rotation { node } => Target::Node(NodeId(node), NodeProperty::Rotation),
        TargetRecord::Scale { node } => Target::Node(NodeId(node), NodeProperty::Scale),
        TargetRecord::MorphWeights { node } => Target::Node(NodeId(node), NodeProperty::MorphWeights),
        TargetRecord::MorphWeight { node, target } => Target::Node(NodeId(node), NodeProperty::MorphWeight(target)),
        TargetRecord::Visible { node } => Target::Node(NodeId(node), NodeProperty::Visible),
        TargetRecord::Material { material, parameter } => Target::Material(MaterialId(material), from_code(parameter)?),
        TargetRecord::UvTransform { material, slot, part } => {
            Target::UvTransform(MaterialId(material), from_code(slot)?, from_code(part)?)
        }
        TargetRecord::Light { light, property } => Target::Light(LightId(light), from_code(property)?),
        TargetRecord::Camera { camera, property } => Target::Camera(CameraId(camera), from_code(property)?),
    })
}
