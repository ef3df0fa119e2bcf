//! Finds the nearest point on some triangles.

use glam::Vec3;

/// Triangles sorted along their longest axis, so that a search can stop early.
pub struct NearestPoints<'p> {
    positions: &'p [[f32; 3]],
    axis: usize,
    /// Each triangle, after the centre and the radius of a sphere around it.
    triangles: Vec<(Vec3, f32, [u32; 3])>,
    largest_radius: f32,
}

impl<'p> NearestPoints<'p> {
    pub fn new(positions: &'p [[f32; 3]], indices: &[u32]) -> Self {
        let sphere = |triangle: &[u32; 3]| {
            let corners = triangle.map(|vertex| Vec3::from(positions[vertex as usize]));
            let center = corners.iter().sum::<Vec3>() / 3.0;
            (center, corners.iter().map(|corner| corner.distance(center)).fold(0.0, f32::max), *triangle)
        };
        let mut triangles: Vec<_> = indices.as_chunks().0.iter().map(sphere).collect();
        let axis = Vec3::from(firepack::Aabb::around(positions.iter().copied()).half_size()).max_position();
        triangles.sort_by(|a, b| a.0[axis].total_cmp(&b.0[axis]));
        let largest_radius = triangles.iter().map(|(_, radius, _)| *radius).fold(0.0, f32::max);
        Self { positions, axis, triangles, largest_radius }
    }

    /// Returns the nearest triangle, and the barycentric coordinates of its nearest point.
    pub fn to(&self, point: Vec3) -> ([u32; 3], Vec3) {
        let start = self.triangles.partition_point(|(center, ..)| center[self.axis] < point[self.axis]);
        let (mut least, mut best) = (f32::INFINITY, (self.triangles[0].2, Vec3::X));
        let (before, after) = self.triangles.split_at(start);
        let sides: [&mut dyn Iterator<Item = _>; 2] = [&mut after.iter(), &mut before.iter().rev()];
        for side in sides {
            for &(center, radius, triangle) in side {
                if (center[self.axis] - point[self.axis]).abs() > least + self.largest_radius {
                    break;
                }
                if center.distance_squared(point) < (least + radius).powi(2) {
                    let corners = triangle.map(|vertex| Vec3::from(self.positions[vertex as usize]) - point);
                    let (distance, shares) = nearest_to_origin(corners);
                    if distance < least {
                        (least, best) = (distance, (triangle, shares));
                    }
                }
            }
        }
        best
    }
}

/// The distance from the origin to a triangle, and the barycentric coordinates of the nearest point.
fn nearest_to_origin(corners @ [a, b, c]: [Vec3; 3]) -> (f32, Vec3) {
    let normal = (b - a).cross(c - a).normalize_or_zero();
    let areas = Vec3::new(b.cross(c).dot(normal), c.cross(a).dot(normal), a.cross(b).dot(normal));
    if areas.min_element() >= 0.0 && areas.element_sum() > 0.0 {
        return (a.dot(normal).abs(), areas / areas.element_sum());
    }
    let on_edge = |from: usize| {
        let (to, mut shares) = ((from + 1) % 3, Vec3::ZERO);
        let along = corners[to] - corners[from];
        let share = (-corners[from].dot(along) / along.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        (shares[from], shares[to]) = (1.0 - share, share);
        ((corners[from] + along * share).length(), shares)
    };
    [1, 2].map(on_edge).into_iter().fold(on_edge(0), |best, next| if next.0 < best.0 { next } else { best })
}
