//! Mends normals that point nowhere.

use glam::{DVec3, Vec3};

pub fn is_direction(vector: [f32; 3]) -> bool {
    let size = Vec3::from(vector).abs().element_sum();
    size > 1e-12 && size.is_finite()
}

/// Gives each normal that is no direction the mean of its triangles' own, and returns how many there were.
pub fn repair(normals: &mut [[f32; 3]], positions: &[[f32; 3]], triangles: &[u32]) -> usize {
    let bad_count = normals.iter().filter(|&&normal| !is_direction(normal)).count();
    if bad_count == 0 {
        return 0;
    }
    let mut sums = vec![DVec3::ZERO; normals.len()];
    for corners in triangles.as_chunks::<3>().0 {
        let [a, b, c] = corners.map(|corner| Vec3::from(positions[corner as usize]).as_dvec3());
        corners.iter().for_each(|&corner| sums[corner as usize] += (b - a).cross(c - a));
    }
    for (normal, sum) in normals.iter_mut().zip(sums).filter(|(normal, _)| !is_direction(**normal)) {
        *normal = sum.normalize_or(DVec3::Y).as_vec3().into();
    }
    bad_count
}
