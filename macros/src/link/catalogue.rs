//! Says which of this crate's loose impls an item can have a use for, so that it fetches no others.
//!
//! If each item took them all, a crate's build would grow with the square of its size. The item
//! must end up with just the impls and traits that the whole supplement would have given it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

/// The loose impls of one unit.
pub struct Bundle {
    /// Of its macro.
    pub name: String,
    /// The ids of the entries that the macro carries.
    pub carried: Vec<String>,
}

pub struct Catalogue {
    bundles: Vec<Bundle>,
    /// The bundles for the id of an anchor, and for the name of a member of a trait that is one.
    by_cue: BTreeMap<String, Vec<usize>>,
    /// For the id of an item, the traits that its review found and that it does not name.
    unnamed_traits: BTreeMap<String, Vec<String>>,
}

impl Catalogue {
    pub const fn new() -> Self {
        Self { bundles: Vec::new(), by_cue: BTreeMap::new(), unnamed_traits: BTreeMap::new() }
    }

    pub fn add(&mut self, bundle: Bundle, cues: Vec<String>) {
        for cue in cues {
            self.by_cue.entry(cue).or_default().push(self.bundles.len());
        }
        self.bundles.push(bundle);
    }

    pub fn add_unnamed_traits(&mut self, item: &str, traits: &[String]) {
        self.unnamed_traits.insert(item.to_owned(), traits.to_vec());
    }

    /// The names of the bundles that the cues call for, and of those that these call for in turn.
    pub fn select<'a>(&'a self, mut cues: Vec<&'a String>) -> Vec<&'a str> {
        let (mut seen, mut selected) = (HashSet::new(), BTreeSet::new());
        while let Some(cue) = cues.pop() {
            if !seen.insert(cue) {
                continue;
            }
            cues.extend(self.unnamed_traits.get(cue).into_iter().flatten());
            for &at in self.by_cue.get(cue).into_iter().flatten() {
                if selected.insert(at) {
                    cues.extend(&self.bundles[at].carried);
                }
            }
        }
        selected.into_iter().map(|at| &*self.bundles[at].name).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::{Bundle, Catalogue};

    #[test]
    fn an_item_gets_what_its_impls_lead_to_and_nothing_else() {
        let words = |text: &str| text.split(' ').map(str::to_owned).collect::<Vec<_>>();
        let mut catalogue = Catalogue::new();
        for (name, carried, cues) in [
            ("of_point", "Point Ray length", "Point"),
            ("of_colour", "Colour Point", "Colour"),
            ("of_ray", "Ray Point", "Ray"),
            ("of_f32", "Twice", "Twice twice"),
        ] {
            catalogue.add(Bundle { name: name.into(), carried: words(carried) }, words(cues));
        }
        assert_eq!(catalogue.select(words("Ray").iter().collect()), ["of_point", "of_ray"]);
        assert_eq!(catalogue.select(words("abs twice").iter().collect()), ["of_f32"]);

        catalogue.add_unnamed_traits("length", &words("Twice"));
        let selected = ["of_point", "of_ray", "of_f32"];
        assert_eq!(catalogue.select(words("Ray").iter().collect()), selected);
    }
}
