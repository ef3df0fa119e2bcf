//! A primitive's morph targets. The work is bounded by what they store, so sparse targets stay cheap.

use firepack::{Mesh, MorphAttribute, MorphDelta, MorphTarget, Morphs};

use super::primitive::{Primitive, TargetAttribute};
use crate::diagnostic::{Kind, Result, Warnings, refuse};
use crate::import::gltf::data::buffers::Buffers;
use crate::import::gltf::data::elements::Selection;

/// The other attributes must be in `mesh` already, since a target cannot move one that was dropped.
pub fn read(
    primitive: &Primitive,
    mesh: &Mesh<'_>,
    selection: &Selection,
    buffers: &Buffers,
    warnings: &mut Warnings,
) -> Result<Morphs<'static>> {
    if primitive.target_count == 0 {
        return Ok(Morphs::default());
    }
    let mut by_vertex: Vec<Vec<MorphDelta>> = vec![Vec::new(); selection.len()];
    for &TargetAttribute { target, attribute, accessor } in &primitive.targets {
        let is_dropped = match attribute {
            MorphAttribute::Normal => mesh.normals.is_empty(),
            MorphAttribute::Tangent => mesh.tangents.is_empty(),
            _ => false,
        };
        if is_dropped {
            continue;
        }
        let place = format_args!("{}.targets[{target}]", primitive.place);
        if accessor.count < selection.end() {
            let (index, count) = (accessor.index, accessor.count);
            refuse!(
                OutOfRange,
                place,
                "accessors[{index}] has {count} elements, and vertex {} is used",
                selection.end() - 1
            );
        }
        let elements = accessor.open(buffers)?;
        let mut moves: Vec<(usize, [f32; 4])> = if accessor.is_dense() {
            elements.read(selection).into_iter().enumerate().collect()
        } else {
            elements.replacements(selection)
        };
        if !moves.is_sorted_by(|a, b| a.0 < b.0) {
            // Where a sparse accessor names a vertex twice, the later value stands.
            moves.reverse();
            moves.sort_by_key(|(vertex, _)| *vertex);
            moves.dedup_by_key(|(vertex, _)| *vertex);
        }

        for (vertex, offset @ [x, y, z, alpha]) in moves.into_iter().filter(|(_, offset)| *offset != [0.0; 4]) {
            if offset.iter().all(|number| number.is_finite()) {
                let offset = if matches!(attribute, MorphAttribute::Uv(_)) { [x, y, 0.0] } else { [x, y, z] };
                by_vertex[vertex].push(MorphDelta::new(target as u32, attribute, offset));
                if attribute == MorphAttribute::Color {
                    by_vertex[vertex].push(MorphDelta::new(target as u32, MorphAttribute::Alpha, [alpha, 0.0, 0.0]));
                }
            } else if attribute == MorphAttribute::Position {
                refuse!(
                    Invalid,
                    place,
                    "it moves vertex {} by an amount that is NaN or not finite",
                    selection.element(vertex)
                );
            } else {
                warnings.add(Kind::NanMorph, place, "a change that is NaN or infinite is left out");
            }
        }
    }
    let name = |target: usize| primitive.mesh.target_names.get(target).cloned().unwrap_or_default();
    Ok(Morphs::new((0..primitive.target_count).map(|target| MorphTarget::new(name(target))).collect(), by_vertex))
}
