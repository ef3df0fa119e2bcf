//! From a file's units and axes to metres with Y up.
//!
//! ufbx puts the whole conversion on a root node. Here its rotation goes into the top nodes and its scale into every length,
//! so that a prop from a file in centimetres has vertices in metres and a scale of 1.

use firepack::Affine;
use glam::{DMat3, DQuat, DVec3};

use crate::diagnostic::{Result, refuse};

#[derive(Clone, Copy)]
pub struct Space {
    /// The file's unit in metres.
    pub unit: f64,
    /// What vertices and the translations of lower nodes are multiplied by.
    pub length: f64,
    /// The rest of the conversion is for the top nodes. It is negative for a left-handed file.
    top_scale: f64,
    top_rotation: DQuat,
}

pub fn vector(&ufbx::Vec3 { x, y, z }: &ufbx::Vec3) -> DVec3 {
    DVec3::new(x, y, z)
}

fn linear_part(m: &ufbx::Matrix) -> DMat3 {
    DMat3::from_cols_array(&[m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22])
}

pub fn is_from_blender(scene: &ufbx::Scene) -> bool {
    matches!(scene.metadata.exporter, ufbx::Exporter::BlenderBinary | ufbx::Exporter::BlenderAscii)
}

/// The metres in one unit of the Blender scene, in which a camera's size and a lamp's reach are given. The file does not state
/// it, but it is the scale that the exporter leaves on their nodes. Any other scale is the artist's, which Blender ignores.
pub fn blender_unit(node: &ufbx::Node) -> f64 {
    const UNITS: [f64; 4] = [0.01, 0.001, 0.3048, 0.0254];
    let scale = linear_part(&node.node_to_world).determinant().abs().cbrt();
    UNITS.into_iter().find(|unit| (scale / unit - 1.0).abs() < 1e-3).unwrap_or(1.0)
}

impl Space {
    pub fn of(scene: &ufbx::Scene) -> Result<Self> {
        let root = linear_part(&scene.root_node.node_to_parent);
        let scale = root.determinant().cbrt();
        if !(1e-12..1e12).contains(&scale.abs()) {
            refuse!(Invalid, "GlobalSettings", "its unit or its axes are impossible; export it again");
        }
        // From a scene in metres, Blender keeps those in the vertices, and gives the top nodes a scale that the unit cancels.
        let tops = &scene.root_node.children;
        let size = |node: &ufbx::Node| linear_part(&node.node_to_parent).determinant().abs().cbrt();
        let cancelling = tops.iter().filter(|node| (size(node) * scale.abs()).ln().abs() < size(node).ln().abs());
        let length = if is_from_blender(scene) && cancelling.count() * 2 >= tops.len() { 1.0 } else { scale.abs() };
        let top_rotation = DQuat::from_mat3(&(root / scale)).normalize();
        Ok(Self { unit: scale.abs(), length, top_scale: scale / length, top_rotation })
    }

    /// The conversion of one node's transform.
    pub fn for_node(self, node: &ufbx::Node) -> Self {
        let is_top = node.parent.as_ref().is_none_or(|parent| parent.is_root);
        if is_top { self } else { Self { top_scale: 1.0, top_rotation: DQuat::IDENTITY, ..self } }
    }

    pub fn translation(self, translation: &ufbx::Vec3) -> DVec3 {
        self.top_rotation * vector(translation) * (self.length * self.top_scale)
    }

    pub fn rotation(self, &ufbx::Quat { x, y, z, w }: &ufbx::Quat) -> [f32; 4] {
        let unit = glam::DVec4::new(x, y, z, w).normalize_or(glam::DVec4::W);
        (self.top_rotation * DQuat::from_vec4(unit)).as_quat().to_array()
    }

    pub fn scale(self, scale: &ufbx::Vec3) -> [f32; 3] {
        (vector(scale) * self.top_scale).as_vec3().to_array()
    }

    /// A matrix between two spaces below the top.
    pub fn matrix(self, matrix: &ufbx::Matrix) -> Affine {
        let (DMat3 { x_axis, y_axis, z_axis }, moved) =
            (linear_part(matrix), DVec3::new(matrix.m03, matrix.m13, matrix.m23));
        [x_axis, y_axis, z_axis, moved * self.length].map(|column| column.as_vec3().to_array())
    }
}
