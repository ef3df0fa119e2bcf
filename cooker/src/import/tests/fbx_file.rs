//! Builds small FBX files, as text and as binary, and tests what becomes of damaged ones.

use std::fmt::Write as _;
use std::io::Write as _;

use super::*;

pub const SECOND: i64 = 46_186_158_000;

#[derive(Clone)]
pub struct Fbx {
    pub creator: &'static str,
    pub settings: String,
    objects: String,
    links: String,
    last_id: u32,
}

/// `items` are a name and its numbers each, such as `Lcl Translation=1,2,3`, with a semicolon between them.
pub fn properties(items: &str) -> String {
    let line = |item: &str| {
        let (name, values) = item.split_once('=').unwrap();
        format!("P: \"{}\", \"\", \"\", \"A\", {values}\n", name.trim())
    };
    format!("Properties70: {{\n{}}}\n", items.split(';').filter(|it| !it.is_empty()).map(line).collect::<String>())
}

pub fn array(name: &str, items: &str) -> String {
    format!("{name}: *{} {{\na: {items}\n}}\n", items.split(',').count())
}

pub fn layer(kind: &str, mapping: &str, name: &str, items: &str) -> String {
    let reference = if name == "Materials" { "IndexToDirect" } else { "Direct" };
    let types = format!("MappingInformationType: \"{mapping}\"\nReferenceInformationType: \"{reference}\"\n");
    format!("LayerElement{kind}: 0 {{\n{types}{}}}\n", array(name, items))
}

impl Fbx {
    /// It is in metres, with Y up.
    pub fn new() -> Self {
        let settings = "UnitScaleFactor=100".to_owned();
        Self { creator: "FBX SDK", settings, objects: String::new(), links: String::new(), last_id: 0 }
    }

    pub fn add(&mut self, kind: &str, name: &str, subtype: &str, body: &str) -> u32 {
        self.last_id += 1;
        writeln!(self.objects, "{kind}: {}, \"{kind}::{name}\", \"{subtype}\" {{\n{body}}}", self.last_id).unwrap();
        self.last_id
    }

    /// Returns `part`. It goes to a `property` of its owner unless that is empty.
    pub fn link(&mut self, part: u32, owner: u32, property: &str) -> u32 {
        match property {
            "" => writeln!(self.links, "C: \"OO\", {part}, {owner}").unwrap(),
            _ => writeln!(self.links, "C: \"OP\", {part}, {owner}, \"{property}\"").unwrap(),
        }
        part
    }

    pub fn part(&mut self, owner: u32, [kind, name, subtype]: [&str; 3], body: &str) -> u32 {
        let id = self.add(kind, name, subtype, body);
        self.link(id, owner, "")
    }

    /// The parent 0 is the root.
    pub fn node(&mut self, name: &str, parent: u32, items: &str) -> u32 {
        self.part(parent, ["Model", name, "Null"], &properties(items))
    }

    /// A square of side 1 that faces +Z.
    pub fn square(&mut self, node: u32, layers: &str) -> u32 {
        let polygons = array("Vertices", "0,0,0,1,0,0,1,1,0,0,1,0") + &array("PolygonVertexIndex", "0,1,2,-4");
        self.part(node, ["Geometry", "", "Mesh"], &(polygons + layers))
    }

    /// Returns its layer.
    pub fn take(&mut self, name: &str, [start, stop]: [i64; 2]) -> u32 {
        let range = properties(&format!("LocalStart={};LocalStop={}", start * SECOND, stop * SECOND));
        let stack = self.add("AnimationStack", name, "", &range);
        self.part(stack, ["AnimationLayer", "", ""], "")
    }

    /// Linear keys, at whole seconds, for one `component` of a property.
    pub fn animate(&mut self, layer: u32, (owner, property, component): (u32, &str, &str), keys: &[(i64, f32)]) {
        let group = self.part(layer, ["AnimationCurveNode", "", ""], "");
        self.link(group, owner, property);
        let list = |item: fn(&(i64, f32)) -> String| keys.iter().map(item).collect::<Vec<_>>().join(",");
        let arrays = [
            ("KeyTime", list(|key| (key.0 * SECOND).to_string())),
            ("KeyValueFloat", list(|key| key.1.to_string())),
            ("KeyAttrFlags", "4".into()),
            ("KeyAttrDataFloat", "0,0,0,0".into()),
            ("KeyAttrRefCount", keys.len().to_string()),
        ];
        let curve = self.add("AnimationCurve", "", "", &arrays.map(|(name, items)| array(name, &items)).concat());
        self.link(curve, group, &format!("d|{component}"));
    }

    /// Gives a component that has no curve its value, in the property that was animated last.
    pub fn set_default(&mut self, component: &str, value: f32) {
        let group = self.objects.rfind("AnimationCurveNode: ").unwrap();
        let body = group + self.objects[group..].find('\n').unwrap() + 1;
        self.objects.insert_str(body, &properties(&format!("d|{component}={value}")));
    }

    pub fn text(&self) -> String {
        let Self { creator, settings, objects, links, .. } = self;
        format!(
            "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\nCreator: \"{creator}\"\n}}\n\
             GlobalSettings: {{\n{}}}\nObjects: {{\n{objects}}}\nConnections: {{\n{links}}}\n",
            properties(settings)
        )
    }

    /// The same records, with every array deflated.
    pub fn binary(&self) -> Vec<u8> {
        let (mut bytes, text) = (b"Kaydara FBX Binary  \0\x1a\0\xe8\x1c\0\0".to_vec(), self.text());
        write_records(&mut text.lines().skip(1), &mut bytes);
        bytes
    }

    pub fn import(&self) -> Outcome {
        Folder::new().import("model.fbx", self.text())
    }
}

fn write_records<'t>(lines: &mut impl Iterator<Item = &'t str>, out: &mut Vec<u8>) {
    while let Some((name, rest)) = lines.next().and_then(|line| line.split_once(": ")) {
        let values: Vec<Vec<u8>> = match rest.starts_with('*') {
            true => vec![deflated(name, &lines.take(2).collect::<Vec<_>>()[0][3..])],
            false => {
                rest.trim_end_matches('{').split(',').map(str::trim).filter(|it| !it.is_empty()).map(value).collect()
            }
        };
        let (start, all) = (out.len(), values.concat());
        out.extend([0, values.len() as u32, all.len() as u32].map(u32::to_le_bytes).as_flattened());
        out.extend([&[name.len() as u8], name.as_bytes(), &all].concat());
        if rest.ends_with('{') && !rest.starts_with('*') {
            write_records(lines, out);
        }
        let end = out.len() as u32;
        out[start..start + 4].copy_from_slice(&end.to_le_bytes());
    }
    out.extend([0; 13]);
}

fn value(word: &str) -> Vec<u8> {
    match (word.strip_prefix('"').and_then(|it| it.strip_suffix('"')), word.parse::<i64>()) {
        (Some(text), _) => {
            let text = text.split_once("::").map_or(text.to_owned(), |(kind, name)| format!("{name}\0\x01{kind}"));
            [b"S", &(text.len() as u32).to_le_bytes()[..], text.as_bytes()].concat()
        }
        (None, Ok(whole)) => [b"L", &whole.to_le_bytes()[..]].concat(),
        (None, Err(_)) => [b"D", &word.parse::<f64>().unwrap().to_le_bytes()[..]].concat(),
    }
}

fn deflated(name: &str, items: &str) -> Vec<u8> {
    let (mut encoder, is_whole) =
        (flate2::write::ZlibEncoder::new(Vec::new(), Default::default()), name == "PolygonVertexIndex");
    for item in items.split(',') {
        match is_whole {
            true => encoder.write_all(&item.parse::<i32>().unwrap().to_le_bytes()).unwrap(),
            false => encoder.write_all(&item.parse::<f64>().unwrap().to_le_bytes()).unwrap(),
        }
    }
    let data = encoder.finish().unwrap();
    let header = [items.split(',').count() as u32, 1, data.len() as u32].map(u32::to_le_bytes);
    [if is_whole { b"i" } else { b"d" }, header.as_flattened(), &data].concat()
}

/// Its arrays are long enough to be inflated by other threads.
fn strip(triangles: usize) -> Fbx {
    let vertices: Vec<_> =
        (0..triangles + 2).map(|at| format!("{},{},{}", at / 2, at % 2, (at as f32).sin())).collect();
    let polygons: Vec<_> = (0..triangles).map(|at| format!("{at},{},-{}", at + 1, at + 3)).collect();
    let mut fbx = Fbx::new();
    let (node, arrays) = (fbx.node("Türm", 0, "Lcl Translation=1,2,3"), array("Vertices", &vertices.join(",")));
    fbx.part(node, ["Geometry", "", "Mesh"], &(arrays + &array("PolygonVertexIndex", &polygons.join(","))));
    fbx
}

#[test]
fn binary_and_text_in_any_encoding_give_the_same() {
    let (folder, fbx) = (Folder::new(), strip(2000));
    let (wanted, text) = (fbx.import().clean(), fbx.text());
    assert_eq!((first_mesh(&wanted).triangle_count(), tree(&wanted)), (2000, vec![("Türm", None)]));
    let latin: Vec<u8> = text.chars().map(|letter| letter as u8).collect();
    let ends = ["\r\n", "\r"].map(|end| text.replace('\n', end).into_bytes());
    for bytes in
        [fbx.binary(), format!("\u{feff}{text}").into(), utf16(&text, u16::to_le_bytes), latin].into_iter().chain(ends)
    {
        assert!(folder.import("model.FBX", bytes).clean() == wanted);
    }
}

#[test]
fn every_truncation_is_refused() {
    let (folder, fbx) = (Folder::new(), strip(1));
    // The null record that ends a binary file, and the last line end of a text file, hold nothing.
    for (bytes, spare) in [(fbx.binary(), 13), (fbx.text().into_bytes(), 1)] {
        for len in 0..bytes.len() - spare {
            let errors = folder.import("model.fbx", &bytes[..len]).result.err();
            let is_named =
                |error: &Diagnostic| error.message.contains("export it again") && error.file.ends_with("model.fbx");
            assert!(errors.is_some_and(|errors| is_named(&errors[0])), "{len} of {}", bytes.len());
        }
    }
}

#[test]
fn a_damaged_count_is_refused_by_the_limit_on_memory() {
    let mut bytes = strip(2000).binary();
    let count = bytes.windows(9).position(|it| it == b"Verticesd").unwrap() + 9;
    bytes[count..count + 4].copy_from_slice(&300_000_000_u32.to_le_bytes());
    Folder::new().import("model.fbx", bytes).refused("meshes", "a count is probably damaged");
}

#[test]
fn other_faults_are_named() {
    let folder = Folder::new();
    folder.import("model.fbx", "v 0 0 0\nv 1 0 0\n").refused("", "not an FBX file");
    folder
        .import("model.fbx", strip(1).text().replace("a: 0,0,0", "a: 0,1e300,0"))
        .refused("mesh \"Türm\"", "vertex 0");
    folder.import("model.fbx", strip(1).text().replace("1,2,3", "1,1e300,3")).refused("node \"Türm\"", "not finite");
    folder
        .import("model.fbx", strip(1).text().replace("a: 0,1,-3", "a: 0,9,-3"))
        .refused("meshes", "an index or a count");
    let mut short = Fbx::new();
    let node = short.node("a", 0, "");
    short.square(node, &layer("UV", "ByPolygonVertex", "UV", "0,0,1,0"));
    short.import().warned(&["fbx-repair"]);
    Fbx::new().import().warned(&["nothing-to-draw"]);
}

#[test]
fn one_note_names_all_that_is_left_out() {
    let mut fbx = strip(1);
    fbx.add("Constraint", "Aim", "Aim", "Type: \"Aim\"\n");
    let node = fbx.node("Lamp", 0, "");
    fbx.part(node, ["NodeAttribute", "", "Light"], &properties("LightType=3"));
    let outcome = fbx.import();
    let message = outcome.warnings[0].message.clone();
    assert!(
        message.contains("constraints") && message.contains("\"Aim\"") && message.contains("\"Lamp\""),
        "{message}"
    );
    outcome.warned(&["left-out"]);
}

#[test]
fn a_text_that_ends_where_it_announces_its_takes_is_truncated() {
    let text = Fbx::new().text() + ";Takes and animation section\n";
    Folder::new().import("model.fbx", text).refused("", "truncated");
}

#[test]
fn a_file_that_is_large_enough_for_threads_gives_the_same_mesh() {
    let mut fbx = Fbx::new();
    let node = fbx.node("a", 0, "");
    let corners: Vec<String> = (0..900).map(|at| (at * at % 1009).to_string()).collect();
    let polygons = array("Vertices", &corners.join(",")) + &array("PolygonVertexIndex", "0,150,-300");
    fbx.part(node, ["Geometry", "", "Mesh"], &polygons);
    let import = |padding| Folder::new().import("model.fbx", [fbx.binary(), vec![0; padding]].concat()).clean();
    assert_eq!(first_mesh(&import(5 << 20)), first_mesh(&import(0)));
}
