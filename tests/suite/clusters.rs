//! The sections that hold cluster hierarchies.

use std::fs;

use end_to_end::everything::clustered;
use end_to_end::programs::{Workshop, project_path};
use end_to_end::shapes::pack_bytes;
use end_to_end::tamper;
use firepack::*;

use crate::pack_bytes::assert_reads_as;

fn read(bytes: &[u8]) -> Result<SceneContent<'static>, ReadError> {
    Ok(Pack::open(PackFile::from_bytes(bytes).unwrap().bytes())?.verify()?.to_static().into_inner())
}

#[test]
fn the_golden_pack_means_what_it_meant() {
    let golden = fs::read(project_path("tests/golden/clusters.pack")).unwrap();
    assert_reads_as(&golden, &clustered());
    assert!(pack_bytes(&clustered()) == golden);
}

#[test]
fn a_cluster_that_breaks_a_rule_is_refused() {
    let sound = pack_bytes(&clustered());
    let first =
        clustered().assets.meshes[0].hierarchy().unwrap().clusters[0].error_sphere.map(f32::to_le_bytes).concat();
    let start = sound.windows(16).position(|bytes| bytes == first).unwrap() - 16;
    for (cluster, offset, value, cause) in [
        (0, 12, (-1.0_f32).to_bits(), "negative radius"),
        (1, 16, f32::NAN.to_bits(), "not finite"),
        (2, 48, 9.0_f32.to_bits(), "out of order"),
        (0, 52, f32::INFINITY.to_bits(), "out of order"),
        (1, 56, 0, "starts at triangle 0"),
        (0, 60, 0, "has 0 triangles"),
        (0, 60, 129, "has 129 triangles"),
        (1, 60, 2, "passes the end of its level"),
        (0, 60, 2, "starts at triangle 1"),
    ] {
        let mut damaged = sound.clone();
        damaged[start + cluster * 64 + offset..][..4].copy_from_slice(&u32::to_le_bytes(value));
        tamper::reseal(&mut damaged);
        let error = read(&damaged).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains("cluster"), "{error}");
    }
}

#[test]
fn damaged_clusters_are_refused_or_stay_in_range() {
    let (sound, mut random, mut accepted) = (pack_bytes(&clustered()), fastrand::Rng::with_seed(5), 0);
    for content in (0..20_000).filter_map(|_| read(&tamper::corrupted(&sound, &mut random)).ok()) {
        for (mesh, hierarchy) in content.assets.meshes.iter().filter_map(|mesh| Some((mesh, mesh.hierarchy()?))) {
            let indices: Vec<u32> = mesh.levels().flat_map(|(indices, _)| indices.to_vec()).collect();
            for cluster in hierarchy.clusters.iter() {
                let run = &indices[cluster.first_triangle as usize * 3..][..cluster.triangle_count as usize * 3];
                assert!(run.iter().all(|&vertex| (vertex as usize) < mesh.vertex_count()));
            }
            accepted += 1;
        }
    }
    assert!((100..19_000).contains(&accepted), "{accepted}");
}

#[test]
fn a_program_that_knows_nothing_of_clusters_can_still_edit_a_mesh() {
    let edits: [fn(&mut Mesh<'static>); 3] = [
        |mesh| mesh.lods.clear(),
        |mesh| mesh.indices = Indices::U16(vec![0, 1, 2].into()),
        |mesh| {
            mesh.positions.to_mut()[0][2] = 5.0;
            mesh.update_bounds();
        },
    ];
    for edit in edits {
        let mut content = read(&pack_bytes(&clustered())).unwrap();
        edit(&mut content.assets.meshes[0]);
        content.check().unwrap();
        assert!(read(&pack_bytes(&content)).unwrap().assets.meshes[0].hierarchy().is_none());
        assert!(content.validate().unwrap().assets.meshes[0].hierarchy().is_none());
    }
}

#[test]
fn simplifying_can_be_turned_off() {
    let shop = Workshop::default();
    for (options, has_levels) in [("", true), ("--no-lods", false)] {
        shop.cook("Showcase/Showcase.gltf", "showcase.pack", options);
        let meshes = shop.json("firecook info showcase.pack")["meshes"].as_array().unwrap().clone();
        assert_eq!(meshes.iter().any(|mesh| mesh["lods"][0].is_object()), has_levels);
        assert_eq!(meshes.iter().any(|mesh| mesh["clusters"] != 0), has_levels);
    }
}
