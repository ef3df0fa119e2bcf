//! The view that the scene's own look and the flags come to.

use firepack::{Exposure, Look, LookStyle};

use super::args::{Arguments, LookArguments};
use super::exposure;
use super::stage::Stage;
use crate::{Camera, Model, Player, Result, View, World};

/// The last pack that has a look gives it, as the last with a sky gives that.
pub fn chosen(flags: &LookArguments, stage: &Stage, world: &World) -> Look {
    let own = stage.models(world).map(Model::look).filter(|look| *look != Look::default()).last();
    flags.over(own.unwrap_or_default())
}

pub fn view(arguments: &Arguments, stage: &Stage, player: &mut Player, camera: Camera, size: [u32; 2]) -> Result<View> {
    let mut view = arguments.look.view(camera);
    apply(chosen(&arguments.look, stage, player.world()), &mut view, player, size)?;
    Ok(view)
}

/// An automatic exposure is metered here, once, from what the view's camera sees.
pub fn apply(look: Look, view: &mut View, player: &mut Player, size: [u32; 2]) -> Result<()> {
    if look.style == Some(LookStyle::Studio) {
        tracing::warn!("the scene asks for the studio look, and this fireplay draws only the reference look");
    }
    view.sky = look.sky.unwrap_or(false);
    view.sky_rotation = look.sky_rotation.unwrap_or(0.0);
    view.environment_intensity = look.sky_intensity.unwrap_or(1.0);
    view.exposure = match look.exposure {
        Some(Exposure::Fixed(factor)) => factor,
        Some(Exposure::Auto) => exposure::meter(player, view, size)?,
        _ => 1.0,
    };
    Ok(())
}
