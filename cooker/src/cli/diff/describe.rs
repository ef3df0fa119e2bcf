//! A pack as tables of named items, each with facts that can be compared as text. An item's facts are made when they are
//! asked for, so that only one pair is in memory at a time.

use std::collections::BTreeMap;
use std::hash::Hasher;

use bytemuck::cast_slice;
use firepack::{CustomSection, Image, Material, Mesh, Node, NodeId, Parameter, Target, UvSet, Validated};

use super::labels::Labels;
use crate::cli::info::{look_json, sun_json};

/// Starts the facts that stand for bulk data.
pub const HASH_PREFIX: &str = "xxh3:";

pub type Facts = BTreeMap<String, String>;

#[derive(Clone, Copy, PartialEq)]
pub enum Table {
    Scene,
    Images,
    Meshes,
    Materials,
    Skins,
    Lights,
    Cameras,
    Environments,
    Nodes,
    Clips,
    Colliders,
    Sections,
}

/// Every table in the order of its declaration, with the word for one of its items.
pub const TABLES: [(Table, &str); 12] = [
    (Table::Scene, "scene"),
    (Table::Images, "image"),
    (Table::Meshes, "mesh"),
    (Table::Materials, "material"),
    (Table::Skins, "skin"),
    (Table::Lights, "light"),
    (Table::Cameras, "camera"),
    (Table::Environments, "environment"),
    (Table::Nodes, "node"),
    (Table::Clips, "animation"),
    (Table::Colliders, "collider"),
    (Table::Sections, "section"),
];

/// An empty value is no fact.
fn facts<const N: usize>(pairs: [(&str, String); N]) -> Facts {
    pairs.into_iter().filter(|(_, value)| !value.is_empty()).map(|(field, value)| (field.to_owned(), value)).collect()
}

fn hash<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> String {
    let (mut hasher, mut is_empty) = (twox_hash::XxHash3_64::new(), true);
    for part in parts {
        hasher.write(part);
        is_empty &= part.is_empty();
    }
    if is_empty { String::new() } else { format!("{HASH_PREFIX}{:016x}", hasher.finish()) }
}

fn debug(value: impl std::fmt::Debug) -> String {
    format!("{value:?}")
}

pub struct Describer<'c> {
    content: &'c Validated<'c>,
    labels: [Labels<'c>; TABLES.len()],
}

fn labels<'c>(content: &'c Validated<'_>, table: Table) -> Labels<'c> {
    let assets = &content.assets;
    let section_name = |section: &CustomSection<'_>| {
        format!("{}[{}] version {}", section.tag.escape_ascii(), section.index, section.version)
    };
    match table {
        Table::Scene => Labels::new(["details"].into_iter()),
        Table::Images => Labels::new(assets.images.iter().map(|image| &image.name)),
        Table::Meshes => Labels::new(assets.meshes.iter().map(|mesh| &mesh.name)),
        Table::Materials => Labels::new(assets.materials.iter().map(|material| &material.name)),
        Table::Skins => Labels::new(assets.skins.iter().map(|skin| &skin.name)),
        Table::Lights => Labels::new(assets.lights.iter().map(|light| &light.name)),
        Table::Cameras => Labels::new(assets.cameras.iter().map(|camera| &camera.name)),
        Table::Environments => Labels::new(assets.environments.iter().map(|sky| &sky.name)),
        Table::Nodes => Labels::new(content.scene.nodes().map(|node| node.name)),
        Table::Clips => Labels::new(content.animations.clips.iter().map(|clip| &clip.name)),
        Table::Colliders => {
            Labels::new(assets.colliders.iter().map(|it| content.scene.node(it.node).map_or("", |node| node.name)))
        }
        Table::Sections => Labels::new(content.custom_sections.iter().map(section_name)),
    }
}

fn image(Image { layout, texels, .. }: &Image<'_>) -> Facts {
    facts([
        ("size", format!("{}x{}", layout.width, layout.height)),
        ("format", layout.format.name().into()),
        ("mips", debug(layout.mip_count)),
        ("swizzle", layout.swizzle.map(|channel| channel.name()).concat()),
        ("texels", hash([&**texels])),
    ])
}

fn light(light: &firepack::Light) -> Facts {
    facts([
        ("kind", debug(light.kind)),
        ("color", debug(light.color)),
        ("intensity", debug(light.intensity)),
        ("range", light.range.map(debug).unwrap_or_default()),
        ("casts shadows", debug(light.casts_shadows)),
    ])
}

fn mesh(mesh: &Mesh<'_>) -> Facts {
    let uvs: Vec<_> = mesh.uv_sets.iter().map(UvSet::to_floats).collect();
    let coarser: Vec<_> = mesh.levels().skip(1).collect();
    let targets: Vec<&str> = mesh.morphs.targets.iter().map(|target| &*target.name).collect();
    facts([
        ("topology", mesh.topology.name().into()),
        ("vertices", debug(mesh.vertex_count())),
        ("triangles", debug(mesh.triangle_count())),
        ("positions", hash([cast_slice(&mesh.positions)])),
        ("normals", hash([cast_slice(&mesh.normals)])),
        ("tangents", hash([cast_slice(&mesh.tangents)])),
        ("uvs", hash(uvs.iter().map(|set| cast_slice(set)))),
        ("colors", hash([cast_slice(&mesh.colors)])),
        ("skin weights", hash([cast_slice(&mesh.influences)])),
        ("morph targets", debug(targets)),
        ("morph deltas", hash([cast_slice(&mesh.morphs.starts), cast_slice(&mesh.morphs.deltas)])),
        ("indices", hash([mesh.indices.as_bytes()])),
        (
            "levels of detail",
            hash(coarser.iter().flat_map(|(indices, error)| [indices.as_bytes(), bytemuck::bytes_of(error)])),
        ),
        ("clusters", hash(mesh.hierarchy().map(|hierarchy| cast_slice(&hierarchy.clusters)))),
    ])
}

impl<'c> Describer<'c> {
    pub fn new(content: &'c Validated<'c>) -> Self {
        Self { content, labels: TABLES.map(|(table, _)| labels(content, table)) }
    }

    pub fn labels(&self, table: Table) -> &Labels<'c> {
        &self.labels[table as usize]
    }

    fn label(&self, table: Table, index: usize) -> String {
        self.labels(table).text(index)
    }

    /// Whether a node's ids of assets stand for the same facts in both packs.
    pub fn numbers_assets_like(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.content.assets, &other.content.assets);
        let tables = [Table::Meshes, Table::Materials, Table::Skins, Table::Lights, Table::Cameras];
        (&ours.render_objects, &ours.variants) == (&theirs.render_objects, &theirs.variants)
            && tables.into_iter().all(|table| self.labels(table) == other.labels(table))
    }

    /// A node and its parent's key. Where the packs number their assets alike, equal ones have equal facts, and comparing
    /// them takes a fraction of the time that the text would.
    pub fn raw_node(&self, index: usize) -> Option<(Node<'c>, Option<(&str, u32)>)> {
        let mut node = self.content.scene.node(NodeId::new(index))?;
        let parent = node.parent.take().map(|parent| self.labels(Table::Nodes).key(parent.index()));
        Some((node, parent))
    }

    pub fn facts(&self, table: Table, index: usize) -> Facts {
        let (content, assets) = (self.content, &self.content.assets);
        match table {
            Table::Scene => facts([
                ("name", content.scene.name.clone()),
                ("extras", content.scene.extras.clone()),
                ("copyright", content.metadata.copyright.clone()),
                ("xmp", hash([content.metadata.xmp.as_bytes()])),
                ("variants", assets.variants.join(", ")),
                ("look", look_json(&content.look).to_string()),
            ]),
            Table::Images => image(&assets.images[index]),
            Table::Meshes => mesh(&assets.meshes[index]),
            Table::Materials => self.material(&assets.materials[index]),
            Table::Skins => self.skin(&assets.skins[index]),
            Table::Lights => light(&assets.lights[index]),
            Table::Cameras => facts([("projection", debug(assets.cameras[index].projection))]),
            Table::Environments => {
                let sky = &assets.environments[index];
                facts([("intensity", debug(sky.intensity)), ("sun", sun_json(sky).to_string())])
            }
            Table::Nodes => content.scene.node(NodeId::new(index)).map(|node| self.node(&node)).unwrap_or_default(),
            Table::Clips => self.clip(&content.animations.clips[index]),
            Table::Colliders => {
                let mesh = &assets.collision_meshes[assets.colliders[index].mesh.index()];
                let geometry = hash([cast_slice(&mesh.positions), cast_slice(&mesh.triangles)]);
                facts([("shape", mesh.shape.name().into()), ("geometry", geometry)])
            }
            Table::Sections => facts([("bytes", hash([&*content.custom_sections[index].bytes]))]),
        }
    }

    fn skin(&self, skin: &firepack::Skin<'_>) -> Facts {
        let joints: Vec<_> = skin.joints.iter().map(|joint| self.label(Table::Nodes, joint.index())).collect();
        facts([
            ("joint count", debug(joints.len())),
            ("joints", hash(joints.iter().map(String::as_bytes))),
            ("bind matrices", hash([cast_slice(&skin.joint_from_mesh)])),
        ])
    }

    fn material(&self, material: &Material) -> Facts {
        let mut all = facts([
            ("shading", material.shading.name().into()),
            ("alpha-mode", material.alpha_mode.name().into()),
            ("double-sided", debug(material.double_sided)),
            ("extras", material.extras.clone()),
        ]);
        all.extend(Parameter::ALL.iter().map(|&parameter| (parameter.name().into(), debug(material.get(parameter)))));
        for (slot, used) in material.textures() {
            let (texture, slot) = (&self.content.assets.textures[used.texture.index()], slot.name());
            all.insert(format!("{slot} texture"), self.label(Table::Images, texture.image.index()));
            all.insert(format!("{slot} sampler"), debug(texture.sampler));
            all.insert(format!("{slot} coordinates"), format!("set {} {:?}", used.uv_set, used.transform));
        }
        all
    }

    fn node(&self, node: &Node<'_>) -> Facts {
        let assets = &self.content.assets;
        let objects = || node.render_objects.iter().map(|id| &assets.render_objects[id.index()]);
        let shown = objects().map(|object| {
            let variants = object.variants.iter().map(|(variant, material)| {
                format!(
                    " or {} as {}",
                    self.label(Table::Materials, material.index()),
                    assets.variants[variant.index()]
                )
            });
            let (mesh, material) =
                (self.label(Table::Meshes, object.mesh.index()), self.label(Table::Materials, object.material.index()));
            format!("{mesh} in {material}{}", variants.collect::<String>())
        });
        let named = |table, index: Option<usize>| index.map(|index| self.label(table, index)).unwrap_or_default();
        facts([
            ("parent", named(Table::Nodes, node.parent.map(|id| id.index()))),
            ("translation", debug(node.transform.translation)),
            ("rotation", debug(node.transform.rotation)),
            ("scale", debug(node.transform.scale)),
            ("shear", debug(node.transform.shear)),
            ("visible", debug(node.visible)),
            ("casts shadow", debug(node.casts_shadow)),
            ("shows", shown.collect::<Vec<_>>().join(", ")),
            ("mesh name", objects().next().map(|object| object.name.clone()).unwrap_or_default()),
            ("mesh extras", objects().next().map(|object| object.extras.clone()).unwrap_or_default()),
            ("morph weights", debug(node.morph_weights)),
            ("skin", named(Table::Skins, node.skin.map(|id| id.index()))),
            ("light", named(Table::Lights, node.light.map(|id| id.index()))),
            ("camera", named(Table::Cameras, node.camera.map(|id| id.index()))),
            ("extras", node.extras.to_owned()),
        ])
    }

    fn clip(&self, clip: &firepack::Clip) -> Facts {
        let keys = |id: firepack::CurveId| {
            let curve = &self.content.animations.curves[id.index()];
            [curve.interpolation.name().as_bytes(), cast_slice(&curve.times), curve.values.as_bytes()]
        };
        let markers: Vec<_> = clip.markers.iter().map(|marker| format!("{} at {}", marker.name, marker.time)).collect();
        let mut all = facts([
            ("duration", debug(clip.duration)),
            ("autoplay", debug(clip.autoplay)),
            ("speed", debug(clip.speed)),
            ("phase", debug(clip.phase)),
            ("markers", markers.join(", ")),
            ("root motion", hash(clip.root_motion.iter().flat_map(|it| [it.translation, it.heading]).flat_map(keys))),
        ]);
        for binding in &clip.bindings {
            let moved = match binding.target {
                Target::Node(id, property) => format!("{property:?} of {}", self.label(Table::Nodes, id.index())),
                Target::Material(id, parameter) => {
                    format!("{parameter:?} of {}", self.label(Table::Materials, id.index()))
                }
                Target::UvTransform(id, slot, part) => {
                    format!("{slot:?} {part:?} of {}", self.label(Table::Materials, id.index()))
                }
                Target::Light(id, property) => format!("{property:?} of {}", self.label(Table::Lights, id.index())),
                Target::Camera(id, property) => format!("{property:?} of {}", self.label(Table::Cameras, id.index())),
                other => debug(other),
            };
            all.insert(moved, hash(keys(binding.curve)));
        }
        all
    }
}
