//! Paths without generic arguments, as a `use` could name them.

use super::builtins;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};

#[derive(Clone, Default)]
pub struct Route {
    /// It starts with `::`.
    pub absolute: bool,
    pub segments: Vec<Ident>,
}

/// The name without `r#`.
pub fn spelling(ident: &Ident) -> String {
    let name = ident.to_string();
    name.strip_prefix("r#").map(str::to_owned).unwrap_or(name)
}

/// By Rust's conventions it names a type, a trait, a variant or a constant, and no module.
pub fn is_capitalised(ident: &Ident) -> bool {
    spelling(ident).trim_start_matches('_').starts_with(char::is_uppercase)
}

/// Makes a path that starts with `self` or `super` mean the same `depth` modules further in.
pub fn rebase(path: &mut syn::Path, depth: usize) {
    let first = Route::of(path, 1);
    if path.segments.len() > 1 && first.starts_with(&["self", "super"]) {
        let start = first.seen_from(depth).segments.into_iter().map(syn::PathSegment::from);
        path.segments =
            start.chain(std::mem::take(&mut path.segments).into_iter().skip(1)).collect();
    }
}

impl Route {
    pub fn of(path: &syn::Path, len: usize) -> Self {
        let segments = path.segments.iter().take(len).map(|s| s.ident.clone()).collect();
        Self { absolute: path.leading_colon.is_some(), segments }
    }

    pub fn name(ident: &Ident) -> Self {
        Self::default().join(ident)
    }

    pub fn keyword(keyword: &str) -> Self {
        Self::name(&Ident::new(keyword, Span::call_site()))
    }

    pub fn join(&self, segment: &Ident) -> Self {
        let mut joined = self.clone();
        joined.segments.push(segment.clone());
        joined
    }

    /// The first `len` segments.
    pub fn prefix(&self, len: usize) -> Self {
        Self { absolute: self.absolute, segments: self.segments[..len].to_vec() }
    }

    pub fn split_last(&self) -> Option<(&Ident, Self)> {
        Some((self.segments.last()?, self.prefix(self.segments.len() - 1)))
    }

    /// The name, if there is nothing else.
    pub fn bare(&self) -> Option<&Ident> {
        match &self.segments[..] {
            [name] if !self.absolute => Some(name),
            _ => None,
        }
    }

    pub fn starts_with(&self, names: &[&str]) -> bool {
        self.segments.first().is_some_and(|first| names.iter().any(|name| first == name))
    }

    /// No import can change what its first segment means.
    pub fn is_anchored(&self) -> bool {
        self.absolute || self.starts_with(&["self", "super", "crate", "$crate"])
    }

    pub fn is_in_std(&self) -> bool {
        self.bare().is_none() && self.starts_with(&["std", "core"])
    }

    /// Whether the front end could find a built-in in it.
    pub fn may_be_builtin(&self) -> bool {
        let names: Vec<_> = self.segments.iter().map(spelling).collect();
        names.iter().any(|name| builtins::is_pinned(name))
            || names.windows(2).any(|pair| builtins::is_known_by_path(&pair[0], &pair[1]))
    }

    /// How many segments lead up to the first type, where there is one. What follows a type cannot
    /// be imported.
    pub fn type_len(&self) -> Option<usize> {
        let first = self.segments.first()?;
        if !self.absolute && builtins::is_primitive(&spelling(first)) {
            return Some(1);
        }
        let is_type = |it: &Ident| is_capitalised(it) || it == "f16" || it == "bf16";
        self.segments.iter().position(is_type).map(|at| at + 1)
    }

    /// The same path, as written `depth` modules further in.
    pub fn seen_from(&self, depth: usize) -> Self {
        if depth == 0 || !self.starts_with(&["self", "super"]) {
            return self.clone();
        }
        let supers = (0..depth).map(|_| Ident::new("super", Span::call_site()));
        let rest = self.segments.iter().skip_while(|segment| *segment == "self").cloned();
        Self { absolute: false, segments: supers.chain(rest).collect() }
    }

    /// Where the user wrote its last segment.
    pub fn span(&self) -> Span {
        self.segments.last().map_or_else(Span::call_site, Ident::span)
    }

    /// Its segments with `::` between them, and an empty first one if it is absolute.
    pub fn text(&self) -> String {
        let root = self.absolute.then(String::new);
        root.into_iter().chain(self.segments.iter().map(spelling)).collect::<Vec<_>>().join("::")
    }
}

impl ToTokens for Route {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let (root, segments) = (self.absolute.then(|| quote!(::)), &self.segments);
        tokens.extend(quote!(#root #(#segments)::*));
    }
}

impl Parse for Route {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let absolute = input.parse::<Option<syn::Token![::]>>()?.is_some();
        let mut segments = vec![Ident::parse_any(input)?];
        while input.parse::<Option<syn::Token![::]>>()?.is_some() {
            segments.push(Ident::parse_any(input)?);
        }
        Ok(Self { absolute, segments })
    }
}

/// Linking has rustc confirm that a bare name is std's.
pub fn is_from_std(path: &syn::Path) -> bool {
    let first = &path.segments[0].ident;
    path.segments.len() == 1 || first == "std" || first == "core" || first == "alloc"
}
