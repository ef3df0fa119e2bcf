//! Packs of format 1, kept as they were written. Every later release must open them and draw them as before.

use std::collections::BTreeSet;
use std::fs;

use end_to_end::everything::everything;
use end_to_end::programs::{Workshop, project_path};
use end_to_end::shapes::pack_bytes;
use end_to_end::tamper;

use crate::pack_bytes::assert_reads_as;

fn golden(name: &str) -> Vec<u8> {
    fs::read(project_path("tests/golden").join(name)).unwrap()
}

#[test]
fn every_kind_of_record_means_what_it_meant() {
    assert_reads_as(&golden("everything.pack"), &everything());
    let tags: BTreeSet<String> =
        tamper::entries(&golden("everything.pack")).into_iter().map(|entry| entry.tag).collect();
    let specification = fs::read_to_string(project_path("docs/pack-format.md")).unwrap();
    let rows =
        specification.lines().filter_map(|line| line.strip_prefix("| `")?.split_once("` |")).map(|(first, _)| first);
    let specified = rows.filter(|first| first.len() == 4 && first.bytes().all(|letter| letter.is_ascii_uppercase()));
    assert_eq!(tags, specified.map(str::to_owned).collect());
}

#[test]
fn the_writer_still_writes_format_1_byte_for_byte() {
    assert!(pack_bytes(&everything()) == golden("everything.pack"));
}

#[test]
fn they_validate_and_draw_as_before() {
    let shop = Workshop::default();
    for (name, options) in [("everything", "--camera lens --time 0.75"), ("level", "--time 0.5")] {
        for file in [format!("{name}.pack"), format!("{name}.png")] {
            fs::write(shop.path(&file), golden(&file)).unwrap();
        }
        shop.succeed(&format!("firecook validate {name}.pack"));
        shop.succeed(&format!(
            "fireplay {name}.pack {options} --validation --screenshot now.png --compare {name}.png --max-differing 0.5"
        ));
    }
}
