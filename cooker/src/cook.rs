//! The pipeline, from a source file to a pack.

use std::collections::BTreeSet;
use std::io::Seek;
use std::path::{Path, PathBuf};
use std::{fs, io};

use firepack::{AtomicFile, Committed, Faults, PackWriter, WriteError};

use crate::diagnostic::{Log, Refusal};
use crate::import::{ImportOptions, Imported, import};
use crate::passes::{Context, animation, flatten, images::ImagePlan, mesh};
use crate::{Diagnostic, Error, Options, Report, Trace, overwrite};

/// Cooks a `.gltf`, `.glb`, `.vrm`, `.obj`, `.scene` or `.hdr` file into the pack `output`, making its folder if need be.
/// It reads no `firecook.toml` and no environment variable of the program's: `options` has all the settings.
///
/// Whatever happens, even if the process is killed, `output` is the old file or the new one, whole.
///
/// # Errors
///
/// If the input or a file that it names is missing, faulty or past a limit; if there is a warning under
/// [`Options::strict`]; or if `output` cannot be written, or is a model, an image or another source.
pub fn cook(input: impl AsRef<Path>, output: impl AsRef<Path>, options: &Options) -> Result<Report, Error> {
    let mut log = Log::default();
    let result = pipeline(input.as_ref(), output.as_ref(), options, &mut log);
    let trace = Trace {
        warnings: log.warnings.into_iter().map(|(_, warning)| warning).collect(),
        files_read: log.files_read.into_iter().collect(),
        files_missed: log.files_missed.into_iter().collect(),
    };
    match result {
        Ok(report) => Ok(Report { trace, ..report }),
        Err(Refusal(errors)) => Err(Error { errors, trace }),
    }
}

fn pipeline(input: &Path, output: &Path, options: &Options, log: &mut Log) -> Result<Report, Refusal> {
    let context = Context::new(options);
    let cannot_write = |error: WriteError| match error {
        WriteError::Invalid(faults) => invalid(input, &faults),
        error => Diagnostic::new(output, "", format!("cannot write the pack: {error}")).into(),
    };

    let import_options = ImportOptions {
        scene: options.scene.clone(),
        placeholders: options.placeholders,
        root: options.root.clone(),
        flatten: options.flatten,
        ..ImportOptions::default()
    };
    let Imported { mut content, images, sky } = import(input, &import_options, log)?;
    content.check().map_err(|faults| invalid(input, &faults))?;
    tracing::debug!(input = ?input, meshes = content.assets.meshes.len(), images = images.len(), "imported");
    refuse_to_overwrite(output, &log.files_read)?;

    let plan = ImagePlan::new(&mut content, &images, sky.as_ref(), options, log)?;
    if options.flatten {
        flatten::flatten(&mut content).map_err(|cause| Diagnostic::new(input, "", cause))?;
    }
    let mesh_uses = mesh::uses(&content, &plan.texture_sides(&content.assets));
    obey_strict(options, log)?;

    // Each image is written as soon as its turn comes, so that only those in flight are in memory.
    let mut writer = create(output).map_err(|error| cannot_write(error.into()))?;
    let (stored, ()) = rayon::join(
        || plan.cook_into(&mut writer, &context),
        || {
            mesh::cook_all(&mut content.assets, &mesh_uses, &context);
            if options.optimize {
                animation::compress(&mut content.animations);
            }
        },
    );
    let image_count = stored.map_err(cannot_write)?.link(&mut content.assets, log)?;
    obey_strict(options, log)?;

    // The writer validates all that it is given.
    let mut file = writer.finish(&content).map_err(cannot_write)?;
    let file_bytes = file.stream_position().map_err(|error| cannot_write(error.into()))?;
    let committed = file.commit().map_err(|error| cannot_write(error.into()))?;
    tracing::debug!(output = ?output, file_bytes, ?committed, "finished");

    let tally = context.into_tally();
    Ok(Report {
        trace: Trace::default(),
        written: committed == Committed::Written,
        file_bytes,
        images: image_count,
        meshes: content.assets.meshes.len(),
        triangles: content.assets.meshes.iter().map(|mesh| mesh.triangle_count() as u64).sum(),
        images_cooked: tally.images_cooked,
        meshes_cooked: tally.meshes_cooked,
        cache_hits: tally.cache_hits,
        cache_warning: tally.cache_warning,
    })
}

fn invalid(input: &Path, faults: &Faults) -> Refusal {
    Refusal(faults.iter().map(|fault| Diagnostic::new(input, &fault.place, &fault.cause)).collect())
}

fn obey_strict(options: &Options, log: &mut Log) -> Result<(), Refusal> {
    if !options.strict || log.warnings.is_empty() {
        return Ok(());
    }
    let as_error = |(_, warning): (_, Diagnostic)| Diagnostic {
        message: format!("{} (an error under --strict)", warning.message),
        ..warning
    };
    Err(Refusal(log.warnings.drain(..).map(as_error).collect()))
}

fn refuse_to_overwrite(output: &Path, inputs: &BTreeSet<PathBuf>) -> Result<(), Refusal> {
    // The folder is made later, and `new/../a.gltf` leads to `a.gltf` only then.
    make_folder_for(output).map_err(|error| Diagnostic::new(output, "", format!("cannot make its folder: {error}")))?;
    if overwrite::is_source(output) || overwrite::is_among(output, inputs.iter().map(PathBuf::as_path)) {
        let message = "the pack would overwrite this input file; choose another output, such as NAME.pack";
        return Err(Diagnostic::new(output, "", message).into());
    }
    Ok(())
}

fn make_folder_for(output: &Path) -> io::Result<()> {
    output.parent().map_or(Ok(()), fs::create_dir_all)
}

fn create(output: &Path) -> io::Result<PackWriter<AtomicFile>> {
    PackWriter::new(AtomicFile::create(output)?)
}
