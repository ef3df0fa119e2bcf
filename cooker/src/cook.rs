//! The pipeline, from a source file to a pack.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use firepack::{Committed, WriteError};
use tracing::{Span, debug_span};

use crate::cache::Key;
use crate::diagnostic::{Diagnostic, Errors, Kind, Log, pack_faults};
use crate::import::{Imported, Member, import, import_bundle};
use crate::passes::context::Context;
use crate::passes::images::{self, ImagePlan};
use crate::passes::{animation, flatten, materials, mesh};
use crate::project::Project;
use crate::report::Details;
use crate::sharing::Sharing;
use crate::{Error, Options, Report, Trace, folder, output, overwrite, pack_file};

/// Cooks a model, a scene file, an image or a sky into the pack `output`, making its folder if need be. The extension of `input`
/// says which it is, as for the program. It reads no `firecook.toml` and no environment variable of the program's:
/// `options` has all the settings. Under [`Options::bundle`], `input` can be a folder.
///
/// Whatever happens, even if the process is killed, `output` is the old file or the new one, whole.
///
/// The work is done on rayon's current pool. Cooks that run at the same time share one memory budget for images, and cook
/// an image that they have in common once. That needs them to wait for each other, which a worker of a rayon pool never
/// does, so start them from threads of your own.
///
/// # Errors
///
/// If the input or a file that it names is missing, faulty or past a limit; if there is a warning under
/// [`Options::strict`]; if `output` cannot be written, or is a model, an image or another source; or if the cook is
/// [cancelled](crate::Progress::cancel).
pub fn cook(input: impl AsRef<Path>, output: impl AsRef<Path>, options: &Options) -> Result<Report, Error> {
    let (source, pack) = (input.as_ref(), output.as_ref());
    if options.bundle && source.is_dir() {
        return folder::cook_bundle(source, pack, options);
    }
    Task { source, pack, options, members: None, project: options }.cook(None)
}

/// One pack to make.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub source: &'a Path,
    pub pack: &'a Path,
    pub options: &'a Options,
    /// The sources of a bundle.
    pub members: Option<&'a [Member]>,
    pub project: &'a dyn Project,
}

impl Task<'_> {
    pub fn cook(self, sharing: Option<&Sharing>) -> Result<Report, Error> {
        let mut log = Log::default();
        let result = pipeline(self, sharing, &mut log);
        let trace = Trace::from_log(log);
        match result {
            Ok(report) => Ok(Report { trace, ..report }),
            Err(errors) => Err(Error { errors, trace }),
        }
    }

    /// The images that the pack will need, found without cooking any. What is wrong is left for the cook to report.
    pub fn image_keys(self) -> Option<BTreeSet<Key>> {
        on_the_pool(&debug_span!("survey", input = ?self.source), || {
            let mut log = Log::default();
            let Imported { mut content, images, skies, .. } = self.import(&mut log).ok()?;
            ImagePlan::new(&mut content, &images, &skies, self.options, &mut log).ok().map(|plan| plan.keys())
        })
    }

    fn go_on(self) -> Result<(), Errors> {
        let cancelled = || Diagnostic::about(Kind::Cancelled, self.source, "the cook was cancelled").into();
        if self.options.progress.is_cancelled() { Err(cancelled()) } else { Ok(()) }
    }

    fn import(self, log: &mut Log) -> Result<Imported, Errors> {
        self.go_on()?;
        let imported = debug_span!("import").in_scope(|| match self.members {
            Some(members) => import_bundle(self.source, members, self.project, log),
            None => import(self.source, self.options, self.project, log),
        })?;
        let checked = debug_span!("validate").in_scope(|| imported.content.check());
        checked.map_err(|faults| pack_faults(self.source, &faults))?;
        tracing::debug!(meshes = imported.content.assets.meshes.len(), images = imported.images.len(), "imported");
        self.go_on().map(|()| imported)
    }
}

fn pipeline(task: Task<'_>, sharing: Option<&Sharing>, log: &mut Log) -> Result<Report, Errors> {
    let Task { source: input, pack, options, .. } = task;
    let (span, context) = (debug_span!("cook", ?input), Context::new(options, pack, sharing));
    let cannot_write = |error: WriteError| match error {
        WriteError::Invalid(faults) => pack_faults(input, &faults),
        error => Diagnostic::about(Kind::Io, pack, format!("cannot write the pack: {error}")).into(),
    };

    let Imported { mut content, images, skies, own_options, mut globs_used, .. } = on_the_pool(&span, || {
        let imported = task.import(log)?;
        refuse_to_overwrite(pack, &log.files_read).map(|()| imported)
    })?;
    let (plan, mesh_uses) = on_the_pool(&span, || {
        let plan =
            debug_span!("probe_images").in_scope(|| ImagePlan::new(&mut content, &images, &skies, options, log))?;
        if options.optimize {
            debug_span!("materials").in_scope(|| materials::merge_equal(&mut content));
        }
        if options.flatten {
            let flattened = debug_span!("flatten").in_scope(|| flatten::flatten(&mut content, &own_options));
            flattened.map_err(|error| error.in_file(input))?;
        }
        let mesh_uses = mesh::uses(&content, &plan.texture_sides(&content.assets));
        log.obey_strict(options.strict).map(|()| (plan, mesh_uses))
    })?;

    // This can wait for other cooks, so it happens on the caller's thread, where it keeps no worker from them.
    let ticket = debug_span!(parent: &span, "admission").in_scope(|| plan.admit(&context));

    on_the_pool(&span, || {
        // Each image is written as soon as its turn comes, so that only those in flight are in memory.
        let mut writer = output::create(pack).map_err(|error| cannot_write(error.into()))?;
        // Either half may run on another thread, where the cook's span is not the current one.
        let (stored, ()) = rayon::join(
            || debug_span!(parent: &span, "images").in_scope(|| plan.cook_into(ticket, &mut writer, &context)),
            || {
                debug_span!(parent: &span, "meshes")
                    .in_scope(|| mesh::cook_all(&mut content.assets, &mesh_uses, &own_options, &context));
                let options_of = |curve| own_options.of_curve(curve).unwrap_or(options);
                debug_span!(parent: &span, "animation")
                    .in_scope(|| animation::compress(&mut content.animations, options_of));
            },
        );
        // A cancelled pass leaves its work half done.
        task.go_on()?;
        let linked = stored.map_err(cannot_write)?.link(&mut content.assets, log)?;
        log.obey_strict(options.strict)?;
        let (file_bytes, committed) = debug_span!("write")
            .in_scope(|| output::finish(writer, &content, pack, options.compress))
            .map_err(cannot_write)?;
        tracing::debug!(?pack, file_bytes, ?committed, "finished");

        globs_used.extend(images::globs_used(images.iter().chain(&skies), options));
        let stats = context.into_stats();
        let shared_packs = sharing.iter().flat_map(|it| linked.shared_files.iter().map(|name| it.folder.join(name)));
        Ok(Report {
            trace: Trace::default(),
            written: committed == Committed::Written,
            file_bytes,
            images: linked.count,
            meshes: content.assets.meshes.len(),
            triangles: content.assets.meshes.iter().map(|mesh| mesh.triangle_count() as u64).sum(),
            images_cooked: stats.images_cooked,
            meshes_cooked: stats.meshes_cooked,
            cache_hits: stats.cache_hits,
            cache_warning: stats.cache_warning,
            shared_packs: shared_packs.collect(),
            details: Details {
                images: linked.uses.into_values().collect(),
                globs_used,
                // A pack that cannot be read back matches no fingerprint, and so is never pruned.
                fingerprint: pack_file::fingerprint(pack).unwrap_or_default(),
                has_whole_trace: !log.has_searched_in_vain,
            },
        })
    })
}

/// The caller's thread only waits, so that the size of the pool bounds the cores in use however many cooks there are.
fn on_the_pool<T: Send>(span: &Span, stage: impl FnOnce() -> T + Send) -> T {
    rayon::scope(|_| span.in_scope(stage))
}

fn refuse_to_overwrite(output: &Path, inputs: &BTreeSet<PathBuf>) -> Result<(), Errors> {
    // The folder is made later, and `new/../a.gltf` leads to `a.gltf` only then.
    make_folder_for(output)
        .map_err(|error| Diagnostic::about(Kind::Io, output, format!("cannot make its folder: {error}")))?;
    if overwrite::is_source(output) || overwrite::is_among(output, inputs.iter().map(PathBuf::as_path)) {
        let message = "the pack would overwrite this input file; choose another output, such as NAME.pack";
        return Err(Diagnostic::about(Kind::Overwrite, output, message).into());
    }
    Ok(())
}

fn make_folder_for(output: &Path) -> io::Result<()> {
    output.parent().map_or(Ok(()), fs::create_dir_all)
}
