//! The view that the scene's own look and the flags come to.

use firepack::{Exposure, Look, LookStyle};

use super::args::{Arguments, LookArguments};
use super::stage::Stage;
use super::{exposure, framing, overlays};
use crate::{Camera, Model, Player, Result, View, World};

/// The last pack that has a look gives it, as the last with a sky gives that.
pub fn chosen(flags: &LookArguments, stage: &Stage, world: &World) -> Look {
    let own = stage.models(world).map(Model::look).filter(|look| *look != Look::default()).last();
    flags.over(own.unwrap_or_default())
}

/// The player also gets the overlays for that view.
pub fn view(arguments: &Arguments, stage: &Stage, player: &mut Player, camera: Camera, size: [u32; 2]) -> Result<View> {
    let (flags, mut view) = (&arguments.look, arguments.look.view(camera));
    let mut look = chosen(flags, stage, player.world());
    view.environment = stage.sky;
    view.ground = flags.ground.map(|height| ground_height(height, stage, player.world()));
    if (view.ground.is_some() || flags.bloom.is_some()) && look.style != Some(LookStyle::Studio) {
        static WARNED: std::sync::Once = std::sync::Once::new();
        WARNED.call_once(|| tracing::warn!("only the studio look has a ground and bloom; add --look studio"));
    }
    // A pack that has nothing but a sky has only that to show.
    look.sky =
        look.sky.or(Some(arguments.draws_each_pack() && stage.shown.iter().all(|shown| shown.instances.is_empty())));
    apply(look, &mut view, player, size)?;
    overlays::show(&flags.overlay, &view.camera, player);
    Ok(view)
}

/// In the world, from one in the packs' space or else from the scene's lowest point.
pub fn ground_height(given: Option<f32>, stage: &Stage, world: &World) -> f32 {
    let lowest = || framing::of_world(world).iter().map(|point| point.y).reduce(f32::min).unwrap_or(0.0);
    given.map_or_else(lowest, |height| height - stage.origin.y)
}

/// An automatic exposure is metered here, from what the view's camera sees.
pub fn apply(look: Look, view: &mut View, player: &mut Player, size: [u32; 2]) -> Result<()> {
    // What the look leaves open goes back to its default, since the view may have had another scene's.
    let View { look: style, sky, sky_rotation, environment_intensity, exposure, .. } = View::new(view.camera);
    *view = View { look: style, sky, sky_rotation, environment_intensity, exposure, ..*view }.with_look(look);
    if look.exposure == Some(Exposure::Auto) {
        view.exposure = exposure::meter(player, view, size)?;
    }
    Ok(())
}
