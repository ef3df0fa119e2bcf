//! Reads files of clips, and adds their clips to a rig.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use firepack::{Clip, SceneContent, Target};
use rayon::prelude::*;

use super::names;
use super::retarget::Retargeting;
use crate::diagnostic::{Diagnostic, Errors, Kind, Log, Warnings, pack_faults, quoted_list};
use crate::import::files::Files;
use crate::import::imported::file_stem;
use crate::import::importer::Request;
use crate::{Options, overwrite};

const MAX_NAMED: usize = 100;

pub fn add_clips(
    request: &Request<'_>,
    paths: &[&PathBuf],
    rig: &mut SceneContent<'static>,
    log: &mut Log,
) -> Result<(), Errors> {
    // In a folder, the files of clips are among the models that they are added to.
    let is_new = |at: usize| {
        let earlier = paths[..at].iter().map(|path| path.as_path());
        !overwrite::is_among(paths[at], earlier.chain([request.path]))
    };
    let paths: Vec<&Path> = (0..paths.len()).filter(|&at| is_new(at)).map(|at| paths[at].as_path()).collect();
    let read_one = |path: &&Path| {
        let mut log = Log::default();
        (read(request, path, &mut log), log)
    };
    let (mut errors, mut added) = (Errors::new(), HashSet::new());
    for (path, (source, own_log)) in paths.iter().zip(paths.par_iter().map(read_one).collect::<Vec<_>>()) {
        // Only its clips are taken, so what is wrong with its meshes or its materials does not matter.
        log.files_read.extend(own_log.files_read);
        log.files_missed.extend(own_log.files_missed.into_iter().filter(|_| source.is_err()));
        let mut warnings = Warnings::default();
        let result = source.and_then(|source| add(path, &source, request.path, rig, &mut added, &mut warnings));
        errors.extend(result.err().into_iter().flatten());
        log.warnings.merge_from(path, warnings);
    }
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

fn read(rig: &Request<'_>, path: &Path, log: &mut Log) -> Result<SceneContent<'static>, Errors> {
    let options = &Options { placeholders: true, root: rig.options.root.clone(), ..Options::default() };
    let mut files = Files::new(options, log).map_err(|error| error.in_file(path))?;
    files.admit(path).map_err(|error| error.in_file(path))?;
    let Some(importer) = rig.importers.find(path).filter(|importer| importer.is_model()) else {
        return Err(Diagnostic::about(Kind::Unsupported, path, "clips come from a glTF or an FBX file").into());
    };
    let content = (importer.plan)(&Request { path, options, ..*rig }, &mut files)?.decode(&mut files)?.content;
    if content.animations.clips.is_empty() {
        return Err(
            Diagnostic::about(Kind::NotFound, path, "it has no clips to add; export it with its animation").into()
        );
    }
    Ok(content)
}

/// `added` has the names of the clips that earlier files brought.
fn add(
    path: &Path,
    source: &SceneContent<'static>,
    rig_path: &Path,
    rig: &mut SceneContent<'static>,
    added: &mut HashSet<String>,
    warnings: &mut Warnings,
) -> Result<(), Errors> {
    let (retargeting, rig_name) = (Retargeting::new(source, rig), rig_path.display());
    let (lost, idle) = retargeting.unmatched(rig);
    if !retargeting.binds_anything() {
        let own: Vec<&str> = rig.scene.nodes().map(|node| node.name).filter(|name| !name.is_empty()).collect();
        let (lost, own) = (quoted_list(&lost, 8), quoted_list(&own, 8));
        let message =
            format!("none of the nodes that its clips move is in {rig_name}: they are {lost}, and that has {own}");
        return Err(Diagnostic::about(Kind::NotFound, path, message).into());
    }
    if !lost.is_empty() {
        let lost = quoted_list(&lost, MAX_NAMED);
        warnings.add_to(Kind::UnmatchedJoint, format!("its clips move {lost}, which {rig_name} lacks"));
    }
    if retargeting.is_a_misfit() {
        let cause = format!("its joints have other axes and another rest pose than those of {rig_name}");
        warnings.add_to(Kind::UnmatchedJoint, format!("{cause}, so its clips may look twisted"));
    }
    if !idle.is_empty() {
        let idle = quoted_list(&idle, MAX_NAMED);
        warnings.add_to(Kind::AddedClips, format!("it lacks these joints of {rig_name}, which stay at rest: {idle}"));
    }
    let mut bindings = source.animations.clips.iter().flat_map(|clip| &clip.bindings);
    if bindings.any(|binding| !matches!(binding.target, Target::Node(..))) {
        warnings.add_to(Kind::AddedClips, "its animation of materials, lights and cameras is left out".to_owned());
    }

    let mut replaced = Vec::new();
    for own in &source.animations.clips {
        let mut clip = retargeting.clip(own, rig);
        let name = if names::is_a_tools_default(&own.name, &source.scene) { file_stem(path) } else { own.name.clone() };
        let numbered = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name} {number}")));
        clip.name = { numbered }.find(|name| !added.contains(name)).unwrap_or_default();
        let is_namesake = |known: &&mut Clip| {
            names::last_part(&known.name) == names::last_part(&clip.name) && !added.contains(&known.name)
        };
        let namesake = rig.animations.clips.iter_mut().filter(is_namesake).min_by_key(|known| known.name != clip.name);
        added.insert(clip.name.clone());
        match namesake {
            Some(known) => replaced.push(std::mem::replace(known, clip).name),
            None => rig.animations.clips.push(clip),
        }
    }
    if !replaced.is_empty() {
        warnings.add_to(
            Kind::AddedClips,
            format!("its clips take the place of {} in {rig_name}", quoted_list(&replaced, 8)),
        );
        crate::edit::drop_unused_curves(&mut rig.animations);
    }
    // Scales that are far apart can take a key beyond what 32 bits hold.
    let is_finite = |curve: &firepack::Curve<'_>| curve.values.to_floats().iter().all(|value| value.is_finite());
    if rig.animations.curves.iter().all(is_finite) {
        Ok(())
    } else {
        rig.check().map_err(|faults| pack_faults(path, &faults))
    }
}
