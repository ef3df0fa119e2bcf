//! Which images a scene needs, and streaming them into its pack.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Seek, Write};
use std::sync::Arc;

use firepack::{Assets, Image, ImageId, ImageLayout, PackWriter, SceneContent, WriteError};
use tracing::{Span, debug_span};

use super::admission::{GATE, Need, Ticket};
use super::context::Context;
use super::environment;
use super::image_settings::{self, ImageSettings};
use super::probe::{self, Encoded, Probe};
use super::stored_images::{Outcome, StoredImages, about, unreadable, warn_of_stand_in};
use super::stream::{self, Cost};
use super::texture::{self, Usage};
use crate::cache::{Cooked, Key};
use crate::diagnostic::{Diagnostic, Errors, Kind, Log, Result, refuse};
use crate::import::{ImageBytes, Imported, SourceImage};
use crate::{Options, TextureTarget};

/// The images to cook, in the pack's order.
pub struct ImagePlan<'a> {
    jobs: Vec<Job<'a>>,
}

struct Job<'a> {
    source: &'a SourceImage,
    probe: Probe,
    settings: ImageSettings,
    /// This is `None` for a sky.
    usage: Option<Usage>,
}

fn can_do_without(source: &SourceImage, settings: &ImageSettings) -> bool {
    settings.placeholders || source.fallback().is_some()
}

/// For each image, the first one that has the same bytes and settings.
fn first_of_equal(probes: &[Probe], settings: &[ImageSettings]) -> Vec<usize> {
    let mut firsts = HashMap::new();
    let images = probes.iter().zip(settings).enumerate();
    images.map(|(index, (probe, settings))| *firsts.entry((probe.bytes, settings)).or_insert(index)).collect()
}

/// Points each texture at the first of the images that equal its own, for a pass that comes before the plan.
pub fn use_first_of_equal(imported: &mut Imported, options: &Options) {
    // What cannot be read is reported by the plan, under its own name.
    let Ok(probes) = probe::textures(&imported.images).into_iter().collect::<Result<Vec<_>>>() else { return };
    let settings: Vec<_> = imported.images.iter().map(|source| ImageSettings::of(source, options)).collect();
    let firsts = first_of_equal(&probes, &settings);
    for texture in &mut imported.content.assets.textures {
        texture.image = ImageId::new(firsts[texture.image.index()]);
    }
}

/// The globs of the rules for single textures that reach any of `sources`.
pub fn globs_used<'a>(sources: impl Iterator<Item = &'a SourceImage>, options: &'a Options) -> BTreeSet<String> {
    sources.flat_map(|source| image_settings::globs_used(source, options)).map(str::to_owned).collect()
}

impl<'a> ImagePlan<'a> {
    /// Leaves `content` without images. Until [`StoredImages::link`], its textures name jobs in their place.
    pub fn new(
        content: &mut SceneContent<'_>,
        sources: &'a [SourceImage],
        skies: &'a [SourceImage],
        options: &Options,
        log: &mut Log,
    ) -> Result<Self, Errors> {
        let probed = probe::textures(sources);
        let settings: Vec<_> = sources.iter().map(|source| ImageSettings::of(source, options)).collect();
        let skies: Vec<_> = skies.iter().map(|source| (source, Probe::of(source, environment::measure))).collect();
        let mut headers = probed.iter().chain(skies.iter().map(|(_, probe)| probe));
        let is_any_too_large = headers.any(|probe| probe.as_ref().is_err_and(|error| error.kind == Kind::Limit));
        let (mut probes, mut errors) = (Vec::new(), Vec::new());
        for ((source, settings), probe) in sources.iter().zip(&settings).zip(probed) {
            match &probe {
                Err(cause) if can_do_without(source, settings) => warn_of_stand_in(source, cause, log),
                Err(cause) => errors.push(unreadable(source, cause)),
                Ok(Probe { size: [width, height], .. }) => {
                    let limit = ImageLayout::MAX_SIDE;
                    if *width.max(height) > limit && settings.max_size > limit {
                        let what = format!("is {width} x {height}, and is shrunk to {limit} a side, which GPUs allow");
                        // A map whose loss is only a note cannot fail `--strict` by its size.
                        let note = source.fallback().map(|fallback| fallback.kind).filter(|kind| kind.is_note());
                        log.warnings.push(about(note.unwrap_or(Kind::OversizedImage), source, &what));
                    }
                }
            }
            probes.push(probe.unwrap_or(Probe::PLACEHOLDER));
        }

        let job = |(index, usage): (usize, Usage)| {
            let (source, probe, settings) = (&sources[index], probes[index], settings[index]);
            Job { source, probe, settings, usage: Some(usage.in_role(settings.role)) }
        };
        let mut jobs: Vec<Job<'a>> =
            texture::split_by_role(content, &first_of_equal(&probes, &settings)).into_iter().map(job).collect();
        content.assets.images.clear();

        for (source, probe) in skies {
            match probe {
                Ok(Probe { bytes: None, .. }) => {}
                Ok(probe) => {
                    jobs.push(Job { source, probe, settings: ImageSettings::of(source, options), usage: None })
                }
                Err(cause) => errors.push(unreadable(source, &cause)),
            }
        }
        match errors.is_empty() {
            true => Ok(Self { jobs }),
            // What is past a limit is refused at once, however long the other images would take.
            false if is_any_too_large => Err(errors),
            false => Err(Self { jobs }.with_decoding_errors(errors)),
        }
    }

    /// Adds the faults that only decoding shows, so that one run names them all.
    fn with_decoding_errors(self, mut errors: Vec<Diagnostic>) -> Errors {
        let mut jobs = self.jobs;
        // One without bytes has had its header refused already.
        jobs.retain(|job| {
            job.usage.is_some() && job.probe.bytes.is_some() && !can_do_without(job.source, &job.settings)
        });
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

    /// What each image is known by in the cache, and among the packs that share it.
    pub fn keys(&self) -> BTreeSet<Key> {
        self.jobs.iter().filter_map(Job::key).collect()
    }

    /// Waits for room in the process's image budget, and for any other cook that is making one of these images.
    pub fn admit(&self, context: &Context<'_>) -> Ticket<'static> {
        let needs = self.jobs.iter().map(|job| Need { key: job.key(), cost: job.cost() });
        GATE.admit(needs.collect(), |key| context.has_image(key))
    }

    pub fn cook_into<W: Write + Seek + Send>(
        &self,
        ticket: Ticket<'_>,
        writer: &mut PackWriter<W>,
        context: &Context<'_>,
    ) -> Result<StoredImages<'a>, WriteError> {
        context.options.progress.add_found(self.jobs.len());
        let mut stored = StoredImages::new(context.shared_folder.clone());
        let parent = Span::current();
        let produce = |index: usize| {
            let job = &self.jobs[index];
            let outcome = debug_span!(parent: &parent, "image", name = ?job.source.name, size = ?job.probe.size)
                .in_scope(|| job.run(context));
            if let Some(key) = job.key() {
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
                if context.options.progress.is_cancelled() {
                    return Err(io::Error::from(io::ErrorKind::Interrupted).into());
                }
                stored.add(self.jobs[index].source, outcome, writer)
            },
        )?;
        Ok(stored)
    }
}

impl Job<'_> {
    fn cost(&self) -> Cost {
        let texels = u64::from(self.probe.size[0]) * u64::from(self.probe.size[1]);
        let bytes_per_texel = match (self.usage, &self.source.bytes) {
            (None, _) => 32,
            // A layer is in memory beside the result.
            (_, ImageBytes::Derived(_)) => 12,
            // So is a copy of the largest level, where it cannot be encoded in strips.
            _ if self.settings.encoding.target == TextureTarget::Mobile
                || self.settings.encoding.texel_error_percent > 0 =>
            {
                12
            }
            _ => 8,
        };
        Cost { while_running: texels * bytes_per_texel, while_waiting: texels * 2 }
    }

    fn run(&self, context: &Context<'_>) -> Outcome {
        let (cooked, fault) = match (self.load_or_cook(context), self.usage) {
            (Ok(cooked), _) => (cooked, None),
            (Err(cause), Some(usage)) if can_do_without(self.source, &self.settings) => {
                (self.stand_in(usage), Some(cause))
            }
            (Err(cause), _) => return Outcome::Unreadable(cause),
        };
        let key = self.key().filter(|_| fault.is_none());
        let sharing = context.sharing.zip(key).filter(|(sharing, key)| sharing.is_shared(*key));
        if let Some((sharing, key)) = sharing
            && let Err(error) = cooked.read(|content| sharing.store(key, &content.assets.images))
        {
            return Outcome::Unwritable(error);
        }
        let hashes = cooked.read(|content| content.assets.images.iter().map(Image::content_hash).collect());
        Outcome::Cooked { cooked, key, hashes, is_shared: sharing.is_some(), fault }
    }

    /// The hash of all that the result depends on. A missing image has none.
    fn key(&self) -> Option<Key> {
        Some(Key::of((self.probe.bytes?, self.usage.map(|usage| (usage, self.settings.encoding)), self.size())))
    }

    fn load_or_cook(&self, context: &Context<'_>) -> Result<Cooked> {
        let Some(key) = self.key() else {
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
            Some(usage) => {
                holding(texture::cook(|is_color| encoded.decode(is_color), usage, self.settings.encoding, self.size())?)
            }
            None => environment::cook(encoded.first_file(), self.size()[0])?,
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
    fn size(&self) -> [u32; 2] {
        let limit = self.settings.size_limit();
        if self.usage.is_some() { texture::fit(self.probe.size, limit) } else { [limit; 2] }
    }
}

fn holding(image: Image<'static>) -> SceneContent<'static> {
    let mut content = SceneContent::default();
    content.assets.add_image(image);
    content
}
