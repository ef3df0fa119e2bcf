//! What materials use each image for, which decides how it is filtered and stored.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use firepack::{
    AlphaMode, Filter, ImageId, Material, MaterialId, Parameter, SceneContent, Target, TextureId, TextureSlot,
    TextureUse,
};

use crate::TextureRole;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct Channels: u8 {
        const RED = 1;
        const GREEN = 2;
        const BLUE = 4;
        const ALPHA = 8;
    }
}

impl Channels {
    /// The channels in the order in which a texel has them.
    pub const ALL_FOUR: [Self; 4] = [Self::RED, Self::GREEN, Self::BLUE, Self::ALPHA];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    /// An sRGB colour.
    Color(Alpha),
    Normal,
    /// Linear numbers in these channels.
    Data(Channels),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Alpha {
    Unread,
    /// Alpha is read, and the colour can be seen whatever it is.
    Plain,
    /// Alpha is opacity.
    Blended,
    /// A texel is drawn if its alpha is at least this.
    Tested(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Usage {
    pub role: Role,
    /// Whether a sampler shows single texels as squares, as pixel art wants.
    pub pixelated: bool,
}

impl Usage {
    /// The usage in the role that a setting asks for. What materials say of its channels stays, where it can.
    pub fn in_role(self, asked: Option<TextureRole>) -> Self {
        let role = match (asked, self.role) {
            (None, role) | (Some(TextureRole::Color), role @ Role::Color(_)) => role,
            (Some(TextureRole::Data), role @ Role::Data(_)) => role,
            (Some(TextureRole::Color), _) => Role::Color(Alpha::Plain),
            (Some(TextureRole::Normal), _) => Role::Normal,
            (Some(TextureRole::Data), _) => Role::Data(Channels::all()),
        };
        Self { role, ..self }
    }
}

fn role_in(slot: TextureSlot, material: &Material, has_moving_cutoff: bool) -> Role {
    use TextureSlot::*;
    match slot {
        BaseColor => Role::Color(match material.alpha_mode {
            AlphaMode::Opaque => Alpha::Unread,
            AlphaMode::Mask if !has_moving_cutoff => {
                let least = material.get(Parameter::AlphaCutoff)[0] / material.get(Parameter::BaseColor)[3] * 255.0;
                if least > 0.0 && least <= 255.0 { Alpha::Tested(least.ceil() as u8) } else { Alpha::Plain }
            }
            AlphaMode::Blend => Alpha::Blended,
            _ => Alpha::Plain,
        }),
        Emissive | SpecularColor | SheenColor | DiffuseTransmissionColor => Role::Color(Alpha::Unread),
        SpecularGlossiness => Role::Color(Alpha::Plain),
        Normal | ClearcoatNormal => Role::Normal,
        MetallicRoughness => Role::Data(Channels::GREEN | Channels::BLUE),
        Occlusion | Clearcoat | Iridescence | Transmission => Role::Data(Channels::RED),
        ClearcoatRoughness | IridescenceThickness | Thickness => Role::Data(Channels::GREEN),
        Specular | SheenRoughness | DiffuseTransmission => Role::Data(Channels::ALPHA),
        Anisotropy => Role::Data(Channels::RED | Channels::GREEN | Channels::BLUE),
        _ => Role::Data(Channels::all()),
    }
}

/// The role that serves `wanted` and as many as it can of `all` that are asked of the same image.
fn widen(wanted: Role, all: &BTreeSet<Role>) -> Role {
    let data = all
        .iter()
        .fold(Channels::empty(), |union, role| if let Role::Data(channels) = *role { union | channels } else { union });
    // Alpha is linear in an sRGB image too, so numbers that are only there ride with the colour.
    let data_rides = data == Channels::ALPHA
        && (all.contains(&Role::Color(Alpha::Unread)) || all.contains(&Role::Color(Alpha::Plain)));
    match wanted {
        Role::Data(_) | Role::Color(Alpha::Unread) if data_rides => Role::Color(Alpha::Plain),
        Role::Data(_) => Role::Data(data),
        // The other roles with alpha change the colour under it, which this one shows.
        Role::Color(Alpha::Unread) if all.contains(&Role::Color(Alpha::Plain)) => Role::Color(Alpha::Plain),
        Role::Color(_) | Role::Normal => wanted,
    }
}

/// Lists the images to cook, each as a source and a usage, and rewrites the textures so that each has one usage and
/// names a place in that list. `canonical` gives for each image the first one with the same bytes.
pub fn split_by_role(content: &mut SceneContent<'_>, canonical: &[usize]) -> Vec<(usize, Usage)> {
    let bindings = content.animations.clips.iter().flat_map(|clip| &clip.bindings);
    let moving_cutoffs: HashSet<MaterialId> = bindings
        .filter_map(|binding| match binding.target {
            Target::Material(material, Parameter::AlphaCutoff | Parameter::BaseColor) => Some(material),
            _ => None,
        })
        .collect();
    let assets = &mut content.assets;
    let old_textures = std::mem::take(&mut assets.textures);
    let source_of = |texture: TextureId| canonical[old_textures[texture.index()].image.index()];
    let reads_alike = |one: &TextureUse, other: &TextureUse| {
        let place = |used: &TextureUse| {
            (source_of(used.texture), old_textures[used.texture.index()].sampler.wrap, used.uv_set, used.transform)
        };
        place(one) == place(other)
    };

    // There is one use for each filled slot of each material, in order.
    let mut uses: Vec<(TextureId, Role)> = Vec::new();
    let mut asked = vec![BTreeSet::new(); canonical.len()];
    let mut pixelated = vec![false; canonical.len()];
    for (index, material) in assets.materials.iter().enumerate() {
        let (is_moving, base) =
            (moving_cutoffs.contains(&MaterialId::new(index)), material.texture(TextureSlot::BaseColor));
        for (slot, used) in material.textures() {
            let mut role = role_in(slot, material, is_moving);
            // Where the base colour is clear nothing is drawn, so a slot that reads the same texels can lose its colour there.
            if role == Role::Color(Alpha::Unread) && base.is_some_and(|base| reads_alike(base, used)) {
                role = role_in(TextureSlot::BaseColor, material, is_moving);
            }
            uses.push((used.texture, role));
            asked[source_of(used.texture)].insert(role);
            pixelated[source_of(used.texture)] |= old_textures[used.texture.index()].sampler.magnify == Filter::Nearest;
        }
    }
    for (texture, role) in &mut uses {
        *role = widen(*role, &asked[source_of(*texture)]);
    }

    let mut first_uses = vec![usize::MAX; canonical.len()];
    for (index, (texture, _)) in uses.iter().enumerate().rev() {
        first_uses[source_of(*texture)] = index;
    }
    // Images come in the order of the materials and their slots, with the roles of one source side by side.
    let image_key = |texture, role| (first_uses[source_of(texture)], source_of(texture), role);
    let images = numbered(uses.iter().map(|&(texture, role)| image_key(texture, role)));
    let textures = numbered(uses.iter().copied());
    for &(old, role) in textures.keys() {
        let mut texture = old_textures[old.index()].clone();
        texture.image = ImageId::new(images[&image_key(old, role)]);
        assets.textures.push(texture);
    }
    for ((_, used), key) in assets.materials.iter_mut().flat_map(Material::textures_mut).zip(&uses) {
        used.texture = TextureId::new(textures[key]);
    }
    images.into_keys().map(|(_, source, role)| (source, Usage { role, pixelated: pixelated[source] })).collect()
}

/// Each different item with its place in sorted order.
fn numbered<T: Ord>(items: impl Iterator<Item = T>) -> BTreeMap<T, usize> {
    items.collect::<BTreeSet<T>>().into_iter().zip(0..).collect()
}
