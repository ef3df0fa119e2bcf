//! The checked-in header must be what the sources generate.

use std::fs;
use std::path::Path;

fn declarations(folder: &Path) -> String {
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs")).generate().unwrap();
    let mut bytes = Vec::new();
    bindings.write(&mut bytes);
    String::from_utf8(bytes).unwrap()
}

/// cbindgen spends ten lines on the width of each enum, for which the header has a macro.
fn with_short_enums(declarations: &str) -> String {
    let mut parts = declarations.split("\nenum ");
    let mut text = parts.next().unwrap().to_owned();
    for part in parts {
        let (name, rest) = part.split_once('\n').unwrap();
        let (codes, rest) = rest.split_once('{').unwrap().1.split_once("};\n").unwrap();
        text += &format!("\nFIREPACK_ENUM({name}) {{{codes}}};\n\n{}", rest.split_once("\n\n").unwrap().1);
    }
    text
}

fn generated(folder: &Path) -> String {
    let declarations = with_short_enums(&declarations(folder));
    // Rust asks each function for a section on safety. The top of the header says the same once.
    let lines = declarations.lines().filter(|line| !line.contains("(crate#the-rules-for-pointers)"));
    let lines = lines.map(|line| match line.starts_with("typedef struct") {
        true => line.to_owned(),
        false => line.replace("struct firepack_", "firepack_"),
    });
    let declarations = lines.collect::<Vec<_>>().join("\n").replace("//\n// # Safety\n", "");
    // In decimal this would be a signed number of 64 bits.
    let declarations = declarations.replace(&u32::MAX.to_string(), "0xFFFFFFFFu");

    let version = [env!("CARGO_PKG_VERSION_MAJOR"), env!("CARGO_PKG_VERSION_MINOR"), env!("CARGO_PKG_VERSION_PATCH")];
    let template = fs::read_to_string(folder.join("firepack.h.in")).unwrap();
    template.replace("@VERSION@", &version.join(", ")).replace("@DECLARATIONS@", declarations.trim())
}

#[test]
fn the_header_is_current() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (path, generated) = (folder.join("include/firepack.h"), generated(folder));
    if std::env::var_os("FIREPACK_WRITE_HEADER").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    let stored = fs::read_to_string(&path).unwrap();
    let difference = stored.lines().zip(generated.lines()).find(|(stored, generated)| stored != generated);
    assert!(stored == generated, "firepack.h is stale; run `./dev c-header`. It first differs at {difference:?}");
}
