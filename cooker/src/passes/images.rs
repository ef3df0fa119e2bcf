//! Which images a scene needs, and streaming them into its pack.

use std::collections::HashMap;
use std::io::{Seek, Write};
use std::sync::Arc;

use firepack::{Assets, Environment, Image, ImageId, ImageLayout, PackWriter, SceneContent, WriteError};
use tracing::{Span, debug_span};

use super::admission::{GATE, Need, Ticket};
use super::context::Context;
use super::environment;
use super::probe::{self, Encoded, Probe};
use super::stream::{self, Cost};
use super::texture::{self, Usage};
use crate::Options;
use crate::cache::{Cooked, Key};
use crate::diagnostic::{Diagnostic, Errors, Kind, Log, Result, refuse};
use crate::import::{ImageBytes, SourceImage};

/// The images to cook, in the pack's order.
pub struct ImagePlan<'a> {
    jobs: Vec<Job<'a>>,
}

struct Job<'a> {
    source: &'a SourceImage,
    probe: Probe,
    /// This is `None` for the sky.
    usage: Option<Usage>,
}

fn about(kind: Kind, source: &SourceImage, what: &str) -> Diagnostic {
    let (document, place) = &source.named_in;
    let image = match &source.bytes {
        ImageBytes::File(path) if path != document => format!("the image {}", path.display()),
        ImageBytes::Memory(_) if !source.name.is_empty() => format!("the image \"{}\"", source.name),
        _ => "the image".into(),
    };
    Diagnostic::new(kind, place, format!("{image} {what}")).in_file(document)
}

fn unreadable(source: &SourceImage, cause: &Diagnostic) -> Diagnostic {
    let what = format!("cannot be read: {}", cause.message);
    if cause.file.as_os_str().is_empty() {
        return about(cause.kind, source, &what);
    }
    // The fault is in one layer of a derived image.
    let message = format!("the image {} {what}", cause.file.display());
    Diagnostic::new(cause.kind, &cause.place, message).in_file(&source.named_in.0)
}

fn warn_of_stand_in(source: &SourceImage, cause: &Diagnostic, log: &mut Log) {
    let (kind, outcome) = match source.fallback() {
        Some(fallback) => (fallback.kind, "the map is ignored"),
        None => (Kind::UnreadableImage, "a checkerboard stands in"),
    };
    let error = unreadable(source, cause);
    log.warnings.push(Diagnostic { kind, message: format!("{}; {outcome}", error.message), ..error });
}

fn can_do_without(source: &SourceImage, options: &Options) -> bool {
    options.placeholders || source.fallback().is_some()
}

impl<'a> ImagePlan<'a> {
    /// Leaves `content` without images. Until [`StoredImages::link`], its textures name jobs in their place.
    pub fn new(
        content: &mut SceneContent<'_>,
        sources: &'a [SourceImage],
        sky: Option<&'a SourceImage>,
        options: &Options,
        log: &mut Log,
    ) -> Result<Self, Errors> {
        let probed = probe::textures(sources);
        let sky = sky.map(|source| (source, Probe::of(source, environment::measure)));
        let mut headers = probed.iter().chain(sky.iter().map(|(_, probe)| probe));
        let is_any_too_large = headers.any(|probe| probe.as_ref().is_err_and(|error| error.kind == Kind::Limit));
        let (mut probes, mut errors) = (Vec::new(), Vec::new());
        for (source, probe) in sources.iter().zip(probed) {
            match &probe {
                Err(cause) if can_do_without(source, options) => warn_of_stand_in(source, cause, log),
                Err(cause) => errors.push(unreadable(source, cause)),
                Ok(Probe { size: [width, height], .. }) => {
                    let limit = ImageLayout::MAX_SIDE;
                    if *width.max(height) > limit && options.max_texture_size.is_none_or(|side| side > limit) {
                        let what = format!("is {width} x {height}, and is shrunk to {limit} a side, which GPUs allow");
                        // A map whose loss is only a note cannot fail `--strict` by its size.
                        let note = source.fallback().map(|fallback| fallback.kind).filter(|kind| kind.is_note());
                        log.warnings.push(about(note.unwrap_or(Kind::OversizedImage), source, &what));
                    }
                }
            }
            probes.push(probe.unwrap_or(Probe::PLACEHOLDER));
        }

        let mut first_with_bytes = HashMap::new();
        let canonical: Vec<usize> = probes
            .iter()
            .enumerate()
            .map(|(index, probe)| *first_with_bytes.entry(probe.bytes).or_insert(index))
            .collect();
        let mut jobs: Vec<Job<'a>> = (texture::split_by_role(content, &canonical).into_iter())
            .map(|(index, usage)| Job { source: &sources[index], probe: probes[index], usage: Some(usage) })
            .collect();
        content.assets.images.clear();

        match sky {
            None | Some((_, Ok(Probe { bytes: None, .. }))) => {}
            Some((source, Ok(probe))) => jobs.push(Job { source, probe, usage: None }),
            Some((source, Err(cause))) => errors.push(unreadable(source, &cause)),
        }
        match errors.is_empty() {
            true => Ok(Self { jobs }),
            // What is past a limit is refused at once, however long the other images would take.
            false if is_any_too_large => Err(errors),
            false => Err(Self { jobs }.with_decoding_errors(errors, options)),
        }
    }

    /// Adds the faults that only decoding shows, so that one run names them all.
    fn with_decoding_errors(self, mut errors: Vec<Diagnostic>, options: &Options) -> Errors {
        let mut jobs = self.jobs;
        // One without bytes has had its header refused already.
        jobs.retain(|job| job.usage.is_some() && job.probe.bytes.is_some() && !can_do_without(job.source, options));
        jobs.dedup_by_key(|job| job.probe.bytes);
        let check = |index: usize| Encoded::read(jobs[index].source)?.decode(false).map(drop);
        let ticket = GATE.admit(jobs.iter().map(|job| Need { key: None, cost: job.cost() }).collect(), |_| false);
        let Ok(()) = stream::in_order(
            &ticket.costs,
            |bytes| ticket.resize(bytes),
            check,
            |index, checked: Result<()>| {
                errors.extend(checked.err().map(|cause| unreadable(jobs[index].source, &cause)));
                Ok::<(), std::convert::Infallible>(())
            },
        );
        errors
    }

    /// The longer side of each texture's source.
    pub fn texture_sides(&self, assets: &Assets<'_>) -> Vec<u32> {
        let sizes = assets.textures.iter().map(|texture| self.jobs[texture.image.index()].probe.size);
        sizes.map(|[width, height]| width.max(height)).collect()
    }

    /// Waits for room in the process's image budget, and for any other cook that is making one of these images.
    pub fn admit(&self, context: &Context<'_>) -> Ticket<'static> {
        let needs = self.jobs.iter().map(|job| Need { key: job.key(context.options), cost: job.cost() });
        GATE.admit(needs.collect(), |key| context.has_image(key))
    }

    pub fn cook_into<W: Write + Seek + Send>(
        &self,
        ticket: Ticket<'_>,
        writer: &mut PackWriter<W>,
        context: &Context<'_>,
    ) -> Result<StoredImages<'a>, WriteError> {
        context.options.progress.add_found(self.jobs.len());
        let mut stored = StoredImages::default();
        let parent = Span::current();
        let produce = |index: usize| {
            let job = &self.jobs[index];
            let outcome = debug_span!(parent: &parent, "image", name = ?job.source.name, size = ?job.probe.size)
                .in_scope(|| job.run(context));
            if let Some(key) = job.key(context.options) {
                ticket.release(key);
            }
            outcome
        };
        stream::in_order(
            &ticket.costs,
            |bytes| ticket.resize(bytes),
            produce,
            |index, outcome| {
                context.options.progress.add_done();
                stored.add(self.jobs[index].source, outcome, writer)
            },
        )?;
        Ok(stored)
    }
}

enum Outcome {
    Cooked {
        cooked: Cooked,
        /// The hash of each image's layout and texels.
        keys: Vec<Key>,
        /// Why another image stands in, if one does.
        fault: Option<Diagnostic>,
    },
    Unreadable(Diagnostic),
}

impl Job<'_> {
    fn cost(&self) -> Cost {
        let texels = u64::from(self.probe.size[0]) * u64::from(self.probe.size[1]);
        let bytes_per_texel = match (self.usage, &self.source.bytes) {
            (None, _) => 32,
            // A layer is in memory beside the result.
            (_, ImageBytes::Derived(_)) => 12,
            _ => 8,
        };
        Cost { while_running: texels * bytes_per_texel, while_waiting: texels * 2 }
    }

    fn run(&self, context: &Context<'_>) -> Outcome {
        let (cooked, fault) = match (self.load_or_cook(context), self.usage) {
            (Ok(cooked), _) => (cooked, None),
            (Err(cause), Some(usage)) if can_do_without(self.source, context.options) => {
                (self.stand_in(usage), Some(cause))
            }
            (Err(cause), _) => return Outcome::Unreadable(cause),
        };
        let key = |image: &Image<'_>| Key::of((image.layout, &image.texels));
        Outcome::Cooked { keys: cooked.read(|content| content.assets.images.iter().map(key).collect()), cooked, fault }
    }

    /// The hash of all that the result depends on. A missing image has none.
    fn key(&self, options: &Options) -> Option<Key> {
        Some(Key::of((self.probe.bytes?, self.usage.map(|usage| (usage, options.textures)), self.size(options))))
    }

    fn load_or_cook(&self, context: &Context<'_>) -> Result<Cooked> {
        let options = context.options;
        let Some(key) = self.key(options) else {
            return self
                .usage
                .map(|usage| self.stand_in(usage))
                .ok_or_else(|| Diagnostic::new(Kind::NotFound, "", "it is missing"));
        };
        if let Some(found) = context.load_image(key) {
            return Ok(found);
        }
        let encoded = Encoded::read(self.source)?;
        if Some(encoded.key()) != self.probe.bytes {
            refuse!(Io, "", "it changed while it was being cooked; cook again");
        }
        let content = match self.usage {
            Some(usage) => holding(texture::cook(
                |is_color| encoded.decode(is_color),
                usage,
                options.textures,
                self.size(options),
            )?),
            None => environment::cook(encoded.first_file(), self.size(options)[0])?,
        };
        Ok(context.store_image(key, content))
    }

    fn stand_in(&self, usage: Usage) -> Cooked {
        let image = match self.source.fallback() {
            Some(fallback) => texture::solid(fallback.texel, usage),
            None => texture::checkerboard(usage),
        };
        Cooked::Fresh(Arc::new(holding(image)))
    }

    /// What a texture is shrunk to, or the limit for a sky's faces.
    fn size(&self, options: &Options) -> [u32; 2] {
        let limit = options.max_texture_size.unwrap_or(u32::MAX).clamp(1, ImageLayout::MAX_SIDE);
        if self.usage.is_some() { texture::fit(self.probe.size, limit) } else { [limit; 2] }
    }
}

fn holding(image: Image<'static>) -> SceneContent<'static> {
    let mut content = SceneContent::default();
    content.assets.add_image(image);
    content
}

/// What became of each job.
#[derive(Default)]
pub struct StoredImages<'a> {
    /// The first image of each job.
    of_job: Vec<ImageId>,
    by_content: HashMap<Key, ImageId>,
    environments: Vec<Environment>,
    stand_ins: Vec<(&'a SourceImage, Diagnostic)>,
    errors: Vec<Diagnostic>,
}

impl<'a> StoredImages<'a> {
    fn add<W: Write + Seek>(
        &mut self,
        source: &'a SourceImage,
        outcome: Outcome,
        writer: &mut PackWriter<W>,
    ) -> Result<(), WriteError> {
        let (cooked, keys) = match outcome {
            Outcome::Unreadable(cause) => {
                self.errors.push(unreadable(source, &cause));
                return Ok(());
            }
            Outcome::Cooked { cooked, keys, fault } => {
                self.stand_ins.extend(fault.map(|cause| (source, cause)));
                (cooked, keys)
            }
        };
        cooked.read(|content| {
            let mut ids = Vec::new();
            for (image, key) in content.assets.images.iter().zip(keys) {
                // A cooked image has no name but the ending that tells a sky's cubes apart.
                let named = Image::new(format!("{}{}", source.name, image.name), image.layout, &*image.texels);
                let id = self.by_content.get(&key).map_or_else(|| writer.add_image(&named), |id| Ok(*id))?;
                self.by_content.insert(key, id);
                ids.push(id);
            }
            self.of_job.push(ids[0]);
            for made in &content.assets.environments {
                let [diffuse, specular] = [made.diffuse, made.specular].map(|id| ids[id.index()]);
                let mut environment = Environment::new(&source.name, diffuse, specular);
                (environment.sky, environment.intensity) = (made.sky.map(|id| ids[id.index()]), made.intensity);
                self.environments.push(environment);
            }
            Ok(())
        })
    }

    /// Points the textures at the stored images, and returns how many those are.
    pub fn link(mut self, assets: &mut Assets<'_>, log: &mut Log) -> Result<usize, Errors> {
        // An image in two roles fails twice.
        self.errors.dedup();
        self.stand_ins.dedup_by_key(|(source, _)| std::ptr::from_ref(*source));
        for (source, cause) in &self.stand_ins {
            warn_of_stand_in(source, cause, log);
        }
        if !self.errors.is_empty() {
            return Err(self.errors);
        }
        for texture in &mut assets.textures {
            texture.image = self.of_job[texture.image.index()];
        }
        assets.environments.append(&mut self.environments);
        Ok(self.by_content.len())
    }
}
