//! Copying, gathering and hashing content.

use std::hash::{DefaultHasher, Hasher};

use end_to_end::everything::everything;
use end_to_end::shapes::pack_bytes;
use firepack::*;

#[test]
fn a_static_copy_is_whole_and_outlives_its_file() {
    let mut content = everything();
    content.custom_sections.push(CustomSection::new(*b"navm", vec![1, 2, 3]));
    let file = PackFile::from_bytes(&pack_bytes(&content)).unwrap();
    let copy: Validated<'static> = Pack::open(file.bytes()).unwrap().verify().unwrap().to_static();
    drop(file);
    assert_eq!(*copy, content);
}

#[test]
fn gathering_moves_every_attribute_with_its_vertex() {
    let mut mesh = everything().assets.meshes.swap_remove(0);
    mesh.colors.to_mut()[2] = [1, 2, 3, 4];
    let gathered = mesh.gather(&[2, 2, 1], vec![0, 1, 2]);
    assert_eq!(*gathered.positions, [[1.0, 1.0, 0.0], [1.0, 1.0, 0.0], [1.0, -1.0, 0.0]]);
    assert_eq!(
        (gathered.bounds.min, gathered.colors[1], gathered.influences.len()),
        ([1.0, -1.0, 0.0], [1, 2, 3, 4], 6)
    );
    assert_eq!(*gathered.uv_sets[0].to_floats(), [[1.5, 0.0], [1.5, 0.0], [1.5, 1.0]]);
    assert_eq!(
        [0, 1, 2].map(|vertex| gathered.morphs.of_vertex(vertex)),
        [2, 2, 1].map(|vertex| mesh.morphs.of_vertex(vertex))
    );

    mesh.lods.clear();
    assert_eq!(mesh.gather(&[0, 1, 2, 3], mesh.indices.to_vec()), mesh);
}

#[test]
fn the_hash_of_a_mesh_covers_all_but_its_name() {
    let hash_after = |change: fn(&mut Mesh<'static>)| {
        let (mut mesh, mut hasher) = (everything().assets.meshes.swap_remove(0), DefaultHasher::new());
        change(&mut mesh);
        mesh.hash_geometry(&mut hasher);
        hasher.finish()
    };
    let original = hash_after(|_| {});
    assert_eq!(hash_after(|mesh| mesh.name.push('!')), original);
    let changes: [fn(&mut Mesh<'static>); 14] = [
        |mesh| mesh.topology = Topology::Lines,
        |mesh| mesh.positions.to_mut()[0][2] = 1.0,
        |mesh| mesh.normals.to_mut()[3].0[0] = 1,
        |mesh| mesh.tangents.to_mut()[3].0[0] = 1,
        |mesh| mesh.uv_sets.swap(0, 1),
        |mesh| {
            if let UvSet::Quantized { scale, .. } = &mut mesh.uv_sets[0] {
                scale[1] = 3.0
            }
        },
        |mesh| mesh.colors.to_mut()[1][3] = 0,
        |mesh| mesh.influences.to_mut()[7].joints[3] = 1,
        |mesh| mesh.morphs.targets[1].name.push('!'),
        |mesh| mesh.morphs.deltas.to_mut()[4].offset[1] = 1.0,
        |mesh| mesh.indices = Indices::U32(mesh.indices.to_vec().into()),
        |mesh| mesh.lods[0].error = 2.0,
        |mesh| mesh.bounds.max[2] = 1.0,
        |mesh| mesh.joint_bounds.to_mut()[1].max[2] = 1.0,
    ];
    for (nth, change) in changes.into_iter().enumerate() {
        assert_ne!(hash_after(change), original, "change {nth}");
    }
}
