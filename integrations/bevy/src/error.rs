//! Why a pack was not loaded. The asset server puts the file's path in front of these messages.

use bevy::asset::LoadDirectError;
use bevy::mesh::morph::MAX_MORPH_WEIGHTS;

/// Why a pack was not loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PackError {
    /// Its bytes could not be fetched.
    #[error("it cannot be read: {0}")]
    Io(#[from] std::io::Error),
    /// It is damaged in its header or its tables, breaks a rule, or is no pack that this release can read.
    #[error(transparent)]
    Read(#[from] firepack::ReadError),
    /// The checksum of this section is wrong.
    #[error("section {0}: its checksum is wrong, so the file is damaged; copy or cook it again")]
    DamagedSection(String),
    /// The byte at this place between two sections is not zero.
    #[error("the padding at byte {0} is not zero, so the file is damaged; copy or cook it again")]
    DamagedPadding(usize),
    /// It was loaded as an `Image`, and is not a pack of one image.
    #[error("it holds {0} images of its own, and only a pack of one image can be loaded as an Image")]
    NotOneImage(usize),
    /// It has the name of a shared image, and other content.
    #[error("it does not hold the shared image that another pack was cooked with; copy or cook both again")]
    WrongSharedImage,
    /// One of its shared images lies outside the asset source.
    #[error("its shared pack {0:?} is outside the asset folder; move the whole cooked folder there")]
    SharedImageOutside(String),
    /// One of its shared images could not be loaded.
    #[error(transparent)]
    SharedImage(Box<LoadDirectError>),
    /// One of its images is larger than the device allows, even in its smallest level.
    #[error("image {name:?} has no level within the device's limit of {limit} texels a side")]
    ImageTooLarge {
        /// The image's name.
        name: String,
        /// The longest side that the device takes.
        limit: u32,
    },
    /// One of its meshes has more morph targets than Bevy allows.
    #[error("mesh {name:?} has {count} morph targets, and Bevy takes {MAX_MORPH_WEIGHTS}")]
    TooManyMorphTargets {
        /// The mesh's name.
        name: String,
        /// How many it has.
        count: usize,
    },
    /// Bevy stores every vertex of every morph target, which for this mesh is more than there is memory for.
    #[error("there is no memory for the morph targets of mesh {0:?}")]
    MorphTargetsTooLarge(String),
}
