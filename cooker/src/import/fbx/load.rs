//! Hands a file to ufbx, within limits, and puts what it finds wrong into our words.

use std::ffi::c_void;
use std::fs::File;
use std::io::Seek;

use rayon::prelude::*;
use ufbx::{AllocatorOpts, ErrorType, LoadOpts, SceneRoot, ThreadPoolContext, WarningType};

use super::framing::{self, Source};
use crate::diagnostic::{Diagnostic, Kind, Result, Warnings};

/// ufbx walks up a node's ancestors as it bakes, so the time that a chain takes grows with the square of its length.
const MAX_DEPTH: u32 = 4096;
/// With threads ufbx holds many records at once, and in a smaller file that memory costs more time than the threads save.
const MIN_THREADED_BYTES: u64 = 4 << 20;

pub fn load(file: File, len: u64, memory_limit: u64, warnings: &mut Warnings) -> Result<SceneRoot> {
    let source = framing::whole(file, len)?;
    let attempt = |options| match &source {
        Source::Text(text) => Ok(ufbx::load_memory(text.as_bytes(), options)),
        Source::Binary(file) => {
            let mut file = file.try_clone()?;
            file.rewind()?;
            Ok(ufbx::load_stream(ufbx::Stream::File(file), options))
        }
    };
    let pool = || if len < MIN_THREADED_BYTES { ufbx::ThreadPool::None } else { rayon_pool() };
    let options = || LoadOpts {
        temp_allocator: limited(memory_limit),
        result_allocator: limited(memory_limit),
        thread_opts: ufbx::ThreadOpts { pool: pool(), ..Default::default() },
        // The threaded parser refuses comments inside arrays, which the plain one reads.
        force_single_thread_ascii_parsing: true,
        file_format: ufbx::FileFormat::Fbx,
        node_depth_limit: MAX_DEPTH,
        target_axes: ufbx::axes_right_handed_y_up(),
        target_unit_meters: 1.0,
        space_conversion: ufbx::SpaceConversion::TransformRoot,
        geometry_transform_handling: ufbx::GeometryTransformHandling::ModifyGeometry,
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        generate_missing_normals: true,
        use_blender_pbr_material: true,
        clean_skin_weights: true,
        ..LoadOpts::default()
    };
    // ufbx does not say where it stopped, but the part without which the file loads is the damaged one.
    let damaged_part = || {
        let without = [
            ("meshes", LoadOpts { ignore_geometry: true, ..options() }),
            ("takes", LoadOpts { ignore_animation: true, ..options() }),
            ("embedded files", LoadOpts { ignore_embedded: true, ..options() }),
        ];
        without.into_iter().find_map(|(part, options)| attempt(options).ok()?.ok().map(|_| part))
    };
    let scene = attempt(options()).map_err(framing::unreadable)?;
    let scene = scene.map_err(|error| describe(&error, damaged_part().unwrap_or_default(), memory_limit))?;
    for warning in &scene.metadata.warnings {
        let element = scene.elements.get(warning.element_id as usize);
        let place = element.map(|element| super::place("object", element)).unwrap_or_default();
        if let Some(repair) = repair_of(warning.type_) {
            warnings.add_many(Kind::FbxRepair, warning.count, place, repair);
        }
    }
    Ok(scene)
}

/// A limit of 0 would be none.
pub fn limited(bytes: u64) -> AllocatorOpts {
    AllocatorOpts { memory_limit: usize::try_from(bytes).unwrap_or(usize::MAX).max(1), ..AllocatorOpts::default() }
}

/// Inflates a binary file's arrays on all cores.
fn rayon_pool() -> ufbx::ThreadPool {
    unsafe extern "C" fn run(_: *mut c_void, context: ThreadPoolContext, _group: u32, start: u32, count: u32) {
        // SAFETY: ufbx asks for just these tasks of this context, each once and from any thread, and waits for our return.
        (0..count).into_par_iter().for_each(|task| unsafe { ufbx::thread_pool_run_task(context, start + task) });
    }
    extern "C" fn wait(_: *mut c_void, _: ThreadPoolContext, _group: u32, _end: u32) {}
    let pool = ufbx::RawThreadPool { run_fn: Some(run), wait_fn: Some(wait), ..Default::default() };
    // SAFETY: `run` has finished its tasks when it returns, so `wait` has nothing to wait for. Neither reads the user pointer.
    ufbx::ThreadPool::Raw(unsafe { ufbx::Unsafe::new(pool) })
}

pub fn describe(error: &ufbx::Error, place: &str, memory_limit: u64) -> Diagnostic {
    const MEND: &str = "copy or export it again";
    let (kind, message) = match error.type_ {
        ErrorType::TruncatedFile | ErrorType::EmptyFile => (Kind::Damaged, format!("it is truncated; {MEND}")),
        ErrorType::MemoryLimit | ErrorType::AllocationLimit | ErrorType::OutOfMemory => {
            let limit = memory_limit >> 20;
            (
                Kind::Limit,
                format!("it needs more than the {limit} MiB that its size allows; a count is probably damaged"),
            )
        }
        ErrorType::Io => (Kind::Io, "it cannot be read to its end".to_owned()),
        ErrorType::NodeDepthLimit => (Kind::Limit, format!("its nodes are nested more than {MAX_DEPTH} deep")),
        ErrorType::UnsupportedVersion => {
            (Kind::Unsupported, "its version of FBX is not supported; export it as FBX 2020 or earlier".to_owned())
        }
        ErrorType::Unknown => (
            Kind::Damaged,
            format!("it is damaged: a record is malformed, or an index or a count in one is wrong; {MEND}"),
        ),
        _ => (Kind::Damaged, format!("it is damaged: {}; {MEND}", error.description.to_lowercase())),
    };
    Diagnostic::new(kind, place, message)
}

/// The others are habits of exporters, which cost nothing.
fn repair_of(warning: WarningType) -> Option<&'static str> {
    Some(match warning {
        WarningType::TruncatedArray => "an array is shorter than its mesh needs, and its last value is repeated",
        WarningType::IndexClamped => "an index is out of range, and is clamped",
        WarningType::MissingGeometryData => "a layer of its mesh has no data, and is left out",
        WarningType::MissingPolygonMapping => "a layer of its mesh does not say what it is mapped to, and is left out",
        WarningType::BadBase64Content => "an embedded file is damaged",
        WarningType::DuplicateObjectId => "two objects have one id, so what refers to it may get the wrong one",
        WarningType::UnsupportedVersion => "its version of FBX is unknown, and is read as the nearest known one",
        _ => return None,
    })
}
