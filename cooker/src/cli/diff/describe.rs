//! A pack as a list of named items, each with facts that can be compared as text.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hasher;

use bytemuck::cast_slice;
use firepack::{CustomSection, Image, Material, Mesh, Node, Parameter, Target, UvSet, Validated};

/// Starts the facts that stand for bulk data.
pub const HASH_PREFIX: &str = "xxh3:";

pub struct Item {
    pub kind: &'static str,
    /// The name is unique within its kind.
    pub name: String,
    pub facts: Facts,
}

type Facts = BTreeMap<String, String>;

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

/// Items of one name, or of none, are told apart by their order.
fn labels<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut seen = HashMap::new();
    let label = |name: &'a str| match (name, *seen.entry(name).and_modify(|count| *count += 1).or_insert(0)) {
        ("", earlier) => format!("#{earlier}"),
        (_, 0) => name.to_owned(),
        (_, earlier) => format!("{name}#{earlier}"),
    };
    names.map(label).collect()
}

struct Describer<'c, 'a> {
    content: &'c Validated<'a>,
    images: Vec<String>,
    meshes: Vec<String>,
    materials: Vec<String>,
    skins: Vec<String>,
    lights: Vec<String>,
    cameras: Vec<String>,
    nodes: Vec<String>,
}

pub fn describe(content: &Validated<'_>) -> Vec<Item> {
    let (assets, scene, clips) = (&content.assets, &content.scene, &content.animations.clips);
    let names = Describer {
        content,
        images: labels(assets.images.iter().map(|image| &*image.name)),
        meshes: labels(assets.meshes.iter().map(|mesh| &*mesh.name)),
        materials: labels(assets.materials.iter().map(|material| &*material.name)),
        skins: labels(assets.skins.iter().map(|skin| &*skin.name)),
        lights: labels(assets.lights.iter().map(|light| &*light.name)),
        cameras: labels(assets.cameras.iter().map(|camera| &*camera.name)),
        nodes: labels(scene.nodes().map(|node| node.name)),
    };
    let about = facts([
        ("name", scene.name.clone()),
        ("extras", scene.extras.clone()),
        ("copyright", content.metadata.copyright.clone()),
        ("xmp", hash([content.metadata.xmp.as_bytes()])),
        ("variants", assets.variants.join(", ")),
    ]);
    let skins = assets.skins.iter().map(|skin| {
        facts([
            ("joint count", debug(skin.joints.len())),
            ("joints", hash(skin.joints.iter().map(|joint| names.nodes[joint.index()].as_bytes()))),
            ("bind matrices", hash([cast_slice(&skin.joint_from_mesh)])),
        ])
    });
    let lights = assets.lights.iter().map(|light| {
        let range = light.range.map(debug).unwrap_or_default();
        facts([
            ("kind", debug(light.kind)),
            ("color", debug(light.color)),
            ("intensity", debug(light.intensity)),
            ("range", range),
        ])
    });
    let skies = &assets.environments;

    let mut items = Vec::new();
    let mut add = |kind, labels: &[String], all: &mut dyn Iterator<Item = Facts>| {
        items.extend(labels.iter().zip(all).map(|(name, facts)| Item { kind, name: name.clone(), facts }));
    };
    add("scene", &["details".into()], &mut std::iter::once(about));
    add("image", &names.images, &mut assets.images.iter().map(image));
    add("mesh", &names.meshes, &mut assets.meshes.iter().map(mesh));
    add("material", &names.materials, &mut assets.materials.iter().map(|material| names.material(material)));
    add("skin", &names.skins, &mut { skins });
    add("light", &names.lights, &mut { lights });
    add(
        "camera",
        &names.cameras,
        &mut assets.cameras.iter().map(|camera| facts([("projection", debug(camera.projection))])),
    );
    add(
        "environment",
        &labels(skies.iter().map(|sky| &*sky.name)),
        &mut skies.iter().map(|sky| facts([("intensity", debug(sky.intensity))])),
    );
    add("node", &names.nodes, &mut scene.nodes().map(|node| names.node(&node)));
    add("animation", &labels(clips.iter().map(|clip| &*clip.name)), &mut clips.iter().map(|clip| names.clip(clip)));
    let custom = &content.custom_sections;
    let label = |section: &CustomSection<'_>| {
        format!("{}[{}] version {}", section.tag.escape_ascii(), section.index, section.version)
    };
    let bytes = |section: &CustomSection<'_>| facts([("bytes", hash([&*section.bytes]))]);
    add("section", &custom.iter().map(label).collect::<Vec<_>>(), &mut custom.iter().map(bytes));
    items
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

impl Describer<'_, '_> {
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
            all.insert(format!("{slot} texture"), self.images[texture.image.index()].clone());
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
                format!(" or {} as {}", self.materials[material.index()], assets.variants[variant.index()])
            });
            let (mesh, material) = (&self.meshes[object.mesh.index()], &self.materials[object.material.index()]);
            format!("{mesh} in {material}{}", variants.collect::<String>())
        });
        let named =
            |labels: &[String], index: Option<usize>| index.map(|index| labels[index].clone()).unwrap_or_default();
        facts([
            ("parent", named(&self.nodes, node.parent.map(|id| id.index()))),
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
            ("skin", named(&self.skins, node.skin.map(|id| id.index()))),
            ("light", named(&self.lights, node.light.map(|id| id.index()))),
            ("camera", named(&self.cameras, node.camera.map(|id| id.index()))),
            ("extras", node.extras.to_owned()),
        ])
    }

    fn clip(&self, clip: &firepack::Clip) -> Facts {
        let mut all = facts([("duration", debug(clip.duration)), ("autoplay", debug(clip.autoplay))]);
        for binding in &clip.bindings {
            let moved = match binding.target {
                Target::Node(id, property) => format!("{property:?} of {}", self.nodes[id.index()]),
                Target::Material(id, parameter) => format!("{parameter:?} of {}", self.materials[id.index()]),
                Target::UvTransform(id, slot, part) => format!("{slot:?} {part:?} of {}", self.materials[id.index()]),
                Target::Light(id, property) => format!("{property:?} of {}", self.lights[id.index()]),
                Target::Camera(id, property) => format!("{property:?} of {}", self.cameras[id.index()]),
                other => debug(other),
            };
            let curve = &self.content.animations.curves[binding.curve.index()];
            all.insert(
                moved,
                hash([curve.interpolation.name().as_bytes(), cast_slice(&curve.times), curve.values.as_bytes()]),
            );
        }
        all
    }
}
