//! Prefiltered skies.

use bevy::asset::LoadContext;
use bevy::light::Skybox;
use bevy::prelude::*;
use firepack::Level;

use crate::job::Job;
use crate::textures::Textures;

/// A pack's sky, with the label `Environment0`. In Bevy a sky belongs to a camera, so the game puts it on one.
#[derive(Asset, Clone, Debug, TypePath)]
#[non_exhaustive]
pub struct PackEnvironment {
    /// The cube that lights matt surfaces.
    #[dependency]
    pub diffuse: Handle<Image>,
    /// The cube that is reflected, with a level for each roughness.
    #[dependency]
    pub specular: Handle<Image>,
    /// The cube to show behind the scene.
    #[dependency]
    pub sky: Handle<Image>,
    /// Turns the cubes' texels into cd/m², so that they suit the pack's lights.
    pub intensity: f32,
    /// How the scene asks for it to be turned.
    pub rotation: Quat,
}

impl PackEnvironment {
    /// The component that lights what a camera sees.
    pub fn light(&self) -> EnvironmentMapLight {
        let Self { diffuse, specular, intensity, rotation, sky: _ } = self.clone();
        EnvironmentMapLight { diffuse_map: diffuse, specular_map: specular, intensity, rotation, ..default() }
    }

    /// The component that shows it behind what a camera sees.
    pub fn skybox(&self) -> Skybox {
        Skybox { image: Some(self.sky.clone()), brightness: self.intensity, rotation: self.rotation }
    }
}

pub fn load(job: &Job<'_>, textures: &Textures, context: &mut LoadContext<'_>) {
    let look = &job.content.look;
    for (index, environment) in job.content.assets.environments.iter().enumerate() {
        let cubes = [environment.diffuse, environment.specular, environment.sky.unwrap_or(environment.specular)];
        if let [Some(diffuse), Some(specular), Some(sky)] = cubes.map(|image| textures.cube(image)) {
            let intensity = environment.intensity * look.sky_intensity.unwrap_or(1.0);
            let rotation = Quat::from_rotation_y(look.sky_rotation.unwrap_or(0.0));
            let asset = PackEnvironment { diffuse, specular, sky, intensity, rotation };
            context.add_labeled_asset(format!("Environment{index}"), asset);
        }
    }
}

/// Bevy negates a direction's z before it looks up a cube, and a pack does not. `texels` are not in blocks.
pub fn mirror_z(texels: &[u8], levels: &[Level]) -> Vec<u8> {
    let texel_count: usize = levels.iter().map(|level| 6 * (level.width as usize).pow(2)).sum();
    let texel_bytes = texels.len() / texel_count;
    let mut mirrored = Vec::with_capacity(texels.len());
    for level in levels {
        let row_bytes = level.width as usize * texel_bytes;
        let (start, face_bytes) = (mirrored.len(), row_bytes * level.width as usize);
        // The two z faces change places. Down the y faces runs z; across the others runs z or, seen from behind, x.
        for face in [0, 1, 2, 3, 5, 4] {
            let rows = texels[start + face * face_bytes..][..face_bytes].chunks(row_bytes);
            if matches!(face, 2 | 3) {
                rows.rev().for_each(|row| mirrored.extend_from_slice(row));
            } else {
                rows.flat_map(|row| row.rchunks(texel_bytes)).for_each(|texel| mirrored.extend_from_slice(texel));
            }
        }
    }
    mirrored
}
