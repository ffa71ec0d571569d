//! The variables and generic parameters that are in scope at one point of a walk.
//!
//! The front end goes by spelling, whereas a `macro_rules!` keeps its own variables apart from
//! those that it was given. Where that makes a difference, the later variable is renamed.

use super::Namespace;
use super::route::spelling;
use proc_macro2::{Ident, Span};
use std::collections::HashMap;

#[derive(Default)]
pub struct Locals {
    /// The bindings of each spelling as they are now written, innermost last.
    bound: HashMap<(String, Namespace), Vec<Ident>>,
    order: Vec<(String, Namespace)>,
    /// The hygiene contexts of renamed variables.
    contexts: Vec<String>,
}

impl Locals {
    /// To be given to [`Self::forget_since`].
    pub fn mark(&self) -> usize {
        self.order.len()
    }

    pub fn forget_since(&mut self, mark: usize) {
        for key in self.order.drain(mark..) {
            if let Some(bindings) = self.bound.get_mut(&key) {
                bindings.pop();
            }
        }
    }

    fn bindings(&self, name: &Ident, namespace: Namespace) -> &[Ident] {
        self.bound.get(&(spelling(name), namespace)).map_or(&[], Vec::as_slice)
    }

    pub fn has(&self, name: &Ident, namespace: Namespace) -> bool {
        !self.bindings(name, namespace).is_empty()
    }

    /// The [`Self::mark`] from just before the innermost binding of this name.
    pub fn mark_of(&self, name: &Ident, namespace: Namespace) -> Option<usize> {
        let key = (spelling(name), namespace);
        self.bound.get(&key)?.last()?;
        self.order.iter().rposition(|other| *other == key)
    }

    pub fn bind_parameter(&mut self, name: &Ident, namespace: Namespace) {
        self.push((spelling(name), namespace), name);
    }

    pub fn bind_variable(&mut self, name: &mut Ident) {
        let key = (spelling(name), Namespace::Value);
        if let Some(outermost) = self.bindings(name, Namespace::Value).first()
            && let own = context(name)
            && context(outermost) != own
            && is_in_source(name)
            && is_in_source(outermost)
        {
            let known = self.contexts.iter().position(|other| *other == own);
            let number = known.unwrap_or(self.contexts.len());
            self.contexts.extend(known.is_none().then_some(own));
            *name = Ident::new(&format!("{}__{number}", key.0), name.span());
        }
        self.push(key, name);
    }

    fn push(&mut self, key: (String, Namespace), name: &Ident) {
        self.bound.entry(key.clone()).or_default().push(name.clone());
        self.order.push(key);
    }

    /// What a use of a variable has to be written as, if that is not what it is.
    pub fn renamed(&self, name: &Ident) -> Option<Ident> {
        if self.contexts.is_empty() {
            return None;
        }
        let (bindings, own) = (self.bindings(name, Namespace::Value), context(name));
        let binding = bindings.iter().rfind(|it| context(it) == own).or(bindings.last())?;
        (spelling(binding) != spelling(name)).then(|| Ident::new(&spelling(binding), name.span()))
    }
}

/// Equal for two names exactly if their hygiene is.
pub fn context(name: &Ident) -> String {
    format!("{:?}", Span::call_site().resolved_at(name.span()))
}

/// A name that a procedural macro made up has a context of its own, yet may mean the user's.
fn is_in_source(name: &Ident) -> bool {
    name.span().source_text().is_some_and(|text| *name == text)
}
