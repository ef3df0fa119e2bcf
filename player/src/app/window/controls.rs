//! What the mouse and the keys mean.

use glam::{Vec2, Vec3};
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{Key, KeyCode, NamedKey, PhysicalKey};

use crate::app::orbit::Orbit;

/// The list of controls that the panel shows.
pub const HELP: [(&str, &str); 16] = [
    ("H", "hide this panel"),
    ("Click", "select"),
    ("Left drag", "orbit"),
    ("Middle or Shift drag", "pan"),
    ("Wheel", "zoom"),
    ("Right drag", "look around"),
    ("W A S D, Q E", "fly; Shift is faster"),
    ("F", "frame the selection"),
    ("Shift F", "frame the scene"),
    ("/", "search the nodes"),
    ("C", "next camera"),
    ("V", "next view"),
    ("Space", "play or pause"),
    ("R", "reload"),
    ("P", "save a screenshot"),
    ("Esc", "quit"),
];

/// These keys go by their physical places, so that they lie together on any layout.
const FLY_KEYS: [(KeyCode, Vec3); 6] = [
    (KeyCode::KeyW, Vec3::NEG_Z),
    (KeyCode::KeyS, Vec3::Z),
    (KeyCode::KeyA, Vec3::NEG_X),
    (KeyCode::KeyD, Vec3::X),
    (KeyCode::KeyQ, Vec3::NEG_Y),
    (KeyCode::KeyE, Vec3::Y),
];

/// A hand moves this many pixels in a click.
const CLICK_SLACK: f32 = 3.0;

#[derive(Clone, Copy)]
pub enum Action {
    /// At this pixel, which may be under a panel.
    Click(Vec2),
    FrameSelection,
    FrameScene,
    NextCamera,
    NextView,
    TogglePause,
    Reload,
    Screenshot,
    TogglePanel,
    Quit,
    Move(Movement),
}

/// Drags are in window heights, rightwards and downwards.
#[derive(Clone, Copy)]
pub enum Movement {
    Orbit(Vec2),
    Pan(Vec2),
    Look(Vec2),
    Zoom(f32),
    Fly(Vec3),
}

impl Movement {
    pub fn apply(self, orbit: &mut Orbit) {
        match self {
            Self::Orbit(drag) => orbit.turn(drag * Vec2::new(-4.0, 4.0)),
            Self::Pan(drag) => orbit.pan(drag * Vec2::new(-1.0, 1.0)),
            Self::Look(drag) => orbit.look(drag * Vec2::new(-2.0, 2.0)),
            Self::Zoom(notches) => orbit.zoom(0.85_f32.powf(notches)),
            Self::Fly(step) => orbit.fly(step),
        }
    }
}

pub fn is_search_key(event: &WindowEvent) -> bool {
    matches!(event, WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed() && event.logical_key == "/")
}

#[derive(Default)]
pub struct Controls {
    cursor: Option<Vec2>,
    dragging: Option<MouseButton>,
    /// Where the left button went down, until the pointer has left there.
    pressed_at: Option<Vec2>,
    shift: bool,
    flying: [bool; FLY_KEYS.len()],
}

impl Controls {
    /// A press that `is_taken` by the panel starts nothing, but every release counts.
    pub fn interpret(&mut self, event: &WindowEvent, is_taken: bool, window_height: u32) -> Option<Action> {
        match event {
            WindowEvent::Focused(false) => *self = Self::default(),
            WindowEvent::ModifiersChanged(modifiers) => self.shift = modifiers.state().shift_key(),
            WindowEvent::MouseInput { state, button, .. } => {
                self.dragging = (state.is_pressed() && !is_taken).then_some(*button);
                let pressed_at = self.cursor.filter(|_| state.is_pressed() && *button == MouseButton::Left);
                return std::mem::replace(&mut self.pressed_at, pressed_at)
                    .filter(|_| !state.is_pressed())
                    .map(Action::Click);
            }
            WindowEvent::CursorMoved { position, .. } => {
                let now = Vec2::new(position.x as f32, position.y as f32);
                if self.pressed_at.is_some_and(|start| start.distance(now) <= CLICK_SLACK) {
                    return None;
                }
                self.pressed_at = None;
                let drag = (now - self.cursor.replace(now)?) / window_height.max(1) as f32;
                return Some(Action::Move(match self.dragging? {
                    MouseButton::Left if !self.shift => Movement::Orbit(drag),
                    MouseButton::Right => Movement::Look(drag),
                    _ => Movement::Pan(drag),
                }));
            }
            WindowEvent::MouseWheel { delta, .. } if !is_taken => {
                return Some(Action::Move(Movement::Zoom(match delta {
                    MouseScrollDelta::LineDelta(_, lines) => *lines,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / 40.0,
                })));
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => return self.key(event, is_taken),
            _ => {}
        }
        None
    }

    fn key(&mut self, event: &KeyEvent, is_taken: bool) -> Option<Action> {
        let is_down = event.state.is_pressed() && !is_taken;
        if let Some(index) = FLY_KEYS.iter().position(|(code, _)| event.physical_key == PhysicalKey::Code(*code)) {
            self.flying[index] = is_down;
            return None;
        }
        Some(match Some(event.logical_key.as_ref()).filter(|_| is_down && !event.repeat)? {
            Key::Named(NamedKey::Space) => Action::TogglePause,
            Key::Named(NamedKey::Escape) => Action::Quit,
            Key::Character("f" | "F") if self.shift => Action::FrameScene,
            Key::Character("f" | "F") => Action::FrameSelection,
            Key::Character("c" | "C") => Action::NextCamera,
            Key::Character("v" | "V") => Action::NextView,
            Key::Character("r" | "R") => Action::Reload,
            Key::Character("p" | "P") => Action::Screenshot,
            Key::Character("h" | "H") => Action::TogglePanel,
            _ => return None,
        })
    }

    /// The velocity that the held keys ask for. Its unit is the distance to the orbit's target, each second.
    pub fn flight(&self) -> Option<Vec3> {
        let direction: Vec3 =
            FLY_KEYS.iter().zip(self.flying).filter(|(_, held)| *held).map(|((_, axis), _)| axis).sum();
        Some(direction.try_normalize()? * if self.shift { 2.0 } else { 0.5 })
    }
}
