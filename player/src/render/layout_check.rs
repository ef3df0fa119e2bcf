//! Holds a Rust struct to the offsets that the shader compiler gave its twin.

use std::collections::HashMap;

/// Declares a test that each named field lies where the member of that name does in a shader's struct or block.
macro_rules! same_layouts {
    ($($record:ty = $name:literal in $shader:literal { $($field:ident)+ })+) => {
        #[test]
        fn the_shaders_lay_the_records_out_alike() {
            $(
                let offsets = $crate::render::layout_check::member_offsets($shader, $name);
                $(assert_eq!(offsets.get(stringify!($field)), Some(&std::mem::offset_of!($record, $field)), stringify!($field));)+
            )+
        }
    };
}
pub(crate) use same_layouts;

/// Reads the names and the offsets from the debug and annotation instructions of the shader's SPIR-V.
pub fn member_offsets(shader: &str, name: &str) -> HashMap<String, usize> {
    const OP_NAME: u32 = 5;
    const OP_MEMBER_NAME: u32 = 6;
    const OP_MEMBER_DECORATE: u32 = 72;
    const OFFSET: u32 = 35;
    let words = super::shaders::built_in_words(shader).unwrap();
    let text = |words| std::ffi::CStr::from_bytes_until_nul(bytemuck::cast_slice(words)).unwrap().to_str().unwrap();
    let (mut rest, mut types, mut names, mut offsets) = (&words[5..], Vec::new(), HashMap::new(), HashMap::new());
    while let Some((instruction, later)) = rest.first().map(|first| rest.split_at(*first as usize >> 16)) {
        match (instruction[0] & 0xffff, &instruction[1..]) {
            (OP_NAME, [id, words @ ..]) if text(words) == name => types.push(*id),
            (OP_MEMBER_NAME, [id, member, words @ ..]) if types.contains(id) => {
                _ = names.insert((id, member), text(words))
            }
            (OP_MEMBER_DECORATE, [id, member, OFFSET, offset]) if types.contains(id) => {
                offsets.insert(names[&(id, member)].to_owned(), *offset as usize);
            }
            _ => {}
        }
        rest = later;
    }
    offsets
}
