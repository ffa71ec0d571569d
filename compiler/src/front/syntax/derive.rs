//! Writes the `impl`s that std's derives would, for the user's types and for tuples.
//!
//! Each goes field by field through the field's own `impl`, as std's does.

use super::macros::is_from_std;
use super::{Converter, LibraryNames, make_type};
use crate::front::ast::*;
use crate::program::builtins::DERIVES;
use std::rc::Rc;

const LONGEST_TUPLE: usize = 6;

/// One variant: its path, or none for a tuple, and its fields' names.
struct Shape {
    path: Option<String>,
    fields: Vec<String>,
}

impl Shape {
    /// A pattern or an expression, from the text for each field.
    fn spell(&self, part: impl Fn(usize) -> String) -> String {
        let labelled = |(index, field)| match self.path {
            Some(_) => format!("{field}: {},", part(index)),
            None => format!("{},", part(index)),
        };
        let parts: String = self.fields.iter().enumerate().map(labelled).collect();
        self.path
            .as_ref()
            .map_or_else(|| format!("({parts})"), |path| format!("{path} {{ {parts} }}"))
    }

    /// A `match` arm for two values of this variant, whose fields are `a0`, `b0` and so on.
    fn arm(&self, each: impl Fn(usize) -> String, last: &str) -> String {
        let (left, right) = (self.spell(|i| format!("a{i}")), self.spell(|i| format!("b{i}")));
        let steps: String = (0..self.fields.len()).map(each).collect();
        format!("({left}, {right}) => {{ {steps} {last} }}")
    }
}

fn method(derive: &str, shapes: &[Shape], default: usize) -> String {
    let pairwise = |each: &dyn Fn(usize) -> String, same: &str, mixed: &str| {
        let with_fields = shapes.iter().filter(|shape| !shape.fields.is_empty());
        let arms: String = with_fields.map(|shape| shape.arm(each, same)).collect();
        format!("{{ match (self, other) {{ {arms} _ => {mixed} }} }}")
    };
    let by_variant = "discriminant(self).cmp(&discriminant(other))";
    match derive {
        "Clone" => {
            let arm = |shape: &Shape| {
                format!(
                    "{} => {},",
                    shape.spell(|i| format!("a{i}")),
                    shape.spell(|i| format!("Clone::clone(a{i})"))
                )
            };
            format!(
                "fn clone(&self) -> Self {{ match self {{ {} }} }}",
                shapes.iter().map(arm).collect::<String>()
            )
        }
        "Default" => format!(
            "fn default() -> Self {{ {} }}",
            shapes[default].spell(|_| "Default::default()".into())
        ),
        "PartialEq" => {
            let body = pairwise(
                &|i| format!("a{i} == b{i} &&"),
                "true",
                "discriminant(self) == discriminant(other)",
            );
            format!("fn eq(&self, other: &Self) -> bool {body}")
        }
        "PartialOrd" => {
            let each = |i| {
                format!(
                    "let order = PartialOrd::partial_cmp(a{i}, b{i}); if !matches!(order, Some(Equal)) {{ return order; }}"
                )
            };
            let body = pairwise(&each, "Some(Equal)", &format!("Some({by_variant})"));
            format!("fn partial_cmp(&self, other: &Self) -> Option<Ordering> {body}")
        }
        _ => {
            let each = |i| {
                format!("let order = Ord::cmp(a{i}, b{i}); if order.is_ne() {{ return order; }}")
            };
            format!(
                "fn cmp(&self, other: &Self) -> Ordering {}",
                pairwise(&each, "Equal", by_variant)
            )
        }
    }
}

fn derive(
    library: &LibraryNames,
    name: &str,
    generics: Generics,
    self_type: &Type,
    method: &str,
) -> Option<Impl> {
    let mut converter = Converter::new(library, None);
    // The user's parameter names must not hide the library's.
    converter.generics = vec!["".into(); generics.params.len()];
    converter.self_type = Some(self_type.clone());
    let implements = TraitRef { def: library.item(name), args: Vec::new(), bindings: Vec::new() };
    Some(converter.impl_of(
        Rc::new(generics),
        self_type.clone(),
        Some(implements),
        &[syn::parse_str(method).ok()?],
    ))
}

/// A derive holds only where each type parameter has the trait. Elsewhere another impl may.
fn bounded_by(def: DefId, params: &[GenericParam]) -> Generics {
    let types = params.iter().enumerate().filter(|(_, param)| param.const_type.is_none());
    let bound = Bound::Trait(TraitRef { def, args: Vec::new(), bindings: Vec::new() });
    let bounds = types.map(|(index, _)| (make_type(None, TypeKind::Generic(index)), bound.clone()));
    Generics { params: params.to_vec(), bounds: bounds.collect() }
}

pub(super) fn derived_impls(
    library: &LibraryNames,
    item: &syn::DeriveInput,
    adt: &Adt,
    self_type: &Type,
) -> Vec<Impl> {
    let shape = |path: String, fields: &syn::Fields| {
        let name = |member| quote::ToTokens::to_token_stream(&member).to_string();
        Shape { path: Some(path), fields: fields.members().map(name).collect() }
    };
    let (shapes, default): (Vec<_>, _) = match &item.data {
        syn::Data::Struct(it) => (vec![shape("Self".into(), &it.fields)], 0),
        syn::Data::Enum(it) if !it.variants.is_empty() => {
            let is_default =
                |it: &syn::Variant| it.attrs.iter().any(|attr| attr.path().is_ident("default"));
            let shapes =
                it.variants.iter().map(|it| shape(format!("Self::{}", it.ident), &it.fields));
            (shapes.collect(), it.variants.iter().position(is_default).unwrap_or(0))
        }
        _ => return Vec::new(),
    };
    let parser = syn::punctuated::Punctuated::<syn::Path, syn::Token![,]>::parse_terminated;
    (item.attrs.iter().filter(|attr| attr.path().is_ident("derive")))
        .flat_map(|attr| attr.parse_args_with(parser).unwrap_or_default())
        .filter(is_from_std)
        .filter_map(|path| {
            DERIVES.into_iter().find(|name| path.segments.last().is_some_and(|it| it.ident == name))
        })
        .filter_map(|name| {
            let generics = bounded_by(library.item(name), &adt.generics.params);
            derive(library, name, generics, self_type, &method(name, &shapes, default))
        })
        .collect()
}

pub fn tuple_impls(library: &LibraryNames) -> impl Iterator<Item = Impl> {
    (0..=LONGEST_TUPLE).flat_map(move |len| {
        let params = vec![GenericParam { name: "".into(), const_type: None, default: None }; len];
        let fields = (0..len).map(|index| make_type(None, TypeKind::Generic(index)));
        let self_type = make_type(None, TypeKind::Tuple(fields.collect()));
        let shapes = [Shape { path: None, fields: vec![String::new(); len] }];
        DERIVES.into_iter().filter_map(move |name| {
            let generics = Generics { params: params.clone(), bounds: Vec::new() };
            derive(library, name, generics, &self_type, &method(name, &shapes, 0))
        })
    })
}
