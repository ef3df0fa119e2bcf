//! Copies that borrow nothing, so that content can outlive the file that it was read from.
//!
//! Each struct is built from all its fields, so that one which gains a field does not compile until it is copied too.

use std::borrow::Cow;

use crate::{
    Animations, Assets, ClusterHierarchy, CollisionMesh, Curve, CurveValues, CustomSection, Image, Indices, Lod, Mesh,
    Morphs, Scene, SceneContent, Skin, UvSet,
};

fn owned<T: ToOwned + ?Sized>(data: &T) -> Cow<'static, T> {
    Cow::Owned(data.to_owned())
}

impl SceneContent<'_> {
    /// A copy that borrows nothing.
    pub fn to_static(&self) -> SceneContent<'static> {
        SceneContent {
            assets: self.assets.to_static(),
            scene: self.scene.to_static(),
            animations: self.animations.to_static(),
            metadata: self.metadata.clone(),
            look: self.look,
            custom_sections: self.custom_sections.iter().map(CustomSection::to_static).collect(),
        }
    }
}

impl Assets<'_> {
    /// A copy that borrows nothing.
    pub fn to_static(&self) -> Assets<'static> {
        Assets {
            images: self.images.iter().map(Image::to_static).collect(),
            textures: self.textures.clone(),
            materials: self.materials.clone(),
            meshes: self.meshes.iter().map(Mesh::to_static).collect(),
            render_objects: self.render_objects.clone(),
            skins: self.skins.iter().map(Skin::to_static).collect(),
            lights: self.lights.clone(),
            cameras: self.cameras.clone(),
            environments: self.environments.clone(),
            variants: self.variants.clone(),
            collision_meshes: self.collision_meshes.iter().map(CollisionMesh::to_static).collect(),
            colliders: self.colliders.clone(),
        }
    }
}

impl Image<'_> {
    /// A copy that borrows nothing.
    pub fn to_static(&self) -> Image<'static> {
        Image { name: self.name.clone(), layout: self.layout, texels: owned(&*self.texels) }
    }
}

impl Mesh<'_> {
    /// A copy that borrows nothing.
    pub fn to_static(&self) -> Mesh<'static> {
        let indices = |indices: &Indices<'_>| match indices {
            Indices::U16(values) => Indices::U16(owned(&**values)),
            Indices::U32(values) => Indices::U32(owned(&**values)),
        };
        let lod = |lod: &Lod<'_>| Lod { indices: indices(&lod.indices), error: lod.error };
        let uv_set = |set: &UvSet<'_>| match *set {
            UvSet::Float(ref values) => UvSet::Float(owned(&**values)),
            UvSet::Quantized { ref values, offset, scale } => {
                UvSet::Quantized { values: owned(&**values), offset, scale }
            }
        };
        Mesh {
            name: self.name.clone(),
            topology: self.topology,
            positions: owned(&*self.positions),
            normals: owned(&*self.normals),
            tangents: owned(&*self.tangents),
            uv_sets: self.uv_sets.iter().map(uv_set).collect(),
            colors: owned(&*self.colors),
            influences: owned(&*self.influences),
            morphs: Morphs {
                targets: self.morphs.targets.clone(),
                starts: owned(&*self.morphs.starts),
                deltas: owned(&*self.morphs.deltas),
            },
            indices: indices(&self.indices),
            lods: self.lods.iter().map(lod).collect(),
            bounds: self.bounds,
            joint_bounds: owned(&*self.joint_bounds),
            hierarchy: self.hierarchy.as_ref().map(|hierarchy| ClusterHierarchy {
                clusters: owned(&*hierarchy.clusters),
                further_lods: hierarchy.further_lods.iter().map(lod).collect(),
                fingerprint: hierarchy.fingerprint,
            }),
        }
    }
}

impl CollisionMesh<'_> {
    /// A copy that borrows nothing.
    pub fn to_static(&self) -> CollisionMesh<'static> {
        CollisionMesh { shape: self.shape, positions: owned(&*self.positions), triangles: owned(&*self.triangles) }
    }
}

impl Skin<'_> {
    /// A copy that borrows nothing.
    pub fn to_static(&self) -> Skin<'static> {
        Skin { name: self.name.clone(), joints: owned(&*self.joints), joint_from_mesh: owned(&*self.joint_from_mesh) }
    }
}

impl Scene<'_> {
    /// A copy that borrows nothing.
    pub fn to_static(&self) -> Scene<'static> {
        Scene {
            name: self.name.clone(),
            extras: self.extras.clone(),
            rows: owned(&*self.rows),
            text: owned(&*self.text),
            render_objects: owned(&*self.render_objects),
            morph_weights: owned(&*self.morph_weights),
        }
    }
}

impl Animations<'_> {
    /// A copy that borrows nothing.
    pub fn to_static(&self) -> Animations<'static> {
        Animations { curves: self.curves.iter().map(Curve::to_static).collect(), clips: self.clips.clone() }
    }
}

impl Curve<'_> {
    /// A copy that borrows nothing.
    pub fn to_static(&self) -> Curve<'static> {
        let values = match &self.values {
            CurveValues::Float(values) => CurveValues::Float(owned(&**values)),
            CurveValues::Snorm16(values) => CurveValues::Snorm16(owned(&**values)),
        };
        Curve { interpolation: self.interpolation, components: self.components, times: owned(&*self.times), values }
    }
}

impl CustomSection<'_> {
    /// A copy that borrows nothing.
    pub fn to_static(&self) -> CustomSection<'static> {
        CustomSection { tag: self.tag, index: self.index, version: self.version, bytes: owned(&*self.bytes) }
    }
}
