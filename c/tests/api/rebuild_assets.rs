//! Builds a pack's images, materials and meshes again from what the C API says of them.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use bytemuck::cast;
use firepack::*;
use firepack_c::*;

use crate::client::{Handle, array, flag, get, id, named, optional, text};

pub fn image(from: firepack_image, level: impl Fn(usize) -> firepack_level) -> Image<'static> {
    let mut layout = ImageLayout::new(from.width, from.height, named(ImageFormat::ALL, from.format));
    (layout.shape, layout.mip_count) = (named(ImageShape::ALL, from.shape), from.level_count as u32);
    layout.swizzle = from.swizzle.map(|channel| named(Channel::ALL, channel));
    let format = layout.format;
    assert_eq!((text(from.format_name), flag(from.is_srgb)), (format.name().into(), format.is_srgb()));
    assert_eq!([from.block_side, from.block_bytes], [format.block_side(), format.block_bytes()]);
    assert_eq!(from.face_count, layout.shape.faces());
    for (index, wanted) in layout.levels().enumerate() {
        let level = level(index);
        assert_eq!((level.width, level.height, level.byte_count), (wanted.width, wanted.height, wanted.bytes.len()));
        assert_eq!(level.texels, from.texels.wrapping_add(wanted.bytes.start));
        assert_eq!(level.face_bytes * from.face_count as usize, level.byte_count);
        assert_eq!(level.row_bytes * level.height.div_ceil(from.block_side) as usize, level.face_bytes);
    }
    Image::new(text(from.name), layout, array(from.texels, from.byte_count))
}

pub fn texture(pack: &Handle, index: usize) -> Texture {
    let from = get!(firepack_get_texture(pack, index));
    let mut texture = Texture::new(ImageId(from.image));
    texture.name = text(from.name);
    texture.sampler.magnify = named(Filter::ALL, from.mag_filter);
    texture.sampler.minify = named(Filter::ALL, from.min_filter);
    texture.sampler.mip = flag(from.uses_mips).then(|| named(Filter::ALL, from.mip_filter));
    texture.sampler.wrap = [from.wrap_u, from.wrap_v].map(|wrap| named(Wrap::ALL, wrap));
    texture
}

/// A number as C passes it for an enum.
fn code<Code>(number: u32) -> MaybeUninit<Code> {
    // SAFETY: each enum has four bytes, and a `MaybeUninit` may hold any.
    unsafe { std::mem::transmute_copy(&number) }
}

pub fn material(pack: &Handle, index: usize) -> Material {
    let from = get!(firepack_get_material(pack, index));
    let mut material = Material::new(text(from.name));
    (material.extras, material.double_sided) = (text(from.extras), flag(from.double_sided));
    material.shading = named(Shading::ALL, from.shading);
    material.alpha_mode = named(AlphaMode::ALL, from.alpha_mode);
    for number in 0..FIREPACK_PARAMETER_COUNT {
        let value = get!(firepack_get_parameter(pack, index, code(number)));
        let parameter = *Parameter::ALL.iter().find(|it| it.name() == text(value.name)).unwrap();
        assert_eq!(value.component_count as usize, parameter.default_value().len());
        material.set(parameter, &value.value);
        assert_eq!(flag(value.is_default), material.changed_parameters().all(|(changed, _)| changed != parameter));
    }
    for number in 0..FIREPACK_SLOT_COUNT {
        let used = get!(firepack_get_texture_use(pack, index, code(number)));
        let slot = *TextureSlot::ALL.iter().find(|it| it.name() == text(used.name)).unwrap();
        let mut texture = TextureUse::new(TextureId(used.texture));
        texture.uv_set = used.uv_set as u8;
        texture.transform = UvTransform { offset: used.offset, rotation: used.rotation, scale: used.scale };
        assert_eq!(used.rows, texture.transform.rows());
        material.set_texture(slot, id(used.texture).map(|_| texture));
    }
    assert_eq!(from.uv_sets, material.uv_sets().iter().map(|set| 1 << set).sum::<u32>());
    material
}

fn indices(start: *const c_void, count: usize, size: u32) -> Indices<'static> {
    match size {
        2 => Indices::U16(array(start, count).into()),
        4 => Indices::U32(array(start, count).into()),
        _ => panic!("an index has {size} bytes"),
    }
}

pub fn mesh(pack: &Handle, index: usize) -> Mesh<'static> {
    let from = get!(firepack_get_mesh(pack, index));
    let vertices = from.vertex_count;
    let mut mesh = Mesh::new(text(from.name), array(from.positions, vertices), Vec::new());
    (mesh.topology, mesh.bounds) = (named(Topology::ALL, from.topology), cast(from.bounds));
    mesh.indices = indices(from.indices, from.index_count, from.index_size);
    mesh.normals = optional(from.normals, vertices).into();
    mesh.tangents = optional(from.tangents, vertices).into();
    mesh.colors = optional(from.colors, vertices).into();
    mesh.influences = array(from.influences, vertices * from.influence_set_count).into();
    mesh.joint_bounds = array(from.joint_bounds, from.joint_bounds_count).into();
    for set in (0..from.uv_set_count).map(|set| get!(firepack_get_uv_set(pack, index, set))) {
        assert_ne!(set.floats.is_null(), set.quantized.is_null());
        mesh.uv_sets.push(match set.floats.is_null() {
            true => {
                UvSet::Quantized { values: array(set.quantized, vertices).into(), offset: set.offset, scale: set.scale }
            }
            false => UvSet::Float(array(set.floats, vertices).into()),
        });
    }
    mesh.morphs.starts = optional(from.morph_starts, vertices + 1).into();
    mesh.morphs.deltas = array(from.morph_deltas, from.morph_delta_count).into();
    for target in (0..from.morph_target_count).map(|target| get!(firepack_get_morph_target(pack, index, target))) {
        mesh.morphs.targets.push_mut(MorphTarget::new(text(target.name))).reach = target.reach;
    }

    let mut first_index = 0;
    for lod in (0..from.lod_count).map(|lod| get!(firepack_get_lod(pack, index, lod))) {
        assert_eq!(lod.first_index, first_index);
        first_index += lod.index_count;
        mesh.lods.push(Lod::new(indices(lod.indices, lod.index_count, lod.index_size), lod.error));
    }
    let further = mesh.lods.split_off(from.lod_count - from.cluster_lod_count);
    assert_eq!(mesh.lods.remove(0), Lod::new(mesh.indices.clone(), 0.0));
    if from.cluster_count > 0 {
        mesh.set_hierarchy(array(from.clusters, from.cluster_count), further);
    }
    mesh
}
