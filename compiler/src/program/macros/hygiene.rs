//! What is in scope at one point of the walk: variables, labels and definitions of macros.
//!
//! Names resolve by rustc's rule. A binding is renamed wherever it could hide one that a macro can
//! still reach, so that later stages may go by spelling.

use super::print::unmark;
use super::rules::Rules;
use super::token::Mark;
use crate::program::locals::context;
use crate::program::route::{is_capitalised, spelling};
use proc_macro2::Ident;
use std::collections::HashMap;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Space {
    Variable,
    Label,
}

/// A `macro_rules!`. It has no rules if they cannot be read, or if a `#[cfg]` may remove it.
pub struct Definition {
    pub name: String,
    pub rules: Option<Rules>,
}

struct Binding {
    /// Its place among all that is in scope.
    position: usize,
    mark: Mark,
    /// What it is now called.
    name: Ident,
}

#[derive(Default)]
pub struct Hygiene {
    /// For each mark from 1 up, the one that its tokens had before, and the macro that wrote them.
    marks: Vec<(Mark, Rc<Definition>)>,
    /// Innermost last, as are the next two. `None` stands for a definition.
    order: Vec<Option<(Space, String)>>,
    bindings: HashMap<(Space, String), Vec<Binding>>,
    definitions: Vec<(usize, Rc<Definition>)>,
    renamed: usize,
}

impl Hygiene {
    pub fn new_mark(&mut self, old: Mark, writer: &Rc<Definition>) -> Mark {
        self.marks.push((old, writer.clone()));
        self.marks.len()
    }

    /// To be given to [`Self::forget_since`].
    pub fn position(&self) -> usize {
        self.order.len()
    }

    pub fn forget_since(&mut self, position: usize) {
        for key in self.order.drain(position..) {
            match key {
                Some(key) => drop(self.bindings.entry(key).or_default().pop()),
                None => drop(self.definitions.pop()),
            }
        }
    }

    pub fn define(&mut self, definition: Rc<Definition>) {
        self.definitions.push((self.position(), definition));
        self.order.push(None);
    }

    /// The macro of this name in textual scope.
    pub fn definition(&self, name: &Ident) -> Option<Rc<Definition>> {
        let name = spelling(name);
        self.definitions.iter().rfind(|it| it.1.name == name).map(|it| it.1.clone())
    }

    /// The bindings from `first` on are those of the same pattern, whose cases share their names.
    pub fn bind(&mut self, name: &mut Ident, space: Space, first: usize, is_in_macro: bool) {
        let (mark, position) = (unmark(name), self.position());
        let key = (space, spelling(name));
        // Impls for tuples name variables after types. Later stages would take those for constants.
        let is_in_capitals = is_in_macro && is_capitalised(name) && key.1 == key.1.to_uppercase();
        let others = self.bindings.entry(key.clone()).or_default();
        let is_alike = |it: &&Binding| it.mark == mark && context(&it.name) == context(name);
        let is_beyond_macros =
            |it: &&Binding| self.definitions.last().is_none_or(|last| last.0 < it.position);
        let same = others.iter().rev().take_while(|it| it.position >= first).find(is_alike);
        if let Some(twin) = same.or(others.last().filter(is_alike).filter(is_beyond_macros)) {
            *name = respelt(&twin.name, name);
        } else if !others.is_empty() || is_in_capitals {
            self.renamed += 1;
            let stem = key.1.trim_end_matches('_').to_lowercase();
            let text = format!("{stem}_in_macro{}", self.renamed);
            *name = Ident::new(&text, name.span());
        }
        others.push(Binding { position, mark, name: name.clone() });
        self.order.push(Some(key));
    }

    /// Spells a use as its binding is now spelt. Says whether it has none, though another of its
    /// spelling is in scope.
    pub fn resolve(&self, name: &mut Ident, mut mark: Mark, space: Space) -> bool {
        let Some(bindings) = self.bindings.get(&(space, spelling(name))) else { return false };
        let mut definitions = self.definitions.iter().rev().peekable();
        let mut candidates = bindings.iter().rev().filter(|binding| {
            // Beyond its definition, a macro's names are those of the place where it was written.
            while let Some((_, passed)) = definitions.next_if(|it| it.0 > binding.position) {
                if let Some((old, writer)) = mark.checked_sub(1).map(|at| &self.marks[at])
                    && Rc::ptr_eq(writer, passed)
                {
                    mark = *old;
                }
            }
            binding.mark == mark
        });
        let Some(innermost) = candidates.next() else { return !bindings.is_empty() };
        // A macro that rustc has expanded may have written the whole item.
        let own = context(name);
        let exact =
            std::iter::once(innermost).chain(candidates).find(|it| context(&it.name) == own);
        let span = name.span();
        *name = exact.unwrap_or(innermost).name.clone();
        name.set_span(name.span().located_at(span));
        false
    }
}

fn respelt(spelling: &Ident, place: &Ident) -> Ident {
    let mut name = spelling.clone();
    name.set_span(place.span());
    name
}
