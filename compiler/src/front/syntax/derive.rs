//! Writes the `impl`s that std's derives would, for the user's types and for tuples.
//!
//! Each calls the very methods of its fields that std's does, since a field's may disagree.

use super::{Converter, LibraryNames, make_type};
use crate::front::ast::*;
use crate::program::builtins::DERIVES;
use crate::program::route::is_from_std;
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
    let by_variant = "variant_rank(self).cmp(&variant_rank(other))";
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
                "variant_rank(self) == variant_rank(other)",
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

/// An enum with several variants first hashes its discriminant, as the type that its `repr` gives.
fn hash_method(shapes: &[Shape], adt: &Adt) -> String {
    let arm = |shape: &Shape| {
        let fields = (0..shape.fields.len()).map(|i| format!("Hash::hash(a{i}, state);"));
        format!("{} => {{ {} }}", shape.spell(|i| format!("a{i}")), fields.collect::<String>())
    };
    let number = adt.repr.discriminant.map_or("isize", |scalar| scalar.name());
    let variant = match shapes.len() {
        1 => String::new(),
        _ => format!("Hash::hash(&(discriminant(self) as {number}), state);"),
    };
    let arms: String = shapes.iter().map(arm).collect();
    format!("fn hash<H>(&self, state: &mut H) {{ {variant} match self {{ {arms} }} }}")
}

/// The operators that std writes out for tuples, where a derive leaves them to the trait.
fn tuple_operators(derive: &str, len: usize) -> Vec<String> {
    let operator = |name, body| format!("fn {name}(&self, other: &Self) -> bool {{ {body} }}");
    let Some(last) = len.checked_sub(1) else { return Vec::new() };
    match derive {
        "PartialEq" => {
            let fields: Vec<_> = (0..len).map(|i| format!("self.{i} != other.{i}")).collect();
            vec![operator("ne", fields.join(" || "))]
        }
        "PartialOrd" => {
            let [ours, theirs]: [String; 2] =
                ["self", "other"].map(|of| (0..last).map(|i| format!("&{of}.{i},")).collect());
            let ordering = |(name, symbol, wanted)| {
                let body = format!(
                    "match PartialOrd::partial_cmp(&({ours}), &({theirs})) {{ \
                     Some(Equal) => self.{last} {symbol} other.{last}, Some({wanted}) => true, _ => false }}"
                );
                operator(name, body)
            };
            [
                ("lt", "<", "Less"),
                ("le", "<=", "Less"),
                ("gt", ">", "Greater"),
                ("ge", ">=", "Greater"),
            ]
            .map(ordering)
            .into()
        }
        _ => Vec::new(),
    }
}

fn derive(
    library: &LibraryNames,
    name: &str,
    generics: Generics,
    self_type: &Type,
    methods: &[String],
) -> Option<Impl> {
    let methods: Vec<_> =
        methods.iter().map(|it| syn::parse_str(it).ok()).collect::<Option<_>>()?;
    let mut converter = Converter::new(library, None);
    // The user's parameter names must not hide the library's.
    converter.generics = vec!["".into(); generics.params.len()];
    converter.self_type = Some(self_type.clone());
    let implements = TraitRef { def: library.item(name), args: Vec::new(), bindings: Vec::new() };
    Some(converter.impl_of(Rc::new(generics), self_type.clone(), Some(implements), &methods))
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
    let (mut impls, mut is_copy) = (Vec::new(), false);
    for attr in item.attrs.iter().filter(|attr| attr.path().is_ident("derive")) {
        let paths =
            attr.parse_args_with(parser).unwrap_or_default().into_iter().filter(is_from_std);
        let listed: Vec<_> =
            paths.filter_map(|it| Some(it.segments.last()?.ident.clone())).collect();
        // rustc's `Clone` knows of a `Copy` in its own attribute or an earlier one, and then copies.
        is_copy |= listed.iter().any(|it| it == "Copy");
        let copies = is_copy && item.generics.type_params().next().is_none();
        for name in DERIVES.into_iter().filter(|name| listed.iter().any(|it| it == name)) {
            let method = match name {
                "Clone" if copies => "fn clone(&self) -> Self { *self }".into(),
                "Hash" if adt.repr.is_wide => continue,
                "Hash" => hash_method(&shapes, adt),
                _ => method(name, &shapes, default),
            };
            let generics = bounded_by(library.item(name), &adt.generics.params);
            impls.extend(derive(library, name, generics, self_type, &[method]));
        }
    }
    impls
}

pub fn tuple_impls(library: &LibraryNames) -> impl Iterator<Item = Impl> {
    (0..=LONGEST_TUPLE).flat_map(move |len| {
        let params = vec![GenericParam { name: "".into(), const_type: None, default: None }; len];
        let fields = (0..len).map(|index| make_type(None, TypeKind::Generic(index)));
        let self_type = make_type(None, TypeKind::Tuple(fields.collect()));
        let shapes = [Shape { path: None, fields: vec![String::new(); len] }];
        // Their `Hash` is read only when a kernel asks for it.
        DERIVES.into_iter().filter(|&name| name != "Hash").filter_map(move |name| {
            let generics = Generics { params: params.clone(), bounds: Vec::new() };
            let mut methods = tuple_operators(name, len);
            methods.push(method(name, &shapes, 0));
            derive(library, name, generics, &self_type, &methods)
        })
    })
}
