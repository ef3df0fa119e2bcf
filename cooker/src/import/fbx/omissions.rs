//! Names all that a file has and a pack cannot hold, in one message.

use std::collections::BTreeMap;

use ufbx::{ElementType, LightDecay, LightType, SkinningMethod};

use super::geometry::MAX_UV_SETS;
use crate::diagnostic::{Kind, Warnings, quoted_list};

/// The names of the things that each finding is about.
pub struct Omissions(BTreeMap<&'static str, Vec<String>>);

impl Omissions {
    pub fn add(&mut self, finding: &'static str, element: &ufbx::Element) {
        self.add_named(finding, super::name_of(element));
    }

    pub fn add_named(&mut self, finding: &'static str, name: &str) {
        // A message lists only the first few, so the rest need only be counted.
        const MAX_KEPT: usize = 64;
        let names = self.0.entry(finding).or_default();
        if names.len() >= MAX_KEPT {
            names.push(String::new());
        } else if !names.iter().any(|known| known == name) {
            names.push(name.to_owned());
        }
    }

    /// Those that show in the elements themselves. Materials and takes add theirs as they are converted.
    pub fn of(scene: &ufbx::Scene) -> Self {
        let mut all = Self(BTreeMap::new());
        for element in &scene.elements {
            let finding = match element.type_ {
                ElementType::NurbsSurface | ElementType::NurbsTrimSurface => "NURBS surfaces are left out",
                ElementType::NurbsCurve | ElementType::LineCurve => "curves are left out",
                ElementType::ProceduralGeometry => "procedural geometry is left out",
                ElementType::CacheDeformer => "geometry caches are left out",
                ElementType::Constraint => "constraints are left out, and count only where the export baked them",
                ElementType::AudioClip => "sounds are left out",
                ElementType::StereoCamera => "stereo cameras are left out",
                _ => continue,
            };
            all.add(finding, element);
        }
        for mesh in &scene.meshes {
            let is_dual = |skin: &ufbx::SkinDeformer| {
                matches!(skin.skinning_method, SkinningMethod::DualQuaternion | SkinningMethod::BlendedDqLinear)
            };
            let is_subdivided = mesh.subdivision_preview_levels > 0
                && mesh.subdivision_display_mode != ufbx::SubdivisionDisplayMode::Disabled
                && mesh.subdivision_display_mode != ufbx::SubdivisionDisplayMode::Hull;
            let findings = [
                (mesh.num_point_faces + mesh.num_line_faces > 0, "faces with under three corners are left out"),
                (mesh.face_hole.contains(&true), "faces that are marked as holes are left out"),
                (mesh.uv_sets.len() > MAX_UV_SETS, "UV sets after the eighth are left out"),
                (mesh.color_sets.len() > 1, "colour sets after the first are left out"),
                (mesh.skin_deformers.len() > 1, "skins after a mesh's first are left out"),
                (super::skins::of(mesh).is_some_and(is_dual), "dual-quaternion skins are blended linearly"),
                (is_subdivided, "subdivision is left out, so the control mesh is drawn"),
            ];
            findings.into_iter().filter(|(holds, _)| *holds).for_each(|(_, finding)| all.add(finding, &mesh.element));
        }
        for (node, light) in scene.nodes.iter().filter_map(|node| Some((node, node.light.as_ref()?))) {
            if matches!(light.type_, LightType::Area | LightType::Volume) {
                all.add("area and volume lights shine from one point", &node.element);
            } else if light.type_ != LightType::Directional && light.decay != LightDecay::Quadratic {
                all.add("lights fade with the square of the distance, whatever their decay", &node.element);
            }
        }
        all
    }

    pub fn report(self, warnings: &mut Warnings) {
        let findings = self.0.iter().map(|(finding, names)| format!("{finding} ({})", quoted_list(names, 5)));
        let findings: Vec<String> = findings.collect();
        warnings.add_many(Kind::LeftOut, usize::from(!findings.is_empty()), "", findings.join("; "));
    }
}
