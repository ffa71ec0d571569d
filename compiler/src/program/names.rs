//! Finds the free names of an item: every path that is no local, generic parameter or `Self`.
//!
//! On the way it leaves the item ready to travel: without docs, `cfg!` or nested items.

use super::Namespace;
use super::captures::captures;
use super::literal_macros::{self, Outcome};
use super::locals::Locals;
use super::macros::REFUSAL;
use super::route::{Route, is_capitalised, is_from_std};
use super::signature::WORKGROUP_ATTRIBUTE;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Pat, Stmt, Token};

/// Is told what the walk finds.
pub trait Listener {
    fn path(&mut self, route: &Route, namespace: Namespace);
    /// A lowercase name in a pattern that may fail. Says whether it is a binding.
    fn is_binding(&mut self, name: &Ident) -> bool;
    /// Takes the items of a block, and gives the statement that stands for them.
    fn enter_block(&mut self, items: Vec<syn::Item>) -> Stmt;
    fn leave_block(&mut self);
    /// Whether one of the innermost `blocks` declares the name, and so hides a variable or a
    /// parameter from further out.
    fn declares(&mut self, name: &Ident, namespace: Namespace, blocks: usize) -> bool;
    fn method(&mut self, name: &Ident);
    /// The name of one of std's macros is called. Says whether it may still be std's.
    fn is_std_macro(&mut self, _: &Ident) -> bool {
        true
    }
    /// The same for a path that starts with `std` or `core`.
    fn leads_to_std(&mut self, _: &Route) -> bool {
        true
    }
    fn cfg_holds(&self, predicate: &TokenStream) -> bool;
}

pub struct Walker<'a> {
    listener: &'a mut dyn Listener,
    locals: Locals,
    /// For each enclosing block that has items, the mark of the locals from before it.
    blocks: Vec<usize>,
    /// The pattern that is being walked may fail to match.
    refutable: bool,
}

impl<'a> Walker<'a> {
    pub fn new(listener: &'a mut dyn Listener) -> Self {
        Self { listener, locals: Locals::default(), blocks: Vec::new(), refutable: false }
    }

    /// Forgets afterwards what `walk` binds.
    fn scoped(&mut self, walk: impl FnOnce(&mut Self)) {
        let mark = self.locals.mark();
        walk(self);
        self.locals.forget_since(mark);
    }

    fn pattern(&mut self, pattern: &mut Pat, refutable: bool) {
        let outer = std::mem::replace(&mut self.refutable, refutable);
        self.visit_pat_mut(pattern);
        self.refutable = outer;
    }

    /// Whether the name is a variable or a generic parameter that no item of a block hides.
    fn is_local(&mut self, name: &Ident, namespace: Namespace) -> bool {
        if self.blocks.is_empty() {
            return self.locals.has(name, namespace);
        }
        self.locals.mark_of(name, namespace).is_some_and(|bound| {
            let since = self.blocks.iter().filter(|&&mark| mark > bound).count();
            since == 0 || !self.listener.declares(name, namespace, since)
        })
    }

    fn route(&mut self, route: &Route, namespace: Namespace) {
        let Some(first) = route.segments.first() else { return };
        let is_local = match route.bare() {
            Some(name) => name == "self" || self.is_local(name, namespace),
            None => !route.absolute && self.is_local(first, Namespace::Type),
        };
        if !is_local && first != "Self" {
            self.listener.path(route, namespace);
        }
    }

    fn path(&mut self, qself: Option<&mut syn::QSelf>, path: &mut syn::Path, namespace: Namespace) {
        match qself {
            Some(qself) => {
                self.visit_type_mut(&mut qself.ty);
                self.route(&Route::of(path, qself.position), Namespace::Type);
            }
            None => self.route(&Route::of(path, usize::MAX), namespace),
        }
        self.visit_path_mut(path);
    }

    /// Whether a path that ends in the name of one of std's macros may lead to that.
    fn is_std_macro(&mut self, path: &syn::Path) -> bool {
        let route = Route::of(path, usize::MAX);
        match &route.segments[..] {
            [name] => self.listener.is_std_macro(name),
            [root, ..] if root == "std" || root == "core" => {
                route.absolute || self.listener.leads_to_std(&route)
            }
            _ => false,
        }
    }

    fn cfg(&mut self, invocation: &syn::Macro) -> Option<Expr> {
        let name = &invocation.path.segments.last()?.ident;
        let is_cfg = name == "cfg" && self.is_std_macro(&invocation.path);
        let holds = is_cfg.then(|| self.listener.cfg_holds(&invocation.tokens))?;
        let lit = syn::Lit::Bool(syn::LitBool::new(holds, name.span()));
        Some(Expr::Lit(syn::ExprLit { attrs: Vec::new(), lit }))
    }

    /// What the call gives, if it is one of std's that give a literal.
    fn literal(&mut self, invocation: &syn::Macro, is_message: bool) -> Option<Expr> {
        self.cfg(invocation).or_else(|| {
            let is_std = &mut |path: &syn::Path| self.is_std_macro(path);
            let Outcome { literal, is_exact } = literal_macros::evaluate(invocation, is_std)?;
            let literal = Expr::Lit(syn::ExprLit { attrs: Vec::new(), lit: literal });
            (is_exact || is_message).then_some(literal)
        })
    }

    /// Walks the arguments of a macro whose format string, if it has one, is at `format_at`.
    fn format_arguments(&mut self, tokens: TokenStream, format_at: usize) -> Option<TokenStream> {
        let mut arguments = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(tokens).ok()?;
        let mut named = Vec::new();
        for (at, argument) in arguments.iter_mut().enumerate() {
            match argument {
                Expr::Assign(assign) if at > format_at => {
                    named.push(assign.left.to_token_stream().to_string());
                    self.visit_expr_mut(&mut assign.right);
                }
                Expr::Macro(it)
                    if at >= format_at
                        && let Some(text) = self.literal(&it.mac, true) =>
                {
                    *argument = text;
                }
                _ => self.visit_expr_mut(argument),
            }
        }
        if let Some(Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(format), .. })) =
            arguments.iter().nth(format_at).cloned()
        {
            for mut name in captures(&format.value()) {
                if !named.contains(&name.to_string()) {
                    named.push(name.to_string());
                    name.set_span(format.span());
                    self.route(&Route::name(&name), Namespace::Value);
                    let renamed = self.locals.renamed(&name);
                    arguments.extend(renamed.map::<Expr, _>(|it| syn::parse_quote!(#name = #it)));
                }
            }
        }
        Some(arguments.into_token_stream())
    }

    fn matches_arguments(&mut self, input: ParseStream) -> syn::Result<TokenStream> {
        let mut value: Expr = input.parse()?;
        let comma: Token![,] = input.parse()?;
        let mut pattern = Pat::parse_multi_with_leading_vert(input)?;
        let if_token: Option<Token![if]> = input.parse()?;
        let mut guard: Option<Expr> = if_token.map(|_| input.parse()).transpose()?;
        input.parse::<Option<Token![,]>>()?;
        self.visit_expr_mut(&mut value);
        self.scoped(|this| {
            this.pattern(&mut pattern, true);
            if let Some(guard) = &mut guard {
                this.visit_expr_mut(guard);
            }
        });
        Ok(quote!(#value #comma #pattern #if_token #guard))
    }
}

impl VisitMut for Walker<'_> {
    fn visit_attributes_mut(&mut self, attributes: &mut Vec<syn::Attribute>) {
        attributes.retain(|attribute| !attribute.path().is_ident("doc"));
    }

    fn visit_item_fn_mut(&mut self, function: &mut syn::ItemFn) {
        self.visit_attributes_mut(&mut function.attrs);
        self.visit_signature_mut(&mut function.sig);
        for attribute in &mut function.attrs {
            if let syn::Meta::List(list) = &mut attribute.meta
                && list.path.is_ident(WORKGROUP_ATTRIBUTE)
                && let Some(tokens) = self.format_arguments(list.tokens.clone(), usize::MAX)
            {
                list.tokens = tokens;
            }
        }
        self.visit_block_mut(&mut function.block);
    }

    fn visit_item_impl_mut(&mut self, block: &mut syn::ItemImpl) {
        visit_mut::visit_item_impl_mut(self, block);
        if let Some((path, _)) = &block.trait_ {
            self.route(&Route::of(path, usize::MAX), Namespace::Type);
        }
    }

    fn visit_impl_item_mut(&mut self, item: &mut syn::ImplItem) {
        self.scoped(|this| visit_mut::visit_impl_item_mut(this, item));
    }

    fn visit_trait_item_mut(&mut self, item: &mut syn::TraitItem) {
        self.scoped(|this| visit_mut::visit_trait_item_mut(this, item));
    }

    fn visit_generics_mut(&mut self, generics: &mut syn::Generics) {
        generics
            .type_params()
            .for_each(|param| self.locals.bind_parameter(&param.ident, Namespace::Type));
        generics
            .const_params()
            .for_each(|param| self.locals.bind_parameter(&param.ident, Namespace::Value));
        visit_mut::visit_generics_mut(self, generics);
    }

    fn visit_generic_argument_mut(&mut self, argument: &mut syn::GenericArgument) {
        match &*argument {
            // A lone name may be a constant as well as a type.
            syn::GenericArgument::Type(syn::Type::Path(syn::TypePath {
                qself: None,
                path,
                ..
            })) if let Some(name) = path.get_ident() => {
                let is_parameter = self.is_local(name, Namespace::Type)
                    || (is_capitalised(name) && self.is_local(name, Namespace::Value));
                if is_parameter {
                    return;
                } else if is_capitalised(name) {
                    self.route(&Route::name(name), Namespace::Value);
                }
            }
            _ => {}
        }
        visit_mut::visit_generic_argument_mut(self, argument);
    }

    fn visit_type_path_mut(&mut self, ty: &mut syn::TypePath) {
        self.path(ty.qself.as_mut(), &mut ty.path, Namespace::Type);
    }

    fn visit_trait_bound_mut(&mut self, bound: &mut syn::TraitBound) {
        self.path(None, &mut bound.path, Namespace::Type);
    }

    fn visit_expr_path_mut(&mut self, expr: &mut syn::ExprPath) {
        if let (None, Some(name)) = (&expr.qself, expr.path.get_ident())
            && self.locals.has(name, Namespace::Value)
            && !self.is_local(name, Namespace::Value)
        {
            expr.path.segments[0].arguments =
                syn::PathArguments::AngleBracketed(syn::parse_quote!(::<>));
        }
        // No variable has generic arguments, so this is an item even if one has its name.
        if let (None, Some(only)) = (&expr.qself, expr.path.segments.first())
            && expr.path.segments.len() == 1
            && !only.arguments.is_none()
            && self.locals.has(&only.ident, Namespace::Value)
        {
            self.listener.path(&Route::of(&expr.path, 1), Namespace::Value);
        }
        self.path(expr.qself.as_mut(), &mut expr.path, Namespace::Value);
        if let Some(renamed) = expr.path.get_ident().and_then(|name| self.locals.renamed(name)) {
            expr.path = renamed.into();
        }
    }

    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        let is_item = |stmt: &mut Stmt| matches!(stmt, Stmt::Item(_));
        let items: Vec<_> = (block.stmts.extract_if(.., is_item))
            .filter_map(|stmt| if let Stmt::Item(item) = stmt { Some(item) } else { None })
            .collect();
        let marker = (!items.is_empty()).then(|| self.listener.enter_block(items));
        self.blocks.extend(marker.is_some().then(|| self.locals.mark()));
        self.scoped(|this| visit_mut::visit_block_mut(this, block));
        if let Some(marker) = marker {
            self.blocks.pop();
            self.listener.leave_block();
            block.stmts.insert(0, marker);
        }
    }

    fn visit_stmt_mut(&mut self, stmt: &mut Stmt) {
        match stmt {
            Stmt::Local(local) => {
                if let Some(init) = &mut local.init {
                    self.visit_local_init_mut(init);
                }
                let refutable = local.init.as_ref().is_some_and(|init| init.diverge.is_some());
                self.pattern(&mut local.pat, refutable);
            }
            Stmt::Macro(it) if let Some(value) = self.literal(&it.mac, false) => {
                *stmt = Stmt::Expr(value, it.semi_token);
            }
            _ => visit_mut::visit_stmt_mut(self, stmt),
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Macro(it) if let Some(value) = self.literal(&it.mac, false) => *expr = value,
            Expr::Let(it) => {
                self.visit_expr_mut(&mut it.expr);
                self.pattern(&mut it.pat, true);
            }
            Expr::If(it) => {
                self.scoped(|this| {
                    this.visit_expr_mut(&mut it.cond);
                    this.visit_block_mut(&mut it.then_branch);
                });
                if let Some((_, other)) = &mut it.else_branch {
                    self.visit_expr_mut(other);
                }
            }
            Expr::While(it) => self.scoped(|this| this.visit_expr_while_mut(it)),
            Expr::ForLoop(it) => self.scoped(|this| {
                this.visit_expr_mut(&mut it.expr);
                this.pattern(&mut it.pat, false);
                this.visit_block_mut(&mut it.body);
            }),
            Expr::Closure(it) => self.scoped(|this| {
                it.inputs.iter_mut().for_each(|input| this.pattern(input, false));
                this.visit_return_type_mut(&mut it.output);
                this.visit_expr_mut(&mut it.body);
            }),
            Expr::Struct(it) => {
                self.path(it.qself.as_mut(), &mut it.path, Namespace::Type);
                for field in &mut it.fields {
                    // The variable may be renamed.
                    field.colon_token.get_or_insert_default();
                    self.visit_expr_mut(&mut field.expr);
                }
                if let Some(rest) = &mut it.rest {
                    self.visit_expr_mut(rest);
                }
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_expr_method_call_mut(&mut self, call: &mut syn::ExprMethodCall) {
        self.listener.method(&call.method);
        visit_mut::visit_expr_method_call_mut(self, call);
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        self.scoped(|this| {
            this.pattern(&mut arm.pat, true);
            this.visit_expr_mut(&mut arm.body);
        });
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        match pattern {
            Pat::Ident(it) => {
                let is_plain =
                    it.by_ref.is_none() && it.mutability.is_none() && it.subpat.is_none();
                let may_be_constant = self.refutable && is_plain;
                if may_be_constant && is_capitalised(&it.ident) {
                    self.route(&Route::name(&it.ident), Namespace::Value);
                } else if !may_be_constant || self.listener.is_binding(&it.ident) {
                    self.locals.bind_variable(&mut it.ident);
                }
                if let Some((_, inner)) = &mut it.subpat {
                    self.visit_pat_mut(inner);
                }
            }
            Pat::Struct(it) => {
                self.path(it.qself.as_mut(), &mut it.path, Namespace::Type);
                for field in &mut it.fields {
                    field.colon_token.get_or_insert_default();
                    self.visit_pat_mut(&mut field.pat);
                }
            }
            Pat::TupleStruct(it) => {
                self.path(it.qself.as_mut(), &mut it.path, Namespace::Value);
                it.elems.iter_mut().for_each(|element| self.visit_pat_mut(element));
            }
            _ => visit_mut::visit_pat_mut(self, pattern),
        }
    }

    /// A macro that kernels cannot use loses its arguments, whose `$` could not travel.
    fn visit_macro_mut(&mut self, invocation: &mut syn::Macro) {
        let name = invocation.path.segments.last().map(|last| last.ident.to_string());
        if name.as_deref() == Some(REFUSAL) {
            return;
        }
        let tokens = std::mem::take(&mut invocation.tokens);
        let walked = match name.as_deref().unwrap_or_default().trim_start_matches("debug_") {
            "panic" | "unreachable" | "todo" | "unimplemented" | "print" | "println" | "eprint"
            | "eprintln" => self.format_arguments(tokens, 0),
            "assert" => self.format_arguments(tokens, 1),
            "assert_eq" | "assert_ne" => self.format_arguments(tokens, 2),
            "dbg" => self.format_arguments(tokens, usize::MAX),
            "matches" => (|input: ParseStream| self.matches_arguments(input)).parse2(tokens).ok(),
            _ => None,
        };
        if let Some(syn::PathSegment { ident: name, .. }) = invocation.path.segments.last()
            && walked.is_some()
            && is_from_std(&invocation.path)
            && !self.is_std_macro(&invocation.path)
        {
            invocation.path = syn::parse_quote!(self::#name);
        }
        invocation.tokens = walked.unwrap_or_default();
    }
}
