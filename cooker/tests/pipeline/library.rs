//! The crate, called as another program would.

use firecook::{Cache, DiagnosticKind, Options, PackOutcome, Progress, cook, cook_folder};
use tracing::Subscriber;
use tracing::span::{Attributes, Id};
use tracing_subscriber::layer::{Context, SubscriberExt};
use tracing_subscriber::{Layer, registry};

use crate::studio::Studio;

#[test]
fn a_cook_reports_its_work_and_matches_the_program() {
    let studio = Studio::new();
    studio.model("a", 1);
    let mut options = Options::default();
    options.cache = Some(Cache::new(studio.path("own cache")));
    let [first, second] = [(); 2].map(|()| cook(studio.path("a.gltf"), studio.path("own.pack"), &options).unwrap());
    assert_eq!((first.written, first.images_cooked, first.meshes_cooked, first.triangles), (true, 2, 1, 512));
    assert_eq!((second.written, second.cache_hits, second.trace.files_read.len()), (false, 3, 4));
    assert_eq!((options.progress.found(), options.progress.done()), (6, 6));
    studio.run("a.gltf").exits(0);
    assert!(studio.read("a.pack") == studio.read("own.pack"));
}

#[test]
fn an_error_keeps_the_users_text_and_prints_it_harmlessly() {
    let studio = Studio::new();
    studio.edited_model("a", 1, |document| document["materials"][0]["alphaMode"] = "\x1b[2J".into());
    let error = cook(studio.path("a.gltf"), studio.path("a.pack"), &Options::default()).unwrap_err();
    assert_eq!(error.errors[0].place, "materials[0].alphaMode");
    assert!(error.errors[0].message.contains("\x1b[2J") && error.to_string().contains(r"\u{1b}[2J"), "{error}");
    assert!(!studio.path("a.pack").exists());
}

#[test]
fn a_cancelled_cook_stops_and_leaves_the_old_pack_and_a_sound_cache() {
    let studio = Studio::new();
    for index in 0..40 {
        studio.model(&format!("kit/{index}"), index);
    }
    studio.write("kit.pack", "old");
    let fresh = || {
        let mut options = Options::default();
        (options.bundle, options.cache) = (true, Some(Cache::new(studio.path("own cache"))));
        options
    };
    let (options, pool) = (fresh(), rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap());
    // The cook's first image is the moment to cancel it, whatever the speed of the machine.
    let canceller = Canceller(options.progress.clone());
    // With only one subscriber, tracing lets the threads of other tests turn its spans off.
    let _second = tracing::Dispatch::new(registry());
    let cook_kit = |options: &Options| cook(studio.path("kit"), studio.path("kit.pack"), options);
    let error = pool.install(|| tracing::subscriber::with_default(registry().with(canceller), || cook_kit(&options)));
    let kinds: Vec<_> = error.unwrap_err().errors.iter().map(|error| error.kind).collect();
    assert_eq!(kinds, [DiagnosticKind::Cancelled]);
    assert!(options.progress.done() < 5 && options.progress.found() >= 40, "{:?}", options.progress);
    assert_eq!(studio.read("kit.pack"), b"old");

    assert!(cook_kit(&fresh()).unwrap().cache_hits > 0);
    studio.run("kit --bundle -o whole.pack --no-cache").exits(0);
    assert!(studio.read("kit.pack") == studio.read("whole.pack"));

    let mut of_folder = options.clone();
    of_folder.bundle = false;
    let report = cook_folder(studio.path("kit"), studio.path("out"), &of_folder);
    let is_cancelled =
        |pack: &PackOutcome| pack.result.as_ref().unwrap_err().errors[0].kind == DiagnosticKind::Cancelled;
    assert!(report.packs.len() == 40 && report.packs.iter().all(is_cancelled) && !studio.path("out").exists());
}

struct Canceller(Progress);

impl<S: Subscriber> Layer<S> for Canceller {
    fn on_new_span(&self, span: &Attributes<'_>, _: &Id, _: Context<'_, S>) {
        if span.metadata().name() == "image" {
            self.0.cancel();
        }
    }
}
