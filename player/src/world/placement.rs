//! The state that every copy has, animated or not.

use glam::Affine3A;

/// Three factors from 0 to 4, as their square roots in 10 bits each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tint(pub u32);

impl Tint {
    /// This stands for a factor of exactly 1.
    const ONE: u32 = 512;
    const WHITE: Self = Self(Self::ONE | Self::ONE << 10 | Self::ONE << 20);

    pub fn new(factors: [f32; 3]) -> Option<Self> {
        let [red, green, blue] = factors.map(|factor| ((factor.sqrt() * Self::ONE as f32).round() as u32).min(1023));
        factors.iter().all(|factor| (0.0..=4.0).contains(factor)).then_some(Self(red | green << 10 | blue << 20))
    }
}

/// Where one copy stands, and how it shows.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub world_from_scene: Affine3A,
    /// Whether the game has it shown, and whether all that it hangs from is shown too.
    pub(super) is_switched_on: bool,
    pub is_visible: bool,
    pub casts_shadow: bool,
    /// Whether the game has left it out of the still scene.
    pub is_dynamic: bool,
    pub tint: Tint,
    /// 0 is the rest pose, which all copies share that have no animator.
    pub pose: u32,
}

impl Placement {
    pub fn new(world_from_scene: Affine3A) -> Self {
        let tint = Tint::WHITE;
        Self {
            world_from_scene,
            is_switched_on: true,
            is_visible: true,
            casts_shadow: true,
            is_dynamic: false,
            tint,
            pose: 0,
        }
    }
}
