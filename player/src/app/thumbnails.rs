//! `--thumbnails` and `--sheet`: each pack alone, from one device.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use firepack::{NodeId, SharedImageStore};
use serde_json::{Value, json};

use super::args::Arguments;
use super::stage::{self, Stage};
use super::{Outcome, exposure, look, picked, prepare_output, sheet, terminal};
use crate::{EnvironmentChoice, Error, Picture, Player, Result, loader};

const SIZE: [u32; 2] = [256; 2];

struct Subject {
    path: PathBuf,
    /// Its path in the folder that it was found in, without the extension.
    name: PathBuf,
    was_named: bool,
}

/// What has been drawn so far.
struct Album<'a> {
    arguments: &'a Arguments,
    /// Which pack took each name, in lower case, since some file systems tell no case.
    taken: HashMap<String, PathBuf>,
    entries: Vec<Value>,
    /// They are kept only for a sheet.
    tiles: Vec<(PathBuf, Picture)>,
    /// The clip and the variant that were asked for, until a pack has them.
    unknown_clip: Option<&'a str>,
    unknown_variant: Option<&'a str>,
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    let mut subjects = find(&arguments.packs)?;
    arguments.output.sheet.iter().try_for_each(|path| prepare_output(arguments, path))?;
    let (mut player, mut stage) = (Player::new(&arguments.device.options())?, Stage::new(arguments));
    // A sky that is named beside other packs lights them, as it does in a window.
    if subjects.iter().any(|subject| !subject.was_named || !is_sky(&subject.path)) {
        for sky in subjects.extract_if(.., |subject| subject.was_named && is_sky(&subject.path)) {
            stage.sky = EnvironmentChoice::Of(player.load(sky.path)?);
        }
    }

    let mut album = Album {
        arguments,
        taken: HashMap::new(),
        entries: Vec::new(),
        tiles: Vec::new(),
        unknown_clip: arguments.scene.animation.as_deref(),
        unknown_variant: arguments.scene.variant.as_deref(),
    };
    let (loader, store) = (stage::loader_for(arguments, &player), SharedImageStore::default());
    let (mut failures, mut previous) = (Vec::new(), None);
    for subject in &subjects {
        let drawn = loader::map(&subject.path).and_then(|file| {
            let content = loader::verify(&subject.path, &file, &store)?;
            // A pack of shared images has nothing of its own to show.
            if content.scene.node_count() > 0 || !content.assets.environments.is_empty() {
                let prepared = loader.prepare_file(&subject.path, &content)?;
                stage.replace(&mut player, std::slice::from_ref(&subject.path), vec![prepared])?;
                album.add_pack(subject, &mut stage, &mut player)?;
            }
            drop(content);
            // While a file is open the store knows its shared images, which the next is likely to want.
            previous.replace(file);
            Ok(())
        });
        match drawn {
            Err(error @ (Error::DeviceLost | Error::OutOfMemory | Error::Driver(_))) => return Err(error),
            Err(error) => {
                terminal::report_error(&error.to_string());
                failures.push(json!({"pack": subject.path.to_string_lossy(), "error": error.to_string()}));
            }
            Ok(()) => {}
        }
    }
    let device = player.device_name().to_owned();
    player.close()?;
    album.finish(&device, subjects.len(), failures)
}

fn is_sky(path: &Path) -> bool {
    let is_only_sky = |pack: firepack::Pack<'_>| {
        pack.unverified().scene.node_count() == 0 && !pack.unverified().assets.environments.is_empty()
    };
    loader::map(path).is_ok_and(|file| loader::open(path, &file).is_ok_and(is_only_sky))
}

/// The packs that are named, and those at any depth in the folders that are, in the order of their names.
fn find(given: &[PathBuf]) -> Result<Vec<Subject>> {
    let mut subjects = Vec::new();
    for root in given {
        for entry in walkdir::WalkDir::new(root).follow_links(true).sort_by_file_name() {
            // It is reported in its turn, and costs no other picture.
            let missing =
                entry.as_ref().err().and_then(|error| error.path()).filter(|path| path == root && !path.exists());
            if let Some(path) = missing {
                subjects.push(Subject { path: path.to_owned(), name: PathBuf::new(), was_named: true });
                continue;
            }
            let entry = entry.map_err(|error| {
                let path = error.path().unwrap_or(root).to_owned();
                Error::io(path)(
                    error.into_io_error().unwrap_or_else(|| std::io::Error::other("it is a link to a folder above it")),
                )
            })?;
            let (path, was_named) = (entry.path(), entry.depth() == 0);
            let is_pack = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pack"));
            // A Mac leaves a `._` file beside each one that it copies to another kind of disk.
            if !entry.file_type().is_dir()
                && (was_named || is_pack && !entry.file_name().as_encoded_bytes().starts_with(b"._"))
            {
                let name =
                    if was_named { Path::new(entry.file_name()) } else { path.strip_prefix(root).unwrap_or(path) };
                subjects.push(Subject { path: path.to_owned(), name: name.with_extension(""), was_named });
            }
        }
    }
    Ok(subjects)
}

impl Album<'_> {
    /// A bundle gives a picture for each model in it.
    fn add_pack(&mut self, subject: &Subject, stage: &mut Stage, player: &mut Player) -> Result<()> {
        let model = player.world().model(stage.shown[0].pack)?;
        self.unknown_clip.take_if(|name| stage::find_clips(model, name).is_some());
        self.unknown_variant.take_if(|name| model.find_variant(name).is_some());
        if !model.metadata().is_bundle {
            return self.add(&subject.path, subject.name.clone(), stage, player);
        }
        let roots = model.scene().nodes().enumerate().filter(|(_, node)| node.parent.is_none());
        let roots: Vec<_> = roots
            .map(|(index, _)| (NodeId::new(index), picked::node_label(model.scene(), NodeId::new(index))))
            .collect();
        for (root, name) in roots {
            stage.show_only(player.world_mut(), root)?;
            // A name comes from the pack, and must not lead out of the folder.
            let parts = Path::new(&name).components().filter(|part| matches!(part, Component::Normal(_)));
            self.add(&subject.path, subject.name.join(PathBuf::from_iter(parts)), stage, player)?;
        }
        Ok(())
    }

    fn add(&mut self, pack: &Path, name: PathBuf, stage: &Stage, player: &mut Player) -> Result<()> {
        let (arguments, size) = (self.arguments, self.arguments.output.size_or(Some(SIZE)));
        let path = arguments.output.thumbnails.as_ref().map(|folder| folder.join(&name).with_added_extension("png"));
        if let Some(path) = &path
            && let Some(other) = self.taken.insert(name.to_string_lossy().to_lowercase(), pack.to_owned())
        {
            let (pack, path, other) = (pack.display(), path.display(), other.display());
            return Err(Error::Argument(format!(
                "{pack}: {path} is the picture of {other}; name a folder that holds both"
            )));
        }
        if let Some(path) = path.as_ref().filter(|path| arguments.output.sheet.as_ref() == Some(path)) {
            return Err(Error::Argument(format!("{}: {} is to be the sheet", pack.display(), path.display())));
        }
        let camera = stage.cameras(player.world(), arguments, size)?.orbit.camera();
        let view = look::view(arguments, stage, player, camera, size)?;
        let picture = player.picture(&view, size)?;
        if let Some(advice) = exposure::advice(player, &view, &picture)? {
            tracing::warn!("{}: {advice}", name.display());
        }
        if let Some(path) = &path {
            prepare_output(arguments, path)?;
            picture.save_png(path)?;
        }
        let [pack, label] = [pack, &name].map(Path::to_string_lossy);
        self.entries.push(json!({"pack": pack, "name": label, "picture": path.as_deref().map(Path::to_string_lossy)}));
        self.tiles.extend(arguments.output.sheet.is_some().then_some((name, picture)));
        Ok(())
    }

    fn finish(self, device: &str, pack_count: usize, failures: Vec<Value>) -> Result<Outcome> {
        let (output, count) = (&self.arguments.output, self.entries.len());
        if count == 0 && failures.is_empty() {
            let given: Vec<_> = self.arguments.packs.iter().map(|path| path.display().to_string()).collect();
            return Err(Error::Argument(format!(
                "{}: there is no pack with anything to draw; cook the models first",
                given.join(", ")
            )));
        }
        if let Some(path) = output.sheet.as_ref().filter(|_| count > 0) {
            sheet::lay_out(&self.tiles)?.save_png(path)?;
            tracing::info!("wrote {} ({count} pictures, {device})", path.display());
        }
        output
            .thumbnails
            .iter()
            .for_each(|folder| tracing::info!("wrote {count} pictures to {} ({device})", folder.display()));
        let [width, height] = output.size_or(Some(SIZE));
        let unknown = [("clip", self.unknown_clip), ("variant", self.unknown_variant)];
        let unknown =
            unknown.iter().find_map(|(kind, name)| name.map(|name| format!("no pack has the {kind} {name:?}")));
        let undrawn = format!("{} of {pack_count} packs could not be drawn", failures.len());
        Ok(Outcome {
            failure: if failures.is_empty() { unknown } else { Some(undrawn) },
            fields: json!({
                "thumbnails": self.entries, "failed": failures, "sheet": output.sheet.as_deref().map(Path::to_string_lossy),
                "width": width, "height": height, "device": device,
            }),
            ..Outcome::default()
        })
    }
}
