//! Draws models through Bevy's glTF loader and through ours, compares the pictures, and times both loaders.

mod difference;
mod headless;
mod models;
mod stage;
mod timing;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;

use difference::{Difference, SAME_LEVEL, WITH_MIPS};
use stage::{Mips, Stage};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// Compares Bevy's pictures of each model with those of its pack, and times the loading of both
#[derive(Parser)]
struct Arguments {
    /// glTF files, or other sources, whose packs are exported for Bevy's loader [default: ours, and public ones]
    models: Vec<PathBuf>,
    /// The program that cooks them
    #[arg(long, env = "FIRECOOK", default_value = "firecook")]
    firecook: PathBuf,
    /// The folder of the public models' `models` folder
    #[arg(long, env = "CONFORMANCE", default_value = "../shared/conformance")]
    conformance: PathBuf,
    /// Where the packs and the pictures go
    #[arg(long, default_value = "target/bevy")]
    out: PathBuf,
    /// How many times each file is loaded for its median time
    #[arg(long, default_value_t = 9, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Loads this one file, and prints the seconds and the CPU seconds that it took
    #[arg(long, hide = true)]
    time_once: Option<PathBuf>,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = match &arguments.time_once {
        Some(file) => timing::print_one(file),
        None => compare_all(&arguments),
    };
    outcome.map_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn compare_all(arguments: &Arguments) -> Outcome<()> {
    let models = match &arguments.models[..] {
        [] => models::default_set(&arguments.conformance)?,
        chosen => chosen.to_vec(),
    };
    std::fs::create_dir_all(&arguments.out)?;
    let mut stage = Stage::new();
    println!("Of the cells of 4 x 4 pixels that a model covers, {SAME_LEVEL}.\nWith mips, {WITH_MIPS}.");
    println!("Times are in ms, and are medians of {} first loads. The ratio is the portable pack's.\n", arguments.runs);
    let heading =
        |model: &str, columns: [&str; 7]| println!("{model:30}{}", columns.map(|it| format!("{it:>16}")).concat());
    heading("", ["default pack", "portable pack", "with mips", "glTF", "default pack", "portable pack", "ratio"]);
    let (pictures, times) = ("differ  mean", "wall     CPU");
    heading("model", [pictures, pictures, pictures, times, times, times, times]);

    let mut misses = Vec::new();
    for model in &models {
        let name = model.file_stem().unwrap_or_default().to_string_lossy();
        let (row, is_match) = match compare(arguments, &mut stage, model, &name) {
            Ok(compared) => compared,
            Err(error) => (format!("  {error}"), false),
        };
        println!("{name:30}{row}{}", if is_match { "" } else { "  MISS" });
        misses.extend((!is_match).then_some(name));
    }
    println!("\nThe pictures are in {}: glTF's, and then one for each column.", arguments.out.display());
    if misses.is_empty() { Ok(()) } else { Err(format!("these do not match: {}", misses.join(", ")).into()) }
}

/// Returns the model's row of the table, and whether its pictures match.
fn compare(arguments: &Arguments, stage: &mut Stage, model: &Path, name: &str) -> Outcome<(String, bool)> {
    let files = models::cook(&arguments.firecook, model, &arguments.out, name)?;
    let reference = stage.draw_gltf(&files.gltf)?;
    stage.show(&files.default)?;
    let default = stage.draw(Mips::LargestOnly)?;
    stage.show(&files.portable)?;
    let (portable, with_mips) = (stage.draw(Mips::LargestOnly)?, stage.draw(Mips::All)?);
    let sheet = difference::side_by_side(&[&reference, &default, &portable, &with_mips]);
    sheet.save(arguments.out.join(format!("{name}.png")))?;
    let [default, portable, with_mips] = [default, portable, with_mips].map(|it| Difference::between(&reference, &it));

    let [gltf, default_pack, pack] = timing::medians([&files.gltf, &files.default, &files.portable], arguments.runs)?;
    let (wall_ratio, cpu_ratio) = (gltf.wall / pack.wall, gltf.cpu / pack.cpu);
    let row = format!("{default}{portable}{with_mips}{gltf}{default_pack}{pack}{wall_ratio:8.1}{cpu_ratio:8.1}");
    Ok((row, SAME_LEVEL.accepts(&default) && SAME_LEVEL.accepts(&portable) && WITH_MIPS.accepts(&with_mips)))
}
