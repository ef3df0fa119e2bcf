//! The rules that content must keep, whoever made it.

mod animation;
mod assets;
mod cluster;
mod fault;
mod mesh;
mod rule;
mod scene;

use std::collections::HashSet;

use rayon::prelude::*;

use fault::MAX_FAULTS_PER_TABLE;
pub use fault::{Fault, FaultKind, Faults};
use rule::Checked;

use crate::model::node_row::NodeRow;
use crate::{Image, ImageId, ImageLayout, Mesh, SceneContent};

/// Below this, waking other threads costs more than it saves.
pub(crate) const PARALLEL_BYTES: u64 = 4 << 20;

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

    /// A copy that borrows nothing, and is as valid.
    pub fn to_static(&self) -> Validated<'static> {
        Validated(self.0.to_static())
    }
}

impl<'a> std::ops::Deref for Validated<'a> {
    type Target = SceneContent<'a>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<'a> SceneContent<'a> {
    /// Checks every rule, and returns the proof. A mesh that has changed since its clusters were made loses them.
    pub fn validate(mut self) -> Result<Validated<'a>, Faults> {
        for mesh in self.assets.meshes.iter_mut().filter(|mesh| mesh.has_stale_hierarchy()) {
            mesh.hierarchy = None;
        }
        as_stored(self)
    }

    /// Checks every rule, and leaves the content with the caller.
    pub fn check(&self) -> Result<(), Faults> {
        check_with(self, edited_mesh)
    }
}

/// Validates content whose clusters will all be used.
pub(crate) fn as_stored(content: SceneContent<'_>) -> Result<Validated<'_>, Faults> {
    check_with(&content, |mesh| mesh::check(mesh).and_then(|()| cluster::check(mesh))).map(|()| Validated(content))
}

/// Stale clusters will be left out, so their faults do not count.
fn edited_mesh(mesh: &Mesh<'_>) -> Checked {
    mesh::check(mesh)?;
    cluster::check(mesh).or_else(|fault| if mesh.has_stale_hierarchy() { Ok(()) } else { Err(fault) })
}

type MeshRule = fn(&Mesh<'_>) -> Checked;

fn check_with(content: &SceneContent<'_>, mesh_rule: MeshRule) -> Result<(), Faults> {
    let images = &content.assets.images;
    let mut report = Report::default();
    report.each("image", images, |image| &image.name, assets::image);
    report.all_but_images(content, &images.iter().map(|image| image.layout).collect::<Vec<_>>(), mesh_rule);
    Faults::check(report.0)
}

pub(crate) fn image(id: ImageId, image: &Image<'_>) -> Result<(), Faults> {
    assets::image(image).map_err(|fault| fault.in_item("image", id.index(), &image.name).into())
}

/// Checks the rest of the content for a writer that has checked the images one by one, and kept only their layouts.
pub(crate) fn all_but_images(content: &SceneContent<'_>, images: Vec<ImageLayout>) -> Result<(), Faults> {
    let mut report = Report::default();
    report.all_but_images(content, &images, edited_mesh);
    Faults::check(report.0)
}

#[derive(Default)]
struct Report(Vec<Fault>);

impl Report {
    fn all_but_images(&mut self, content: &SceneContent<'_>, images: &[ImageLayout], mesh_rule: MeshRule) {
        let SceneContent { assets, scene, animations, .. } = content;
        self.each("texture", &assets.textures, |item| &item.name, |item| assets::texture(item, images));
        self.each("material", &assets.materials, |item| &item.name, |item| assets::material(item, assets));
        self.meshes(&assets.meshes, mesh_rule);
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
        self.each("collision mesh", &assets.collision_meshes, |_| "", assets::collision_mesh);
        self.each("collider", &assets.colliders, |_| "", |item| assets::collider(item, content));
        self.each("look", &[content.look], |_| "", assets::look);

        let mut nodes = scene::Nodes::new(content);
        let node_name = |row: &NodeRow| scene.text.get(row.name.range()).unwrap_or("");
        self.each("node", &scene.rows, node_name, |row| nodes.check_next(row));

        let mut seen = HashSet::new();
        let custom = |section| assets::custom_section(section, &mut seen);
        self.each("custom section", &content.custom_sections, |item| str::from_utf8(&item.tag).unwrap_or(""), custom);

        let faults_before_curves = self.0.len();
        self.each("curve", &animations.curves, |_| "", animation::curve);
        // The rules for clips read the keys of their curves, so those must be sound first.
        if self.0.len() == faults_before_curves {
            let mut clips = animation::Clips::new(content);
            self.each("clip", &animations.clips, |item| &item.name, |item| clips.check(item));
        }
    }

    fn each<'a, Item>(
        &mut self,
        noun: &str,
        items: &'a [Item],
        name: impl Fn(&'a Item) -> &'a str,
        mut check: impl FnMut(&'a Item) -> Checked,
    ) {
        let faults = items
            .iter()
            .enumerate()
            .filter_map(|(index, item)| check(item).err().map(|fault| fault.in_item(noun, index, name(item))));
        self.0.extend(faults.take(MAX_FAULTS_PER_TABLE));
    }

    fn meshes(&mut self, meshes: &[Mesh<'_>], rule: MeshRule) {
        if meshes.iter().map(Mesh::byte_len).sum::<u64>() < PARALLEL_BYTES {
            return self.each("mesh", meshes, |mesh| &mesh.name, rule);
        }
        let mut results = meshes.par_iter().map(rule).collect::<Vec<_>>().into_iter();
        self.each("mesh", meshes, |mesh| &mesh.name, |_| results.next().unwrap_or(Ok(())));
    }
}
