//! The pipeline, from a source file to a pack.

use std::collections::BTreeSet;
use std::io::Seek;
use std::path::{Path, PathBuf};
use std::{fs, io};

use firepack::{AtomicFile, Committed, PackWriter, SceneContent, WriteError};
use tracing::{Span, debug_span};

use crate::diagnostic::{Diagnostic, Errors, Kind, Log, pack_faults};
use crate::import::{ImportOptions, Imported, import};
use crate::passes::context::Context;
use crate::passes::images::ImagePlan;
use crate::passes::{animation, flatten, mesh};
use crate::{Error, Options, Report, Trace, overwrite};

/// Cooks a model, a scene file or a sky into the pack `output`, making its folder if need be. The extension of `input`
/// says which it is, as for the program. It reads no `firecook.toml` and no environment variable of the program's:
/// `options` has all the settings.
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
/// [`Options::strict`]; or if `output` cannot be written, or is a model, an image or another source.
pub fn cook(input: impl AsRef<Path>, output: impl AsRef<Path>, options: &Options) -> Result<Report, Error> {
    let mut log = Log::default();
    let result = pipeline(input.as_ref(), output.as_ref(), options, &mut log);
    let trace = Trace::from_log(log);
    match result {
        Ok(report) => Ok(Report { trace, ..report }),
        Err(errors) => Err(Error { errors, trace }),
    }
}

fn pipeline(input: &Path, output: &Path, options: &Options, log: &mut Log) -> Result<Report, Errors> {
    let (span, context) = (debug_span!("cook", ?input), Context::new(options));
    let cannot_write = |error: WriteError| match error {
        WriteError::Invalid(faults) => pack_faults(input, &faults),
        error => Diagnostic::about(Kind::Io, output, format!("cannot write the pack: {error}")).into(),
    };

    let Imported { mut content, images, sky } = on_the_pool(&span, || {
        let imported = import_valid(input, options, log)?;
        refuse_to_overwrite(output, &log.files_read).map(|()| imported)
    })?;
    let (plan, mesh_uses) = on_the_pool(&span, || {
        let plan = debug_span!("probe_images")
            .in_scope(|| ImagePlan::new(&mut content, &images, sky.as_ref(), options, log))?;
        if options.flatten {
            debug_span!("flatten").in_scope(|| flatten::flatten(&mut content)).map_err(|error| error.in_file(input))?;
        }
        let mesh_uses = mesh::uses(&content, &plan.texture_sides(&content.assets));
        obey_strict(options, log).map(|()| (plan, mesh_uses))
    })?;

    // This can wait for other cooks, so it happens on the caller's thread, where it keeps no worker from them.
    let ticket = debug_span!(parent: &span, "admission").in_scope(|| plan.admit(&context));

    on_the_pool(&span, || {
        // Each image is written as soon as its turn comes, so that only those in flight are in memory.
        let mut writer = create(output).map_err(|error| cannot_write(error.into()))?;
        // Either half may run on another thread, where the cook's span is not the current one.
        let (stored, ()) = rayon::join(
            || debug_span!(parent: &span, "images").in_scope(|| plan.cook_into(ticket, &mut writer, &context)),
            || {
                debug_span!(parent: &span, "meshes")
                    .in_scope(|| mesh::cook_all(&mut content.assets, &mesh_uses, &context));
                if options.optimize {
                    debug_span!(parent: &span, "animation").in_scope(|| animation::compress(&mut content.animations));
                }
            },
        );
        let image_count = stored.map_err(cannot_write)?.link(&mut content.assets, log)?;
        obey_strict(options, log)?;
        let (file_bytes, committed) =
            debug_span!("write").in_scope(|| finish(writer, &content)).map_err(cannot_write)?;
        tracing::debug!(?output, file_bytes, ?committed, "finished");

        let stats = context.into_stats();
        Ok(Report {
            trace: Trace::default(),
            written: committed == Committed::Written,
            file_bytes,
            images: image_count,
            meshes: content.assets.meshes.len(),
            triangles: content.assets.meshes.iter().map(|mesh| mesh.triangle_count() as u64).sum(),
            images_cooked: stats.images_cooked,
            meshes_cooked: stats.meshes_cooked,
            cache_hits: stats.cache_hits,
            cache_warning: stats.cache_warning,
        })
    })
}

/// The caller's thread only waits, so that the size of the pool bounds the cores in use however many cooks there are.
fn on_the_pool<T: Send>(span: &Span, stage: impl FnOnce() -> T + Send) -> T {
    rayon::scope(|_| span.in_scope(stage))
}

fn import_valid(input: &Path, options: &Options, log: &mut Log) -> Result<Imported, Errors> {
    let import_options = ImportOptions {
        scene: options.scene.clone(),
        placeholders: options.placeholders,
        root: options.root.clone(),
        flatten: options.flatten,
    };
    let imported = debug_span!("import").in_scope(|| import(input, &import_options, log))?;
    debug_span!("validate").in_scope(|| imported.content.check()).map_err(|faults| pack_faults(input, &faults))?;
    tracing::debug!(meshes = imported.content.assets.meshes.len(), images = imported.images.len(), "imported");
    Ok(imported)
}

/// Returns the size of the pack. The writer validates all that it is given.
fn finish(writer: PackWriter<AtomicFile>, content: &SceneContent<'_>) -> Result<(u64, Committed), WriteError> {
    let mut file = writer.finish(content)?;
    Ok((file.stream_position()?, file.commit()?))
}

fn obey_strict(options: &Options, log: &mut Log) -> Result<(), Errors> {
    let as_error = |warning: Diagnostic| Diagnostic {
        message: format!("{} (an error under --strict)", warning.message),
        ..warning
    };
    let errors: Errors =
        log.warnings.take(|kind| options.strict && !kind.is_note()).into_iter().map(as_error).collect();
    if errors.is_empty() { Ok(()) } else { Err(errors) }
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

fn create(output: &Path) -> io::Result<PackWriter<AtomicFile>> {
    PackWriter::new(AtomicFile::create(output)?)
}
