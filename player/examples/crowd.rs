//! Loads a level and a character as separate packs, and fills the level with a crowd that changes clips.
//!
//!     firecook assets/Level/level.scene -o level.pack
//!     firecook assets/Tentacle/Tentacle.gltf -o tentacle.pack
//!     cargo run --release --example crowd -- level.pack tentacle.pack crowd.png

use std::error::Error;

use fireplay::firepack::{ClipId, Transform};
use fireplay::{Camera, Clips, DeviceOptions, Player, View};

const ROWS: usize = 12;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, level, character, output] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: crowd LEVEL.pack CHARACTER.pack OUT.png".into());
    };
    let mut player = Player::new(&DeviceOptions::default())?;
    let (level, character) = (player.load(level)?, player.load(character)?);

    let world = player.world_mut();
    let ground = world.spawn(level, Transform::IDENTITY.to_affine())?;
    world.instance_mut(ground)?.play(Clips::Default)?;
    let area = world.instance(ground)?.bounds();
    let clip_count = world.model(character)?.animations().clips.len();
    let clip = |number: usize| number.checked_rem(clip_count).map_or(Clips::None, |index| ClipId::new(index).into());

    let mut crowd = Vec::new();
    for index in 0..ROWS * ROWS {
        let along = |axis: usize, step: usize| {
            area.min[axis] + (area.max[axis] - area.min[axis]) * (step as f32 + 0.5) / ROWS as f32
        };
        let place = Transform {
            translation: [along(0, index % ROWS), 0.0, along(2, index / ROWS)],
            scale: [0.5; 3],
            ..Transform::IDENTITY
        };
        let member = world.spawn(character, place.to_affine())?;
        world.instance_mut(member)?.play(clip(index))?.seek(index as f64 * 0.37);
        crowd.push(member);
    }
    world.advance(1.0);
    for (index, &member) in crowd.iter().enumerate().step_by(3) {
        world.instance_mut(member)?.cross_fade(clip(index + 1), 0.5)?;
    }
    world.advance(0.25);

    let view = View::new(Camera::framing(&world.bounds(), 4.0 / 3.0));
    player.picture(&view, [640, 480])?.save_png(output)?;
    println!("{} parts in {} draw calls", player.stats().parts_drawn, player.stats().draw_calls);

    // The crowd goes with its pack; the level stays.
    player.unload(character)?;
    Ok(player.close()?)
}
