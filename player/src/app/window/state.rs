//! What the panels show and change.

use std::path::PathBuf;
use std::time::Duration;

use firepack::{ImageId, ImageShape, NodeId, RenderObjectId};

use super::selection::Selection;
use crate::app::overlays::Overlay;
use crate::app::stage::{Cameras, Stage};
use crate::{InstanceId, PackId, Player, Result, View};

pub struct ViewState {
    pub player: Player,
    pub stage: Stage,
    pub cameras: Cameras,
    pub view: View,
    pub is_paused: bool,
    pub speed: f32,
    /// The time between the last two frames, if they ran back to back.
    pub frame_time: Option<Duration>,
    pub overlays: Vec<Overlay>,
    /// The height that `--ground` gave.
    pub given_ground: Option<f32>,
    pub has_auto_exposure: bool,
    pub selection: Option<Selection>,
    /// The image in the texture viewer.
    pub viewed_image: Option<(PackId, ImageId)>,
}

impl ViewState {
    /// `object` is the part of the node that was clicked, if one was.
    pub fn select(&mut self, instance: InstanceId, node: NodeId, object: Option<RenderObjectId>) -> Result<()> {
        let selection = Selection::new(&self.stage, self.player.world(), instance, node, object)?;
        tracing::debug!("selected {}", selection.path.join(" / "));
        self.selection = Some(selection);
        self.player.set_outlined(Some((instance, node)))
    }

    pub fn deselect(&mut self) -> Result<()> {
        if self.selection.take().is_some() {
            tracing::debug!("selected nothing");
        }
        self.player.set_outlined(None)
    }

    /// The viewed image by the pack's path and its own name, which a reload does not change.
    pub fn viewed_name(&self) -> Option<(PathBuf, String)> {
        let (pack, image) = self.viewed_image?;
        let path = self.stage.shown.iter().find(|shown| shown.pack == pack)?.path.clone();
        Some((path, self.player.world().model(pack).ok()?.image_names[image.index()].to_string()))
    }

    /// Of several images with the name, it is the one with the same number, or else the first.
    fn image_named(&self, (path, name): (PathBuf, String)) -> Option<(PackId, ImageId)> {
        let pack = self.stage.shown.iter().find(|shown| shown.path == path)?.pack;
        let model = self.player.world().model(pack).ok()?;
        let is_same = |&index: &usize| {
            model.image_names.get(index).is_some_and(|other| **other == *name)
                && model.details.images[index].shape == ImageShape::Flat
        };
        let index = std::iter::once(self.viewed_image?.1.index()).chain(0..model.image_names.len()).find(is_same)?;
        Some((pack, ImageId::new(index)))
    }

    /// Finds what was selected and viewed, after the packs have been loaded again.
    pub fn find_again(&mut self, viewed_name: Option<(PathBuf, String)>) -> Result<()> {
        self.viewed_image = viewed_name.and_then(|name| self.image_named(name));
        match self.selection.as_ref().and_then(|old| old.find_again(&self.stage, self.player.world())) {
            Some((instance, node, object)) => self.select(instance, node, object),
            None => self.deselect(),
        }
    }
}
