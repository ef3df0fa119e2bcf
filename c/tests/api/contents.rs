//! C must see all that Rust sees, however the pack was opened.
//!
//! The model's types are `non_exhaustive`, so the compiler cannot tell this crate of a new field. But they compare every
//! field, and each new section comes with a golden pack, so content that is rebuilt without the field fails here.

use std::ffi::{CStr, CString, c_char, c_void};
use std::mem::MaybeUninit;
use std::path::Path;
use std::ptr::null_mut;

use firepack::{MorphAttribute, MorphDelta, PackFile};
use firepack_c::*;

use crate::client::{Handle, array, call, filled, flag, for_each_pack, get, golden, text};
use crate::rebuild::rebuild;

#[test]
fn a_file_has_the_same_content_in_c() {
    for_each_pack(|path, content| {
        for (copy, max_threads) in [(0, 0), (1, 1)] {
            let pack = Handle::open(path, &firepack_options { copy, max_threads, ..Default::default() });
            assert!(rebuild(&pack) == *content);

            let info = get!(firepack_get_info(pack));
            assert_eq!(
                array::<_, firepack::ClipId>(info.default_clips, info.default_clip_count),
                content.animations.default_clips()
            );
            assert_eq!(flag(info.is_far).then_some(info.far_origin), content.far_origin());
            assert_eq!((info.gpu_bytes as u64, info.format_version), (content.gpu_bytes(), 1));
        }
    });
}

/// `user` points to the path of the pack that is being opened.
unsafe extern "C" fn open_beside(
    user: *mut c_void,
    path: *const c_char,
    pack: *mut *mut firepack_pack,
    error: *mut firepack_error,
) -> MaybeUninit<firepack_status> {
    // SAFETY: the test passes a live `&Path`, and the library passes pointers that keep its own rules.
    unsafe {
        let path = (*user.cast::<&Path>()).with_file_name(CStr::from_ptr(path).to_str().unwrap());
        let path = CString::new(path.to_str().unwrap()).unwrap();
        MaybeUninit::new(firepack_open_file(path.as_ptr(), null_mut(), 0, pack, error))
    }
}

#[test]
fn memory_has_the_same_content_in_c() {
    for_each_pack(|mut path, content| {
        let file = PackFile::read(path).unwrap();
        let (bytes, user) = (file.bytes(), (&raw mut path).cast());
        for (copy, max_threads) in [(0, 2), (1, 0)] {
            let options =
                firepack_options { open_shared: Some(open_beside), user, copy, max_threads, ..Default::default() };
            let (mut pack, size) = (Handle(null_mut()), size_of_val(&options));
            // SAFETY: all the pointers are to live values, and `file` outlives `pack`.
            let status = unsafe {
                firepack_open_memory(bytes.as_ptr().cast(), bytes.len(), &options, size, &mut pack.0, null_mut())
            };
            assert_eq!(status, firepack_status::FIREPACK_OK);
            assert!(rebuild(&pack) == *content);

            let is_in_place = copy == 0 && file.plain_bytes().unwrap() == bytes;
            for mesh in (0..content.assets.meshes.len()).map(|mesh| get!(firepack_get_mesh(pack, mesh))) {
                assert_eq!(bytes.as_ptr_range().contains(&mesh.positions.cast()), is_in_place);
                assert_eq!(bytes.as_ptr_range().contains(&mesh.indices.cast()), is_in_place);
            }
        }
    });
}

#[test]
fn a_store_gives_packs_one_copy_of_a_shared_image() {
    let (path, store) = (golden("shipping/cube.pack"), firepack_create_store());
    let packs =
        [store, store, null_mut()].map(|store| Handle::open(&path, &firepack_options { store, ..Default::default() }));
    // SAFETY: it is not used again.
    unsafe { firepack_destroy_store(store) };
    let [first, second, apart] = packs.each_ref().map(|pack| get!(firepack_get_image(pack, 0)));
    assert!(first.texels == second.texels && first.texels != apart.texels);

    let hash: Vec<u8> = filled!(firepack_hash_image(packs[0], 0), 16);
    let name: String = hash.iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(text(first.shared_path), format!("shared/{name}.pack"));
}

#[test]
fn every_name_is_found() {
    use firepack_table::*;
    for_each_pack(|path, content| {
        let (pack, assets) = (Handle::open(path, &Default::default()), &content.assets);
        macro_rules! names {
            ($items:expr) => {
                $items.iter().map(|item| &*item.name).collect()
            };
        }
        let tables: [(_, Vec<&str>); _] = [
            (Nodes, content.scene.nodes().map(|node| node.name).collect()),
            (RenderObjects, names!(assets.render_objects)),
            (Variants, assets.variants.iter().map(String::as_str).collect()),
            (Skins, names!(assets.skins)),
            (Meshes, names!(assets.meshes)),
            (Materials, names!(assets.materials)),
            (Textures, names!(assets.textures)),
            (Images, names!(assets.images)),
            (Lights, names!(assets.lights)),
            (Cameras, names!(assets.cameras)),
            (Environments, names!(assets.environments)),
            (Clips, names!(content.animations.clips)),
        ];
        for (table, names) in tables.map(|(table, names)| (MaybeUninit::new(table), names)) {
            for (index, name) in names.iter().enumerate() {
                let after_the_last = names[..index].iter().rposition(|other| other == name).map_or(0, |at| at + 1);
                let mut found = FIREPACK_NONE;
                call!(firepack_find_from(pack, table, name.as_ptr().cast(), name.len(), after_the_last, &mut found));
                assert_eq!(found as usize, index);
                if let (0, Ok(name)) = (after_the_last, CString::new(*name)) {
                    call!(firepack_find(pack, table, name.as_ptr(), &mut found));
                    assert_eq!(found as usize, index);
                }
            }
        }
    });
}

#[test]
fn targets_sections_and_variants_are_found() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("unusual.pack");
    firepack::write_file(&crate::client::unusual(), &path).unwrap();
    let (pack, mut found) = (Handle::open(&path, &Default::default()), [FIREPACK_NONE; 5]);
    call!(firepack_find_morph_target(pack, 0, c"lean".as_ptr(), &mut found[0]));
    call!(firepack_find_custom_section(pack, c"navm".as_ptr(), 7, 2, &mut found[1]));
    call!(firepack_find_custom_section(pack, c"navm".as_ptr(), 7, 1, &mut found[2]));
    call!(firepack_material_for(pack, 1, 0, &mut found[3]));
    call!(firepack_material_for(pack, 1, FIREPACK_NONE as usize, &mut found[4]));
    assert_eq!(found, [1, 2, 1, 2, 1]);
    assert!(flag(get!(firepack_get_info(pack)).is_far));
}

#[test]
fn a_morph_key_holds_what_the_header_says() {
    use {MorphAttribute as Rust, firepack_morph as C};
    let pairs = [
        (Rust::Position, C::Position as u32),
        (Rust::Normal, C::Normal as u32),
        (Rust::Tangent, C::Tangent as u32),
        (Rust::Color, C::Color as u32),
        (Rust::Alpha, C::Alpha as u32),
        (Rust::Uv(3), C::Uv as u32 + 3),
    ];
    for (attribute, code) in pairs {
        let delta: firepack_morph_delta = bytemuck::cast(MorphDelta::new(300, attribute, [0.0; 3]));
        assert_eq!((delta.key >> 8, delta.key & 255), (300, code));
    }
}
