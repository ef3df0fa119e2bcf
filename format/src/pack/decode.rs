//! From records to the model. Only structure is checked here; meaning is validation's job.

use std::borrow::Cow;

use bytemuck::Pod;

use super::records::*;
use crate::model::Coded;
use crate::*;

/// The cause alone; the reader adds the place.
pub type Decoded<T> = Result<T, String>;

/// An array section that records take slices of.
pub struct Stream<'a> {
    bytes: &'a [u8],
    /// Slices may not add up to more than the section, or a small file could ask for endless checking.
    unclaimed: u64,
}

impl<'a> Stream<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, unclaimed: bytes.len() as u64 }
    }

    fn take<T: Pod>(&mut self, slice: Slice) -> Decoded<Cow<'a, [T]>> {
        let items = self.share(slice)?;
        let unclaimed = self.unclaimed.checked_sub(slice.byte_len);
        self.unclaimed = unclaimed.ok_or("the slices so far add up to more than the section that they lie in")?;
        Ok(items)
    }

    fn share<T: Pod>(&self, Slice { offset, byte_len }: Slice) -> Decoded<Cow<'a, [T]>> {
        let end = offset.checked_add(byte_len).filter(|&end| end <= self.bytes.len() as u64);
        let end = end.ok_or_else(|| format!("{byte_len} bytes at {offset} lie outside their section"))?;
        if !offset.is_multiple_of(SLICE_ALIGNMENT) {
            return Err(format!("the data at {offset} is misaligned"));
        }
        array(&self.bytes[offset as usize..end as usize])
    }
}

pub fn array<T: Pod>(bytes: &[u8]) -> Decoded<Cow<'_, [T]>> {
    if bytes.is_empty() {
        return Ok(Cow::default());
    }
    let ragged = |_| format!("{} bytes are not a whole number of {}-byte elements", bytes.len(), size_of::<T>());
    bytemuck::try_cast_slice(bytes).map(Cow::Borrowed).map_err(ragged)
}

fn coded<T: Coded>(code: u8) -> Decoded<T> {
    T::from_code(code).ok_or_else(|| format!("{code} is not a known {}", T::KIND))
}

pub fn image<'a>(record: ImageRecord<'_>, texels: &'a [u8]) -> Decoded<Image<'a>> {
    let [red, green, blue, alpha] = record.swizzle.map(coded);
    let layout = ImageLayout {
        width: record.width,
        height: record.height,
        format: coded(record.format)?,
        shape: coded(record.shape)?,
        mip_count: record.mip_count,
        swizzle: [red?, green?, blue?, alpha?],
    };
    Ok(Image::new(record.name, layout, texels))
}

pub fn texture(record: TextureRecord<'_>) -> Decoded<Texture> {
    let sampler = Sampler {
        magnify: coded(record.magnify)?,
        minify: coded(record.minify)?,
        mip: record.mip.map(coded).transpose()?,
        wrap: [coded(record.wrap[0])?, coded(record.wrap[1])?],
    };
    Ok(Texture { name: record.name.into(), image: ImageId(record.image), sampler })
}

pub fn material(record: MaterialRecord<'_>) -> Decoded<Material> {
    if !record.parameters.is_sorted_by(|a, b| a.0 < b.0) || !record.textures.is_sorted_by(|a, b| a.slot < b.slot) {
        return Err("its parameters or textures are repeated or out of order".into());
    }
    let mut material = Material::new(record.name);
    material.extras = record.extras.into();
    material.shading = coded(record.shading)?;
    material.alpha_mode = coded(record.alpha_mode)?;
    material.double_sided = record.double_sided;
    for (code, value) in record.parameters {
        let parameter: Parameter = coded(code)?;
        if value.len() != parameter.default_value().len() {
            return Err(format!("{} has {} components", parameter.name(), value.len()));
        }
        material.set(parameter, &value);
    }
    for TextureUseRecord { slot, texture, uv_set, offset, rotation, scale } in record.textures {
        let transform = UvTransform { offset, rotation, scale };
        material.set_texture(coded(slot)?, Some(TextureUse { texture: TextureId(texture), uv_set, transform }));
    }
    Ok(material)
}

pub fn mesh<'a>(record: MeshRecord<'_>, vertices: &mut Stream<'a>, indices: &mut Stream<'a>) -> Decoded<Mesh<'a>> {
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
        topology: coded(record.topology)?,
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
    })
}

pub fn render_object(record: RenderObjectRecord<'_>) -> Decoded<RenderObject> {
    Ok(RenderObject {
        name: record.name.into(),
        extras: record.extras.into(),
        mesh: MeshId(record.mesh),
        material: MaterialId(record.material),
        variants: record
            .variants
            .iter()
            .map(|&(variant, material)| (VariantId(variant), MaterialId(material)))
            .collect(),
    })
}

pub fn skin<'a>(record: SkinRecord<'_>, joints: &mut Stream<'a>) -> Decoded<Skin<'a>> {
    Ok(Skin::new(record.name, joints.take(record.joints)?, joints.take(record.joint_from_mesh)?))
}

pub fn light(record: LightRecord<'_>) -> Decoded<Light> {
    let kind = match record.kind {
        LightKindRecord::Directional => LightKind::Directional,
        LightKindRecord::Point => LightKind::Point,
        LightKindRecord::Spot { inner_angle, outer_angle } => LightKind::Spot { inner_angle, outer_angle },
    };
    Ok(Light { name: record.name.into(), kind, color: record.color, intensity: record.intensity, range: record.range })
}

pub fn camera(record: CameraRecord<'_>) -> Decoded<Camera> {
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

pub fn environment(record: EnvironmentRecord<'_>) -> Decoded<Environment> {
    Ok(Environment {
        name: record.name.into(),
        diffuse: ImageId(record.diffuse),
        specular: ImageId(record.specular),
        sky: record.sky.map(ImageId),
        intensity: record.intensity,
    })
}

/// Curves may share times: validation reads no more of them than the curve has values of its own.
pub fn curve<'a>(record: CurveRecord, times: &Stream<'a>, values: &mut Stream<'a>) -> Decoded<Curve<'a>> {
    Ok(Curve {
        interpolation: coded(record.interpolation)?,
        components: record.components as usize,
        times: times.share(record.times)?,
        values: if record.snorm16 {
            CurveValues::Snorm16(values.take(record.values)?)
        } else {
            CurveValues::Float(values.take(record.values)?)
        },
    })
}

pub fn clip(record: ClipRecord<'_>) -> Decoded<Clip> {
    let bindings =
        record.bindings.into_iter().map(|(curve, to)| Ok(Binding { curve: CurveId(curve), target: target(to)? }));
    let bindings = bindings.collect::<Decoded<_>>()?;
    Ok(Clip { name: record.name.into(), duration: record.duration, autoplay: record.autoplay, bindings })
}

fn target(record: TargetRecord) -> Decoded<Target> {
    Ok(match record {
        TargetRecord::Translation { node } => Target::Node(NodeId(node), NodeProperty::Translation),
        TargetRecord::Rotation { node } => Target::Node(NodeId(node), NodeProperty::Rotation),
        TargetRecord::Scale { node } => Target::Node(NodeId(node), NodeProperty::Scale),
        TargetRecord::MorphWeights { node } => Target::Node(NodeId(node), NodeProperty::MorphWeights),
        TargetRecord::MorphWeight { node, target } => Target::Node(NodeId(node), NodeProperty::MorphWeight(target)),
        TargetRecord::Visible { node } => Target::Node(NodeId(node), NodeProperty::Visible),
        TargetRecord::Material { material, parameter } => Target::Material(MaterialId(material), coded(parameter)?),
        TargetRecord::UvTransform { material, slot, part } => {
            Target::UvTransform(MaterialId(material), coded(slot)?, coded(part)?)
        }
        TargetRecord::Light { light, property } => Target::Light(LightId(light), coded(property)?),
        TargetRecord::Camera { camera, property } => Target::Camera(CameraId(camera), coded(property)?),
    })
}
