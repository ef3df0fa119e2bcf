//! From the model to records. A function returns `None` for content that version 1 cannot hold.
//!
//! Each item is taken apart field by field, so that a field which the model gains cannot be left out in silence.

use std::collections::HashMap;

use bytemuck::cast_slice;

use super::codes::{Coded, IMAGE_FORMATS};
use super::records::*;
use crate::pack::payload::{Payload, SliceWriter, Unwritten};
use crate::pack::sections::{self, SectionType};
use crate::{
    Camera, Clip, Curve, CurveValues, Environment, ImageFormat, ImageLayout, Indices, Light, LightKind, Lod, Material,
    Mesh, Metadata, MorphTarget, Morphs, NodeId, NodeProperty, Projection, RenderObject, Sampler, Scene, Skin, Target,
    Texture, TextureUse, UvSet, UvTransform,
};

type Encoded<'a> = Option<Vec<Payload<'a>>>;

/// A table with one record for each item, and no arrays.
fn table<'a, Item, Record: serde::Serialize>(
    section: SectionType,
    items: &'a [Item],
    record: impl FnMut(&'a Item) -> Option<Record>,
) -> Encoded<'a> {
    Some(vec![Payload::table(section, &items.iter().map(record).collect::<Option<Vec<_>>>()?)])
}

pub fn metadata<'a>(unwritten: &Unwritten<'a>) -> Encoded<'a> {
    // Whether it is a bundle is stored with the models.
    let (scene, Metadata { copyright, xmp, is_bundle: _ }) = (&unwritten.content.scene, &unwritten.content.metadata);
    let record = MetadataRecord { scene_name: &scene.name, scene_extras: &scene.extras, copyright, xmp };
    Some(vec![Payload::table(sections::METADATA, &[record])])
}

pub fn nodes<'a>(unwritten: &Unwritten<'a>) -> Encoded<'a> {
    // The scene's own name and extras are stored with the metadata.
    let Scene { name: _, extras: _, rows, text, render_objects, morph_weights } = &unwritten.content.scene;
    Some(vec![
        Payload::array(sections::NODES, 0, rows),
        Payload::array(sections::NODE_TEXT, 0, text.as_bytes()),
        Payload::array(sections::NODE_OBJECTS, 0, render_objects),
        Payload::array(sections::NODE_WEIGHTS, 0, morph_weights),
    ])
}

pub fn images<'a>(unwritten: &Unwritten<'a>) -> Encoded<'a> {
    images_as(sections::IMAGES, IMAGE_FORMATS, unwritten)
}

/// A format's code is its position in `formats`.
pub fn images_as<'a>(section: SectionType, formats: &[ImageFormat], unwritten: &Unwritten<'a>) -> Encoded<'a> {
    table(section, unwritten.images, |(name, layout)| {
        let ImageLayout { width, height, format, shape, mip_count, swizzle } = *layout;
        let [red, green, blue, alpha] = swizzle.map(Coded::code);
        let format = formats.iter().position(|known| *known == format)? as u8;
        let (shape, swizzle) = (shape.code()?, [red?, green?, blue?, alpha?]);
        Some(ImageRecord { name, width, height, mip_count, format, shape, swizzle })
    })
}

pub fn textures<'a>(unwritten: &Unwritten<'a>) -> Encoded<'a> {
    table(sections::TEXTURES, &unwritten.content.assets.textures, |Texture { name, image, sampler }| {
        let Sampler { magnify, minify, mip, wrap: [wrap_u, wrap_v] } = *sampler;
        Some(TextureRecord {
            name,
            image: image.0,
            magnify: magnify.code()?,
            minify: minify.code()?,
            mip: if let Some(filter) = mip { Some(filter.code()?) } else { None },
            wrap: [wrap_u.code()?, wrap_v.code()?],
        })
    })
}

pub fn materials<'a>(unwritten: &Unwritten<'a>) -> Encoded<'a> {
    table(sections::MATERIALS, &unwritten.content.assets.materials, |material| {
        let Material { name, extras, shading, alpha_mode, double_sided, values: _, textures } = material;
        let parameters =
            material.changed_parameters().map(|(parameter, value)| Some((parameter.code()?, value.to_vec())));
        let textures = textures.iter().map(|&(slot, TextureUse { texture, uv_set, transform })| {
            let UvTransform { offset, rotation, scale } = transform;
            Some(TextureUseRecord { slot: slot.code()?, texture: texture.0, uv_set, offset, rotation, scale })
        });
        Some(MaterialRecord {
            name,
            extras,
            shading: shading.code()?,
            alpha_mode: alpha_mode.code()?,
            double_sided: *double_sided,
            parameters: parameters.collect::<Option<_>>()?,
            textures: textures.collect::<Option<_>>()?,
        })
    })
}

pub fn meshes<'a>(unwritten: &Unwritten<'a>) -> Encoded<'a> {
    let (mut vertices, mut indices) = (SliceWriter::default(), SliceWriter::default());
    let mut payloads =
        table(sections::MESHES, &unwritten.content.assets.meshes, |item| mesh(item, &mut vertices, &mut indices))?;
    payloads.extend([vertices.finish(sections::VERTICES), indices.finish(sections::INDICES)]);
    Some(payloads)
}

fn mesh<'a>(
    mesh: &'a Mesh<'_>,
    vertex_data: &mut SliceWriter<'a>,
    index_data: &mut SliceWriter<'a>,
) -> Option<MeshRecord<'a>> {
    let Mesh {
        name,
        topology,
        positions,
        normals,
        tangents,
        uv_sets,
        colors,
        influences,
        morphs: Morphs { targets, starts, deltas },
        indices,
        lods,
        bounds,
        joint_bounds,
        // It has sections of its own.
        hierarchy: _,
    } = mesh;
    let quantization = |set: &UvSet<'_>| match *set {
        UvSet::Float(_) => None,
        UvSet::Quantized { offset, scale, values: _ } => Some([offset, scale]),
    };
    Some(MeshRecord {
        name,
        topology: topology.code()?,
        bounds: [bounds.min, bounds.max],
        positions: vertex_data.add(positions),
        normals: vertex_data.add(normals),
        tangents: vertex_data.add(tangents),
        uv_sets: (uv_sets.iter())
            .map(|set| UvSetRecord { values: vertex_data.add(set.as_bytes()), quantized: quantization(set) })
            .collect(),
        colors: vertex_data.add(colors),
        influences: vertex_data.add(influences),
        joint_bounds: vertex_data.add(joint_bounds),
        morph_targets: targets.iter().map(|MorphTarget { name, reach }| (name.as_str(), *reach)).collect(),
        morph_starts: vertex_data.add(starts),
        morph_deltas: vertex_data.add(deltas),
        index_bytes: match indices {
            Indices::U16(_) => 2,
            Indices::U32(_) => 4,
        },
        indices: index_data.add(indices.as_bytes()),
        lods: lods.iter().map(|Lod { indices, error }| (index_data.add(indices.as_bytes()), *error)).collect(),
    })
}

pub fn render_objects<'a>(unwritten: &Unwritten<'a>) -> Encoded<'a> {
    table(sections::RENDER_OBJECTS, &unwritten.content.assets.render_objects, |object| {
        // Its model has a section of its own.
        let RenderObject { name, extras, mesh, material, variants, model: _ } = object;
        let variants = variants.iter().map(|(variant, material)| (variant.0, material.0)).collect();
        Some(RenderObjectRecord { name, extras, mesh: mesh.0, material: material.0, variants })
    })
}

pub fn variants<'a>(unwritten: &Unwritten<'a>) -> Encoded<'a> {
    table(sections::VARIANTS, &unwritten.content.assets.variants, Some)
}

pub fn skins<'a>(unwritten: &Unwritten<'a>) -> Encoded<'a> {
    let mut data = SliceWriter::default();
    let mut payloads = table(sections::SKINS, &unwritten.content.assets.skins, |skin| {
        let Skin { name, joints, joint_from_mesh } = skin;
        Some(SkinRecord { name, joints: data.add(joints), joint_from_mesh: data.add(joint_from_mesh) })
    })?;
    payloads.push(data.finish(sections::JOINTS));
    Some(payloads)
}

pub fn lights<'a>(unwritten: &Unwritten<'a>) -> Encoded<'a> {
    table(
        sections::LIGHTS,
        &unwritten.content.assets.lights,
        |&Light { ref name, kind, color, intensity, range, casts_shadows: _ }| {
            let kind = match kind {
                LightKind::Directional => LightKindRecord::Directional,
                LightKind::Point => LightKindRecord::Point,
                LightKind::Spot { inner_angle, outer_angle } => LightKindRecord::Spot { inner_angle, outer_angle },
            };
            Some(LightRecord { name, kind, color, intensity, range })
        },
    )
}

pub fn cameras<'a>(unwritten: &Unwritten<'a>) -> Encoded<'a> {
    table(sections::CAMERAS, &unwritten.content.assets.cameras, |Camera { name, projection }| {
        let projection = match *projection {
            Projection::Perspective { y_fov, aspect, near, far } => {
                ProjectionRecord::Perspective { y_fov, aspect, near, far }
            }
            Projection::Orthographic { half_width, half_height, near, far } => {
                ProjectionRecord::Orthographic { half_width, half_height, near, far }
            }
        };
        Some(CameraRecord { name, projection })
    })
}

pub fn environments<'a>(unwritten: &Unwritten<'a>) -> Encoded<'a> {
    table(sections::ENVIRONMENTS, &unwritten.content.assets.environments, |environment| {
        let &Environment { ref name, diffuse, specular, sky, intensity, sun: _ } = environment;
        Some(EnvironmentRecord { name, diffuse: diffuse.0, specular: specular.0, sky: sky.map(|id| id.0), intensity })
    })
}

/// Curves that have the same key times share one copy of them.
pub fn curves<'a>(unwritten: &Unwritten<'a>) -> Encoded<'a> {
    let (mut time_data, mut value_data) = (SliceWriter::default(), SliceWriter::default());
    let mut stored_times: HashMap<&[u8], _> = HashMap::new();
    let mut payloads = table(sections::CURVES, &unwritten.content.animations.curves, |curve| {
        let Curve { interpolation, components, times, values } = curve;
        Some(CurveRecord {
            interpolation: interpolation.code()?,
            snorm16: match values {
                CurveValues::Float(_) => false,
                CurveValues::Snorm16(_) => true,
            },
            components: *components as u32,
            times: *stored_times.entry(cast_slice(times)).or_insert_with(|| time_data.add(times)),
            values: value_data.add(values.as_bytes()),
        })
    })?;
    payloads.extend([time_data.finish(sections::KEY_TIMES), value_data.finish(sections::KEY_VALUES)]);
    Some(payloads)
}

pub fn clips<'a>(unwritten: &Unwritten<'a>) -> Encoded<'a> {
    table(
        sections::CLIPS,
        &unwritten.content.animations.clips,
        |Clip { name, duration, autoplay, bindings, speed: _, phase: _, markers: _, root_motion: _ }| {
            let bindings = bindings.iter().map(|binding| Some((binding.curve.0, target(binding.target)?)));
            Some(ClipRecord {
                name,
                duration: *duration,
                autoplay: *autoplay,
                bindings: bindings.collect::<Option<_>>()?,
            })
        },
    )
}

fn target(target: Target) -> Option<TargetRecord> {
    Some(match target {
        Target::Node(NodeId(node), property) => match property {
            NodeProperty::Translation => TargetRecord::Translation { node },
            NodeProperty::Rotation => TargetRecord::Rotation { node },
            NodeProperty::Scale => TargetRecord::Scale { node },
            NodeProperty::MorphWeights => TargetRecord::MorphWeights { node },
            NodeProperty::MorphWeight(target) => TargetRecord::MorphWeight { node, target },
            NodeProperty::Visible => TargetRecord::Visible { node },
        },
        Target::Material(id, parameter) => TargetRecord::Material { material: id.0, parameter: parameter.code()? },
        Target::UvTransform(id, slot, part) => {
            TargetRecord::UvTransform { material: id.0, slot: slot.code()?, part: part.code()? }
        }
        Target::Light(id, property) => TargetRecord::Light { light: id.0, property: property.code()? },
        Target::Camera(id, property) => TargetRecord::Camera { camera: id.0, property: property.code()? },
    })
}
