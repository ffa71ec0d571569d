//! What the expansions of one crate tell each other: who has yet to be linked, or reviewed.
//!
//! An `impl` has no name by which a kernel could ask for it, so it signs in here. rustc gives each
//! crate a process of its own and expands all of its macros in every build, incremental or not.
//! The ledger holds only text: tokens still travel by macros. An impl that is missing from it is as
//! good as unmarked, so it can cause an error but never a wrong kernel.

use super::catalogue::Catalogue;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Work that several units share. The last of them to finish publishes all that is done.
///
/// A unit that joins after that opens the next edition, which holds the earlier ones too.
pub struct Series {
    /// Made from the name of the first unit to join, and so unique across crates.
    founder: String,
    edition: usize,
    pending: BTreeSet<String>,
    done: Vec<String>,
}

/// The name of an edition's macro, and what each unit so far has handed in.
pub struct Edition {
    pub name: String,
    pub parts: Vec<String>,
}

impl Series {
    const fn new() -> Self {
        Self { founder: String::new(), edition: 0, pending: BTreeSet::new(), done: Vec::new() }
    }

    pub fn join(&mut self, unit: &str, topic: &str) {
        if self.founder.is_empty() {
            self.founder = format!("{topic}{unit}");
        }
        self.edition += usize::from(self.pending.is_empty());
        self.pending.insert(unit.to_owned());
    }

    /// The name of the newest edition, which may yet have to be published.
    pub fn newest(&self) -> Option<String> {
        (self.edition > 0).then(|| format!("{}_{}", self.founder, self.edition))
    }

    /// Gives the edition if this unit is the one to publish it.
    pub fn leave(&mut self, unit: &str, part: Option<String>) -> Option<Edition> {
        if !self.pending.remove(unit) {
            return None;
        }
        self.done.extend(part);
        let name = self.newest().filter(|_| self.pending.is_empty())?;
        Some(Edition { name, parts: self.done.clone() })
    }

    pub fn owns(&self, name: &str) -> bool {
        self.edition > 0 && name.starts_with(&self.founder)
    }
}

pub struct Ledger {
    /// The units that hold loose impls. Each hands in the name of the macro that carries them.
    pub impls: Series,
    /// The units whose review waits for impls. Each hands in what it has chosen.
    pub reviews: Series,
    /// What each unit in `impls` has handed in.
    pub catalogue: Catalogue,
    /// What the units in `reviews` have handed in, by the id of the item.
    pub findings: BTreeMap<String, String>,
    /// The macros of the impls that stand in function bodies, and the words in their headers.
    pub in_bodies: BTreeMap<String, Vec<String>>,
    /// For the name of a member, those of the marked traits that have one.
    pub trait_members: BTreeMap<String, BTreeSet<String>>,
    /// All the units of this crate.
    pub units: BTreeSet<String>,
    /// Linking has got stuck on one of them, so the build will fail and impls may be missing.
    pub is_stuck: bool,
}

impl Ledger {
    /// As [`Series::leave`]. Once stuck, rustc drops any call that waits, so none is made.
    pub fn leave_impls(&mut self, unit: &str, part: Option<String>) -> Option<Edition> {
        let edition = self.impls.leave(unit, part)?;
        Some(if self.is_stuck { Edition { parts: Vec::new(), ..edition } } else { edition })
    }

    /// Whether the entry is of one of this crate's units.
    pub fn has_marked(&self, id: &str) -> bool {
        self.units.range(..=id.to_owned()).next_back().is_some_and(|unit| id.starts_with(unit))
    }
}

pub fn ledger() -> MutexGuard<'static, Ledger> {
    static LEDGER: Mutex<Ledger> = Mutex::new(Ledger {
        impls: Series::new(),
        reviews: Series::new(),
        catalogue: Catalogue::new(),
        findings: BTreeMap::new(),
        in_bodies: BTreeMap::new(),
        trait_members: BTreeMap::new(),
        units: BTreeSet::new(),
        is_stuck: false,
    });
    LEDGER.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::Series;

    #[test]
    fn the_last_to_leave_publishes_and_a_latecomer_adds_an_edition() {
        let mut series = Series::new();
        assert_eq!(series.newest(), None);
        series.join("a", "impls_");
        series.join("b", "impls_");
        assert!(series.leave("b", Some("B".into())).is_none());
        assert!(series.leave("stranger", Some("S".into())).is_none());
        let first = series.leave("a", None).unwrap();
        assert_eq!((&*first.name, &first.parts[..]), ("impls_a_1", &["B".to_owned()][..]));

        series.join("c", "impls_");
        let second = series.leave("c", Some("C".into())).unwrap();
        assert_eq!((&*second.name, second.parts.len()), ("impls_a_2", 2));
    }
}
