//! Follows the paths that the walk of an item finds, and asks rustc about those that lead outside.

use super::Builder;
use crate::link::entry::ident;
use crate::link::ledger::ledger;
use crate::link::program::{Candidate, Row};
use crate::link::question::{Question, Topic};
use crate::link::unnamed;
use kernelgraph_compiler::program::names::Listener;
use kernelgraph_compiler::program::route::{Route, is_capitalised, spelling};
use kernelgraph_compiler::program::scopes::{Outside, ScopeKind, Target};
use kernelgraph_compiler::program::{Namespace, block_marker, builtins, signature};
use proc_macro2::{Ident, Span, TokenStream};
use syn::Item;

impl Builder<'_> {
    /// What `route` may mean in `scope`; the row's own scope is left for the caller.
    pub(super) fn row(&mut self, scope: usize, route: &Route, namespace: Namespace) -> Option<Row> {
        let Some(resolved) = self.scopes.resolve(scope, route, namespace) else {
            return route.may_be_builtin().then(|| Row::of_no_builtin(namespace, route));
        };
        let written = route.prefix(resolved.len);
        let namespace =
            if resolved.len < route.segments.len() { Namespace::Type } else { namespace };
        let mut row = Row::new(namespace, written.text());
        let first = route.prefix(1);
        for outside in resolved.passed.enums {
            let route = outside.route.join(&first.segments[0]);
            row.candidates.extend(self.ask_path(Outside { route, ..outside }, namespace));
        }
        match resolved.target {
            Target::Item(item, variant) => {
                if !resolved.passed.modules.is_empty() {
                    let globs = resolved.passed.modules.into_iter().rev().collect();
                    let outside = Outside { host: self.scopes.host_of(scope), globs, route: first };
                    let space = if resolved.len == 1 { namespace } else { Namespace::Type };
                    self.ask(Topic::Unshadowed(space), outside);
                }
                let variant = variant.first().map(spelling);
                row.candidates.push(Candidate { id: self.drafts[item].id.clone(), variant });
            }
            // Its macro would be the unit's own, which cannot exist before the answer does.
            Target::Outside(_) if self.is_own_in_other_namespace(scope, &written, namespace) => {}
            Target::Outside(outside) => {
                // `use std::f32` leaves the type of that name in scope.
                if !(outside.route.is_in_std() && builtins::is_primitive(&row.written)) {
                    row.unmarked = outside.route.text();
                }
                self.ask_constant(&outside, &route.segments[resolved.len..]);
                let may_be_variant = outside.route.bare().filter(|it| is_capitalised(it));
                let variant = may_be_variant.map(spelling);
                if let Some(named) = self.ask_path(outside, namespace) {
                    let id = unnamed::variant_id(&named.id);
                    row.candidates.push(named);
                    row.candidates.extend(variant.is_some().then_some(Candidate { id, variant }));
                }
            }
            Target::HostOnly if written.may_be_builtin() => {
                row = Row::of_no_builtin(namespace, &written)
            }
            Target::Module(_) | Target::HostOnly => {}
        }
        Some(row)
    }

    /// Asks about a constant of a primitive type, which the type's own pin does not settle.
    fn ask_constant(&mut self, outside: &Outside, rest: &[Ident]) {
        let route = rest.iter().fold(outside.route.clone(), |route, segment| route.join(segment));
        let names: Vec<_> = route.segments.iter().map(spelling).collect();
        if !route.absolute && builtins::is_constant_of(&names[0], &names[1..]) {
            self.ask(Topic::Constant, Outside { route, ..outside.clone() });
        }
    }

    fn is_own_in_other_namespace(&self, scope: usize, route: &Route, namespace: Namespace) -> bool {
        let other = if namespace == Namespace::Type { Namespace::Value } else { Namespace::Type };
        let resolved = self.scopes.resolve(scope, route, other);
        matches!(resolved.map(|it| it.target), Some(Target::Item(..)))
    }

    /// Asks about the path up to its type, which only a variant may follow.
    fn ask_path(&mut self, outside: Outside, namespace: Namespace) -> Option<Candidate> {
        let route = &outside.route;
        if route.is_in_std() && !route.absolute && route.may_be_builtin() {
            self.ask(Topic::Crate, Outside { route: route.prefix(1), ..outside.clone() });
        }
        if route.is_in_std() || (route.is_anchored() && route.segments.len() == 1) {
            return None;
        }
        let len = route.type_len().unwrap_or(route.segments.len());
        let variant = route.segments.get(len).map(spelling);
        let topic = Topic::Path(if variant.is_some() { Namespace::Type } else { namespace });
        let id = self.ask(topic, Outside { route: route.prefix(len), ..outside });
        Some(Candidate { id, variant })
    }

    /// Asks whether a glob brings one of this crate's traits that have such a method.
    ///
    /// Such a trait may use this item in turn, so only a kernel looks beyond its own body's globs.
    fn hint_at_traits(&mut self, method: &Ident) {
        let is_kernel = match &self.parcel.item {
            // It is analysed before the traits that follow it have been seen.
            Item::Mod(_) => return,
            item => matches!(item, Item::Fn(function) if signature::is_kernel(function)),
        };
        let traits = ledger().trait_members.get(&spelling(method)).cloned().unwrap_or_default();
        for name in traits {
            let route = Route::name(&Ident::new_raw(&name, Span::call_site()));
            let resolved = self.scopes.resolve(self.scope(), &route, Namespace::Type);
            if let Some(Target::Outside(outside)) = resolved.map(|it| it.target)
                && outside.route.bare().is_some()
                && (is_kernel || !outside.globs.is_empty())
            {
                let id = self.ask(Topic::Hint, outside);
                self.drafts[self.current].needs.insert(id);
            }
        }
    }

    pub(super) fn ask(&mut self, topic: Topic, Outside { host, globs, route }: Outside) -> String {
        let id = format!("{}_q{}", self.parcel.unit, self.question_ids.len());
        let question = Question { id, topic, globs, route };
        let key = (host, topic, question.globs_key() + &question.route.text());
        let id = self.question_ids.entry(key).or_insert_with(|| {
            self.hosts[host].questions.push(question.clone());
            question.id
        });
        id.clone()
    }
}

impl Listener for Builder<'_> {
    fn path(&mut self, route: &Route, namespace: Namespace) {
        let scope = self.scope();
        self.members.extend(route.type_len().and_then(|len| route.segments.get(len)).map(spelling));
        if self.seen.insert((scope, namespace, route.text()))
            && let Some(row) = self.row(scope, route, namespace)
        {
            let row = Row { scope: self.scope_name(), ..row };
            let draft = &mut self.drafts[self.current];
            draft.needs.extend(row.candidates.iter().map(|candidate| candidate.id.clone()));
            draft.rows.push(row);
        }
    }

    fn is_binding(&mut self, name: &Ident) -> bool {
        let route = Route::name(name);
        match self.scopes.resolve(self.scope(), &route, Namespace::Value).map(|it| it.target) {
            Some(Target::Item(item, variant))
                if self.drafts[item].is_const || !variant.is_empty() =>
            {
                self.path(&route, Namespace::Value);
                return false;
            }
            Some(Target::Outside(outside)) if outside.route.bare().is_some() => {
                self.ask(Topic::Binding, outside);
            }
            // An import of that name: a function, which a binding may shadow, or a constant.
            Some(Target::Outside(_)) => self.path(&route, Namespace::Value),
            _ => {}
        }
        true
    }

    fn enter_block(&mut self, items: Vec<Item>) -> syn::Stmt {
        let block = self.scopes.open(ScopeKind::Block, Some(self.scope()));
        self.bodies.enter(block, self.scope(), &items);
        self.blocks.push(block);
        self.note_place(None);
        let first = self.drafts.len();
        self.declare_all(block, items);
        let mut needs = self.follow_imports();
        needs.extend(self.drafts[first..].iter().map(|nested| nested.id.clone()));
        self.drafts[self.current].needs.extend(needs);
        block_marker(&ident(&self.scope_name()))
    }

    fn leave_block(&mut self) {
        self.blocks.pop();
    }

    fn declares(&mut self, name: &Ident, namespace: Namespace, blocks: usize) -> bool {
        let (found, passed) = self.scopes.find_in_blocks(self.scope(), blocks, name, namespace);
        if namespace == Namespace::Type {
            return found.is_some();
        }
        // What is imported from outside may be only a module, which hides no variable.
        match found {
            Some(Target::Outside(Outside { host, mut globs, route })) => {
                if let Some((last, module)) =
                    route.split_last().filter(|it| !it.1.segments.is_empty())
                {
                    globs.push(module);
                    self.ask(Topic::NoValue, Outside { host, globs, route: Route::name(last) });
                } else {
                    return spelling(&route.segments[0]) != spelling(name);
                }
            }
            Some(_) => return true,
            None if passed.modules.is_empty() => {}
            None => {
                let (host, globs) =
                    (self.scopes.host_of(self.scope()), passed.modules.into_iter().rev().collect());
                self.ask(Topic::NoValue, Outside { host, globs, route: Route::name(name) });
            }
        }
        false
    }

    fn method(&mut self, name: &Ident) {
        self.method_spans.push(name.span());
        self.members.insert(spelling(name));
        self.hint_at_traits(name);
    }

    fn is_std_macro(&mut self, name: &Ident) -> bool {
        let resolved = self.scopes.resolve(self.scope(), &Route::name(name), Namespace::Value);
        let outside = match resolved.map(|it| it.target) {
            Some(Target::Outside(outside)) if outside.route.bare().is_some() => outside,
            _ => Outside::bare(self.scopes.host_of(self.scope()), name),
        };
        self.ask(Topic::Macro, outside);
        !self.bodies.may_have_macro(name)
    }

    fn leads_to_std(&mut self, route: &Route) -> bool {
        match self.scopes.resolve(self.scope(), route, Namespace::Value).map(|it| it.target) {
            Some(Target::Outside(outside)) if outside.route.text() == route.text() => {
                self.ask(Topic::Crate, Outside { route: route.prefix(1), ..outside });
                true
            }
            _ => false,
        }
    }

    fn cfg_holds(&self, predicate: &TokenStream) -> bool {
        self.parcel.cfg_holds(predicate)
    }
}
