//! What validation reports.

use std::fmt;

/// One broken rule. Names from the content are quoted and escaped, so the text is safe to print.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// Such as `mesh 3 "hull"` or `section VERT`.
    pub place: String,
    /// What is wrong there.
    pub cause: String,
}

impl Fault {
    pub(crate) fn new(place: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { place: place.into(), cause: cause.into() }
    }

    pub(super) fn in_item(kind: &str, index: usize, name: &str, cause: String) -> Self {
        let name: String = name.chars().take(80).collect();
        Self::new(if name.is_empty() { format!("{kind} {index}") } else { format!("{kind} {index} {name:?}") }, cause)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.place, self.cause)
    }
}

/// One or more faults: the first of each item, for up to 1,000 items of each kind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Faults(Vec<Fault>);

pub(super) const MOST_OF_A_KIND: usize = 1000;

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
