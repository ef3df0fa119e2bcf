//! Finding things by name.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use firepack::NodeId;

use crate::call::{Query, item, out_of_range};
use crate::firepack_status::FIREPACK_ERROR_NOT_FOUND;
use crate::status::{Error, Result};
use crate::{FIREPACK_NONE, codes, firepack_error, firepack_pack, firepack_status, pointers};

/// A table whose items have names.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum firepack_table {
    /// The nodes.
    Nodes = 0,
    /// The render objects, which are named after the source's meshes.
    RenderObjects = 1,
    /// The material variants.
    Variants = 2,
    /// The skins.
    Skins = 3,
    /// The meshes. Equal geometry is stored once, under one of its names.
    Meshes = 4,
    /// The materials.
    Materials = 5,
    /// The textures.
    Textures = 6,
    /// The images.
    Images = 7,
    /// The lights.
    Lights = 8,
    /// The cameras.
    Cameras = 9,
    /// The environments.
    Environments = 10,
    /// The clips.
    Clips = 11,
}

/// Finds the id of the first item of a table that is called `name`. If there is none, the result is
/// `FIREPACK_ERROR_NOT_FOUND`. It compares the names one by one, so keep the id.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_find(
    pack: *const firepack_pack,
    table: MaybeUninit<firepack_table>,
    name: *const c_char,
    out: *mut u32,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Query::new(pack, out, FIREPACK_NONE, error) }.answer(|pack| {
        // SAFETY: the caller keeps the rules for pointers.
        let (table, name) = unsafe { (codes::number(table), pointers::text("name", name)?) };
        find(pack, table, name, 0)
    })
}

/// Like `firepack_find`, for a name of `name_length` bytes that needs no zero byte, among the items from `first` on. Names
/// need not be unique, so pass one more than the last id to find the next. `first` may be the table's count, and no more.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_find_from(
    pack: *const firepack_pack,
    table: MaybeUninit<firepack_table>,
    name: *const c_char,
    name_length: usize,
    first: usize,
    out: *mut u32,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Query::new(pack, out, FIREPACK_NONE, error) }.answer(|pack| {
        // SAFETY: the caller keeps the rules for pointers.
        let (table, name) =
            unsafe { (codes::number(table), pointers::input("name", name.cast::<u8>(), name_length, name_length)?) };
        find(pack, table, name, first)
    })
}

/// Finds the first of a mesh's morph targets that is called `name`.
///
/// # Safety
/// See [the rules for pointers](crate#the-rules-for-pointers).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn firepack_find_morph_target(
    pack: *const firepack_pack,
    mesh: usize,
    name: *const c_char,
    out: *mut u32,
    error: *mut firepack_error,
) -> firepack_status {
    // SAFETY: the caller keeps the rules for pointers.
    unsafe { Query::new(pack, out, FIREPACK_NONE, error) }.answer(|pack| {
        // SAFETY: the caller keeps the rules for pointers.
        let name = unsafe { pointers::text("name", name) }?;
        let targets = &item("mesh", &pack.assets().meshes, mesh)?.morphs.targets;
        Search { name, first: 0 }.among("morph target", targets, |it| &it.name)
    })
}

fn find(pack: &firepack_pack, table: u32, name: &[u8], first: usize) -> Result<u32> {
    use firepack_table::*;
    const TABLES: [firepack_table; 12] = [
        Nodes,
        RenderObjects,
        Variants,
        Skins,
        Meshes,
        Materials,
        Textures,
        Images,
        Lights,
        Cameras,
        Environments,
        Clips,
    ];
    let (search, assets, scene) = (Search { name, first }, pack.assets(), &pack.content().scene);
    match TABLES.into_iter().find(|known| *known as u32 == table).ok_or_else(|| codes::unknown("table", table))? {
        Nodes => search.by_id("node", scene.node_count(), |id| scene.node(NodeId::new(id)).map_or("", |it| it.name)),
        RenderObjects => search.among("render object", &assets.render_objects, |it| &it.name),
        Variants => search.among("variant", &assets.variants, |it| it),
        Skins => search.among("skin", &assets.skins, |it| &it.name),
        Meshes => search.among("mesh", &assets.meshes, |it| &it.name),
        Materials => search.among("material", &assets.materials, |it| &it.name),
        Textures => search.among("texture", &assets.textures, |it| &it.name),
        Images => search.among("image", &assets.images, |it| &it.name),
        Lights => search.among("light", &assets.lights, |it| &it.name),
        Cameras => search.among("camera", &assets.cameras, |it| &it.name),
        Environments => search.among("environment", &assets.environments, |it| &it.name),
        Clips => search.among("clip", &pack.content().animations.clips, |it| &it.name),
    }
}

struct Search<'a> {
    name: &'a [u8],
    first: usize,
}

impl Search<'_> {
    fn among<T>(&self, noun: &str, items: &[T], name_of: impl Fn(&T) -> &str) -> Result<u32> {
        self.by_id(noun, items.len(), |id| name_of(&items[id]))
    }

    fn by_id<'n>(&self, noun: &str, count: usize, name_of: impl Fn(usize) -> &'n str) -> Result<u32> {
        if self.first > count {
            return Err(out_of_range(noun, self.first, count));
        }
        let found = (self.first..count).find(|&id| name_of(id).as_bytes() == self.name);
        found.and_then(|id| id.try_into().ok()).ok_or_else(|| not_found(noun, self.name))
    }
}

fn not_found(noun: &str, name: &[u8]) -> Error {
    FIREPACK_ERROR_NOT_FOUND.because(format!("no {noun} is called {:?}", String::from_utf8_lossy(name)))
}
