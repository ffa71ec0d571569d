//! Reads `#[kernel(...)]` and a kernel's parameters. Their types are the front end's to judge.

use super::Role;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, FnArg, GenericArgument, ItemFn, Token};

/// Marks a kernel on its way. Its expressions are linked as if they stood in the body.
pub const WORKGROUP_ATTRIBUTE: &str = "workgroup";

/// Marks a kernel with `grad` on its way.
const GRAD_ATTRIBUTE: &str = "stored_passes";

/// How many passes of a loop a reverse kernel can store, unless `grad(passes = ..)` says otherwise.
const STORED_PASSES: u32 = 256;

const ROLES: [(&str, Role); 6] = [
    ("each", Role::Each),
    ("shared", Role::Shared),
    ("spec", Role::Spec),
    ("__hook", Role::Hook),
    ("__unordered", Role::Unordered),
    ("__scratch", Role::Scratch),
];

pub type Arguments = Punctuated<GenericArgument, Token![,]>;

/// Mistakes, gathered so that one build reports them all.
#[derive(Default)]
pub struct Errors(pub Option<syn::Error>);

impl Errors {
    pub fn add(&mut self, error: syn::Error) {
        match &mut self.0 {
            Some(first) => first.combine(error),
            None => self.0 = Some(error),
        }
    }

    pub fn at(&mut self, tokens: impl ToTokens, message: &str) {
        self.add(syn::Error::new_spanned(tokens, message));
    }
}

#[derive(Default)]
pub struct Options {
    pub root: Option<TokenStream>,
    pub name: Option<Ident>,
    pub workgroup: Vec<Expr>,
    pub instances: Vec<Arguments>,
    /// Set by `grad`.
    pub stored_passes: Option<u32>,
}

impl Options {
    /// Keeps whatever comes before a mistake, so that the binding struct still gets its name.
    pub fn read(tokens: TokenStream, errors: &mut Errors) -> Self {
        let mut options = Self::default();
        let mut seen = Vec::new();
        let parser = syn::meta::parser(|meta| {
            let key = meta.path.to_token_stream().to_string();
            if seen.contains(&key) {
                return Err(meta.error(format!("`{key}` is given twice")));
            }
            match &*key {
                "crate" => options.root = Some(crate_option(meta.value()?)?),
                "name" => options.name = Some(name_option(meta.value()?)?),
                "workgroup" => options.workgroup = sides(meta.value()?.parse()?)?,
                "instances" => options.instances = instances(meta.value()?)?,
                "grad" => options.stored_passes = Some(grad_option(&meta)?),
                _ => {
                    let message = "`#[kernel]` takes `workgroup`, `name`, `instances` and `grad`";
                    return Err(meta.error(message));
                }
            }
            seen.push(key);
            Ok(())
        });
        parser.parse2(tokens).unwrap_or_else(|error| errors.add(error));
        options
    }

    /// The binding struct's name: the function's in camel case, unless one is given.
    pub fn binding_name(&self, function: &Ident) -> syn::Result<Ident> {
        if let Some(name) = &self.name {
            return Ok(name.clone());
        }
        let mut camel = String::new();
        for mut word in function.unraw().to_string().split('_').map(str::chars) {
            camel.extend(word.next().into_iter().flat_map(char::to_uppercase).chain(word));
        }
        if !camel.starts_with(char::is_alphabetic) || camel == "Self" {
            let message = "this name makes no name for a struct; give one with `name = MyKernel`";
            return Err(syn::Error::new(function.span(), message));
        }
        Ok(Ident::new(&camel, Span::call_site().located_at(function.span())))
    }
}

/// The path after `crate =`. Hidden modules use it, so it has to be absolute.
pub fn crate_option(input: ParseStream) -> syn::Result<TokenStream> {
    let path = input.call(syn::Path::parse_mod_style)?;
    let is_absolute = path.leading_colon.is_some()
        || path.segments.first().is_some_and(|first| first.ident.to_string().ends_with("crate"));
    Ok(if is_absolute { path.into_token_stream() } else { quote!(::#path) })
}

/// `grad`, or `grad(passes = N)`.
fn grad_option(meta: &syn::meta::ParseNestedMeta) -> syn::Result<u32> {
    const USAGE: &str = "write `grad`, or `grad(passes = N)` with a number from 1 to 65536";
    let mut passes = STORED_PASSES;
    if meta.input.peek(syn::token::Paren) {
        meta.parse_nested_meta(|inner| {
            let number = inner.value().and_then(|it| it.parse::<syn::LitInt>()?.base10_parse());
            let number = number.ok().filter(|it| (1..=65536).contains(it));
            passes = number.filter(|_| inner.path.is_ident("passes")).ok_or(inner.error(USAGE))?;
            Ok(())
        })?;
    } else if meta.input.peek(Token![=]) {
        return Err(meta.error(USAGE));
    }
    Ok(passes)
}

fn name_option(input: ParseStream) -> syn::Result<Ident> {
    match input.parse::<Option<syn::LitStr>>()? {
        Some(text) => text.parse(),
        None => input.parse(),
    }
}

fn sides(workgroup: Expr) -> syn::Result<Vec<Expr>> {
    match workgroup {
        Expr::Group(group) if matches!(*group.expr, Expr::Array(_)) => sides(*group.expr),
        Expr::Array(array) if (1..=3).contains(&array.elems.len()) => {
            Ok(array.elems.into_iter().collect())
        }
        Expr::Array(_) | Expr::Repeat(_) | Expr::Tuple(_) => {
            Err(syn::Error::new_spanned(workgroup, "write `N`, `[X, Y]` or `[X, Y, Z]`"))
        }
        side => Ok(vec![side]),
    }
}

/// `[f32, u32]`, or `[<f32, 4>, <u32, 8>]` for several parameters.
fn instances(input: ParseStream) -> syn::Result<Vec<Arguments>> {
    let list;
    syn::bracketed!(list in input);
    let instance = |input: ParseStream| match input.peek(Token![<]) {
        true => Ok(input.parse::<syn::AngleBracketedGenericArguments>()?.args),
        false => Ok(Arguments::from_iter([input.parse::<GenericArgument>()?])),
    };
    Ok(list.parse_terminated(instance, Token![,])?.into_iter().collect())
}

/// What stands in the brackets of the function's `#[kernel]`, if it carries one.
pub fn options_of(function: &ItemFn) -> Option<TokenStream> {
    let attribute = function.attrs.iter().find(|attribute| is_named(attribute, "kernel"))?;
    Some(attribute.meta.require_list().map(|list| list.tokens.clone()).unwrap_or_default())
}

/// The binding struct's name, if the function carries `#[kernel]`.
pub fn binding_name_of(function: &ItemFn) -> Option<Ident> {
    let tokens = options_of(function)?;
    let name = &function.sig.ident;
    Some(Options::read(tokens, &mut Errors::default()).binding_name(name).unwrap_or(name.clone()))
}

pub fn is_named(attribute: &Attribute, name: &str) -> bool {
    attribute.path().segments.last().is_some_and(|last| last.ident == name)
}

pub struct Param {
    pub name: Ident,
    pub role: Role,
    /// The name in its `#[shared(len = name)]`.
    pub shared_len: Option<Ident>,
    pub ty: syn::Type,
    pub docs: Vec<Attribute>,
    pub cfgs: Vec<Attribute>,
}

/// Takes from the parameters the attributes that rustc would not accept there.
pub fn take_params(function: &mut ItemFn, errors: &mut Errors) -> Vec<Param> {
    let inputs = function.sig.inputs.iter_mut();
    let typed = inputs.filter_map(|it| if let FnArg::Typed(it) = it { Some(it) } else { None });
    let params = typed.filter_map(|param| {
        let (role, shared_len) = take_role(&mut param.attrs, errors);
        let docs = param.attrs.extract_if(.., |it| it.path().is_ident("doc")).collect();
        let cfgs = param.attrs.iter().filter(|it| it.path().is_ident("cfg")).cloned().collect();
        if role == Role::Spec {
            // Sizing the workgroup is a use that rustc cannot see.
            param.attrs.push(syn::parse_quote!(#[allow(unused_variables)]));
        }
        match &*param.pat {
            syn::Pat::Ident(it) if it.by_ref.is_none() && it.subpat.is_none() => {
                let (name, ty) = (it.ident.clone(), (*param.ty).clone());
                Some(Param { name, role, shared_len, ty, docs, cfgs })
            }
            pattern => {
                let message = "a kernel's parameter names a field of its binding struct; \
                               give it a plain name, and take it apart with `let`";
                errors.at(pattern, message);
                None
            }
        }
    });
    params.collect()
}

fn take_role(attributes: &mut Vec<Attribute>, errors: &mut Errors) -> (Role, Option<Ident>) {
    let (mut taken, mut len) = (Role::Plain, None);
    attributes.retain(|attribute| {
        let Some((name, role)) = ROLES.iter().find(|it| attribute.path().is_ident(it.0)) else {
            return true;
        };
        if taken != Role::Plain {
            errors.at(
                attribute,
                "a parameter takes only one of `#[each]`, `#[shared]` and `#[spec]`",
            );
            return false;
        }
        if attribute.meta.require_path_only().is_err() {
            len = shared_len(attribute);
            if !role.is_shared() {
                errors.at(attribute, &format!("`#[{name}]` takes no arguments"));
            } else if len.is_none() {
                errors.at(
                    attribute,
                    "write `#[shared(len = n)]`, where `n` is a `#[spec]` parameter",
                );
            }
        }
        taken = *role;
        false
    });
    (taken, len)
}

fn shared_len(attribute: &Attribute) -> Option<Ident> {
    let syn::MetaNameValue { path, mut value, .. } = attribute.parse_args().ok()?;
    while let Expr::Group(group) = value {
        value = *group.expr;
    }
    let Expr::Path(name) = value else { return None };
    name.path.get_ident().filter(|_| path.is_ident("len")).cloned()
}

/// Lets the workgroup's sides travel with the function, and be linked with it.
pub fn attach_workgroup(function: &mut ItemFn, sides: &[Expr]) {
    let name = Ident::new(WORKGROUP_ATTRIBUTE, Span::call_site());
    function.attrs.push(syn::parse_quote!(#[#name(#(#sides),*)]));
}

/// Whether [`attach_workgroup`] has marked it.
pub fn is_kernel(function: &syn::ItemFn) -> bool {
    function.attrs.iter().any(|attribute| attribute.path().is_ident(WORKGROUP_ATTRIBUTE))
}

/// Undoes [`attach_workgroup`]. `None` says that the function is no kernel.
pub fn take_workgroup(function: &mut ItemFn) -> Option<Vec<Expr>> {
    let at = function.attrs.iter().position(|it| it.path().is_ident(WORKGROUP_ATTRIBUTE))?;
    let sides = Punctuated::<Expr, Token![,]>::parse_terminated;
    Some(function.attrs.remove(at).parse_args_with(sides).ok()?.into_iter().collect())
}

/// Lets [`Options::stored_passes`] travel with the function.
pub fn attach_grad(function: &mut ItemFn, stored_passes: Option<u32>) {
    let name = Ident::new(GRAD_ATTRIBUTE, Span::call_site());
    function.attrs.extend(stored_passes.map(|passes| syn::parse_quote!(#[#name(#passes)])));
}

/// Undoes [`attach_grad`].
pub fn take_grad(function: &mut ItemFn) -> Option<u32> {
    let at = function.attrs.iter().position(|it| it.path().is_ident(GRAD_ATTRIBUTE))?;
    function.attrs.remove(at).parse_args::<syn::LitInt>().ok()?.base10_parse().ok()
}
