//! Converts patterns. A name that the cases of an or-pattern share is one variable.

use super::exprs::{last_span, literal};
use super::{Converter, member_name, name_of};
use crate::front::ast::*;
use crate::program::Namespace;
use syn::spanned::Spanned;

impl Converter<'_> {
    /// Declares the pattern's variables.
    pub(super) fn pattern(&mut self, pattern: &syn::Pat) -> Pat {
        self.subpattern(pattern, self.body.visible.len())
    }

    /// The whole pattern's variables are visible from index `first` on.
    fn subpattern(&mut self, pattern: &syn::Pat, first: usize) -> Pat {
        let sequence = |this: &mut Self, parts: &syn::punctuated::Punctuated<syn::Pat, _>| {
            this.sequence(parts, is_rest, |this, part| this.subpattern(part, first))
        };
        let (span, kind) = match pattern {
            syn::Pat::Paren(inner) => return self.subpattern(&inner.pat, first),
            syn::Pat::Wild(_) | syn::Pat::Rest(_) => (pattern.span(), PatKind::Wild),
            syn::Pat::Ident(it) => (it.ident.span(), self.binding(it, first)),
            syn::Pat::Lit(syn::ExprLit { lit: syn::Lit::ByteStr(text), .. }) => {
                let bytes = text.value().into_iter().map(|it| syn::LitByte::new(it, text.span()));
                return self
                    .subpattern(&syn::parse_quote_spanned!(text.span()=> [#(#bytes),*]), first);
            }
            syn::Pat::Lit(it) => (
                it.lit.span(),
                PatKind::Value(self.boxed(self.span(it.lit.span()), literal(&it.lit))),
            ),
            syn::Pat::Path(it) => {
                (last_span(&it.path), self.constant_pattern(it.qself.as_ref(), &it.path))
            }
            syn::Pat::Range(it) => {
                let [start, end] =
                    [&it.start, &it.end].map(|end| end.as_ref().map(|end| self.child(end)));
                let inclusive = matches!(it.limits, syn::RangeLimits::Closed(_));
                (it.limits.span(), PatKind::Range { start, end, inclusive })
            }
            syn::Pat::Reference(it) => {
                (it.and_token.span, PatKind::Ref(Box::new(self.subpattern(&it.pat, first))))
            }
            syn::Pat::Or(it) => (
                pattern.span(),
                PatKind::Or(it.cases.iter().map(|it| self.subpattern(it, first)).collect()),
            ),
            syn::Pat::Tuple(it) => {
                (it.paren_token.span.join(), PatKind::Tuple(sequence(self, &it.elems)))
            }
            syn::Pat::Slice(it) => {
                (it.bracket_token.span.join(), PatKind::Slice(sequence(self, &it.elems)))
            }
            syn::Pat::TupleStruct(it) => {
                let path = self.path(it.qself.as_ref(), &it.path, Namespace::Value);
                (last_span(&it.path), PatKind::Positional(path, sequence(self, &it.elems)))
            }
            syn::Pat::Struct(it) => {
                let path = self.path(it.qself.as_ref(), &it.path, Namespace::Type);
                let fields = it
                    .fields
                    .iter()
                    .map(|it| (member_name(&it.member), self.subpattern(&it.pat, first)));
                (last_span(&it.path), PatKind::Struct(path, fields.collect()))
            }
            syn::Pat::Macro(it) => {
                (last_span(&it.mac.path), PatKind::Refused(self.refusal(&it.mac)))
            }
            _ => (
                pattern.span(),
                PatKind::Refused("a kernel cannot see through this pattern; write it out".into()),
            ),
        };
        self.make_pattern(self.span(span), kind)
    }

    fn constant_pattern(&mut self, qself: Option<&syn::QSelf>, path: &syn::Path) -> PatKind {
        let kind = ExprKind::Path(self.path(qself, path, Namespace::Value));
        PatKind::Value(self.boxed(self.span(last_span(path)), kind))
    }

    fn binding(&mut self, binding: &syn::PatIdent, first: usize) -> PatKind {
        let (name, span) = (name_of(&binding.ident), binding.ident.span());
        let is_bare =
            binding.by_ref.is_none() && binding.mutability.is_none() && binding.subpat.is_none();
        if is_bare && self.names_constant(&name) {
            return self.constant_pattern(None, &binding.ident.clone().into());
        }
        let hygiene = self.hygiene(span);
        let earlier = self.body.visible[first..]
            .iter()
            .find(|it| self.body.variables[it.variable].name == name && it.hygiene == hygiene);
        let by_ref = binding.by_ref.map(|_| binding.mutability.is_some());
        let variable = match earlier {
            Some(earlier) => earlier.variable,
            None => self.declare(name, span, by_ref.is_none() && binding.mutability.is_some()),
        };
        let and = binding.subpat.as_ref().map(|(_, it)| Box::new(self.subpattern(it, first)));
        PatKind::Bind { variable, by_ref, and }
    }

    pub(super) fn sequence<T>(
        &mut self,
        parts: &syn::punctuated::Punctuated<T, syn::Token![,]>,
        is_rest: impl Fn(&T) -> bool,
        mut convert: impl FnMut(&mut Self, &T) -> Pat,
    ) -> Sequence {
        let mut sequence = Sequence { before: Vec::new(), rest: None, after: Vec::new() };
        for part in parts {
            let pattern = convert(self, part);
            match sequence.rest {
                Some(_) => sequence.after.push(pattern),
                None if is_rest(part) => sequence.rest = Some(Box::new(pattern)),
                None => sequence.before.push(pattern),
            }
        }
        sequence
    }
}

fn is_rest(pattern: &syn::Pat) -> bool {
    match pattern {
        syn::Pat::Ident(it) => it.subpat.as_ref().is_some_and(|(_, it)| is_rest(it)),
        _ => matches!(pattern, syn::Pat::Rest(_)),
    }
}
