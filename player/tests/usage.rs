//! The command line, as far as it goes without a device.

use std::process::{Command, Output};

fn fireplay(arguments: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_fireplay")).args(arguments.split_whitespace()).output().unwrap()
}

#[test]
fn wrong_usage_is_status_2_and_says_what_was_expected() {
    for (arguments, words) in [
        ("", "Usage"),
        ("a.pack --size 0x4", "1920x1080"),
        ("a.pack --eye 1,2", "three numbers"),
        ("a.pack --eye 1,2,nan", "three numbers"),
        ("a.pack --background red", "hexadecimal"),
        ("a.pack --fov 180", "between 0 and 180"),
        ("a.pack --msaa 3", "1, 2, 4"),
        ("a.pack --view shiny", "base-color"),
        ("a.pack --compare b.png", "--screenshot"),
        ("a.pack --screenshot b.png --benchmark 3", "cannot be used with"),
    ] {
        let output = fireplay(arguments);
        assert_eq!(output.status.code(), Some(2), "{arguments}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(words), "{arguments}: {output:?}");
    }
    let document: serde_json::Value = serde_json::from_slice(&fireplay("--json").stdout).unwrap();
    assert_eq!(document["ok"], false);
}

#[test]
fn it_documents_itself() {
    for (arguments, words) in [
        ("--help", "--screenshot"),
        ("--version", "fireplay "),
        ("completions zsh", "--screenshot"),
        ("man", ".TH fireplay"),
    ] {
        let output = fireplay(arguments);
        assert!(output.status.success() && String::from_utf8_lossy(&output.stdout).contains(words), "{arguments}");
    }
}
