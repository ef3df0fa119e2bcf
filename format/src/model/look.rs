//! How a scene asks to be shown.

named_enum! {
    /// A way of lighting and finishing the picture.
    #[non_exhaustive]
    LookStyle {
        /// As glTF's reference renderer draws, for checking an asset.
        Reference = 0, "reference";
        /// With soft shadows, ambient occlusion and bloom, for showing a level.
        Studio = 1, "studio";
    }
}

/// What all light is multiplied by before tone mapping.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Exposure {
    /// This positive factor.
    Fixed(f32),
    /// A factor that is metered from the picture.
    Auto,
}

/// The scene's own choices of how it is shown. Each that is `None` is left to the viewer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Look {
    /// The lighting and the finish.
    pub style: Option<LookStyle>,
    /// The exposure.
    pub exposure: Option<Exposure>,
    /// Whether the environment shows behind the scene.
    pub sky: Option<bool>,
    /// How far the environment is turned about +Y, in radians, counter-clockwise from above.
    pub sky_rotation: Option<f32>,
    /// Multiplies the environment's light.
    pub sky_intensity: Option<f32>,
}
