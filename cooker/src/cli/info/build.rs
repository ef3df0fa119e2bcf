//! `firecook info` for a folder of packs.

use std::path::Path;

use serde_json::{Value, json};

use super::{Part, counts, largest, ranking};
use crate::cli::outcome::{Outcome, to_json};
use crate::cli::packs::{self, Totals};
use crate::cli::terminal::Terminal;
use crate::diagnostic::Errors;
use crate::text::printable;
use crate::units::{bytes, counted, grouped};
use crate::{pack_file, paths};

/// A pack that cannot be opened is an error, and the others are still described.
pub fn run(folder: &Path, top: usize, terminal: &Terminal) -> Result<bool, Errors> {
    let (mut errors, mut notes, mut totals) = (Vec::new(), Vec::new(), Totals::default());
    let (mut listed, mut on_disk, mut on_gpu, mut sums) =
        (Vec::new(), Vec::new(), Vec::new(), counts(&Default::default()));
    for path in packs::below(folder, &mut errors, &mut notes) {
        let mut describe = || -> Result<(), Errors> {
            let file = pack_file::map(&path)?;
            let pack = pack_file::open(&path, &file)?;
            let (content, name) = (pack.unverified(), paths::slashed(path.strip_prefix(folder).unwrap_or(&path)));
            let (own, is_shared) = (counts(content), packs::is_shared(&path, content));
            totals.add(&path, &pack);
            sums.iter_mut().zip(&own).filter(|_| !is_shared).for_each(|((_, sum), (_, count))| *sum += count);
            let detail = [(content.assets.meshes.len(), "mesh"), (content.assets.images.len(), "image")];
            let detail = detail.map(|(count, noun)| counted(count, noun)).join(", ");
            let part = Part {
                kind: if is_shared { "shared" } else { "pack" },
                name,
                detail,
                bytes: file.bytes().len() as u64,
            };
            listed.push(json!({
                "pack": path.to_string_lossy(), "name": part.name, "shared": is_shared, "file_bytes": part.bytes,
                "gpu_bytes": content.gpu_bytes(), "counts": own.into_iter().collect::<Value>(),
            }));
            on_gpu.push(Part { bytes: content.gpu_bytes(), ..part.clone() });
            on_disk.push(part);
            Ok(())
        };
        errors.extend(describe().err().into_iter().flatten());
    }
    errors.iter().for_each(|error| terminal.error(error));
    notes.iter().for_each(|note| terminal.warning(note));
    sums.push(("distinct_images", totals.distinct_images() as u64));

    let (file_bytes, gpu_bytes, on_disk, on_gpu) =
        (totals.file_bytes(), totals.gpu_bytes, largest(on_disk, top), largest(on_gpu, top));
    let mut text = format!("{}: {}, ", printable(&folder.to_string_lossy()), counted(listed.len(), "pack"));
    text += &format!("{} on disk, {} on the GPU with all loaded\n", bytes(file_bytes), bytes(gpu_bytes));
    if totals.repeated_bytes > 0 {
        text += &format!("Repeated images: {}, which --share or --bundle would save\n", bytes(totals.repeated_bytes));
    }
    text.push('\n');
    for (name, count) in sums.iter().filter(|(_, count)| *count > 0) {
        text += &format!("{:>13}  {}\n", grouped(*count), name.replace('_', " "));
    }
    text += &ranking("Largest on disk", &on_disk, file_bytes);
    text += &ranking("Largest on the GPU", &on_gpu, gpu_bytes);
    let json = json!({
        "file_bytes": file_bytes, "gpu_bytes": gpu_bytes, "repeated_bytes": totals.repeated_bytes,
        "counts": sums.into_iter().collect::<Value>(), "largest_on_disk": on_disk, "largest_on_gpu": on_gpu,
        "packs": listed, "errors": to_json(&errors), "notes": to_json(&notes),
    });
    Ok(terminal.finish(Outcome { ok: errors.is_empty(), text, json }))
}
