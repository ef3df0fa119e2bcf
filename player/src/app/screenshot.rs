//! `--screenshot`, with or without `--compare`.

use std::path::Path;

use serde_json::json;

use super::args::Arguments;
use super::stage::{self, Opened};
use super::{Outcome, compare, exposure, look, picked, prepare_output};
use crate::Result;

pub fn run(arguments: &Arguments, path: &Path) -> Result<Outcome> {
    let output = &arguments.output;
    // A missing reference still gets its screenshot, which is how the first one is made.
    let reference = output.compare.as_deref().map(|path| (path, compare::read_picture(path)));
    let size = output.size_or(reference.as_ref().and_then(|(_, picture)| Some(picture.as_ref().ok()?.size)));

    let Opened { mut player, stage, .. } = stage::open_headless(arguments)?;
    prepare_output(arguments, path)?;
    let camera = stage.cameras(player.world(), arguments, size)?.camera(&stage, player.world())?;
    let view = look::view(arguments, &stage, &mut player, camera, size)?;
    let hit = output.pick.map(|pixel| player.pick(&view, size, pixel)).transpose()?;
    let picked = hit.map(|hit| picked::report(hit, &stage, player.world())).transpose()?;
    let picture = player.picture(&view, size)?;
    let (device, stats) = (player.device_name().to_owned(), player.stats());
    exposure::check(&mut player, &view, &picture)?;
    player.close()?;
    picture.save_png(path)?;
    tracing::info!("wrote {} ({} x {}, {device})", path.display(), size[0], size[1]);

    let fields = json!({
        "screenshot": path.to_string_lossy(), "width": size[0], "height": size[1], "device": device,
        "instances": stats.parts, "instances_drawn": stats.parts_drawn, "triangles_drawn": stats.triangles_drawn,
    });
    let mut outcome = Outcome { fields, ..Outcome::default() };
    if let Some((field, text)) = picked {
        (outcome.fields["picked"], outcome.text) = (field, text);
    }
    let Some((reference_path, reference)) = reference else { return Ok(outcome) };
    let (reference, names) = (reference?, format!("{} differs from {}", path.display(), reference_path.display()));
    if reference.size != size {
        outcome.failure = Some(format!("{names}, which is {} x {}", reference.size[0], reference.size[1]));
        return Ok(outcome);
    }
    let difference = compare::difference(&reference, &picture, output.tolerance);
    let (percent, marked_path) = (difference.percent(), path.with_extension("diff.png"));
    outcome.fields["differing_percent"] = json!(percent);
    if percent > f64::from(output.max_differing) {
        prepare_output(arguments, &marked_path)?;
        difference.marked.save_png(&marked_path)?;
        outcome.fields["difference"] = json!(marked_path.to_string_lossy());
        let allowed = output.max_differing;
        outcome.failure =
            Some(format!("{names} in {percent:.3}% of its pixels, and {allowed}% may; see {}", marked_path.display()));
    }
    Ok(outcome)
}
