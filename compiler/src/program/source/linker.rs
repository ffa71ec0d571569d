//! Makes a program of a crate's marked items, and a request of each of its kernels.
//!
//! With the whole crate in sight, no question is left for rustc: a path that leaves it is unmarked.

use super::{NamedRequest, Source, cfg};
use crate::program::builtins::{self, Builtin};
use crate::program::names::{Listener, Walker};
use crate::program::route::{Route, spelling};
use crate::program::scopes::{Meaning, ScopeKind, Scopes, Target};
use crate::program::signature::{self, Arguments, Errors, Options};
use crate::program::{self, ItemId, Namespace, Program, Request, Resolution, block_marker};
use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use std::collections::VecDeque;
use syn::visit_mut::VisitMut;
use syn::{GenericParam, Item, ItemFn, Visibility};

pub fn link(items: Vec<Item>, debug_assertions: bool) -> syn::Result<Source> {
    let mut linker = Linker { scopes: Scopes::of_crate(), debug_assertions, ..Linker::default() };
    linker.declare_module(None, items, false);
    let mut kernels = Vec::new();
    while let Some(Unwalked { mut syntax, scope, id, instances }) = linker.unwalked.pop_front() {
        (linker.within, linker.is_marked) = (vec![scope], id.is_some());
        Walker::new(&mut linker).visit_item_mut(&mut syntax);
        let Some(id) = id else { continue };
        if let Item::Fn(function) = &mut syntax {
            kernels.extend(linker.requests(id, function, instances));
        }
        linker.program.items[id.0 as usize].syntax = syntax;
    }
    match linker.errors.0 {
        Some(error) => Err(error),
        None => Ok(Source { program: linker.program, kernels }),
    }
}

#[derive(Default)]
struct Linker {
    program: Program,
    scopes: Scopes,
    module_count: usize,
    /// A body is walked once all that it may name is declared.
    unwalked: VecDeque<Unwalked>,
    /// The scope of the item that is being walked, and then the blocks that the walk is in.
    within: Vec<usize>,
    /// Whether that item is marked, and so all that it holds.
    is_marked: bool,
    debug_assertions: bool,
    errors: Errors,
}

struct Unwalked {
    syntax: Item,
    scope: usize,
    /// `None` for an unmarked function, which is walked only for the kernels in its body.
    id: Option<ItemId>,
    instances: Vec<Arguments>,
}

/// The name by which the program knows one of the resolver's scopes.
fn scope_name(scope: usize) -> String {
    format!("scope{scope}")
}

fn has_mark(attributes: &[syn::Attribute]) -> bool {
    attributes.iter().any(|attribute| signature::is_named(attribute, "gpu"))
}

/// Of an item that a kernel might name.
fn header(item: &Item) -> Option<(&[syn::Attribute], &Visibility, &Ident)> {
    Some(match item {
        Item::Fn(it) => (&it.attrs, &it.vis, &it.sig.ident),
        Item::Const(it) => (&it.attrs, &it.vis, &it.ident),
        Item::Static(it) => (&it.attrs, &it.vis, &it.ident),
        Item::Struct(it) => (&it.attrs, &it.vis, &it.ident),
        Item::Enum(it) => (&it.attrs, &it.vis, &it.ident),
        Item::Union(it) => (&it.attrs, &it.vis, &it.ident),
        Item::Type(it) => (&it.attrs, &it.vis, &it.ident),
        Item::Trait(it) => (&it.attrs, &it.vis, &it.ident),
        _ => return None,
    })
}

impl Linker {
    fn declare_module(
        &mut self,
        parent: Option<usize>,
        items: Vec<Item>,
        is_marked: bool,
    ) -> usize {
        let module = self.scopes.open(ScopeKind::Host(self.module_count), parent);
        self.module_count += 1;
        items.into_iter().for_each(|item| self.declare(module, item, is_marked));
        module
    }

    fn declare(&mut self, scope: usize, item: Item, in_marked: bool) {
        match item {
            Item::Use(import) => drop(self.scopes.declare_use(scope, &import)),
            Item::Mod(syn::ItemMod { attrs, vis, ident, content: Some((_, items)), .. }) => {
                let module = self.declare_module(Some(scope), items, in_marked || has_mark(&attrs));
                self.scopes.declare(scope, Some(&ident), &vis, Meaning::Module(module));
            }
            Item::Fn(function) if signature::options_of(&function).is_some() => {
                self.declare_kernel(scope, function);
            }
            Item::Impl(_) if in_marked => self.add(scope, item, Vec::new()),
            _ => self.declare_named(scope, item, in_marked),
        }
    }

    fn declare_named(&mut self, scope: usize, item: Item, in_marked: bool) {
        let Some((attributes, visibility, name)) = header(&item) else { return };
        let namespaces = program::namespaces(&item);
        if in_marked || has_mark(attributes) {
            let index = self.program.items.len();
            self.scopes.declare(scope, Some(name), visibility, Meaning::Item(index, namespaces));
            if let Item::Enum(it) = &item {
                self.scopes
                    .declare_variants(index, it.variants.iter().map(|it| spelling(&it.ident)));
            }
            return self.add(scope, item, Vec::new());
        }
        for &namespace in namespaces {
            self.scopes.declare(scope, Some(name), visibility, Meaning::HostOnly(namespace));
        }
        if let Item::Fn(_) = item {
            self.unwalked.push_back(Unwalked { syntax: item, scope, id: None, instances: vec![] });
        }
    }

    fn declare_kernel(&mut self, scope: usize, mut function: ItemFn) {
        let meaning = Meaning::HostOnly(Namespace::Value);
        self.scopes.declare(scope, Some(&function.sig.ident), &function.vis, meaning);
        if let Some(receiver) = function.sig.receiver() {
            self.errors.at(receiver, "`#[kernel]` marks a free function");
        }
        let tokens = signature::options_of(&function).unwrap_or_default();
        let Options { workgroup, instances, stored_passes, .. } =
            Options::read(tokens, &mut self.errors);
        signature::attach_workgroup(&mut function, &workgroup);
        signature::attach_grad(&mut function, stored_passes);
        self.add(scope, Item::Fn(function), instances);
    }

    fn add(&mut self, scope: usize, syntax: Item, instances: Vec<Arguments>) {
        let id = Some(ItemId(self.program.items.len() as u32));
        // Others may ask what kind of item it is before it has been walked.
        let item = program::Item {
            syntax: syntax.clone(),
            scope: self.program.scope_named(&scope_name(scope)),
        };
        self.program.items.push(item);
        self.unwalked.push_back(Unwalked { syntax, scope, id, instances });
    }

    /// Of the function that has just been walked. There are none unless it is a kernel.
    fn requests(
        &mut self,
        id: ItemId,
        function: &mut ItemFn,
        mut instances: Vec<Arguments>,
    ) -> Vec<NamedRequest> {
        let Some(workgroup) = signature::take_workgroup(function) else { return Vec::new() };
        let stored_passes = signature::take_grad(function);
        let params = signature::take_params(function, &mut self.errors);
        let generics = function.sig.generics.params.iter();
        let expected = generics.filter(|it| !matches!(it, GenericParam::Lifetime(_))).count();
        if expected == 0 && instances.is_empty() {
            instances.push(Arguments::new());
        }
        let mut requests = Vec::new();
        for mut arguments in instances {
            let mut name = spelling(&function.sig.ident);
            if arguments.len() != expected {
                self.errors
                    .at(&arguments, &format!("`{name}` takes {expected} generic argument(s)"));
            }
            if !arguments.is_empty() {
                name += &format!("<{}>", arguments.to_token_stream()).replace(' ', "");
            }
            arguments.iter_mut().for_each(|it| Walker::new(self).visit_generic_argument_mut(it));
            let request = Request {
                function: id,
                roles: params.iter().map(|param| param.role).collect(),
                shared_lens: params.iter().map(|param| param.shared_len.clone()).collect(),
                workgroup: workgroup.clone(),
                stored_passes,
                arguments: arguments.into_iter().collect(),
                arguments_scope: self.program.items[id.0 as usize].scope,
                debug_assertions: self.debug_assertions,
                checks_shader: true,
                validates: true,
                span: function.sig.ident.span(),
            };
            requests.push(NamedRequest { name, request });
        }
        requests
    }

    fn scope(&self) -> usize {
        *self.within.last().expect("an item is being walked")
    }
}

impl Listener for Linker {
    fn path(&mut self, route: &Route, namespace: Namespace) {
        let Some(resolved) = self.scopes.resolve(self.scope(), route, namespace) else { return };
        let written = route.prefix(resolved.len).text();
        let is_whole = resolved.len == route.segments.len();
        let namespace = if is_whole { namespace } else { Namespace::Type };
        let resolution = match resolved.target {
            Target::Item(item, variant) => {
                Resolution::Item(ItemId(item as u32), variant.iter().map(spelling).collect())
            }
            // `use std::f32` leaves the type of that name in scope.
            Target::Outside(it) if it.route.is_in_std() && builtins::is_primitive(&written) => {
                return;
            }
            Target::Outside(it) => {
                Resolution::Unmarked(it.route.text().split("::").map(str::to_owned).collect())
            }
            // As one segment, so that the front end cannot take it for the built-in that it hides.
            Target::HostOnly if Builtin::named(&written, namespace).is_some() => {
                Resolution::Unmarked(vec![format!("self::{written}")])
            }
            Target::HostOnly | Target::Module(_) => return,
        };
        let scope = self.program.scope_named(&scope_name(self.scope()));
        self.program.define(scope, namespace, written, resolution);
    }

    fn is_binding(&mut self, name: &Ident) -> bool {
        let route = Route::name(name);
        let resolved = self.scopes.resolve(self.scope(), &route, Namespace::Value);
        let Some(Target::Item(item, variant)) = resolved.map(|it| it.target) else { return true };
        let compares =
            !variant.is_empty() || matches!(self.program.items[item].syntax, Item::Const(_));
        if compares {
            self.path(&route, Namespace::Value);
        }
        !compares
    }

    fn enter_block(&mut self, items: Vec<Item>) -> syn::Stmt {
        let block = self.scopes.open(ScopeKind::Block, Some(self.scope()));
        self.within.push(block);
        items.into_iter().for_each(|item| self.declare(block, item, self.is_marked));
        block_marker(&Ident::new(&scope_name(block), Span::call_site()))
    }

    fn leave_block(&mut self) {
        self.within.pop();
    }

    fn declares(&mut self, name: &Ident, namespace: Namespace, blocks: usize) -> bool {
        let (found, _) = self.scopes.find_in_blocks(self.scope(), blocks, name, namespace);
        found.is_some_and(|it| namespace == Namespace::Type || !matches!(it, Target::Outside(_)))
    }

    fn method(&mut self, _: &Ident) {}

    fn cfg_holds(&self, predicate: &TokenStream) -> bool {
        cfg::holds(predicate, self.debug_assertions)
    }
}
