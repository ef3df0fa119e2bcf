//! The rules that content must keep, whoever made it.

/// Returns the formatted cause unless the condition holds. Write conditions so that NaN fails them.
macro_rules! require {
    ($condition:expr, $($cause:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($cause)+));
        }
    };
}

mod animation;
mod assets;
mod fault;
mod mesh;
mod scene;

use rayon::prelude::*;

use fault::MOST_OF_A_KIND;
pub use fault::{Fault, Faults};

use crate::{Image, ImageId, ImageLayout, Mesh, SceneContent};

/// Below this, waking other threads costs more than it saves.
pub(crate) const PARALLEL_BYTES: u64 = 4 << 20;

/// The cause alone; the caller adds the place.
type Checked = Result<(), String>;

/// Content that has passed validation and cannot be changed.
///
/// Every id and index in it is in range, every size matches its data, and every number is finite.
#[derive(Clone, Debug, PartialEq)]
pub struct Validated<'a>(SceneContent<'a>);

impl<'a> Validated<'a> {
    /// Gives up the proof, so that the content can be changed.
    pub fn into_inner(self) -> SceneContent<'a> {
        self.0
    }
}

impl<'a> std::ops::Deref for Validated<'a> {
    type Target = SceneContent<'a>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<'a> SceneContent<'a> {
    /// Checks every rule, and returns the proof.
    pub fn validate(self) -> Result<Validated<'a>, Faults> {
        self.check().map(|()| Validated(self))
    }

    /// Checks every rule, and leaves the content with the caller.
    pub fn check(&self) -> Result<(), Faults> {
        let images = &self.assets.images;
        let mut report = Report::default();
        report.each("image", images, |image| &image.name, assets::image);
        report.all_but_images(self, &images.iter().map(|image| image.layout).collect::<Vec<_>>());
        Faults::check(report.0)
    }
}

pub(crate) fn image(id: ImageId, image: &Image<'_>) -> Result<(), Faults> {
    assets::image(image).map_err(|cause| Fault::in_item("image", id.index(), &image.name, cause).into())
}

/// For a writer that has checked the images one by one, and kept only their layouts.
pub(crate) fn all_but_images(content: &SceneContent<'_>, images: Vec<ImageLayout>) -> Result<(), Faults> {
    let mut report = Report::default();
    report.all_but_images(content, &images);
    Faults::check(report.0)
}

#[derive(Default)]
struct Report(Vec<Fault>);

impl Report {
    fn all_but_images(&mut self, content: &SceneContent<'_>, images: &[ImageLayout]) {
        let SceneContent { assets, scene, animations, .. } = content;
        self.each("texture", &assets.textures, |item| &item.name, |item| assets::texture(item, images));
        self.each("material", &assets.materials, |item| &item.name, |item| assets::material(item, assets));
        self.meshes(&assets.meshes);
        self.each(
            "render object",
            &assets.render_objects,
            |item| &item.name,
            |item| assets::render_object(item, assets),
        );
        self.each("skin", &assets.skins, |item| &item.name, |item| assets::skin(item, scene.node_count()));
        self.each("light", &assets.lights, |item| &item.name, assets::light);
        self.each("camera", &assets.cameras, |item| &item.name, assets::camera);
        self.each("environment", &assets.environments, |item| &item.name, |item| assets::environment(item, images));

        let mut nodes = scene::Nodes::new(content);
        let node_name = |record: &crate::pack::records::NodeRecord| scene.text.get(record.name.range()).unwrap_or("");
        self.each("node", &scene.records, node_name, |record| nodes.check_next(record));

        let faults_before_curves = self.0.len();
        self.each("curve", &animations.curves, |_| "", animation::curve);
        // What a binding asks of a curve can only be asked of a sound one.
        if self.0.len() == faults_before_curves {
            let mut clips = animation::Clips::new(content);
            self.each("clip", &animations.clips, |item| &item.name, |item| clips.check(item));
        }
    }

    fn each<'a, Item>(
        &mut self,
        kind: &str,
        items: &'a [Item],
        name: impl Fn(&'a Item) -> &'a str,
        mut check: impl FnMut(&'a Item) -> Checked,
    ) {
        let faults = items
            .iter()
            .enumerate()
            .filter_map(|(index, item)| check(item).err().map(|cause| Fault::in_item(kind, index, name(item), cause)));
        self.0.extend(faults.take(MOST_OF_A_KIND));
    }

    fn meshes(&mut self, meshes: &[Mesh<'_>]) {
        if meshes.iter().map(Mesh::byte_len).sum::<u64>() < PARALLEL_BYTES {
            return self.each("mesh", meshes, |mesh| &mesh.name, mesh::check);
        }
        let mut results = meshes.par_iter().map(mesh::check).collect::<Vec<_>>().into_iter();
        self.each("mesh", meshes, |mesh| &mesh.name, |_| results.next().unwrap_or(Ok(())));
    }
}

/// Without an early exit, so that it compiles to vector code.
fn all_finite(numbers: &[f32]) -> bool {
    numbers.iter().fold(true, |finite, number| finite & number.is_finite())
}

fn in_range(kind: &str, index: usize, count: usize) -> Checked {
    require!(index < count, "it refers to {kind} {index}, and there are {count}");
    Ok(())
}

/// Loose enough for components that were rounded to 16 bits.
fn is_unit(quaternion: glam::Vec4) -> bool {
    (quaternion.length_squared() - 1.0).abs() < 1e-3
}
