//! Has the front end go over an item as soon as it is linked, while its own scope is at hand.
//!
//! The claims become checks in that scope. The choices go into the item's entries, and so reach
//! every kernel that uses it.

use super::confirm::{Confirmation, Places};
use super::entry::{Entries, Entry, Kind};
use super::{impls, program, stamp, supplement};
use kernelgraph_compiler::program::builtins::{self, Builtin};
use kernelgraph_compiler::program::route::spelling;
use kernelgraph_compiler::program::{Item, Namespace, Program, Resolution};
use proc_macro2::TokenStream;
use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};

/// Aliases may run in a circle, which rustc reports.
const MAX_ALIASES: usize = 64;

/// Ends the id of the entry that holds the places of a unit which leaves its review to the kernel.
pub const UNREVIEWED: &str = "_unreviewed";

pub struct Reviewer<'a> {
    pub root: &'a TokenStream,
    /// The start of the ids of the entries under review.
    pub unit: &'a str,
    /// The names of the members that they mention.
    pub members: &'a [String],
    /// As [`Places::read`] takes them.
    pub places: TokenStream,
    /// How many modules below the user's the checks will stand.
    pub depth: usize,
}

/// Items for each host, which need all its names and traits in scope.
pub type Checks = BTreeMap<usize, TokenStream>;

impl Reviewer<'_> {
    /// Opens a kernel with all that it reaches.
    pub fn kernel(&self, entries: &mut Entries, id: &str) -> syn::Result<(Program, Checks)> {
        supplement::apply_findings(entries);
        self.add_loose_impls(entries);
        let reached = entries.reach(id)?;
        let (mut units, mut places) = (vec![self.unit], self.places.clone());
        for entry in &reached {
            if let Some(unit) = entry.id.strip_suffix(UNREVIEWED)
                && entry.kind == Kind::Alias
            {
                units.push(unit);
                places.extend(entry.body.stream());
            }
        }
        let mut program = program::open(&reached, &units)?;
        let places = Places::read(places, &mut program)?;
        let checks = self.review(&mut program, &places);
        Ok((program, checks))
    }

    /// Gives the traits that the unit has gained with them.
    fn add_loose_impls(&self, entries: &mut Entries) -> Vec<String> {
        impls::attach(entries);
        impls::add_unnamed_traits(entries, self.unit, self.members)
    }

    /// Completes the entries of an item or a module that others will use.
    ///
    /// Also gives the ids of the traits that it may use and does not name.
    pub fn exported(&self, entries: &mut Entries) -> syn::Result<(Checks, Vec<String>)> {
        let traits = self.add_loose_impls(entries);
        let reached = entries.reach_unit(self.unit);
        let mut program = program::open_for_review(&reached, self.unit)?;
        let places = Places::read(self.places.clone(), &mut program)?;
        let mut checks = self.review(&mut program, &places);

        let items: Vec<_> = reached.into_iter().filter(|it| it.kind.is_item()).cloned().collect();
        for (mut entry, (item, origin)) in
            items.into_iter().zip(program.items.iter().zip(&program.origins))
        {
            if !origin.is_own {
                continue;
            }
            entry.choices = program::write_choices(&origin.choices);
            if let (Kind::Constant, syn::Item::Const(constant)) = (entry.kind, &item.syntax) {
                entry.kind = constant_kind(&program, item, &constant.ty, 0);
                if entry.kind == Kind::Whole && entry.is_exported {
                    let stamp = stamp::for_number(self.root, &entry.id, constant, Kind::Whole);
                    checks.entry(places.host_of(item.scope)).or_default().extend(stamp);
                }
            }
            entries.insert(entry);
        }
        Ok((checks, traits))
    }

    /// Gives the unit's constants their kinds, which their users need before a late review.
    pub fn settle_constants(&self, entries: &mut Entries) -> syn::Result<()> {
        let is_open =
            |entry: &Entry| entry.kind == Kind::Constant && entry.id.starts_with(self.unit);
        if !entries.iter().any(is_open) {
            return Ok(());
        }
        let reached = entries.reach_unit(self.unit);
        let program = program::open_for_review(&reached, self.unit)?;
        let items: Vec<_> = reached.into_iter().filter(|it| it.kind.is_item()).cloned().collect();
        for (entry, item) in items.into_iter().zip(&program.items).filter(|it| is_open(&it.0)) {
            if let syn::Item::Const(constant) = &item.syntax {
                entries.insert(Entry {
                    kind: constant_kind(&program, item, &constant.ty, 0),
                    ..entry
                });
            }
        }
        Ok(())
    }

    fn review(&self, program: &mut Program, places: &Places) -> Checks {
        for (item, origin) in program.items.iter().zip(&mut program.origins) {
            origin.has_header = places.can_copy_header(item.scope);
        }
        // This may be host code that no kernel reaches. One that does will report the panic.
        let review =
            panic::catch_unwind(AssertUnwindSafe(|| kernelgraph_compiler::review(program)));
        let review = review.unwrap_or_default();
        for (item, choice) in review.choices {
            program.origins[item.0 as usize].choices.push(choice);
        }
        Confirmation { root: self.root, program, places, depth: self.depth }.by_host(&review.claims)
    }
}

/// Plain functions of numbers leave the front end nothing to choose.
pub fn is_needed(entries: &Entries, members: &[String]) -> bool {
    let is_alone = entries.iter().filter(|entry| entry.kind.is_item()).count() == 1;
    let gives_choices = |entry: &Entry| match entry.kind {
        Kind::Function | Kind::Number | Kind::Whole | Kind::Compound => false,
        Kind::Alias | Kind::Question | Kind::Header | Kind::Supplement => false,
        Kind::Type => !is_alone,
        Kind::Trait | Kind::OtherItem | Kind::Constant => true,
    };
    !members.is_empty() || entries.iter().any(gives_choices)
}

/// The kind of a constant of type `ty`, which is written in `item`.
fn constant_kind(program: &Program, item: &Item, ty: &syn::Type, aliases: usize) -> Kind {
    let path = match ty {
        syn::Type::Group(inner) => return constant_kind(program, item, &inner.elem, aliases),
        syn::Type::Path(syn::TypePath { qself: None, path, .. }) if aliases < MAX_ALIASES => path,
        syn::Type::Array(_) | syn::Type::Tuple(_) | syn::Type::Reference(_) => {
            return Kind::Compound;
        }
        _ => return Kind::Constant,
    };
    let start = path.leading_colon.map(|_| String::new());
    let names = path.segments.iter().map(|segment| spelling(&segment.ident));
    let segments: Vec<_> = start.into_iter().chain(names).collect();
    match program.resolve(item.scope, &segments, Namespace::Type) {
        Resolution::Item(id, _) => match &program.items[id.0 as usize] {
            alias @ Item { syntax: syn::Item::Type(it), .. } => {
                constant_kind(program, alias, &it.ty, aliases + 1)
            }
            _ => Kind::Compound,
        },
        Resolution::Unmarked(path) => match path.last().map_or("", String::as_str) {
            name if builtins::is_number(name) && !name.starts_with('f') => Kind::Whole,
            name if Builtin::named(name, Namespace::Type).is_some() => Kind::Compound,
            _ => Kind::Constant,
        },
    }
}
