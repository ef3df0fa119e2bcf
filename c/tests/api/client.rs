//! Calls the C API as C would, and gives the tests their packs.

use std::ffi::CString;
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;

use bytemuck::Pod;
use firepack::{PackFile, SceneContent, Validated};
use firepack_c::*;

/// Calls a function that takes a pack first and an error last, and expects it to succeed.
macro_rules! call {
    ($function:ident($pack:expr $(, $argument:expr)*)) => {{
        // SAFETY: the pack is open, and the tests pass only pointers to live values, with their true counts.
        let status = unsafe { firepack_c::$function($pack.0, $($argument,)* std::ptr::null_mut()) };
        assert_eq!(status, firepack_c::firepack_status::FIREPACK_OK, stringify!($function));
    }};
}

/// Returns the struct that a getter fills.
macro_rules! get {
    ($function:ident($pack:expr $(, $argument:expr)*)) => {{
        let mut out = std::mem::MaybeUninit::uninit();
        let size = size_of_val(&out);
        $crate::client::call!($function($pack $(, $argument)*, out.as_mut_ptr(), size));
        // SAFETY: a getter that succeeds has filled its struct.
        unsafe { out.assume_init() }
    }};
}

/// Returns the array of `$count` elements that a function fills.
macro_rules! filled {
    ($function:ident($pack:expr $(, $argument:expr)*), $count:expr) => {{
        let mut out = bytemuck::zeroed_vec($count);
        $crate::client::call!($function($pack $(, $argument)*, out.as_mut_ptr(), out.len()));
        out
    }};
}
pub(crate) use {call, filled, get};

pub struct Handle(pub *mut firepack_pack);

impl Handle {
    pub fn open(path: &Path, options: &firepack_options) -> Self {
        let (text, mut pack) = (CString::new(path.to_str().unwrap()).unwrap(), null_mut());
        // SAFETY: all the pointers are to live values.
        let status = unsafe { firepack_open_file(text.as_ptr(), options, size_of_val(options), &mut pack, null_mut()) };
        assert_eq!(status, firepack_status::FIREPACK_OK, "{path:?}");
        Self(pack)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: it is open, and is not used again.
        unsafe { firepack_close(self.0) }
    }
}

/// Copies `count` items from a view, which must be null just when there are none.
pub fn array<Element, Item: Pod>(start: *const Element, count: usize) -> Vec<Item> {
    assert_eq!(start.is_null(), count == 0);
    assert!(start.cast::<Item>().is_aligned());
    // SAFETY: the tests pass the counts that the header gives for the view, while its pack is open.
    if count == 0 { Vec::new() } else { unsafe { std::slice::from_raw_parts(start.cast(), count) }.to_vec() }
}

/// Copies a view that is null if it is absent.
pub fn optional<Element, Item: Pod>(start: *const Element, count: usize) -> Vec<Item> {
    array(start, if start.is_null() { 0 } else { count })
}

pub fn text(string: firepack_string) -> String {
    assert!(!string.data.is_null());
    if string.length == 0 { String::new() } else { String::from_utf8(array(string.data, string.length)).unwrap() }
}

pub fn id(number: u32) -> Option<u32> {
    (number != FIREPACK_NONE).then_some(number)
}

pub fn flag(number: firepack_bool) -> bool {
    assert!(number <= 1);
    number == 1
}

/// The variant of `firepack` that has the name of a code.
pub fn named<T: Debug + Copy>(all: &[T], code: impl Debug) -> T {
    *all.iter().find(|variant| format!("{variant:?}") == format!("{code:?}")).unwrap()
}

pub fn golden(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/golden").join(name)
}

pub fn read(path: &Path) -> Validated<'static> {
    PackFile::map(path).unwrap().open().unwrap().verify().unwrap().to_static()
}

/// Gives `check` every golden pack, and one with what none of them has.
pub fn for_each_pack(mut check: impl FnMut(&Path, &SceneContent<'_>)) {
    let folder = tempfile::tempdir().unwrap();
    let mut paths = vec![folder.path().join("unusual.pack")];
    firepack::write_file(&unusual(), &paths[0]).unwrap();
    let mut folders = vec![golden("")];
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            match path.extension() {
                _ if path.is_dir() => folders.push(path),
                Some(extension) if extension == "pack" => paths.push(path),
                _ => {}
            }
        }
    }
    assert!(paths.len() >= 10, "{paths:?}");
    for path in paths {
        println!("{path:?}");
        check(&path, &read(&path));
    }
}

/// A far scene with custom sections, a zero byte in a name, two nodes that have morph weights, and a take from Blender.
pub fn unusual() -> SceneContent<'static> {
    use firepack::*;
    let mut content = read(&golden("everything.pack")).into_inner();
    let near = std::mem::take(&mut content.scene);
    for mut node in near.nodes() {
        if node.parent.is_none() {
            node.transform.translation[0] += 5e6;
        }
        content.scene.add_node(&node);
    }
    let mut twin = Node::named("tw\0in").under(NodeId(0)).at(Transform::from_translation([0.125, 0.0, 0.0]));
    twin.morph_weights = &[0.25, 0.5, 0.75];
    let twin = content.scene.add_node(&twin);
    let curve = content.animations.add_curve(Curve::new(Interpolation::Linear, 1, vec![0.0, 1.0], vec![0.0, 2.0]));
    let targets = [NodeProperty::MorphWeight(2), NodeProperty::Visible].map(|property| Target::Node(twin, property));
    content.animations.add_clip("Rig|Run", targets.map(|target| Binding { curve, target }).into());
    content.animations.add_clip("still", Vec::new());
    content.look.exposure = Some(Exposure::Auto);
    for (index, version) in [(0, 1), (7, 1), (7, 2)] {
        let mut section = CustomSection::new(*b"navm", vec![index as u8, version as u8, 3]);
        (section.index, section.version) = (index, version);
        content.custom_sections.push(section);
    }
    content
}
