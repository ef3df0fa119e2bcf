//! One model of a level. Its assets move into the level when an entity first needs them, so each is stored once.

use std::collections::HashMap;
use std::f32::consts::FRAC_1_SQRT_2;
use std::sync::Arc;

use firepack::{
    Animations, Binding, CameraId, Clip, Collider, CollisionMeshId, Curve, ImageId, LightId, MaterialId, MeshId,
    NodeId, NodeProperty, Parameter, RenderObjectId, SkinId, Target, TextureId, TextureSlot, TextureUse, Transform,
    VariantId,
};

use super::models::SourceModel;
use crate::edit::curve_references;
use crate::import::imported::Imported;

/// This rotation takes +Z to +Y, and +Y to -Z.
pub const Y_UP_FROM_Z_UP: [f32; 4] = [-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2];

/// What an entity changes in a model's assets. Entities that have the same key share materials, render objects, lights and cameras.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct AssetKey {
    /// Replaces the base colour.
    texture: Option<TextureId>,
    /// The bits of what multiplies it.
    tint: Option<[u32; 3]>,
    /// The entity whose clip moves them, so that it moves no other entity's.
    owner: Option<NodeId>,
}

/// The level's ids for what one [`AssetKey`] needs, by the model's ids.
struct LevelAssets {
    materials: Vec<MaterialId>,
    objects: Vec<RenderObjectId>,
    first_light: u32,
    first_camera: u32,
}

/// One entity's use of a model.
pub struct Placement<'a> {
    pub entity: NodeId,
    pub entity_name: &'a str,
    pub texture: Option<TextureId>,
    /// Multiplies the base colour.
    pub tint: Option<[f32; 3]>,
    /// The model's nodes that it hides, in order.
    pub hidden: &'a [NodeId],
    pub playing: Playing,
    pub casts_shadow: bool,
}

impl<'a> Placement<'a> {
    /// The model as it is alone.
    pub fn plain(entity: NodeId, entity_name: &'a str) -> Self {
        Self {
            entity,
            entity_name,
            texture: None,
            tint: None,
            hidden: &[],
            playing: Playing::AsAlone,
            casts_shadow: true,
        }
    }
}

/// Which of a model's clips may play by themselves.
#[derive(Clone, Copy)]
pub enum Playing {
    /// The entity has its model's other clips too if it `keeps_others`. All have its speed and its phase.
    Only { clip: Option<usize>, speed: f32, phase: f32, keeps_others: bool },
    /// Those that would in the model's own pack.
    AsAlone,
}

impl Playing {
    fn has(self, index: usize, clip: &Clip) -> bool {
        if let Self::Only { clip: chosen, .. } = self { chosen == Some(index) } else { clip.autoplay }
    }
}

pub struct Model {
    source: Imported,
    /// Whether its roots must be turned upright. Such roots have no rotation of their own.
    is_z_up: bool,
    first_mesh: u32,
    first_curve: u32,
    first_collision_mesh: u32,
    variants: Vec<VariantId>,
    images: HashMap<ImageId, ImageId>,
    textures: HashMap<TextureId, TextureId>,
    assets_by_key: HashMap<AssetKey, LevelAssets>,
}

/// A curve of base colours, multiplied by an entity's tint.
fn tinted(curve: &Curve<'static>, [red, green, blue]: [f32; 3]) -> Curve<'static> {
    let factors = [red, green, blue, 1.0].into_iter().take(curve.components).cycle();
    let values: Vec<f32> = curve.values.to_floats().iter().zip(factors).map(|(value, factor)| value * factor).collect();
    Curve::new(curve.interpolation, curve.components, curve.times.clone(), values)
}

/// Marks a model's render objects, images and curves as its own, for the time after they have moved into `level`.
fn attribute(SourceModel { mut imported, name, own_options, .. }: SourceModel, level: &mut Imported) -> Imported {
    let (inner, outer) = (std::mem::take(&mut imported.own_options), &mut level.own_options);
    // A level in a bundle has models of its own.
    let mut inner_names: HashMap<Arc<str>, Arc<str>> = HashMap::new();
    for object in &mut imported.content.assets.render_objects {
        let options = object.model.as_ref().and_then(|model| inner.of_models.get(model)).or(own_options.as_ref());
        let whole_name = object.model.take().map_or(&name, |model| {
            inner_names.entry(model).or_insert_with_key(|model| format!("{name}: {model}").into())
        });
        outer.of_models.extend(options.map(|options| (Arc::clone(whole_name), Arc::clone(options))));
        object.model = Some(Arc::clone(whole_name));
    }
    for image in imported.images.iter_mut().chain(&mut imported.skies).filter(|image| image.options.is_none()) {
        image.options.clone_from(&own_options);
    }
    let (first, count) = (level.content.animations.curves.len(), imported.content.animations.curves.len());
    let ranges =
        inner.of_curves.into_iter().chain(own_options.filter(|_| count > 0).map(|options| (0..count, options)));
    outer.of_curves.extend(ranges.map(|(curves, options)| (first + curves.start..first + curves.end, options)));
    imported
}

impl Model {
    /// Moves the meshes and the curves, which all entities share. `is_z_up` is the level's.
    pub fn new(model: SourceModel, is_z_up: bool, level: &mut Imported) -> Self {
        let is_z_up = is_z_up && !model.has_up_axis;
        let mut source = attribute(model, level);
        level.skies.append(&mut source.skies);
        level.globs_used.append(&mut source.globs_used);
        let content = &mut level.content;
        let first_collision_mesh = content.assets.collision_meshes.len() as u32;
        content.assets.collision_meshes.append(&mut source.content.assets.collision_meshes);
        let (first_mesh, first_curve) = (content.assets.meshes.len() as u32, content.animations.curves.len() as u32);
        content.assets.meshes.append(&mut source.content.assets.meshes);
        content.animations.curves.append(&mut source.content.animations.curves);
        // One name switches that variant on in every model that has it.
        let variant = |name: &String| match content.assets.variants.iter().position(|known| known == name) {
            Some(known) => VariantId::new(known),
            None => content.assets.add_variant(name.clone()),
        };
        let variants = source.content.assets.variants.iter().map(variant).collect();
        let (images, textures, assets_by_key) = Default::default();
        Self {
            source,
            is_z_up,
            first_mesh,
            first_curve,
            first_collision_mesh,
            variants,
            images,
            textures,
            assets_by_key,
        }
    }

    /// The game's data about the model's scene, which the entity's node carries.
    pub fn extras(&self) -> &str {
        &self.source.content.scene.extras
    }

    /// Adds the model's nodes below an entity, with skins and clips of the entity's own. Returns the id of its first node.
    pub fn place(&mut self, placement: &Placement<'_>, level: &mut Imported) -> u32 {
        let clips = self.source.content.animations.clips.iter().enumerate();
        let played = clips.filter(|(index, clip)| placement.playing.has(*index, clip));
        let moves_assets =
            played.flat_map(|(_, clip)| &clip.bindings).any(|binding| !matches!(binding.target, Target::Node(..)));
        let tint = placement.tint.map(|tint| tint.map(f32::to_bits));
        let key = AssetKey { texture: placement.texture, tint, owner: moves_assets.then_some(placement.entity) };
        if !self.assets_by_key.contains_key(&key) {
            let assets = self.add_assets(key.texture, placement.tint, level);
            self.assets_by_key.insert(key, assets);
        }
        let (assets, source, level) = (&self.assets_by_key[&key], &self.source.content, &mut level.content);

        let (first_node, first_skin) = (level.scene.node_count() as u32, level.assets.skins.len() as u32);
        for skin in &source.assets.skins {
            let mut skin = skin.clone();
            skin.joints.to_mut().iter_mut().for_each(|joint| joint.0 += first_node);
            level.assets.add_skin(skin);
        }
        let mut objects = Vec::new();
        for (id, node) in (0..).map(NodeId).zip(source.scene.nodes()) {
            objects.clear();
            objects.extend(node.render_objects.iter().map(|object| assets.objects[object.index()]));
            let mut node = node.showing(&objects);
            if self.is_z_up && node.parent.is_none() {
                let [x, y, z] = node.transform.translation;
                node.transform = Transform { translation: [x, z, 0.0 - y], rotation: Y_UP_FROM_Z_UP, ..node.transform };
            }
            node.parent = Some(node.parent.map_or(placement.entity, |parent| NodeId(parent.0 + first_node)));
            node.visible &= placement.hidden.binary_search(&id).is_err();
            node.casts_shadow &= placement.casts_shadow;
            node.skin = node.skin.map(|skin| SkinId(skin.0 + first_skin));
            node.light = node.light.map(|light| LightId(light.0 + assets.first_light));
            node.camera = node.camera.map(|camera| CameraId(camera.0 + assets.first_camera));
            level.scene.add_node(&node);
        }
        level.assets.colliders.extend(source.assets.colliders.iter().map(|own| {
            Collider::new(NodeId(own.node.0 + first_node), CollisionMeshId(own.mesh.0 + self.first_collision_mesh))
        }));
        self.add_clips(placement, assets, first_node, &mut level.animations);
        first_node
    }

    fn add_clips(
        &self,
        placement: &Placement<'_>,
        assets: &LevelAssets,
        first_node: u32,
        animations: &mut Animations<'static>,
    ) {
        let rebind = |binding: &Binding| {
            let target = match binding.target {
                Target::Node(node, property) => Target::Node(NodeId(node.0 + first_node), property),
                Target::Material(material, parameter) => {
                    Target::Material(assets.materials[material.index()], parameter)
                }
                Target::UvTransform(material, slot, part) => {
                    Target::UvTransform(assets.materials[material.index()], slot, part)
                }
                Target::Light(light, property) => Target::Light(LightId(light.0 + assets.first_light), property),
                Target::Camera(camera, property) => Target::Camera(CameraId(camera.0 + assets.first_camera), property),
                _ => unreachable!("the importers make no other targets"),
            };
            Binding { target, ..*binding }
        };
        for (index, source) in self.source.content.animations.clips.iter().enumerate() {
            if matches!(placement.playing, Playing::Only { clip, keeps_others: false, .. } if clip != Some(index)) {
                continue;
            }
            let mut clip = source.clone();
            if let Playing::Only { speed, phase, .. } = placement.playing {
                (clip.speed, clip.phase) = (speed, phase);
            }
            clip.bindings.retain(|binding| {
                !matches!(binding.target, Target::Node(id, NodeProperty::Visible) if placement.hidden.contains(&id))
            });
            curve_references(&mut clip).for_each(|id| id.0 += self.first_curve);
            if let Some(motion) = &mut clip.root_motion {
                motion.node = Some(motion.node.map_or(placement.entity, |id| NodeId(id.0 + first_node)));
            }
            let name = if source.name.is_empty() { &index.to_string() } else { &source.name };
            clip.name = format!("{}/{name}", placement.entity_name);
            clip.autoplay = placement.playing.has(index, source);
            for binding in &mut clip.bindings {
                if let (Some(tint), Target::Material(_, Parameter::BaseColor)) = (placement.tint, binding.target) {
                    binding.curve = animations.add_curve(tinted(&animations.curves[binding.curve.index()], tint));
                }
                *binding = rebind(binding);
            }
            animations.clips.push(clip);
        }
    }

    fn add_assets(
        &mut self,
        base_color: Option<TextureId>,
        tint: Option<[f32; 3]>,
        level: &mut Imported,
    ) -> LevelAssets {
        let mut materials = Vec::new();
        for mut material in self.source.content.assets.materials.clone() {
            let is_replaced = |slot| slot == TextureSlot::BaseColor && base_color.is_some();
            for (_, used) in material.textures_mut().filter(|(slot, _)| !is_replaced(*slot)) {
                used.texture = self.texture(used.texture, level);
            }
            if let Some(texture) = base_color {
                // The coordinates stay those that the model's maker laid out for its colour.
                let mut used = material.texture(TextureSlot::BaseColor).copied().unwrap_or_else(|| {
                    material.textures().next().map_or(TextureUse::new(texture), |(_, other)| *other)
                });
                used.texture = texture;
                material.set_texture(TextureSlot::BaseColor, Some(used)).set(Parameter::BaseColor, &[1.0; 3]);
            }
            if let Some(tint) = tint {
                let tinted = [0, 1, 2].map(|channel| material.get(Parameter::BaseColor)[channel] * tint[channel]);
                material.set(Parameter::BaseColor, &tinted);
            }
            materials.push(level.content.assets.add_material(material));
        }

        let (source, assets) = (&self.source.content.assets, &mut level.content.assets);
        let mut objects = Vec::new();
        for mut object in source.render_objects.iter().cloned() {
            (object.mesh, object.material) =
                (MeshId(object.mesh.0 + self.first_mesh), materials[object.material.index()]);
            for (variant, material) in &mut object.variants {
                (*variant, *material) = (self.variants[variant.index()], materials[material.index()]);
            }
            objects.push(assets.add_render_object(object));
        }
        let (first_light, first_camera) = (assets.lights.len() as u32, assets.cameras.len() as u32);
        assets.lights.extend_from_slice(&source.lights);
        assets.cameras.extend_from_slice(&source.cameras);
        LevelAssets { materials, objects, first_light, first_camera }
    }

    fn texture(&mut self, id: TextureId, level: &mut Imported) -> TextureId {
        *self.textures.entry(id).or_insert_with(|| {
            let mut texture = self.source.content.assets.textures[id.index()].clone();
            let source = &self.source.images[texture.image.index()];
            texture.image = *self.images.entry(texture.image).or_insert_with(|| level.add_image(source.clone()));
            level.content.assets.add_texture(texture)
        })
    }
}
