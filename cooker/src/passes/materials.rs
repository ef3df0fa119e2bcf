//! Storing equal textures and materials once. Their names and `extras` must be equal too, so that no name is lost.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use firepack::{Material, MaterialId, SceneContent, Target, TextureId};

use crate::cache::Key;

/// Equal images must already have one id.
pub fn merge_equal(content: &mut SceneContent<'_>) {
    let assets = &mut content.assets;
    let new_textures = keep_first_of_each(&mut assets.textures, |_, texture| texture.clone());
    for (_, used) in assets.materials.iter_mut().flat_map(Material::textures_mut) {
        used.texture = TextureId::new(new_textures[used.texture.index()]);
    }

    let bindings = content.animations.clips.iter_mut().flat_map(|clip| &mut clip.bindings);
    let targets = bindings.filter_map(|binding| match &mut binding.target {
        Target::Material(id, _) | Target::UvTransform(id, ..) => Some(id),
        _ => None,
    });
    let targets: Vec<&mut MaterialId> = targets.collect();
    // A clip must go on moving only the material that it moved.
    let animated: HashSet<usize> = targets.iter().map(|id| id.index()).collect();
    // The text has every field, and tells any two numbers apart.
    let identity = |index, material: &Material| (Key::of(format!("{material:?}")), animated.get(&index).copied());
    let new_materials = keep_first_of_each(&mut assets.materials, identity);
    let shown = assets.render_objects.iter_mut().flat_map(|object| {
        std::iter::once(&mut object.material).chain(object.variants.iter_mut().map(|(_, material)| material))
    });
    shown.chain(targets).for_each(|id| *id = MaterialId::new(new_materials[id.index()]));
}

/// Returns the new position of each item.
fn keep_first_of_each<T, K: Hash + Eq>(items: &mut Vec<T>, identity: impl Fn(usize, &T) -> K) -> Vec<usize> {
    let (mut places, mut new_places) = (HashMap::new(), Vec::new());
    for (index, item) in std::mem::take(items).into_iter().enumerate() {
        new_places.push(*places.entry(identity(index, &item)).or_insert_with(|| {
            items.push(item);
            items.len() - 1
        }));
    }
    new_places
}
