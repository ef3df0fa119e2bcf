//! What the materials that draw a mesh ask of it.

use std::collections::HashSet;

use firepack::{
    AlphaMode, Filter, Material, MaterialId, Parameter, SceneContent, Shading, Target, TextureSlot, UvTransformPart,
};

use super::lod::{self, Poses};
use super::requirements::Requirements;

#[derive(Clone, Debug, Default)]
pub struct MeshUse {
    pub requirements: Requirements,
    pub poses: Poses,
    /// For each UV set, the most texels that one unit of it spans in any texture that it reads.
    /// It is infinite where no rounding is safe.
    pub texels_per_unit: Vec<f32>,
}

impl MeshUse {
    /// Adds the use of an identical mesh that has the same needs.
    pub fn absorb(&mut self, other: &Self) {
        self.texels_per_unit.iter_mut().zip(&other.texels_per_unit).for_each(|(most, more)| *most = most.max(*more));
    }
}

/// The properties that some clip moves.
pub struct Animated(HashSet<Target>);

impl Animated {
    pub fn new(content: &SceneContent<'_>) -> Self {
        Self(content.animations.clips.iter().flat_map(|clip| &clip.bindings).map(|binding| binding.target).collect())
    }

    pub fn moves(&self, target: Target) -> bool {
        self.0.contains(&target)
    }

    /// Whether a parameter is other than 0 at rest, or a clip may make it so.
    pub fn is_ever_set(&self, id: MaterialId, material: &Material, parameter: Parameter) -> bool {
        material.get(parameter)[0] != 0.0 || self.moves(Target::Material(id, parameter))
    }

    pub fn requirements(&self, id: MaterialId, material: &Material) -> Requirements {
        let slots = [TextureSlot::Normal, TextureSlot::ClearcoatNormal, TextureSlot::Anisotropy];
        let mapped = slots.into_iter().find_map(|slot| material.texture(slot)).map(|used| used.uv_set);
        Requirements {
            tangents_along: mapped.or(self.is_ever_set(id, material, Parameter::AnisotropyStrength).then_some(0)),
            keeps_order: material.alpha_mode == AlphaMode::Blend
                || self.is_ever_set(id, material, Parameter::Transmission),
            uv_sets_read: material.textures().fold(0, |sets, (_, used)| sets | 1 << used.uv_set),
            gloss_percent: (self.most_gloss(id, material) * 100.0).ceil() as u8,
        }
    }

    /// A texture, a clip or a layer could make any material a mirror.
    fn most_gloss(&self, id: MaterialId, material: &Material) -> f32 {
        let layers = [Parameter::Clearcoat, Parameter::Transmission, Parameter::Iridescence];
        let is_plain = material.shading == Shading::MetallicRoughness
            && material.texture(TextureSlot::MetallicRoughness).is_none()
            && !self.moves(Target::Material(id, Parameter::Roughness))
            && !layers.into_iter().any(|layer| self.is_ever_set(id, material, layer));
        if is_plain { 1.0 - material.get(Parameter::Roughness)[0] } else { 1.0 }
    }
}

/// Returns one use for each mesh. `texture_sides` has the longer side of each texture, in texels.
pub fn uses(content: &SceneContent<'_>, texture_sides: &[u32]) -> Vec<MeshUse> {
    let (assets, animated) = (&content.assets, Animated::new(content));
    let mut uses: Vec<MeshUse> =
        lod::poses_of_meshes(content).into_iter().map(|poses| MeshUse { poses, ..MeshUse::default() }).collect();
    for object in &assets.render_objects {
        let MeshUse { requirements, texels_per_unit, poses: _ } = &mut uses[object.mesh.index()];
        texels_per_unit.resize(assets.meshes[object.mesh.index()].uv_sets.len(), 0.0);
        for id in std::iter::once(object.material).chain(object.variants.iter().map(|(_, material)| *material)) {
            let material = &assets.materials[id.index()];
            let asked = animated.requirements(id, material);
            requirements.tangents_along = requirements.tangents_along.or(asked.tangents_along);
            requirements.keeps_order |= asked.keeps_order;
            requirements.uv_sets_read |= asked.uv_sets_read;
            requirements.gloss_percent = requirements.gloss_percent.max(asked.gloss_percent);
            for (slot, used) in material.textures() {
                let Some(most) = texels_per_unit.get_mut(usize::from(used.uv_set)) else { continue };
                // A coordinate on the edge between two unfiltered texels changes colour at the least error.
                let must_be_exact = assets.textures[used.texture.index()].sampler.magnify == Filter::Nearest
                    || animated.moves(Target::UvTransform(id, slot, UvTransformPart::Scale));
                let scale = used.transform.scale[0].abs().max(used.transform.scale[1].abs());
                // A small image may be a stand-in for a larger one, or a palette whose colours are far apart.
                let side = texture_sides[used.texture.index()].max(1024) as f32;
                *most = most.max(if must_be_exact { f32::INFINITY } else { side * scale });
            }
        }
    }
    uses
}
