//! Which packs an input makes, and with what settings.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf, is_separator};
use std::sync::Arc;
use std::time::SystemTime;

use super::jobs::Job;
use super::{FolderReport, PackOutcome, manifest, walk};
use crate::diagnostic::{Diagnostic, Errors, Kind};
use crate::import::{IMPORTERS, Member};
use crate::project::{Project, Settings};
use crate::units::{bytes, counted};
use crate::{overwrite, paths};

pub struct Plan<'a> {
    pub project: &'a dyn Project,
    pub input: PathBuf,
    pub is_folder: bool,
    /// The folder of packs, where a folder cooks into one.
    pub output: Option<PathBuf>,
    /// The settings of the input as a whole.
    pub settings: Settings,
    /// They are in the order of their sources.
    pub jobs: Vec<Job>,
    /// The errors that belong to no one job.
    pub errors: Errors,
    pub notes: Vec<Diagnostic>,
    /// The folders that were listed.
    pub folders: Vec<PathBuf>,
    /// The sources that settings leave out.
    pub skipped: Vec<PathBuf>,
    /// The files of kinds that are not included.
    left_out: Vec<PathBuf>,
    /// Nothing was read before this.
    pub started: SystemTime,
}

fn names_a_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(is_separator)
}

/// `beside` is where the pack goes by default.
fn pack_at(output: Option<&Path>, beside: PathBuf) -> PathBuf {
    match output {
        Some(folder) if names_a_folder(folder) => folder.join(beside.file_name().unwrap_or_default()),
        Some(pack) => pack.to_owned(),
        None => beside,
    }
}

impl<'a> Plan<'a> {
    pub fn new(input: &Path, output: Option<&Path>, project: &'a dyn Project) -> Self {
        let mut plan = Self {
            started: SystemTime::now(),
            project,
            input: input.to_owned(),
            is_folder: input.is_dir(),
            output: None,
            settings: project.settings(input),
            jobs: Vec::new(),
            errors: Vec::new(),
            notes: Vec::new(),
            folders: Vec::new(),
            skipped: Vec::new(),
            left_out: Vec::new(),
        };
        if !plan.is_folder {
            plan.add_job(input, pack_at(output, input.with_extension("pack")), plan.settings.clone());
        } else if plan.settings.options.bundle {
            plan.add_bundle(output);
        } else {
            plan.add_mirror(output.unwrap_or(input));
        }
        plan
    }

    fn add_job(&mut self, source: &Path, pack: PathBuf, mut settings: Settings) -> &mut Job {
        // A cook spares the files that it reads itself.
        if overwrite::is_among(&pack, settings.config.as_deref()) {
            let message = "the pack would overwrite its settings; choose another output";
            settings.errors.push(Diagnostic::about(Kind::Overwrite, &pack, message));
        }
        let Settings { options, config, errors, .. } = settings;
        let (source, configs) = (source.to_owned(), Vec::from_iter(config));
        self.jobs.push_mut(Job { source, pack, options, configs, known_errors: errors, members: None })
    }

    fn add_mirror(&mut self, output: &Path) {
        if output.is_file() || (!output.is_dir() && output.extension().is_some_and(|extension| extension == "pack")) {
            let message = "a folder cooks into a folder of packs; --bundle or a .scene file joins models in one";
            return self.errors.push(Diagnostic::about(Kind::Usage, output, message));
        }
        self.output = Some(output.to_owned());
        for (source, name, settings) in
            self.find_sources(|name| format!("both make {}", pack_in(output, name).display()))
        {
            self.add_job(&source, pack_in(output, &name), settings);
        }
    }

    fn add_bundle(&mut self, output: Option<&Path>) {
        let sources = self.find_sources(|name| format!("both be the root node \"{}\"", paths::slashed(name)));
        if sources.is_empty() && self.errors.is_empty() {
            self.errors.push(Diagnostic::about(Kind::NotFound, &self.input, "every source in this folder is skipped"));
        }
        // A bundle that lacked what could not be listed would replace a whole one.
        if !self.errors.is_empty() {
            return;
        }
        let (input, mut whole) = (self.input.clone(), self.settings.clone());
        // What is asked of a source is done to it by itself, and only the container is the bundle's.
        (whole.options.flatten, whole.options.strict) = (false, sources.iter().all(|(.., own)| own.options.strict));
        whole.options.compress =
            sources.iter().map(|(.., own)| own.options.compress).fold(whole.options.compress, Ord::max);
        let named = if input.file_name().is_some() { input.components().collect() } else { paths::absolute(&input) };
        let job = self.add_job(&input, pack_at(output, named.with_added_extension("pack")), whole);
        for (path, name, Settings { options, config, errors, .. }) in sources {
            job.configs.extend(config.filter(|config| !job.configs.contains(config)));
            job.known_errors
                .extend(errors.into_iter().filter(|error| !job.known_errors.contains(error)).collect::<Errors>());
            let file_name = paths::slashed(path.strip_prefix(&input).unwrap_or(&path));
            let member = Member { path, file_name, root_name: paths::slashed(&name), options: Arc::new(options) };
            job.members.get_or_insert_default().push(member);
        }
    }

    /// Returns each source with its name, which is its path in the folder without the extension. `clash` says what two
    /// sources of one name would do.
    fn find_sources(&mut self, clash: impl Fn(&Path) -> String) -> Vec<(PathBuf, PathBuf, Settings)> {
        let options = &self.settings.options;
        for unknown in options.include.iter().filter(|word| IMPORTERS.optional_kinds().all(|kind| kind != *word)) {
            self.errors.push(Diagnostic::new(Kind::Usage, "include", format!("\"{unknown}\" is no kind of source")));
        }
        let found = walk::below(&self.input, IMPORTERS.extensions(), options.root.as_deref(), &mut self.errors);
        self.notes.extend(found.skipped_links);
        self.folders = found.folders;
        let mut sources = Vec::new();
        for source in found.files {
            let settings = self.project.settings(&source);
            match IMPORTERS.find(&source).is_some_and(|importer| importer.is_included(&settings.options.include)) {
                false if settings.is_skipped => {}
                false => self.left_out.push(source),
                true if settings.is_skipped => self.skipped.push(source),
                true => sources.push((source, PathBuf::new(), settings)),
            }
        }
        if sources.is_empty() && self.skipped.is_empty() && self.errors.is_empty() {
            let kinds = IMPORTERS.describe(|importer| importer.is_included(&options.include));
            self.errors.push(Diagnostic::about(
                Kind::NotFound,
                &self.input,
                format!("there is no {kinds} file in this folder"),
            ));
        }
        name_sources(&self.input, &mut sources, clash);
        sources
    }

    /// Prunes the output, and gives the advice that needs `all` the packs. The report lists none of them.
    pub fn wrap_up(&self, all: &[PackOutcome]) -> FolderReport {
        let mut report = FolderReport {
            packs: Vec::new(),
            pruned: Vec::new(),
            notes: self.notes.clone(),
            errors: self.errors.clone(),
        };
        report.notes.extend(self.note_on_left_out(all).into_iter().chain(self.note_on_repeated_images(all)));
        if let Some(output) = self.output.as_deref().filter(|output| output.is_dir()) {
            manifest::update(self, output, all, &mut report);
        }
        report
    }

    /// A model's own textures are cooked with it, and are not counted.
    fn note_on_left_out(&self, all: &[PackOutcome]) -> Option<Diagnostic> {
        let read = all.iter().flat_map(|pack| &pack.trace().files_read).filter(|_| !self.left_out.is_empty());
        let read: HashSet<PathBuf> =
            read.collect::<HashSet<_>>().into_iter().map(|path| paths::absolute(path)).collect();
        let unread: Vec<_> = self.left_out.iter().filter(|path| !read.contains(&paths::absolute(path))).collect();
        let is_among_them =
            |kind: &&str| unread.iter().any(|path| IMPORTERS.find(path).and_then(|it| it.included_as) == Some(kind));
        let kinds = IMPORTERS.optional_kinds().filter(is_among_them).collect::<Vec<_>>().join(",");
        let (count, first) = (counted(unread.len(), "file"), unread.first()?.display());
        let message = format!("nothing is cooked from {count}, such as {first}; --include {kinds} takes those too");
        Some(Diagnostic::about(Kind::NotIncluded, &self.input, message))
    }

    fn note_on_repeated_images(&self, all: &[PackOutcome]) -> Option<Diagnostic> {
        let images = all.iter().filter_map(|pack| pack.result.as_ref().ok()).flat_map(|report| &report.details.images);
        let (mut seen, mut repeated, mut saved) = (HashSet::new(), HashSet::new(), 0);
        for image in images.filter(|image| !image.is_shared && !seen.insert(image.key)) {
            repeated.insert(image.key);
            saved += image.bytes;
        }
        let (images, saved) = (counted(repeated.len(), "image"), bytes(saved));
        let message =
            format!("its packs repeat {images}; --share or --bundle would save {saved}, before any compression");
        (!repeated.is_empty()).then(|| Diagnostic::about(Kind::RepeatedImages, &self.input, message))
    }
}

fn pack_in(output: &Path, name: &Path) -> PathBuf {
    output.join(name).with_added_extension("pack")
}

/// Names that differ only in letter case clash too, since the packs may be copied to Windows or macOS.
fn name_sources(folder: &Path, sources: &mut [(PathBuf, PathBuf, Settings)], clash: impl Fn(&Path) -> String) {
    let mut uses: HashMap<Vec<u8>, usize> = HashMap::new();
    for (source, name, _) in sources.iter_mut() {
        *name = source.strip_prefix(folder).unwrap_or(source).with_extension("");
        *uses.entry(paths::caseless(name)).or_default() += 1;
    }
    let mut first_with_name = HashMap::new();
    for index in 0..sources.len() {
        // A texture is often named after its model, whose pack must keep its name when images are included.
        let (source, name, _) = &mut sources[index];
        if uses[&paths::caseless(name)] > 1 && IMPORTERS.find(source).is_some_and(|it| it.included_as.is_some()) {
            name.add_extension(source.extension().unwrap_or_default());
        }
        let first = *first_with_name.entry(paths::caseless(name)).or_insert(index);
        for (one, other) in [(first, index), (index, first)].into_iter().filter(|_| first != index) {
            let (other, outcome) = (sources[other].0.display(), clash(&sources[one].1));
            let message = format!("it and {other} would {outcome}; rename one, or skip it in firecook.toml");
            let error = Diagnostic::about(Kind::Overwrite, &sources[one].0, message);
            sources[one].2.errors.push(error);
        }
    }
}
