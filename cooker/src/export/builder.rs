//! The document in the making: its JSON, its one buffer, and the notes on what it lacks.

use std::fmt::{self, Display};

use bytemuck::{Pod, cast_slice};
use gltf::binary::{Glb, Header};
use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::buffer::{Target, View};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Accessor, Index};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use crate::diagnostic::{Diagnostic, Kind, Result, quoted, refuse};
use crate::schema::{Animation, MeshWithTargets};

#[derive(Default, Serialize)]
pub struct Builder {
    /// Its meshes and animations stay empty, since the next two fields stand in for them.
    #[serde(flatten)]
    pub root: json::Root,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub meshes: Vec<MeshWithTargets>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub animations: Vec<Animation>,
    #[serde(skip)]
    binary: Vec<u8>,
    #[serde(skip)]
    notes: Vec<Diagnostic>,
}

/// An item of the pack, as a note names it: its noun, its id and its name.
#[derive(Clone, Copy)]
pub struct Place<'a>(pub &'static str, pub usize, pub &'a str);

impl Display for Place<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(noun, id, name) = *self;
        if name.is_empty() { write!(out, "{noun} {id}") } else { write!(out, "{noun} {id} {}", quoted(name)) }
    }
}

/// A type of number that an accessor can hold.
pub trait Component: Pod {
    const TYPE: ComponentType;
}

impl Component for u8 {
    const TYPE: ComponentType = ComponentType::U8;
}

impl Component for u16 {
    const TYPE: ComponentType = ComponentType::U16;
}

impl Component for u32 {
    const TYPE: ComponentType = ComponentType::U32;
}

impl Component for f32 {
    const TYPE: ComponentType = ComponentType::F32;
}

/// A pack has an empty name where glTF has none.
pub fn name(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}

/// An accessor of `count` elements that are all zero, until it is given a view or a sparse part.
pub fn accessor<T: Component>(count: usize, shape: Type) -> Accessor {
    Accessor {
        buffer_view: None,
        byte_offset: None,
        count: count.into(),
        component_type: Valid(GenericComponentType(T::TYPE)),
        extensions: None,
        extras: None,
        type_: Valid(shape),
        min: None,
        max: None,
        name: None,
        normalized: false,
        sparse: None,
    }
}

impl Builder {
    /// Says what the export loses. Only the first place that has one message is named, and the others are counted.
    pub fn note(&mut self, place: impl Display, message: &str) {
        match self.notes.iter_mut().find(|note| note.message == message) {
            Some(first) => first.count += 1,
            None => self.notes.push(Diagnostic::new(Kind::NotExported, place, message)),
        }
    }

    /// Lists an extension as used, and returns its name for use as a key.
    pub fn use_extension(&mut self, name: &str) -> String {
        if !self.root.extensions_used.iter().any(|used| used == name) {
            self.root.extensions_used.push(name.to_owned());
        }
        name.to_owned()
    }

    /// The format does not check that extras are JSON, so any other text becomes a JSON string.
    pub fn extras(&mut self, text: &str, place: impl Display) -> json::Extras {
        RawValue::from_string(name(text)?).ok().or_else(|| {
            self.note(place, "its extras are not JSON, so they are written as one string");
            to_raw_value(text).ok()
        })
    }

    /// Appends bytes to the buffer, aligned for any component.
    pub fn add_view(&mut self, bytes: &[u8], target: Option<Target>) -> Index<View> {
        let offset = self.binary.len().next_multiple_of(4);
        self.binary.resize(offset, 0);
        self.binary.extend_from_slice(bytes);
        self.root.push(View {
            buffer: Index::new(0),
            byte_length: bytes.len().into(),
            byte_offset: Some(offset.into()),
            byte_stride: None,
            name: None,
            target: target.map(Valid),
            extensions: None,
            extras: None,
        })
    }

    /// Appends `components` to the buffer, and returns an accessor of them for the caller to complete and push.
    pub fn dense<T: Component>(&mut self, components: &[T], shape: Type, target: Option<Target>) -> Accessor {
        let buffer_view = Some(self.add_view(cast_slice(components), target));
        Accessor { buffer_view, ..accessor::<T>(components.len() / shape.multiplicity(), shape) }
    }

    /// Refuses a document that has outgrown the 32-bit length in a GLB's header. `more` bytes are yet to come.
    pub fn check_size(&self, more: usize) -> Result<()> {
        const HEADERS_AND_PADDING: u64 = 36;
        if self.binary.len() as u64 + more as u64 + HEADERS_AND_PADDING > u32::MAX.into() {
            refuse!(Limit, "", "as glTF it is over the 4 GiB that a GLB file can hold; cook and export it in parts");
        }
        Ok(())
    }

    /// Returns the file, and the notes.
    pub fn finish(mut self) -> Result<(Glb<'static>, Vec<Diagnostic>)> {
        if !self.binary.is_empty() {
            let byte_length = self.binary.len().into();
            self.root.push(json::Buffer { byte_length, name: None, uri: None, extensions: None, extras: None });
        }
        let json = serde_json::to_vec(&self).expect("every key is a string and every code is valid");
        self.check_size(json.len())?;
        let bin = (!self.binary.is_empty()).then(|| self.binary.into());
        // The crate works the length out as it writes.
        Ok((Glb { header: Header { magic: *b"glTF", version: 2, length: 0 }, json: json.into(), bin }, self.notes))
    }
}
