//! The walk that expands calls in expressions, statements, patterns and types.
//!
//! It visits each name once, in the order of Rust's scopes, and leaves none with a mark.

use super::hygiene::Space;
use super::items::under_conditions;
use super::print::{self, unmark};
use super::token::{Form, Token};
use super::{Expander, Failure};
use crate::program::captures::captures;
use crate::program::route::{is_capitalised, spelling};
use crate::program::signature::WORKGROUP_ATTRIBUTE;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Item, Pat, Stmt};

/// Expressions, patterns and types within each other, through all the calls that one leads to.
const MAX_NESTING: usize = 640;

impl Expander<'_> {
    /// Spares the stack: each call's output is bounded, but not the sum of them.
    fn nested(&mut self, walk: impl FnOnce(&mut Self)) {
        let step = usize::from(self.depth > 0);
        if self.nesting > MAX_NESTING {
            self.failure.get_or_insert(Failure::TooNested);
        } else if self.failure.is_none() {
            self.nesting += step;
            walk(self);
            self.nesting -= step;
        }
    }

    fn whole_pattern(&mut self, pattern: &mut Pat, may_fail: bool) {
        let outer = self.pattern.replace((self.hygiene.position(), may_fail));
        self.visit_pat_mut(pattern);
        self.pattern = outer;
    }

    fn may_be_constant(&self, pattern: &syn::PatIdent) -> bool {
        let mut name = pattern.ident.clone();
        unmark(&mut name);
        let is_plain =
            pattern.by_ref.is_none() && pattern.mutability.is_none() && pattern.subpat.is_none();
        is_plain && (is_capitalised(&name) || self.constants.contains(&spelling(&name)))
    }

    fn statements(&mut self, statements: &mut Vec<Stmt>) {
        let count = statements.len();
        for (at, mut statement) in std::mem::take(statements).into_iter().enumerate() {
            let made = match &mut statement {
                Stmt::Macro(it) => self.statement_call(&it.attrs, &mut it.mac, it.semi_token),
                Stmt::Expr(Expr::Macro(it), semicolon) => {
                    self.statement_call(&it.attrs, &mut it.mac, *semicolon)
                }
                // A stray semicolon.
                Stmt::Expr(Expr::Verbatim(tokens), _) if tokens.is_empty() => {
                    end_with_semicolon(statements);
                    continue;
                }
                _ => {
                    self.visit_stmt_mut(&mut statement);
                    None
                }
            };
            let Some(mut made) = made else {
                statements.push(statement);
                continue;
            };
            // The last expression of a call need not be the last of the block.
            if at + 1 < count {
                end_with_semicolon(&mut made);
            }
            statements.append(&mut made);
        }
    }

    fn statement_call(
        &mut self,
        attributes: &[syn::Attribute],
        call: &mut syn::Macro,
        semicolon: Option<syn::Token![;]>,
    ) -> Option<Vec<Stmt>> {
        let is_value =
            semicolon.is_none() && !matches!(call.delimiter, syn::MacroDelimiter::Brace(_));
        let parser = |tokens: ParseStream| {
            let ahead = tokens.fork();
            match is_value && ahead.parse::<Expr>().is_ok() && ahead.is_empty() {
                true => Ok(vec![Stmt::Expr(tokens.parse()?, None)]),
                false => syn::Block::parse_within(tokens),
            }
        };
        let mut made = self.call(call, parser, |this, made| {
            this.declare_made(items_among(made));
            this.nested(|this| this.statements(made));
        })?;
        if semicolon.is_some() {
            end_with_semicolon(&mut made);
        }
        Some(under_conditions(attributes, made, syn::Block::parse_within))
    }

    fn labelled(&mut self, label: &mut Option<syn::Label>, walk: impl FnOnce(&mut Self)) {
        self.scoped(|this| {
            if let Some(label) = label {
                this.hygiene.bind(&mut label.name.ident, Space::Label, usize::MAX, false);
            }
            walk(this);
        });
    }

    fn jump(&self, label: &mut Option<syn::Lifetime>) {
        if let Some(syn::Lifetime { ident, .. }) = label {
            let mark = unmark(ident);
            self.hygiene.resolve(ident, mark, Space::Label);
        }
    }

    fn variable(&self, path: &mut syn::Path) {
        let segment = &mut path.segments[0];
        let mark = unmark(&mut segment.ident);
        if self.hygiene.resolve(&mut segment.ident, mark, Space::Variable) {
            // It is an item. The span tells rustc so, and the empty list tells our later stages.
            segment.ident.set_span(Span::mixed_site().located_at(segment.ident.span()));
            segment.arguments = syn::PathArguments::AngleBracketed(syn::parse_quote!(::<>));
        }
    }

    fn expression(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Macro(it) => {
                let parser = |input: ParseStream| {
                    let value =
                        if input.is_empty() { syn::parse_quote!(()) } else { input.parse()? };
                    input.parse::<Option<syn::Token![;]>>().map(|_| value)
                };
                let walk = |this: &mut Self, made: &mut Box<Expr>| this.visit_expr_mut(made);
                if let Some(made) = self.call(&mut it.mac, parser, walk) {
                    *expr = sealed(std::mem::take(&mut it.attrs), made);
                }
            }
            Expr::Path(it) if it.qself.is_none() && it.path.get_ident().is_some() => {
                self.variable(&mut it.path);
            }
            Expr::Let(it) => {
                self.visit_expr_mut(&mut it.expr);
                self.whole_pattern(&mut it.pat, true);
            }
            Expr::If(it) => {
                self.scoped(|this| {
                    this.visit_expr_mut(&mut it.cond);
                    this.visit_block_mut(&mut it.then_branch);
                });
                it.else_branch.iter_mut().for_each(|(_, other)| self.visit_expr_mut(other));
            }
            Expr::Block(it) => {
                self.labelled(&mut it.label, |this| this.visit_block_mut(&mut it.block));
            }
            Expr::Loop(it) => {
                self.labelled(&mut it.label, |this| this.visit_block_mut(&mut it.body))
            }
            Expr::While(it) => self.labelled(&mut it.label, |this| {
                this.visit_expr_mut(&mut it.cond);
                this.visit_block_mut(&mut it.body);
            }),
            Expr::ForLoop(it) => {
                self.visit_expr_mut(&mut it.expr);
                // A plain range makes the cheapest loop.
                if let Expr::Paren(inner) = &*it.expr
                    && let Expr::Range(_) = *inner.expr
                {
                    it.expr = inner.expr.clone();
                }
                self.labelled(&mut it.label, |this| {
                    this.whole_pattern(&mut it.pat, false);
                    this.visit_block_mut(&mut it.body);
                });
            }
            Expr::Break(it) => {
                self.jump(&mut it.label);
                it.expr.iter_mut().for_each(|value| self.visit_expr_mut(value));
            }
            Expr::Continue(it) => self.jump(&mut it.label),
            Expr::Closure(it) => self.scoped(|this| {
                it.inputs.iter_mut().for_each(|input| this.whole_pattern(input, false));
                this.visit_return_type_mut(&mut it.output);
                this.visit_expr_mut(&mut it.body);
            }),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    /// Walks the arguments of a macro that is not ours to expand.
    pub(super) fn foreign_call(&mut self, call: &mut syn::Macro) {
        self.visit_path_mut(&mut call.path);
        let tokens = self.printer.arguments(call.tokens.clone());
        let name = call.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        let walked = match name.trim_start_matches("debug_") {
            "panic" | "unreachable" | "todo" | "unimplemented" | "print" | "println" | "eprint"
            | "eprintln" | "format" | "format_args" => self.argument_list(&tokens, 0),
            "assert" | "write" | "writeln" => self.argument_list(&tokens, 1),
            "assert_eq" | "assert_ne" => self.argument_list(&tokens, 2),
            "dbg" | "concat" => self.argument_list(&tokens, usize::MAX),
            "stringify" => Some(print::plain(&tokens)),
            "matches" => self.matches_arguments(&tokens),
            _ => None,
        };
        call.tokens = walked.unwrap_or_else(|| print::plain(&self.with_variables_renamed(&tokens)));
    }

    /// The arguments of a macro whose format string, if it has one, is at `format_at`.
    fn argument_list(&mut self, tokens: &[Token], format_at: usize) -> Option<TokenStream> {
        let parser = Punctuated::<Expr, syn::Token![,]>::parse_terminated;
        let mut arguments = parser.parse2(self.printer.marked(tokens)).ok()?;
        let mut named = Vec::new();
        for (at, argument) in arguments.iter_mut().enumerate() {
            match argument {
                Expr::Assign(it) if at > format_at => {
                    if let Expr::Path(name) = &mut *it.left {
                        self.visit_path_mut(&mut name.path);
                        named.extend(name.path.get_ident().cloned());
                    }
                    self.visit_expr_mut(&mut it.right);
                }
                _ => self.visit_expr_mut(argument),
            }
        }
        if let Some(Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(format), .. })) =
            arguments.iter().nth(format_at).cloned()
        {
            let mark = mark_of_literal(tokens, &format.token().to_string()).unwrap_or_default();
            for mut name in captures(&format.value()) {
                name.set_span(format.span());
                let mut variable = name.clone();
                self.hygiene.resolve(&mut variable, mark, Space::Variable);
                if variable != name && !named.contains(&name) {
                    arguments.push(syn::parse_quote!(#name = #variable));
                    named.push(name);
                }
            }
        }
        Some(arguments.into_token_stream())
    }

    fn matches_arguments(&mut self, tokens: &[Token]) -> Option<TokenStream> {
        let parser = |input: ParseStream| {
            let (value, _): (Expr, syn::Token![,]) = (input.parse()?, input.parse()?);
            let pattern = Pat::parse_multi_with_leading_vert(input)?;
            let guard = input.parse::<Option<syn::Token![if]>>()?.map(|_| input.parse::<Expr>());
            input.parse::<Option<syn::Token![,]>>()?;
            Ok((value, pattern, guard.transpose()?))
        };
        let (mut value, mut pattern, mut guard) =
            parser.parse2(self.printer.marked(tokens)).ok()?;
        self.visit_expr_mut(&mut value);
        self.scoped(|this| {
            this.whole_pattern(&mut pattern, true);
            guard.iter_mut().for_each(|guard| this.visit_expr_mut(guard));
        });
        let guard = guard.iter();
        Some(quote!(#value, #pattern #(if #guard)*))
    }

    /// For a macro whose grammar is unknown, and which only the host can run.
    fn with_variables_renamed(&self, tokens: &[Token]) -> Vec<Token> {
        let mut tokens = tokens.to_vec();
        let mut dots = 0;
        for token in &mut tokens {
            match &mut token.form {
                Form::Word(name, _) if dots != 1 => {
                    self.hygiene.resolve(name, token.mark, Space::Variable);
                }
                Form::Group(_, inside) | Form::Fragment(_, inside) => {
                    *inside = self.with_variables_renamed(inside).into();
                }
                _ => {}
            }
            dots = if token.is('.') { dots + 1 } else { 0 };
        }
        tokens
    }
}

fn mark_of_literal(tokens: &[Token], text: &str) -> Option<usize> {
    tokens.iter().find_map(|token| match &token.form {
        Form::Literal(literal) => (literal.to_string() == text).then_some(token.mark),
        Form::Fragment(_, inside) => mark_of_literal(inside, text),
        _ => None,
    })
}

fn items_among(statements: &mut [Stmt]) -> impl Iterator<Item = &mut Item> {
    statements.iter_mut().filter_map(|it| if let Stmt::Item(item) = it { Some(item) } else { None })
}

fn end_with_semicolon(statements: &mut [Stmt]) {
    if let Some(Stmt::Expr(_, semi_token) | Stmt::Macro(syn::StmtMacro { semi_token, .. })) =
        statements.last_mut()
    {
        semi_token.get_or_insert_default();
    }
}

/// Lints leave alone the brackets that a macro has written.
fn brackets() -> syn::token::Paren {
    syn::token::Paren(Span::mixed_site())
}

/// An expansion as one operand.
fn sealed(attrs: Vec<syn::Attribute>, expr: Box<Expr>) -> Expr {
    match *expr {
        Expr::Array(_)
        | Expr::Call(_)
        | Expr::Paren(_)
        | Expr::Path(_)
        | Expr::Tuple(_)
        | Expr::Lit(_)
        | Expr::Block(_)
            if attrs.is_empty() =>
        {
            *expr
        }
        _ => Expr::Paren(syn::ExprParen { attrs, paren_token: brackets(), expr }),
    }
}

impl VisitMut for Expander<'_> {
    fn visit_ident_mut(&mut self, name: &mut Ident) {
        unmark(name);
    }

    fn visit_attribute_mut(&mut self, attribute: &mut syn::Attribute) {
        if let syn::Meta::List(list) = &mut attribute.meta
            && list.path.is_ident(WORKGROUP_ATTRIBUTE)
            && let Some(sides) =
                self.argument_list(&self.printer.arguments(list.tokens.clone()), usize::MAX)
        {
            list.tokens = sides;
        }
    }

    fn visit_item_mut(&mut self, item: &mut Item) {
        match item {
            Item::Macro(it) => self.define(it),
            Item::Mod(module) => drop(self.inner_module(module)),
            // It may name a macro that a call has defined.
            Item::Use(import) => self.lookup.import(&import.tree, &import.vis, &self.hygiene),
            _ => self.scoped(|this| visit_mut::visit_item_mut(this, item)),
        }
    }

    fn visit_item_impl_mut(&mut self, block: &mut syn::ItemImpl) {
        let mut members = std::mem::take(&mut block.items);
        visit_mut::visit_item_impl_mut(self, block);
        self.members(
            &mut members,
            |it| {
                if let syn::ImplItem::Macro(it) = it {
                    Some((&it.attrs, &mut it.mac))
                } else {
                    None
                }
            },
            Self::visit_impl_item_mut,
        );
        block.items = members;
    }

    fn visit_item_trait_mut(&mut self, declared: &mut syn::ItemTrait) {
        let mut members = std::mem::take(&mut declared.items);
        visit_mut::visit_item_trait_mut(self, declared);
        self.members(
            &mut members,
            |it| {
                if let syn::TraitItem::Macro(it) = it {
                    Some((&it.attrs, &mut it.mac))
                } else {
                    None
                }
            },
            Self::visit_trait_item_mut,
        );
        declared.items = members;
    }

    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        let outer = self.lookup.scope;
        self.lookup.open_block();
        let has_path = |item: &&mut Item| matches!(item, Item::Use(_) | Item::Mod(_));
        if self.depth > 0 {
            self.declare_made(items_among(&mut block.stmts));
        } else if items_among(&mut block.stmts).any(|item| has_path(&item)) {
            self.declare(items_among(&mut block.stmts).map(|item| &*item));
        }
        self.scoped(|this| this.statements(&mut block.stmts));
        self.lookup.scope = outer;
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        local.init.iter_mut().for_each(|init| self.visit_local_init_mut(init));
        let may_fail = local.init.as_ref().is_some_and(|init| init.diverge.is_some());
        self.whole_pattern(&mut local.pat, may_fail);
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        self.scoped(|this| {
            this.whole_pattern(&mut arm.pat, true);
            this.visit_expr_mut(&mut arm.body);
        });
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let pattern = self.pattern.take();
        self.nested(|this| this.expression(expr));
        self.pattern = pattern;
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        visit_mut::visit_field_value_mut(self, field);
        if let (syn::Member::Named(name), Expr::Path(value)) = (&field.member, &field.expr)
            && !value.path.is_ident(name)
        {
            field.colon_token.get_or_insert_default();
        }
    }

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        visit_mut::visit_field_pat_mut(self, field);
        if let (syn::Member::Named(name), Pat::Ident(binding)) = (&field.member, &*field.pat)
            && *name != binding.ident
        {
            field.colon_token.get_or_insert_default();
        }
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        let (first, may_fail) = self.pattern.unwrap_or((usize::MAX, false));
        self.nested(|this| match pattern {
            Pat::Macro(it) => {
                let parser =
                    |input: ParseStream| Pat::parse_multi_with_leading_vert(input).map(Box::new);
                let walk = |this: &mut Self, made: &mut Box<Pat>| this.visit_pat_mut(made);
                match this.call(&mut it.mac, parser, walk) {
                    Some(pat) if matches!(*pat, Pat::Or(_) | Pat::Range(_)) => {
                        *pattern = Pat::Paren(syn::PatParen {
                            attrs: Vec::new(),
                            paren_token: brackets(),
                            pat,
                        });
                    }
                    Some(made) => *pattern = *made,
                    None => {}
                }
            }
            Pat::Ident(it) if !(may_fail && this.may_be_constant(it)) => {
                this.hygiene.bind(&mut it.ident, Space::Variable, first, this.depth > 0);
                it.subpat.iter_mut().for_each(|(_, inner)| this.visit_pat_mut(inner));
            }
            _ => visit_mut::visit_pat_mut(this, pattern),
        });
    }

    fn visit_type_mut(&mut self, ty: &mut syn::Type) {
        self.nested(|this| {
            let syn::Type::Macro(it) = ty else { return visit_mut::visit_type_mut(this, ty) };
            let parser = |input: ParseStream| input.parse();
            let walk = |this: &mut Self, made: &mut Box<syn::Type>| this.visit_type_mut(made);
            if let Some(made) = this.call(&mut it.mac, parser, walk) {
                *ty = *made;
            }
        });
    }
}
