//! What a row of the table of importers holds.

use std::path::Path;

use super::files::Files;
use super::imported::Imported;
use super::limits::DecodeBudget;
use crate::Options;
use crate::diagnostic::Errors;
use crate::project::Project;

/// One kind of source.
#[derive(Clone, Copy)]
pub struct Importer {
    /// The extensions of its files, in lower case.
    pub extensions: &'static [&'static str],
    /// The extensions of the files, other than images, that such a source names. No output may replace one.
    pub companions: &'static [&'static str],
    pub role: Role,
    /// The word by which `--include` adds it to a folder's cook. Without one it is always cooked.
    pub included_as: Option<&'static str>,
    /// The first step, which reads and checks a source. What it returns takes the second.
    pub plan: PlanStep,
}

type PlanStep = fn(&Request<'_>, &mut Files<'_>) -> Result<Box<dyn Plan>, Errors>;

/// What a scene file can do with a source.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It can be placed as a model. If its format does not say which way is up, the scene file's `Up` line does.
    Model { has_up_axis: bool },
    /// It cannot be placed.
    Standalone,
}

/// A source to plan.
pub struct Request<'a> {
    pub path: &'a Path,
    pub options: &'a Options,
    /// The table itself, for sources that name other sources.
    pub importers: Importers,
    /// Where the settings of those come from.
    pub project: &'a dyn Project,
}

/// A source that is known to be within the limits, and whose bulk data is not decoded yet.
pub trait Plan {
    /// What decoding will take, for a format in which that can be far more than the size of the file.
    fn budget(&self) -> Option<&DecodeBudget> {
        None
    }

    /// The second step. What it returns passes [`SceneContent::check`](firepack::SceneContent::check).
    fn decode(self: Box<Self>, files: &mut Files<'_>) -> Result<Imported, Errors>;
}

impl Importer {
    pub fn is_model(&self) -> bool {
        self.role != Role::Standalone
    }

    /// Whether a folder's cook takes it, given the words of `--include`.
    pub fn is_included(&self, words: &[String]) -> bool {
        self.included_as.is_none_or(|own| words.iter().any(|word| word == own))
    }
}

#[derive(Clone, Copy)]
pub struct Importers(pub &'static [Importer]);

impl Importers {
    /// The importer for a file's extension, in any letter case.
    pub fn find(self, path: &Path) -> Option<&'static Importer> {
        self.0.iter().find(|importer| has_extension(path, importer.extensions.iter().copied()))
    }

    pub fn extensions(self) -> impl Iterator<Item = &'static str> + Clone {
        self.0.iter().flat_map(|importer| importer.extensions).copied()
    }

    /// The words that `--include` takes.
    pub fn optional_kinds(self) -> impl Iterator<Item = &'static str> {
        self.0.iter().filter_map(|importer| importer.included_as)
    }

    /// Lists the extensions of the importers that pass `is_wanted` for a message, as in `.glb, .obj or .hdr`.
    pub fn describe(self, is_wanted: impl Fn(&Importer) -> bool) -> String {
        let wanted = self.0.iter().filter(|importer| is_wanted(importer)).flat_map(|importer| importer.extensions);
        let dotted: Vec<String> = wanted.map(|extension| format!(".{extension}")).collect();
        match dotted.split_last() {
            Some((last, others @ [_, ..])) => format!("{} or {last}", others.join(", ")),
            _ => dotted.concat(),
        }
    }
}

pub fn has_extension<'a>(path: &Path, extensions: impl IntoIterator<Item = &'a str>) -> bool {
    path.extension().is_some_and(|found| extensions.into_iter().any(|known| found.eq_ignore_ascii_case(known)))
}
