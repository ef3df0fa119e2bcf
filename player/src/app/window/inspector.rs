//! The panel that says what the selection is.

use egui::{CollapsingHeader, Color32, Label, RichText, Ui};
use firepack::{ImageId, Material, NodeId, Parameter, RenderObjectId, Shading, UvTransform};
use glam::{Affine3A, EulerRot, Vec3};

use super::selection::{Selection, triangle_counts};
use super::state::ViewState;
use super::widgets::{number, numbers, row, rows, section};
use crate::app::picked;
use crate::{Instance, Model, Result};

/// Its width, in egui's points.
pub const WIDTH: f32 = 290.0;
/// Laying text out takes time in every frame, so a node's long lists are cut short.
const MAX_PARTS: usize = 40;
const MAX_ANCESTORS: usize = 12;
const MAX_EXTRAS_BYTES: usize = 8000;

enum Request {
    Close,
    Select(NodeId),
    View(ImageId),
}

pub fn show(ui: &mut Ui, state: &mut ViewState) -> Result<()> {
    let Some(selection) = &state.selection else { return Ok(()) };
    let panel = egui::Panel::right("inspector").exact_size(WIDTH).resizable(false).show(ui, |ui| {
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| contents(ui, state, selection)).inner
    });
    let instance = selection.instance;
    match panel.inner? {
        Some(Request::Close) => state.deselect()?,
        Some(Request::Select(node)) => state.select(instance, node, None)?,
        Some(Request::View(image)) => {
            state.viewed_image = Some((state.player.world().instance(instance)?.pack(), image))
        }
        None => {}
    }
    Ok(())
}

fn text_row(ui: &mut Ui, name: &str, text: impl Into<String>) {
    row(ui, name, |ui| ui.add(Label::new(text.into()).wrap()));
}

fn contents(ui: &mut Ui, state: &ViewState, selection: &Selection) -> Result<Option<Request>> {
    let world = state.player.world();
    let instance = world.instance(selection.instance)?;
    let (model, node, mut request) = (instance.model(), instance.node(selection.node)?, None);
    ui.add_space(4.0);
    egui::Sides::new().shrink_left().truncate().show(
        ui,
        |ui| ui.heading(picked::node_label(model.scene(), selection.node)),
        |ui| request = ui.small_button("✖").clicked().then_some(Request::Close),
    );
    let lineage = picked::lineage(model.scene(), selection.node);
    let ancestors = lineage.iter().zip(&selection.path).rev().skip(1).take(MAX_ANCESTORS);
    ui.horizontal_wrapped(|ui| {
        for (ancestor, name) in ancestors.clone().rev() {
            if ui.link(name).clicked() {
                request = Some(Request::Select(*ancestor));
            }
            ui.weak("/");
        }
    });
    ui.separator();

    let facts = node_facts(instance, selection, state.stage.origin, selection.size(world)?)?;
    section(ui, "Node", true, |ui| {
        rows(ui, "node", |ui| facts.into_iter().for_each(|(name, text)| text_row(ui, name, text)));
        extras(ui, "Extras", node.extras);
        // A level's entity keeps its values above the meshes that can be clicked.
        for (ancestor, name) in ancestors.clone() {
            extras(ui, &format!("Extras of {name}"), model.scene().node(*ancestor).map_or("", |node| node.extras));
        }
    });
    let others = node.render_objects.iter().filter(|object| Some(**object) != selection.object);
    let variant = instance.variant();
    for (index, &object) in selection.object.iter().chain(others).take(MAX_PARTS).enumerate() {
        let id = model.render_objects[object.index()].material_for(variant);
        let material = instance.material(id)?;
        let name = picked::label(&material.name, "material", id.index());
        let title = if node.render_objects.len() > 1 { format!("Part in {name}") } else { "Mesh".to_owned() };
        let header = CollapsingHeader::new(RichText::new(title).strong()).id_salt((index == 0, selection.node, object));
        header.default_open(index == 0).show_unindented(ui, |ui| {
            mesh_rows(ui, model, object);
            ui.separator();
            material_rows(ui, &name, &material);
            if let Some(image) = texture_rows(ui, model, &material) {
                request = Some(Request::View(image));
            }
            extras(ui, "Extras", &material.extras);
        });
        ui.separator();
    }
    if node.render_objects.len() > MAX_PARTS {
        ui.weak(format!("{} more parts. Click one to see it.", node.render_objects.len() - MAX_PARTS));
    }
    Ok(request)
}

/// Translation, rotation and scale. The rotation is about X, then Y, then Z.
fn parts_of(matrix: Affine3A, origin: Vec3) -> [String; 3] {
    let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
    let (z, y, x) = if rotation.is_finite() { rotation.normalize().to_euler(EulerRot::ZYX) } else { (0.0, 0.0, 0.0) };
    let place = (translation.as_dvec3() + origin.as_dvec3()).to_array().map(|part| (part * 1e4).round() / 1e4 + 0.0);
    let degrees = [x, y, z].map(|angle| (angle.to_degrees() * 100.0).round() / 100.0);
    [place.map(|part| part.to_string()).join(", "), numbers(&degrees, "°, ") + "°", numbers(&scale.to_array(), ", ")]
}

fn node_facts(
    instance: Instance<'_>,
    selection: &Selection,
    origin: Vec3,
    size: Option<Vec3>,
) -> Result<Vec<(&'static str, String)>> {
    let (model, node) = (instance.model(), instance.node(selection.node)?);
    let matrix_of = |node| instance.node_transform(node).map(|matrix| Affine3A::from_cols_array_2d(&matrix));
    let own = matrix_of(selection.node)?;
    let in_world = parts_of(own, origin);
    let mut facts = Vec::from_iter(["Position", "Rotation", "Scale"].into_iter().zip(in_world.clone()));
    if let Some(parent) = node.parent.map(matrix_of).transpose()?.map(|it| it.inverse()).filter(Affine3A::is_finite) {
        let in_parent =
            ["Own position", "Own rotation", "Own scale"].into_iter().zip(parts_of(parent * own, Vec3::ZERO));
        facts.extend(in_parent.zip(in_world).filter(|((_, own), world)| own != world).map(|(fact, _)| fact));
    }
    facts.extend(size.map(|size| ("Size", numbers(&size.to_array(), " × ") + " m")));
    if selection.parts > 0 {
        let parts = if selection.parts > 1 { format!(" in {} parts", selection.parts) } else { String::new() };
        facts.push(("Triangles", format!("{}{parts}", selection.triangles)));
    }
    facts.extend(node.skin.map(|skin| ("Skin", format!("{} joints", model.skins[skin.index()].joints.len()))));
    facts.extend(node.light.map(|light| &model.lights[light.index()]).map(|light| {
        let unit = if light.kind == firepack::LightKind::Directional { "lux" } else { "candela" };
        ("Light", format!("{} {unit}, coloured {}", number(light.intensity), numbers(&light.color, ", ")))
    }));
    let camera_name =
        |camera: firepack::CameraId| picked::label(&model.cameras[camera.index()].name, "camera", camera.index());
    facts.extend(node.camera.map(|camera| ("Camera", camera_name(camera))));
    facts.extend((!node.casts_shadow).then(|| ("Shadow", "casts none".to_owned())));
    Ok(facts)
}

fn mesh_rows(ui: &mut Ui, model: &Model, id: RenderObjectId) {
    let object = &model.render_objects[id.index()];
    let triangles: Vec<String> = triangle_counts(model, object.mesh).map(|count| count.to_string()).collect();
    rows(ui, "mesh", |ui| {
        text_row(ui, "Mesh", picked::label(picked::mesh_name(model, id), "mesh", object.mesh.index()));
        object.model.iter().for_each(|file| text_row(ui, "From", &**file));
        text_row(ui, "Vertices", model.details.meshes[object.mesh.index()].vertex_count.to_string());
        if let Some((full, coarser)) = triangles.split_first() {
            text_row(ui, "Triangles", full);
            if !coarser.is_empty() {
                text_row(ui, "Coarser", coarser.join(", "));
            }
        }
    });
    extras(ui, "Extras", &object.extras);
}

/// The values that every material has, and those of the others that differ from their defaults.
fn material_rows(ui: &mut Ui, name: &str, material: &Material) {
    let usual: &[Parameter] = match material.shading {
        Shading::MetallicRoughness => &[Parameter::BaseColor, Parameter::Metallic, Parameter::Roughness],
        _ => &[Parameter::BaseColor],
    };
    let changed = material.changed_parameters().map(|(parameter, _)| parameter).filter(|it| !usual.contains(it));
    rows(ui, "material", |ui| {
        text_row(ui, "Material", name);
        let sides = if material.double_sided { ", double-sided" } else { "" };
        text_row(ui, "Kind", format!("{}, {}{sides}", material.shading.name(), material.alpha_mode.name()));
        for parameter in usual.iter().copied().chain(changed) {
            let values = material.get(parameter);
            row(ui, parameter.name(), |ui| {
                ui.horizontal_wrapped(|ui| {
                    if let [red, green, blue, ..] = *values {
                        let color = Color32::from(egui::Rgba::from_rgb(red, green, blue));
                        egui::color_picker::show_color(ui, color, egui::Vec2::splat(12.0));
                    }
                    ui.label(numbers(values, ", "));
                })
            });
        }
    });
}

/// Returns the image whose name was clicked.
fn texture_rows(ui: &mut Ui, model: &Model, material: &Material) -> Option<ImageId> {
    let mut clicked = None;
    for (slot, used) in material.textures() {
        let image = model.details.textures[used.texture.index()].image;
        let layout = model.details.images[image.index()];
        ui.horizontal(|ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
            ui.label(slot.name());
            if ui.link(picked::label(&model.image_names[image.index()], "image", image.index())).clicked() {
                clicked = Some(image);
            }
        });
        let mut facts =
            format!("{} × {}, {}, UV set {}", layout.width, layout.height, layout.format.name(), used.uv_set);
        if used.transform != UvTransform::default() {
            let UvTransform { offset, rotation, scale } = used.transform;
            let (offset, rotation, scale) =
                (numbers(&offset, " "), number(rotation.to_degrees()), numbers(&scale, " "));
            facts += &format!(", offset {offset}, rotation {rotation}°, scale {scale}");
        }
        ui.indent(slot.name(), |ui| ui.weak(facts));
    }
    clicked
}

fn extras(ui: &mut Ui, title: &str, json: &str) {
    let shown = &json[..json.floor_char_boundary(MAX_EXTRAS_BYTES)];
    if !shown.is_empty() {
        let indented = serde_json::from_str::<serde_json::Value>(shown).map(|value| format!("{value:#}"));
        ui.add(Label::new(title).truncate());
        ui.add(Label::new(RichText::new(indented.unwrap_or_else(|_| format!("{shown}…"))).monospace()).wrap());
    }
}

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::*;

    #[test]
    fn a_transform_reads_as_it_would_be_typed() {
        let turn = Quat::from_rotation_y(30_f32.to_radians()) * Quat::from_rotation_x(-90_f32.to_radians());
        let matrix =
            Affine3A::from_scale_rotation_translation(Vec3::new(2.0, 2.0, 0.5), turn, Vec3::new(0.1, 0.0, -3.25));
        assert_eq!(parts_of(matrix, Vec3::X * 500_000.0), ["500000.1, 0, -3.25", "-90°, 30°, 0°", "2, 2, 0.5"]);
        assert_eq!(parts_of(Affine3A::ZERO, Vec3::ZERO), ["0, 0, 0", "0°, 0°, 0°", "0, 0, 0"]);
    }
}
