//! What validation reports.

use std::fmt;

/// The sort of rule that a [`Fault`] breaks, for programs that act on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FaultKind {
    /// The bytes are not those that were written, so copying the file again may help. All other kinds are the writer's fault.
    Damaged,
    /// The header, the section table or a section is not laid out as the format says.
    Malformed,
    /// An id or an index refers to something that does not exist.
    Reference,
    /// Two counts or sizes that must agree do not.
    Count,
    /// Items that must come in order, or only once, do not.
    Order,
    /// A number is NaN or infinite, or a value is not one that its field allows.
    Value,
    /// There are more of something than the format can hold.
    Limit,
}

impl FaultKind {
    /// The name for reports.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Damaged => "damaged",
            Self::Malformed => "malformed",
            Self::Reference => "reference",
            Self::Count => "count",
            Self::Order => "order",
            Self::Value => "value",
            Self::Limit => "limit",
        }
    }
}

/// One broken rule. Names from the content are quoted and escaped, so the text is safe to print.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The sort of rule.
    pub kind: FaultKind,
    /// Where it is broken, such as `mesh 3 "hull"` or `section VERT`.
    pub place: String,
    /// What is wrong there.
    pub cause: String,
}

impl Fault {
    pub(crate) fn new(kind: FaultKind, place: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { kind, place: place.into(), cause: cause.into() }
    }

    /// Gives a rule's fault its place: the item `index` of the table of `noun`s.
    pub(crate) fn in_item(self, noun: &str, index: usize, name: &str) -> Self {
        let name: String = name.chars().take(80).collect();
        Self {
            place: if name.is_empty() { format!("{noun} {index}") } else { format!("{noun} {index} {name:?}") },
            ..self
        }
    }

    /// Says which part of its item the fault is in.
    pub(super) fn in_part(self, part: impl fmt::Display) -> Self {
        Self { cause: format!("{part}: {}", self.cause), ..self }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.place, self.cause)
    }
}

/// One or more faults: the first of each item, for up to 1,000 items of each table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Faults(Vec<Fault>);

pub(super) const MAX_FAULTS_PER_TABLE: usize = 1000;

impl Faults {
    pub(crate) fn check(faults: Vec<Fault>) -> Result<(), Self> {
        if faults.is_empty() { Ok(()) } else { Err(Self(faults)) }
    }
}

impl From<Fault> for Faults {
    fn from(fault: Fault) -> Self {
        Self(vec![fault])
    }
}

impl std::ops::Deref for Faults {
    type Target = [Fault];

    fn deref(&self) -> &[Fault] {
        &self.0
    }
}

/// The first few, on one line.
impl fmt::Display for Faults {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 3;
        for (index, fault) in self.iter().take(SHOWN).enumerate() {
            write!(out, "{}{fault}", if index == 0 { "" } else { "; " })?;
        }
        if self.len() > SHOWN { write!(out, "; and {} more", self.len() - SHOWN) } else { Ok(()) }
    }
}

impl std::error::Error for Faults {}
