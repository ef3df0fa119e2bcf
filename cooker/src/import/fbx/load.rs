//! Hands a file to ufbx, within limits, and puts what it finds wrong into our words.

use std::borrow::Cow;
use std::ffi::c_void;

use rayon::prelude::*;
use ufbx::{AllocatorOpts, ErrorType, LoadOpts, SceneRoot, ThreadPoolContext, WarningType};

use crate::diagnostic::{Diagnostic, Kind, Result, Warnings, refuse};
use crate::text;

const BINARY_MAGIC: &[u8] = b"Kaydara FBX Binary";
/// ufbx walks up a node's ancestors as it bakes, so the time that a chain takes grows with the square of its length.
const MAX_DEPTH: u32 = 4096;

pub fn load(bytes: &[u8], memory_limit: u64, warnings: &mut Warnings) -> Result<SceneRoot> {
    if bytes.iter().all(|&byte| byte == 0 || byte.is_ascii_whitespace()) {
        refuse!(Damaged, "", "it is empty; export it again");
    }
    let is_binary = bytes.starts_with(BINARY_MAGIC);
    let text = if is_binary { Cow::default() } else { as_text(bytes)? };
    let options = LoadOpts {
        temp_allocator: limited(memory_limit),
        result_allocator: limited(memory_limit),
        thread_opts: ufbx::ThreadOpts { pool: rayon_pool(), ..Default::default() },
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
    let scene = ufbx::load_memory(if is_binary { bytes } else { text.as_bytes() }, options);
    let scene = scene.map_err(|error| describe(&error, "", memory_limit))?;
    for warning in &scene.metadata.warnings {
        let element = scene.elements.get(warning.element_id as usize);
        let place = element.map(|element| super::place("object", element)).unwrap_or_default();
        if let Some(repair) = repair_of(warning.type_) {
            warnings.add_many(Kind::FbxRepair, warning.count, place, repair);
        }
    }
    Ok(scene)
}

/// ufbx takes a text file that stops between two of its objects for a whole one, so the braces are counted first.
fn as_text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let mut text = text::decode(bytes).text;
    if !text.contains("FBXHeaderExtension") && !text.contains("Objects:") {
        refuse!(Unsupported, "", "it is not an FBX file, or only the start of one; export it again");
    }
    if !text.contains('\n') {
        text = text.replace('\r', "\n").into();
    }
    let (mut depth, mut rest) = (0_i64, text.as_bytes());
    while let Some(at) = rest.iter().position(|byte| matches!(byte, b'{' | b'}' | b'"' | b';')) {
        let (mark, after) = (rest[at], &rest[at + 1..]);
        let past = |end: u8| after.iter().position(|&byte| byte == end).map_or(&[][..], |at| &after[at + 1..]);
        depth += i64::from(mark == b'{') - i64::from(mark == b'}');
        rest = match mark {
            b'"' => past(b'"'),
            b';' => past(b'\n'),
            _ => after,
        };
    }
    if depth > 0 || (text.contains("Objects:") && !text.contains("Connections:")) {
        refuse!(Damaged, "", "it is truncated; copy or export it again");
    }
    Ok(text)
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
        ErrorType::NodeDepthLimit => (Kind::Limit, format!("its nodes are nested more than {MAX_DEPTH} deep")),
        ErrorType::UnsupportedVersion => {
            (Kind::Unsupported, "its version of FBX is not supported; export it as FBX 2020 or earlier".to_owned())
        }
        ErrorType::Unknown => (Kind::Damaged, format!("it is damaged: a record breaks the rules of FBX; {MEND}")),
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
