//! Triangle meshes from formulas.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Vec2, Vec3, vec2, vec3};

#[derive(Default)]
pub struct Shape {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub indices: Vec<u16>,
}

/// Each face of a cube: its normal, and the way that is up in its picture.
pub const CUBE_FACES: [(Vec3, Vec3); 6] = [
    (Vec3::Z, Vec3::Y),
    (Vec3::X, Vec3::Y),
    (Vec3::NEG_Z, Vec3::Y),
    (Vec3::NEG_X, Vec3::Y),
    (Vec3::Y, Vec3::NEG_Z),
    (Vec3::NEG_Y, Vec3::Z),
];

/// The corners of a square, counter-clockwise from the lower left.
pub const SQUARE: [Vec2; 4] = [vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(1.0, 1.0), vec2(-1.0, 1.0)];

impl Shape {
    /// `vertex` gives the position and the normal at a column and a row. Seen from the front, columns run to the right
    /// and rows upwards.
    pub fn grid(columns: usize, rows: usize, vertex: impl Fn(usize, usize) -> (Vec3, Vec3)) -> Self {
        let mut shape = Self::default();
        for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))) {
            let (position, normal) = vertex(column, row);
            shape.positions.push(position);
            shape.normals.push(normal.normalize());
            shape.uvs.push(vec2(column as f32 / columns as f32, 1.0 - row as f32 / rows as f32));
            if row > 0 && column > 0 {
                let (here, below) = (shape.positions.len() - 1, shape.positions.len() - 2 - columns);
                for corners in [[below - 1, below, here], [below - 1, here, here - 1]] {
                    let [a, b, c] = corners.map(|corner| shape.positions[corner]);
                    if (b - a).cross(c - a).length() > 1e-8 {
                        shape.indices.extend(corners.map(|corner| corner as u16));
                    }
                }
            }
        }
        shape
    }

    /// A smooth surface over 0 to 1 both ways.
    pub fn surface(columns: usize, rows: usize, point: impl Fn(f32, f32) -> Vec3) -> Self {
        const STEP: f32 = 1e-3;
        Self::grid(columns, rows, |column, row| {
            let (u, v) = (column as f32 / columns as f32, row as f32 / rows as f32);
            // A pole has no normal of its own.
            let near = v.clamp(STEP * 2.0, 1.0 - STEP * 2.0);
            let (across, up) =
                (point(u + STEP, near) - point(u - STEP, near), point(u, near + STEP) - point(u, near - STEP));
            (point(u, v), across.normalize().cross(up.normalize()))
        })
    }

    /// Turns an outline of radii and heights, from the bottom up, about the Y axis. Long edges decide the normals at
    /// their ends, so that flat parts stay flat beside a rounded corner.
    pub fn lathe(columns: usize, outline: &[Vec2]) -> Self {
        Self::grid(columns, outline.len() - 1, |column, row| {
            let (sin, cos) = (column as f32 / columns as f32 * TAU).sin_cos();
            let turned = |flat: Vec2| vec3(flat.x * sin, flat.y, flat.x * cos);
            let along = outline[(row + 1).min(outline.len() - 1)] - outline[row.saturating_sub(1)];
            let outwards = if outline[row].x < 1e-6 { Vec2::Y * -along.x } else { -along.perp() };
            (turned(outline[row]), turned(outwards))
        })
    }

    pub fn sphere(radius: f32) -> Self {
        let outline: Vec<_> =
            (0..=32).map(|row| Vec2::from_angle(row as f32 / 32.0 * PI - FRAC_PI_2) * radius).collect();
        Self::lathe(64, &outline)
    }

    /// A cylinder that stands on the origin, with rounded edges.
    pub fn drum(columns: usize, radius: f32, height: f32, rounding: f32) -> Self {
        let corner = |center_height: f32, start: f32| {
            let center = vec2(radius - rounding, center_height);
            (0..=4).map(move |step| center + Vec2::from_angle(start + step as f32 / 4.0 * FRAC_PI_2) * rounding)
        };
        let edges = corner(rounding, -FRAC_PI_2).chain(corner(height - rounding, 0.0));
        Self::lathe(columns, &[Vec2::ZERO].into_iter().chain(edges).chain([vec2(0.0, height)]).collect::<Vec<_>>())
    }

    /// A tube around a closed `path` over 0 to 1, which must never run along `axis`.
    pub fn tube(columns: usize, rows: usize, radius: f32, axis: Vec3, path: impl Fn(f32) -> Vec3) -> Self {
        const STEP: f32 = 4e-3;
        Self::grid(columns, rows, |column, row| {
            let along = (column % columns) as f32 / columns as f32;
            let (before, center, after) = (path(along - STEP), path(along), path(along + STEP));
            let forwards = (after - before).normalize();
            let outwards = axis.reject_from_normalized(forwards).normalize();
            let (sin, cos) = ((row % rows) as f32 / rows as f32 * TAU).sin_cos();
            let normal = outwards * cos + outwards.cross(forwards) * sin;
            (center + normal * radius, normal)
        })
    }
}
