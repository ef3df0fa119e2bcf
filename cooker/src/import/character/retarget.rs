//! Rewrites one file's clips for another file's rig.
//!
//! Each pair of partners has a *bridge*, the rotation and scale that take the source node's space to the rig node's. A key
//! then becomes `bridge of the parent * key * inverse bridge of the node`, which puts the rig's joint where the source's is
//! whatever units, axes and extra nodes lie above either.

use std::collections::HashSet;

use firepack::{
    Binding, Clip, Curve, CurveValues, Interpolation, NodeId, NodeProperty, Scene, SceneContent, Target, Transform,
};
use glam::{Affine3A, Mat3, Quat, Vec3, Vec4};

use super::fit::Fit;
use super::names;
use super::pose::{PARTS, Poser, Similarity, ancestors, node, rest_product, varies};

pub struct Retargeting<'s> {
    source: &'s SceneContent<'static>,
    /// For each of the source's nodes, how it drives its partner.
    links: Vec<Option<Link>>,
    fit: Fit,
}

struct Link {
    partner: NodeId,
    /// The source's node, and then its ancestors up to the nearest whose partner is an ancestor of `partner`.
    chain: Vec<NodeId>,
    /// From the space above `chain` to that of the partner's parent.
    above: Affine3A,
    bridge: Similarity,
    /// Whether the partner keeps its own offset from its parent, and so its character's build, and only takes the movement.
    keeps_offset: bool,
}

impl Link {
    /// `earlier` has the links of the source's nodes before `own`, among which are its ancestors.
    fn new([source, rig]: [&Scene<'_>; 2], [own, partner]: [NodeId; 2], fit: &Fit, earlier: &[Option<Self>]) -> Self {
        let lineage: Vec<NodeId> = ancestors(rig, partner).collect();
        let anchor = ancestors(source, own).find_map(|id| {
            let link = earlier[id.index()].as_ref()?;
            // Ids fall towards the root.
            lineage.binary_search_by(|it| link.partner.cmp(it)).ok().map(|depth| (id, link.bridge, depth))
        });
        let between = ancestors(source, own).take_while(|&id| anchor.is_none_or(|it| it.0 != id));
        let chain: Vec<NodeId> = std::iter::once(own).chain(between).collect();
        let translation = fit.stances[1] - fit.stances[0] * fit.size;
        let between_scenes = Similarity { scale: fit.size, rotation: Quat::IDENTITY, translation };
        let top = anchor.map_or(between_scenes, |(_, bridge, _)| bridge).matrix();
        let below = rest_product(rig, &lineage[..anchor.map_or(lineage.len(), |it| it.2)]);
        let above = Similarity::of(below).matrix().inverse() * top;

        let is_joint = fit.is_joint[partner.index()];
        let bridge = fit.bridge.filter(|_| is_joint).unwrap_or_else(|| {
            // This one takes the source's rest pose to the rig's.
            let [from, to] = [above * rest_product(source, &chain), rest_product(rig, &[partner])].map(Similarity::of);
            Similarity {
                scale: from.scale / to.scale,
                rotation: to.rotation.inverse() * from.rotation,
                translation: Vec3::ZERO,
            }
        });
        Self {
            partner,
            chain,
            above,
            bridge,
            keeps_offset: !(fit.carriers[own.index()] || (fit.is_same_build && is_joint)),
        }
    }
}

impl<'s> Retargeting<'s> {
    pub fn new(source: &'s SceneContent<'static>, rig: &SceneContent<'_>) -> Self {
        let partners = names::partners(&source.scene, &rig.scene);
        let (fit, mut links) = (Fit::new(source, rig, &partners), Vec::<Option<Link>>::new());
        for (own, partner) in (0..).map(NodeId).zip(partners) {
            links.push(partner.map(|partner| Link::new([&source.scene, &rig.scene], [own, partner], &fit, &links)));
        }
        Self { source, links, fit }
    }

    pub fn is_a_misfit(&self) -> bool {
        self.fit.is_a_misfit
    }

    fn bound_nodes(&self) -> impl Iterator<Item = (NodeId, &Curve<'static>)> {
        let animations = &self.source.animations;
        animations.clips.iter().flat_map(|clip| &clip.bindings).filter_map(|binding| match binding.target {
            Target::Node(id, _) => Some((id, &animations.curves[binding.curve.index()])),
            _ => None,
        })
    }

    pub fn binds_anything(&self) -> bool {
        self.bound_nodes().any(|(id, _)| self.links[id.index()].is_some())
    }

    /// The names of the nodes that the clips move and the rig lacks, and of the rig's joints that the source lacks.
    pub fn unmatched(&self, rig: &SceneContent<'_>) -> (Vec<&'s str>, Vec<String>) {
        let (links, binds_anything) = (|| self.links.iter().flatten(), self.binds_anything());
        // A node above the skeleton is not lost, since its movement goes into the joints below it.
        let is_top = |link: &&Link| {
            self.source.scene.node(link.chain[link.chain.len() - 1]).is_some_and(|it| it.parent.is_none())
        };
        let mut seen: HashSet<NodeId> = links().filter(is_top).flat_map(|link| &link.chain).copied().collect();
        let lost = self
            .bound_nodes()
            .filter(|(id, curve)| self.links[id.index()].is_none() && (!binds_anything || varies(curve)));
        let lost = lost.filter(|(id, _)| seen.insert(*id)).map(|(id, _)| node(&self.source.scene, id).name);
        let mut seen: HashSet<NodeId> = links().map(|link| link.partner).collect();
        let idle = rig.assets.skins.iter().flat_map(|skin| skin.joints.iter()).filter(|&&id| seen.insert(id));
        let idle =
            idle.map(|&id| node(&rig.scene, id)).filter(|it| it.render_objects.is_empty() && !it.name.is_empty());
        (lost.filter(|name| !name.is_empty()).collect(), idle.map(|it| it.name.to_owned()).collect())
    }

    /// Adds the clip's curves to the rig, and returns the clip.
    pub fn clip(&self, own: &Clip, rig: &mut SceneContent<'static>) -> Clip {
        let (poser, mut curves) = (Poser::new(self.source, own), Vec::new());
        for link in self.links.iter().flatten() {
            let is_bound = link.chain.iter().any(|&id| PARTS.iter().any(|&part| poser.curve(id, part).is_some()));
            if is_bound || self.fit.is_joint[link.partner.index()] || !link.keeps_offset {
                let parts = self.transform_curves(link, &poser, &node(&rig.scene, link.partner).transform);
                curves.extend(PARTS.into_iter().zip(parts).filter_map(|(part, it)| Some((link.partner, part, it?))));
            }
        }
        for binding in &own.bindings {
            let Target::Node(id, property) = binding.target else { continue };
            let Some(Link { partner, .. }) = self.links[id.index()] else { continue };
            let curve = &self.source.animations.curves[binding.curve.index()];
            let columns = match property {
                NodeProperty::MorphWeights => (0..curve.components).map(|it| (it, it)).collect(),
                NodeProperty::MorphWeight(weight) => vec![(0, weight as usize)],
                _ => Vec::new(),
            };
            curves.extend((property == NodeProperty::Visible).then(|| (partner, property, curve.clone())));
            let mut weights = self::morph_partners((self.source, id), (rig, partner));
            for (column, weight) in columns {
                let Some(weight) = weights.get_mut(weight).and_then(Option::take) else { continue };
                let values =
                    curve.values.to_floats().iter().skip(column).step_by(curve.components).copied().collect::<Vec<_>>();
                let curve = Curve::new(curve.interpolation, 1, curve.times.clone(), values);
                curves.push((partner, NodeProperty::MorphWeight(weight), curve));
            }
        }
        let bind = |(id, property, curve)| Binding {
            curve: rig.animations.add_curve(curve),
            target: Target::Node(id, property),
        };
        Clip::new("", own.duration, curves.into_iter().map(bind).collect())
    }

    /// The partner's translation, rotation and scale. One that the clip leaves alone has no curve if it suits `rest`.
    fn transform_curves(&self, link: &Link, poser: &Poser<'_>, rest: &Transform) -> [Option<Curve<'static>>; 3] {
        let (own, between) = (link.chain[0], &link.chain[1..]);
        let own_rest = link.above * rest_product(&self.source.scene, &link.chain);
        let shift = if link.keeps_offset {
            Vec3::from(rest.translation) - Vec3::from(own_rest.translation)
        } else {
            Vec3::ZERO
        };

        let (above, curves) = if between.iter().any(|&id| poser.moves(id)) {
            let times = poser.key_times(&link.chain, true);
            let keys =
                times.iter().map(|&time| Transform::from_affine(&poser.product(&link.chain, time).to_cols_array_2d()));
            (link.above, linear_curves(&times, &keys.collect::<Vec<_>>()).map(|curve| (curve, true)))
        } else {
            let still = linear_curves(&[0.0], &[poser.local(own, 0.0)]).into_iter().zip(PARTS);
            let mut curves =
                still.map(|(still, part)| poser.curve(own, part).map_or((still, false), |it| (it.clone(), true)));
            (
                link.above * poser.product(between, 0.0),
                std::array::from_fn(|_| curves.next().expect("there are three parts")),
            )
        };
        let [(translation, moves), (rotation, turns), (scale, grows)] = curves;
        let (outer, inner) = (Similarity::of(above), link.bridge.rotation.inverse());
        // Each map is linear but for the translation's offset, so a spline's tangents go through it too.
        let translation = mapped(translation, |key: [f32; 3], is_value| {
            (above.transform_vector3(key.into()) + if is_value { outer.translation + shift } else { Vec3::ZERO }).into()
        });
        let rotation = mapped(rotation, |key, _| (outer.rotation * Quat::from_array(key) * inner).to_array());
        let axes = Mat3::from_quat(inner);
        let scale = mapped(scale, |key: [f32; 3], _| {
            [0, 1, 2].map(|axis| (axes.col(axis) * axes.col(axis)).dot(key.into()) * outer.scale / link.bridge.scale)
        });

        let differs = |curve: &Curve<'_>, rest: &[f32]| {
            let size = rest.iter().fold(1e-3, |most, value| value.abs().max(most));
            curve.values.to_floats().iter().zip(rest).any(|(value, rest)| (value - rest).abs() > 1e-3 * size)
        };
        let is_turned = Vec4::from(rotation.sample_rotation(0.0)).dot(rest.rotation.into()).abs() < 1.0 - 1e-6;
        [
            (moves || differs(&translation, &rest.translation)).then_some(translation),
            (turns || is_turned).then_some(rotation),
            (grows || differs(&scale, &rest.scale)).then_some(scale),
        ]
    }
}

/// For each of the source node's morph weights, the partner's that has its name; or its place, if either has no names.
fn morph_partners(source: (&SceneContent<'_>, NodeId), rig: (&SceneContent<'_>, NodeId)) -> Vec<Option<u32>> {
    let [own, others] = [source, rig].map(|(content, id)| {
        let node = node(&content.scene, id);
        let mesh = node.render_objects.first().map(|it| content.assets.render_objects[it.index()].mesh.index());
        let name = |at: usize| Some(names::plain(&content.assets.meshes[mesh?].morphs.targets.get(at)?.name));
        (0..node.morph_weights.len()).map(|at| name(at).unwrap_or_default()).collect::<Vec<_>>()
    });
    let by_name =
        |at: usize| others.iter().position(|other| *other == own[at]).filter(|_| !own[..at].contains(&own[at]));
    let has_names = [&own, &others].iter().all(|names| names.iter().any(|name| !name.is_empty()));
    let partner = |at: usize| if has_names { by_name(at) } else { (at < others.len()).then_some(at) };
    (0..own.len()).map(|at| partner(at).map(|it| it as u32)).collect()
}

fn linear_curves(times: &[f32], keys: &[Transform]) -> [Curve<'static>; 3] {
    let triples = |part: fn(&Transform) -> [f32; 3]| {
        Curve::new(Interpolation::Linear, 3, times.to_vec(), keys.iter().flat_map(part).collect::<Vec<_>>())
    };
    let rotation =
        Curve::rotation(Interpolation::Linear, times.to_vec(), keys.iter().map(|key| key.rotation).collect());
    [triples(|key| key.translation), rotation, triples(|key| key.scale)]
}

/// `map` is also told whether it is given a value, and not a tangent.
fn mapped<const N: usize>(mut curve: Curve<'static>, map: impl Fn([f32; N], bool) -> [f32; N]) -> Curve<'static> {
    let (values, stride) = (curve.values.to_floats(), curve.interpolation.values_per_key());
    let keys = values.as_chunks().0.iter().enumerate().flat_map(|(at, key)| map(*key, at % stride == stride / 2));
    curve.values = CurveValues::Float(keys.collect());
    curve
}
