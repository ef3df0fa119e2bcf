//! Keeps what was last framed in view as the window changes, until the user moves the camera.

use glam::Vec3;

use super::state::ViewState;
use super::{inspector, panel};
use crate::Result;
use crate::app::args::Framing;
use crate::app::framing;

pub struct Framer {
    frames_box: bool,
    points: Option<Vec<Vec3>>,
    /// The window's aspect and the share that the panel covered, when the camera was last fitted to the points.
    fitted_for: Option<[f32; 2]>,
}

impl Framer {
    pub fn new(framing: Option<Framing>) -> Self {
        Self { frames_box: framing == Some(Framing::Box), points: None, fitted_for: None }
    }

    pub fn let_go(&mut self) {
        self.points = None;
    }

    /// What moves stays in view for the whole of its clip.
    pub fn choose_scene(&mut self, state: &mut ViewState) -> Result<()> {
        let ViewState { player, stage, .. } = state;
        let points = match self.frames_box {
            true => framing::of_box(&player.world().bounds()),
            false => framing::of_motion(stage, player.world_mut(), stage.duration)?,
        };
        self.choose(state, points);
        Ok(())
    }

    /// With nothing selected, it is the scene.
    pub fn choose_selection(&mut self, state: &mut ViewState) -> Result<()> {
        let Some(selection) = &state.selection else { return self.choose_scene(state) };
        let points = selection.outline(state.player.world())?;
        self.choose(state, points);
        Ok(())
    }

    fn choose(&mut self, state: &mut ViewState, points: Vec<Vec3>) {
        (state.cameras.scene_camera, self.points, self.fitted_for) = (None, Some(points), None);
    }

    /// `panel_scale` is the pixels in one of the panels' points, or 0 if they are hidden. Opening the inspector moves
    /// nothing, so that what was clicked stays under the pointer.
    pub fn keep_in_view(&mut self, state: &mut ViewState, size: [u32; 2], panel_scale: f32) {
        let [width, height] = size.map(|side| side.max(1) as f32);
        let share_of = |points: f32| points * panel_scale / width;
        // Where the panels leave only a sliver, the scene may as well reach under them.
        let left = share_of(panel::WIDTH).min(0.75);
        let right = state.selection.as_ref().map_or(0.0, |_| share_of(inspector::WIDTH).min(0.75 - left));
        let layout = [width / height, left];
        if let Some(points) = &self.points
            && self.fitted_for.replace(layout) != Some(layout)
        {
            state.cameras.orbit.frame(points, width / height, [left, right]);
        }
    }
}
