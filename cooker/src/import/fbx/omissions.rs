//! Names all that a file has and a pack cannot hold, in one message.

use std::collections::BTreeMap;

use ufbx::{ElementType, LightDecay, LightType, MaterialMap, ShaderType, SkinningMethod};

use super::geometry::MAX_UV_SETS;
use super::surface::{number, texture};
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

    /// Those that show in the elements themselves. Textures and takes add theirs as they are converted.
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
        for material in &scene.materials {
            of_material(material).for_each(|finding| all.add(finding, &material.element));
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

fn of_material(source: &ufbx::Material) -> impl Iterator<Item = &'static str> {
    let (pbr, fbx) = (&source.pbr, &source.fbx);
    let is_used = |map: &MaterialMap| number(map).is_some_and(|it| it > 0.0) || texture(map).is_some();
    let has_map = |maps: &[&MaterialMap]| maps.iter().any(|map| texture(map).is_some());
    let weights = has_map(&[&pbr.base_factor, &pbr.emission_factor])
        || (source.features.pbr.enabled && has_map(&[&pbr.transmission_factor]))
        || (source.shader_type == ShaderType::BlenderPhong && has_map(&[&fbx.specular_factor]));
    let layers =
        has_map(&[&pbr.coat_factor, &pbr.coat_roughness, &pbr.coat_normal, &pbr.sheen_factor, &pbr.sheen_color]);
    // In 3ds Max's Physical material an anisotropy of 1 is none.
    let is_anisotropic = is_used(&pbr.specular_anisotropy) && number(&pbr.specular_anisotropy) != Some(1.0);
    let findings = [
        (has_map(&[&pbr.displacement_map, &fbx.displacement]), "displacement is left out"),
        (is_used(&pbr.subsurface_factor), "subsurface scattering is left out"),
        (is_used(&pbr.thin_film_thickness) && is_used(&pbr.thin_film_factor), "thin films are left out"),
        (is_anisotropic, "anisotropy is left out"),
        (weights || layers, "the maps of weights, coat and sheen are left out"),
        (has_map(&[&fbx.ambient_color, &fbx.reflection_color]), "the maps of ambience and reflection are left out"),
    ];
    findings.into_iter().filter_map(|(holds, finding)| holds.then_some(finding))
}
