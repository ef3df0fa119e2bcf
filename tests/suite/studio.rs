//! A player under the validation layer, with a camera that makes pixels easy to place.

use firepack::{Projection, SceneContent, Transform};
use fireplay::{Camera, DeviceOptions, InstanceId, Picture, Player, Rasterizer, View, ViewMode};

pub const SIDE: u32 = 64;

pub struct Studio {
    player: Option<Player>,
    /// At first it looks down -Z from 10 m, and shows -1 to 1 in x and y.
    pub view: View,
}

impl Studio {
    pub fn new(mode: ViewMode) -> Self {
        let mut options = DeviceOptions::default();
        options.validation = true;
        let lens = Projection::Orthographic { half_width: 1.0, half_height: 1.0, near: 0.0, far: 20.0 };
        let mut view = View::new(Camera::new(Transform::from_translation([0.0, 0.0, 10.0]).to_affine(), lens));
        (view.mode, view.background) = (mode, [0; 3]);
        Self { player: Some(Player::new(&options).unwrap()), view }
    }

    pub fn player(&mut self) -> &mut Player {
        self.player.as_mut().unwrap()
    }

    pub fn add(&mut self, content: SceneContent<'_>) -> InstanceId {
        let pack = self.player().prepare(&content.validate().unwrap()).unwrap();
        self.player().world_mut().spawn(pack, Transform::IDENTITY.to_affine()).unwrap()
    }

    /// Unless the view names a rasteriser, the picture is also drawn with the compute one, which must agree.
    pub fn shoot(&mut self) -> Shot {
        let (view, mut other) = (self.view, self.view);
        other.rasterizer = Rasterizer::Compute;
        let twin = (view.rasterizer == Rasterizer::Auto).then(|| self.player().picture(&other, [SIDE; 2]).unwrap());
        let picture = self.player().picture(&view, [SIDE; 2]).unwrap();
        let pairs = twin.iter().flat_map(|twin| twin.pixels.iter().zip(&picture.pixels));
        let differing = pairs.filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 8)).count();
        // They may read a texture at different points of a pixel that an edge crosses, as a square's diagonal does.
        assert!(differing <= 5 * SIDE as usize / 2, "the rasterisers differ in {differing} pixels");
        Shot(picture)
    }

    /// Of `content` and whatever was added before. The content is unloaded again.
    pub fn shoot_once(&mut self, content: SceneContent<'_>) -> Shot {
        let instance = self.add(content);
        let shot = self.shoot();
        let pack = self.player().world().instance(instance).unwrap().pack();
        self.player().unload(pack).unwrap();
        shot
    }
}

impl Drop for Studio {
    fn drop(&mut self) {
        let closed = self.player.take().unwrap().close();
        assert!(closed.is_ok() || std::thread::panicking(), "{closed:?}");
    }
}

#[derive(PartialEq)]
pub struct Shot(pub Picture);

impl Shot {
    /// For x and y from -1 to 1, with y up.
    pub fn at(&self, x: f32, y: f32) -> [u8; 3] {
        let [column, row] = [x, -y].map(|at| ((at + 1.0) / 2.0 * SIDE as f32) as u32);
        self.0.pixels[(row * SIDE + column) as usize]
    }

    pub fn linear(&self, x: f32, y: f32) -> [f32; 3] {
        let encoded = self.at(x, y).map(|level| f32::from(level) / 255.0);
        encoded.map(|level| if level < 0.04045 { level / 12.92 } else { ((level + 0.055) / 1.055).powf(2.4) })
    }

    /// The grey light, up to 0.8, that tone mapping turned into this pixel.
    pub fn light(&self, x: f32, y: f32) -> f32 {
        let shown = self.linear(x, y)[1];
        if shown < 0.04 { (shown / 6.25).sqrt() } else { shown + 0.04 }
    }
}

#[track_caller]
pub fn assert_near(found: impl AsRef<[f32]>, wanted: impl AsRef<[f32]>) {
    let (found, wanted) = (found.as_ref(), wanted.as_ref());
    assert!(
        found.len() == wanted.len() && found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 0.012),
        "{found:?} is not {wanted:?}"
    );
}
