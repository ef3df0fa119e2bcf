//! An app with an asset folder of its own.

use std::fmt::Debug;
use std::path::PathBuf;
use std::sync::{Mutex, Once};
use std::time::{Duration, Instant};

use bevy::animation::AnimationPlugin;
use bevy::asset::RecursiveDependencyLoadState;
use bevy::gltf::{GltfLoaderSettings, GltfPlugin};
use bevy::image::{CompressedImageFormatSupport, CompressedImageFormats};
use bevy::log::LogPlugin;
use bevy::log::tracing::field::Field;
use bevy::log::tracing::{Event, Level, Subscriber};
use bevy::log::tracing_subscriber::layer::{Context, SubscriberExt};
use bevy::log::tracing_subscriber::util::SubscriberInitExt;
use bevy::log::tracing_subscriber::{self, Layer};
use bevy::mesh::MeshPlugin;
use bevy::prelude::*;
use bevy::world_serialization::WorldSerializationPlugin;
use bevy_firepack::FirepackPlugin;
use firepack::SceneContent;
use tempfile::TempDir;

use crate::headless;

pub struct Game {
    pub app: App,
    folder: TempDir,
}

impl Game {
    /// It has no renderer, and takes BC textures.
    pub fn new() -> Self {
        Self::with(CompressedImageFormats::BC, FirepackPlugin::default())
    }

    pub fn with(formats: CompressedImageFormats, plugin: FirepackPlugin) -> Self {
        Self::start(|app, assets| {
            app.add_plugins((MinimalPlugins, assets, TransformPlugin, WorldSerializationPlugin, AnimationPlugin))
                .add_plugins((ImagePlugin::default(), MeshPlugin, GltfPlugin::default(), plugin))
                .init_asset::<StandardMaterial>()
                .register_type::<MeshMaterial3d<StandardMaterial>>()
                .insert_resource(CompressedImageFormatSupport(formats));
        })
    }

    pub fn with_renderer() -> Self {
        Self::start(|app, assets| _ = app.add_plugins(headless::plugins(default()).set(assets).disable::<LogPlugin>()))
    }

    fn start(add_plugins: impl FnOnce(&mut App, AssetPlugin)) -> Self {
        static LOG: Once = Once::new();
        LOG.call_once(|| tracing_subscriber::registry().with(WarningLog).init());
        let (mut app, folder) = (App::new(), tempfile::tempdir().unwrap());
        let file_path = folder.path().to_str().unwrap().into();
        add_plugins(&mut app, AssetPlugin { file_path, watch_for_changes_override: Some(true), ..default() });
        app.finish();
        app.cleanup();
        Self { app, folder }
    }

    /// The place of a file in the asset folder. Its own folder is made.
    pub fn path(&self, name: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn write(&self, name: &str, content: &SceneContent<'_>) {
        firepack::write_file(content, self.path(name)).unwrap();
    }

    pub fn server(&self) -> AssetServer {
        self.app.world().resource::<AssetServer>().clone()
    }

    /// The limit only keeps a broken test from running for ever.
    pub fn run_until(&mut self, is_done: impl Fn(&mut Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            assert!(start.elapsed() < Duration::from_secs(120), "it never happened");
            std::thread::sleep(Duration::from_millis(1));
            headless::update(&mut self.app).unwrap();
        }
    }

    pub fn wait_for<A: Asset>(&mut self, handle: Handle<A>) -> Result<Handle<A>, String> {
        let server = self.server();
        let state = || server.recursive_dependency_load_state(&handle);
        self.run_until(|_| state().is_loaded() || state().is_failed());
        match state() {
            RecursiveDependencyLoadState::Failed(error) => Err(error.to_string()),
            _ => Ok(handle),
        }
    }

    pub fn try_load<A: Asset>(&mut self, path: &str) -> Result<Handle<A>, String> {
        self.wait_for(self.server().load(path.to_owned()))
    }

    pub fn load<A: Asset>(&mut self, path: &str) -> Handle<A> {
        self.try_load(path).unwrap()
    }

    pub fn asset<A: Asset>(&self, handle: &Handle<A>) -> &A {
        self.app.world().resource::<Assets<A>>().get(handle).unwrap()
    }

    /// Writes a pack, spawns its scene, and returns its root asset.
    pub fn show(&mut self, name: &str, content: &SceneContent<'_>) -> Handle<Gltf> {
        self.show_with(name, content, |_| {})
    }

    pub fn show_with(
        &mut self,
        name: &str,
        content: &SceneContent<'_>,
        settings: fn(&mut GltfLoaderSettings),
    ) -> Handle<Gltf> {
        self.write(name, content);
        let root = self.server().load_builder().with_settings(settings).load::<Gltf>(name.to_owned());
        let root = self.wait_for(root).unwrap();
        self.spawn(self.asset(&root).scenes[0].clone());
        root
    }

    pub fn spawn(&mut self, scene: Handle<WorldAsset>) {
        let top = self.app.world_mut().spawn(WorldAssetRoot(scene)).id();
        self.run_until(|game| game.app.world().get::<Children>(top).is_some());
        self.app.update();
    }

    pub fn all_named(&self, name: &str) -> Vec<Entity> {
        let world = self.app.world();
        let Some(mut names) = world.try_query::<(Entity, &Name)>() else { return Vec::new() };
        names.iter(world).filter(|found| found.1.as_str() == name).map(|found| found.0).collect()
    }

    pub fn named(&self, name: &str) -> Entity {
        let found = self.all_named(name);
        assert_eq!(found.len(), 1, "{name}");
        found[0]
    }

    pub fn try_get<C: Component>(&self, name: &str) -> Option<&C> {
        self.app.world().get(self.named(name))
    }

    pub fn get<C: Component>(&self, name: &str) -> &C {
        self.try_get(name).unwrap()
    }

    pub fn mesh(&self, name: &str) -> &Mesh {
        self.asset(&self.get::<Mesh3d>(name).0)
    }

    pub fn material(&self, name: &str) -> &StandardMaterial {
        self.asset(&self.get::<MeshMaterial3d<StandardMaterial>>(name).0)
    }
}

static WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// The different warnings about a file, which no other test may have the name of. The file watcher may load it twice.
pub fn warnings(file: &str) -> Vec<String> {
    let mut found: Vec<String> = WARNINGS.lock().unwrap().iter().filter(|it| it.starts_with(file)).cloned().collect();
    found.sort();
    found.dedup();
    found
}

struct WarningLog;

impl<S: Subscriber> Layer<S> for WarningLog {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        if *event.metadata().level() == Level::WARN {
            event.record(&mut |_: &Field, text: &dyn Debug| WARNINGS.lock().unwrap().push(format!("{text:?}")));
        }
    }
}
