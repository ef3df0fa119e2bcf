//! Keeps far nodes in their exact places, and says what the file has already rounded beyond repair.

use firepack::{FAR_DISTANCE, NodeId, SceneContent};
use glam::{DVec3, Vec3};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::hierarchy::OutputNode;
use super::nodes::Instances;
use super::source_node::SourceNode;
use crate::diagnostic::{Kind, Warnings, quoted};
use crate::import::imported::Imported;
use crate::import::survey;

/// The gltf crate reads these as 32-bit numbers.
#[derive(Deserialize)]
struct Placement {
    translation: Option<[f64; 3]>,
    matrix: Option<[f64; 16]>,
}

/// The translation as the node's text has it, where `rounded` would put the node in the wrong place.
pub fn exact_translation(node: &RawValue, rounded: [f32; 3]) -> Option<Box<DVec3>> {
    if Vec3::from(rounded).abs().max_element() < FAR_DISTANCE {
        return None;
    }
    let Placement { translation, matrix } = serde_json::from_str(node.get()).ok()?;
    let in_matrix = matrix.map(|matrix| DVec3::from_slice(&matrix[12..])).filter(|column| *column != DVec3::ZERO);
    in_matrix.or(translation.map(DVec3::from)).filter(|&exact| survey::needs_offset(exact)).map(Box::new)
}

/// This comes last, since it changes the nodes' ids.
pub fn keep_places(
    nodes: &[SourceNode],
    outputs: &[OutputNode],
    instances: &Instances,
    imported: &mut Imported,
    warnings: &mut Warnings,
) {
    let content = &imported.content;
    check_meshes(content, warnings);
    for (&parent, ids) in instances {
        let translations = ids.clone().filter_map(|id| Some(content.scene.node(NodeId(id))?.transform.translation));
        let farthest = translations.map(|at| Vec3::from(at).abs().max_element()).fold(0.0, f32::max);
        if f64::from(farthest) >= survey::SURVEY_DISTANCE {
            let place = format_args!("nodes[{}]", outputs[parent as usize].source);
            warnings.add(Kind::LostPrecision, place, rounded_in_file("its instances are", farthest));
        }
    }

    let exact = |(id, output): (u32, &OutputNode)| {
        Some((NodeId(id), *nodes[output.source as usize].exact_translation.as_deref()?))
    };
    let far: Vec<_> = (0..).zip(outputs).filter_map(exact).collect();
    for (id, exact) in survey::split(imported, &far).into_iter().map(|at| far[at]) {
        let place = format_args!("nodes[{}]", outputs[id.index()].source);
        let distance = survey::distance(exact) as f32;
        warnings.add(Kind::LostPrecision, place, rounded_in_file("the keys that move it are", distance));
    }
}

fn check_meshes(content: &SceneContent<'_>, warnings: &mut Warnings) {
    for mesh in &content.assets.meshes {
        let corners = [mesh.bounds.min, mesh.bounds.max].map(|corner| Vec3::from(corner).as_dvec3());
        let distance = survey::origin_for(corners, FAR_DISTANCE.into()).map(|center| center.abs().max_element());
        if let Some(distance) = distance.filter(|&distance| survey::spoils(survey::rounding_error(distance), mesh)) {
            let what = format!("the vertices of mesh {} are", quoted(&mesh.name));
            warnings.add(Kind::LostPrecision, "meshes", rounded_in_file(&what, distance));
        }
    }
}

fn rounded_in_file(what: &str, distance: f32) -> String {
    let step = 2.0 * survey::rounding_error(distance);
    format!(
        "{what} {distance:.0} from the origin, where the file's 32-bit numbers are {step} apart; export it again with \
         that offset on a parent node"
    )
}
