//! Scenes that lie far from their origin, as surveys do. At 5,000 km, 32-bit numbers are half a metre apart, so a far
//! offset and the small ones below it must be added in 64 bits.

use glam::{Affine3A, DAffine3, DVec3, Vec3};

use crate::{Aabb, Affine, Node, NodeId, Scene, SceneContent, Transform};

/// From this distance along an axis, 32-bit coordinates are more than 1/256 of a unit apart.
pub const FAR_DISTANCE: f32 = 32768.0;

/// Each sample costs a walk up to its root, and a median needs few.
const MAX_SAMPLES: usize = 31;

fn in_64_bits(transform: &Transform) -> DAffine3 {
    Affine3A::from_cols_array_2d(&transform.to_affine()).as_daffine3()
}

impl Scene<'_> {
    /// Like [`rest_transforms`](Self::rest_transforms), with `origin` taken off each translation before it is rounded to
    /// 32 bits. Nodes near `origin` keep their exact places, however far that is from the scene's own origin.
    pub fn rest_transforms_about(&self, origin: [f32; 3]) -> Vec<Affine> {
        let from_scene = DAffine3::from_translation(-Vec3::from(origin).as_dvec3());
        let mut world: Vec<DAffine3> = Vec::with_capacity(self.rows.len());
        for row in self.rows.iter() {
            world.push(*world.get(row.parent as usize).unwrap_or(&from_scene) * in_64_bits(&row.transform));
        }
        world.into_iter().map(|matrix| matrix.to_cols_array_2d().map(|axis| axis.map(|it| it as f32))).collect()
    }

    /// Takes points from a node's space to the scene's. A parent that is not an earlier node counts as none.
    fn place_points(&self, node: NodeId, mut points: [DVec3; 2]) -> [DVec3; 2] {
        let mut index = node.index();
        while let Some(row) = self.rows.get(index) {
            let matrix = in_64_bits(&row.transform);
            points = points.map(|point| matrix.transform_point3(point));
            index = if (row.parent as usize) < index { row.parent as usize } else { usize::MAX };
        }
        points
    }
}

impl SceneContent<'_> {
    /// A point amid what the scene shows, if most of that is at least 32,768 units from the scene's origin and is
    /// small beside that distance. Draw such a scene with [`Scene::rest_transforms_about`] this point.
    pub fn far_origin(&self) -> Option<[f32; 3]> {
        let count = self.scene.node_count();
        let stride = count.div_ceil(MAX_SAMPLES).max(1);
        let first_shown = |start: usize| (start..count.min(start + stride)).find_map(|at| self.shown_ball(at));
        let mut balls: Vec<(DVec3, f64)> = (0..count).step_by(stride).filter_map(first_shown).collect();

        // The median is one of the samples, so a stray object cannot pull it into empty space.
        balls.sort_by(|a, b| a.0.length().total_cmp(&b.0.length()));
        let (middle, _) = *balls.get(balls.len().checked_sub(1)? / 2)?;
        let mut reaches: Vec<f64> = balls.iter().map(|(center, radius)| center.distance(middle) + radius).collect();
        reaches.sort_by(f64::total_cmp);
        let (distance, reach) = (middle.abs().max_element(), reaches[(reaches.len() - 1) / 2]);
        let origin = middle.round().as_vec3();
        (origin.is_finite() && distance >= f64::from(FAR_DISTANCE).max(4.0 * reach)).then(|| origin.to_array())
    }

    /// The centre and rough radius, in the scene, of the first thing that a node shows.
    fn shown_ball(&self, index: usize) -> Option<(DVec3, f64)> {
        let node: Node<'_> = self.scene.node(NodeId::new(index))?;
        let object = self.assets.render_objects.get(node.render_objects.first()?.index())?;
        let mesh = self.assets.meshes.get(object.mesh.index())?;
        let skin = node.skin.filter(|_| !mesh.influences.is_empty()).and_then(|id| self.assets.skins.get(id.index()));
        let (placed_by, bounds): (NodeId, Aabb) = match skin {
            Some(skin) => (*skin.joints.first()?, mesh.bounds.transformed(skin.joint_from_mesh.first()?)),
            None => (NodeId::new(index), mesh.bounds),
        };
        let points = [bounds.center(), bounds.max].map(|point| Vec3::from(point).as_dvec3());
        let [center, corner] = self.scene.place_points(placed_by, points);
        (!bounds.is_empty()).then(|| (center, center.distance(corner)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Material, Mesh, RenderObject};

    /// Shows a triangle of `size` a little way from each site, below a node at that site.
    fn sites(size: f32, sites: &[[f32; 3]]) -> SceneContent<'static> {
        let mut content = SceneContent::default();
        let corners = vec![[0.0; 3], [size, 0.0, 0.0], [0.0, size, 0.0]];
        let mesh = content.assets.add_mesh(Mesh::new("", corners, vec![0, 1, 2]));
        let material = content.assets.add_material(Material::new(""));
        let shown = [content.assets.add_render_object(RenderObject::new(mesh, material))];
        for &site in sites {
            let parent = content.scene.add_node(&Node::named("").at(Transform::from_translation(site)));
            let nearby = Transform::from_translation([0.125, 0.0, 0.0625]);
            content.scene.add_node(&Node::named("").showing(&shown).under(parent).at(nearby));
        }
        content
    }

    #[test]
    fn a_survey_keeps_its_small_offsets_about_its_origin() {
        let content = sites(2.0, &[[0.0; 3], [5e6, 0.0, -4e6], [5e6, 0.0, -4e6]]);
        let origin = content.far_origin().unwrap();
        assert_eq!(origin, [5_000_001.0, 1.0, -4e6]);
        assert_eq!(content.scene.rest_transforms_about(origin)[3][3], [-0.875, -1.0, 0.0625]);
    }

    #[test]
    fn a_scene_that_is_near_or_as_large_as_its_distance_has_no_far_origin() {
        assert_eq!(SceneContent::default().far_origin(), None);
        assert_eq!(sites(2.0, &[[0.0; 3], [9.0; 3], [5e6; 3]]).far_origin(), None);
        assert_eq!(sites(2e5, &[[0.0; 3]]).far_origin(), None);
    }

    #[test]
    fn far_offsets_that_cancel_lose_nothing() {
        let mut scene = Scene::default();
        for (index, x) in [-5e6, 0.125, 5e6].into_iter().enumerate() {
            let mut node = Node::named("").at(Transform::from_translation([x, 0.0, 0.0]));
            node.parent = index.checked_sub(1).map(NodeId::new);
            scene.add_node(&node);
        }
        assert_eq!(scene.rest_transforms()[2][3], [0.125, 0.0, 0.0]);
    }
}
