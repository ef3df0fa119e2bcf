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
pub fn mirror_z(texels: &mut [u8], levels: &[Level]) {
    let texel_count: usize = levels.iter().map(|level| 6 * (level.width as usize).pow(2)).sum();
    match texels.len() / texel_count {
        8 => mirror_levels(texels.as_chunks_mut::<8>().0, levels),
        4 => mirror_levels(texels.as_chunks_mut::<4>().0, levels),
        2 => mirror_levels(texels.as_chunks_mut::<2>().0, levels),
        _ => mirror_levels(texels, levels),
    }
}

fn mirror_levels<Texel>(mut texels: &mut [Texel], levels: &[Level]) {
    for side in levels.iter().map(|level| level.width as usize) {
        let [_, _, up, down, front, back] = [(); 6].map(|()| {
            let face = texels.split_off_mut(..side * side).unwrap_or_default();
            face.chunks_mut(side).for_each(<[Texel]>::reverse);
            face
        });
        // On the y faces z runs downwards and not across, and a half turn makes the one mirror into the other.
        up.reverse();
        down.reverse();
        front.swap_with_slice(back);
    }
}
