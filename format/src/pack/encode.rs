//! From the model to records.

use bytemuck::{Pod, cast_slice};

use super::records::*;
use crate::{
    Camera, Clip, Curve, CurveValues, Environment, ImageLayout, Indices, Light, LightKind, Material, Mesh,
    NodeProperty, Projection, RenderObject, Skin, Target, Texture, UvSet,
};

/// An array section in the making. It borrows its parts, so that writing copies no vertex.
#[derive(Default)]
pub struct Stream<'a> {
    pub parts: Vec<&'a [u8]>,
    byte_len: u64,
}

impl<'a> Stream<'a> {
    pub fn add<T: Pod>(&mut self, items: &'a [T]) -> Slice {
        if items.is_empty() {
            return Slice::default();
        }
        let slice =
            Slice { offset: self.byte_len.next_multiple_of(SLICE_ALIGNMENT), byte_len: size_of_val(items) as u64 };
        self.parts.push(&[0; SLICE_ALIGNMENT as usize][..(slice.offset - self.byte_len) as usize]);
        self.parts.push(cast_slice(items));
        self.byte_len = slice.offset + slice.byte_len;
        slice
    }
}

pub fn image<'a>(name: &'a str, layout: &ImageLayout) -> ImageRecord<'a> {
    ImageRecord {
        name,
        width: layout.width,
        height: layout.height,
        mip_count: layout.mip_count,
        format: layout.format as u8,
        shape: layout.shape as u8,
        swizzle: layout.swizzle.map(|channel| channel as u8),
    }
}

pub fn texture(texture: &Texture) -> TextureRecord<'_> {
    TextureRecord {
        name: &texture.name,
        image: texture.image.0,
        magnify: texture.sampler.magnify as u8,
        minify: texture.sampler.minify as u8,
        mip: texture.sampler.mip.map(|filter| filter as u8),
        wrap: texture.sampler.wrap.map(|wrap| wrap as u8),
    }
}

pub fn material(material: &Material) -> MaterialRecord<'_> {
    let textures = material.textures().map(|(slot, texture)| TextureUseRecord {
        slot: slot as u8,
        texture: texture.texture.0,
        uv_set: texture.uv_set,
        offset: texture.transform.offset,
        rotation: texture.transform.rotation,
        scale: texture.transform.scale,
    });
    MaterialRecord {
        name: &material.name,
        extras: &material.extras,
        shading: material.shading as u8,
        alpha_mode: material.alpha_mode as u8,
        double_sided: material.double_sided,
        parameters: material.changed_parameters().map(|(parameter, value)| (parameter as u8, value.to_vec())).collect(),
        textures: textures.collect(),
    }
}

pub fn mesh<'a>(mesh: &'a Mesh<'_>, vertices: &mut Stream<'a>, indices: &mut Stream<'a>) -> MeshRecord<'a> {
    let quantization = |set: &UvSet<'_>| match *set {
        UvSet::Float(_) => None,
        UvSet::Quantized { offset, scale, .. } => Some([offset, scale]),
    };
    MeshRecord {
        name: &mesh.name,
        topology: mesh.topology as u8,
        bounds: [mesh.bounds.min, mesh.bounds.max],
        positions: vertices.add(&mesh.positions),
        normals: vertices.add(&mesh.normals),
        tangents: vertices.add(&mesh.tangents),
        uv_sets: (mesh.uv_sets.iter())
            .map(|set| UvSetRecord { values: vertices.add(set.as_bytes()), quantized: quantization(set) })
            .collect(),
        colors: vertices.add(&mesh.colors),
        influences: vertices.add(&mesh.influences),
        joint_bounds: vertices.add(&mesh.joint_bounds),
        morph_targets: mesh.morphs.targets.iter().map(|target| (target.name.as_str(), target.reach)).collect(),
        morph_starts: vertices.add(&mesh.morphs.starts),
        morph_deltas: vertices.add(&mesh.morphs.deltas),
        index_bytes: if matches!(mesh.indices, Indices::U16(_)) { 2 } else { 4 },
        indices: indices.add(mesh.indices.as_bytes()),
        lods: mesh.lods.iter().map(|lod| (indices.add(lod.indices.as_bytes()), lod.error)).collect(),
    }
}

pub fn render_object(object: &RenderObject) -> RenderObjectRecord<'_> {
    RenderObjectRecord {
        name: &object.name,
        extras: &object.extras,
        mesh: object.mesh.0,
        material: object.material.0,
        variants: object.variants.iter().map(|(variant, material)| (variant.0, material.0)).collect(),
    }
}

pub fn skin<'a>(skin: &'a Skin<'_>, joints: &mut Stream<'a>) -> SkinRecord<'a> {
    SkinRecord {
        name: &skin.name,
        joints: joints.add(&skin.joints),
        joint_from_mesh: joints.add(&skin.joint_from_mesh),
    }
}

pub fn light(light: &Light) -> LightRecord<'_> {
    let kind = match light.kind {
        LightKind::Directional => LightKindRecord::Directional,
        LightKind::Point => LightKindRecord::Point,
        LightKind::Spot { inner_angle, outer_angle } => LightKindRecord::Spot { inner_angle, outer_angle },
    };
    LightRecord { name: &light.name, kind, color: light.color, intensity: light.intensity, range: light.range }
}

pub fn camera(camera: &Camera) -> CameraRecord<'_> {
    let projection = match camera.projection {
        Projection::Perspective { y_fov, aspect, near, far } => {
            ProjectionRecord::Perspective { y_fov, aspect, near, far }
        }
        Projection::Orthographic { half_width, half_height, near, far } => {
            ProjectionRecord::Orthographic { half_width, half_height, near, far }
        }
    };
    CameraRecord { name: &camera.name, projection }
}

pub fn environment(environment: &Environment) -> EnvironmentRecord<'_> {
    EnvironmentRecord {
        name: &environment.name,
        diffuse: environment.diffuse.0,
        specular: environment.specular.0,
        sky: environment.sky.map(|image| image.0),
        intensity: environment.intensity,
    }
}

pub fn curve<'a>(curve: &'a Curve<'_>, times: Slice, values: &mut Stream<'a>) -> CurveRecord {
    CurveRecord {
        interpolation: curve.interpolation as u8,
        snorm16: matches!(curve.values, CurveValues::Snorm16(_)),
        components: curve.components as u32,
        times,
        values: values.add(curve.values.as_bytes()),
    }
}

pub fn clip(clip: &Clip) -> ClipRecord<'_> {
    let bindings = clip.bindings.iter().map(|binding| (binding.curve.0, target(binding.target))).collect();
    ClipRecord { name: &clip.name, duration: clip.duration, autoplay: clip.autoplay, bindings }
}

fn target(target: Target) -> TargetRecord {
    match target {
        Target::Node(crate::NodeId(node), property) => match property {
            NodeProperty::Translation => TargetRecord::Translation { node },
            NodeProperty::Rotation => TargetRecord::Rotation { node },
            NodeProperty::Scale => TargetRecord::Scale { node },
            NodeProperty::MorphWeights => TargetRecord::MorphWeights { node },
            NodeProperty::MorphWeight(target) => TargetRecord::MorphWeight { node, target },
            NodeProperty::Visible => TargetRecord::Visible { node },
        },
        Target::Material(id, parameter) => TargetRecord::Material { material: id.0, parameter: parameter as u8 },
        Target::UvTransform(id, slot, part) => {
            TargetRecord::UvTransform { material: id.0, slot: slot as u8, part: part as u8 }
        }
        Target::Light(id, property) => TargetRecord::Light { light: id.0, property: property as u8 },
        Target::Camera(id, property) => TargetRecord::Camera { camera: id.0, property: property as u8 },
    }
}
