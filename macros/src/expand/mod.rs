//! The macros' outer layer: reads the attributes, drives the pipeline and writes the Rust around it.
//!
//! The user's item is always kept, and a kernel always has its binding struct, so that one mistake
//! gives one error and the editor goes on working.

mod binding;
mod compile;
mod derivative;
mod environment;
pub mod guard;
mod host_type;
mod instance;
mod mirror;
mod operator;
mod packable;
mod provenance;
mod slots;
mod tidy;
mod value;

pub use environment::crate_path;

pub use operator::operator;

use crate::link::{self, Goal, Linked, Parcel, Place};
use binding::{Binding, MAX_TYPE_PARAMS};
use compile::Task;
use kernelgraph_compiler::program::claims::is_mirror;
use kernelgraph_compiler::program::nesting;
use kernelgraph_compiler::program::signature::{self, Errors, Options};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Item;
use syn::parse::Parser;

pub fn gpu(options: TokenStream, tokens: TokenStream) -> syn::Result<TokenStream> {
    let (mut root, mut mirrored, mut slots, mut pullback) = (None, None, None, None);
    let parser = syn::meta::parser(|meta| match meta.path.is_ident("crate") {
        true => signature::crate_option(meta.value()?).map(|path| root = Some(path)),
        false if meta.path.is_ident("mirror") => {
            meta.value()?.parse().map(|it| mirrored = Some(it))
        }
        false if meta.path.is_ident("slots") => meta.value()?.parse().map(|it| slots = Some(it)),
        false if meta.path.is_ident("derivative") => {
            meta.value()?.parse().map(|it| pullback = Some(it))
        }
        false => Err(meta.error("`#[gpu]` takes no such option")),
    });
    parser.parse2(options)?;
    nesting::check(&tokens)?;
    let mut item: Item = match syn::parse2(tokens.clone()) {
        Ok(item) => item,
        Err(error) => return Ok([unreadable(&error), tokens].into_iter().collect()),
    };
    check_markable(&item)?;
    let root = root.unwrap_or_else(crate_path);
    let slots = slots::define(&root, &mut item, slots)?;
    derivative::attach(&root, &mut item, pullback)?;
    tidy::item(&root, &mut item);
    if let Item::Use(import) = &item {
        link::mark_imports(&import.tree);
    }
    let import = mirrored.map(|real| mirror::import(&real, &item)).transpose()?;
    if matches!(item, Item::Macro(_) | Item::Use(_)) {
        return Ok(quote!(#item));
    }
    if environment::is_editor() {
        let packable = packable::for_editor(&root, &mut item);
        return Ok(import.unwrap_or_else(|| quote!(#item #slots #packable)));
    }
    if let (Some(_), Item::Struct(description)) = (&import, &mut item) {
        mirror::describe(description, link::unique_key(&tokens));
    }
    let parcel = Parcel::send(&root, &link::unique_name(&tokens), &item, &Goal::Export(None));
    if let Some(import) = import {
        return Ok(quote!(#import #parcel));
    }
    link::add_witnesses(&root, &mut item);
    // A module comes back from the parcel, with more in it.
    Ok(if let Item::Mod(_) = item { parcel } else { quote!(#item #slots #parcel) })
}

fn check_markable(item: &Item) -> syn::Result<()> {
    let message = match item {
        Item::Fn(function) if function.sig.receiver().is_some() => {
            "a method cannot be marked alone; put `#[gpu]` on its `impl`"
        }
        Item::Fn(function) if signature::binding_name_of(function).is_some() => {
            "a `#[kernel]` needs no `#[gpu]`; to share its code, move that to a `#[gpu]` function"
        }
        Item::Const(constant) if constant.ident == "_" => "a `#[gpu]` constant needs a name",
        Item::Mod(syn::ItemMod { content: None, .. }) => {
            "only an inline module can be marked; mark the items in its file"
        }
        Item::Fn(_) | Item::Const(_) | Item::Mod(_) | Item::Trait(_) => return Ok(()),
        Item::Struct(_) | Item::Enum(_) | Item::Type(_) | Item::Impl(_) => return Ok(()),
        Item::Static(it) if !matches!(it.mutability, syn::StaticMutability::None) => {
            "a kernel cannot use a `static mut`; pass a buffer"
        }
        Item::Macro(call) if call.ident.is_none() => {
            "a call of a macro cannot be marked; mark its `macro_rules!`, and call it in a `#[gpu] mod`"
        }
        Item::Static(_) | Item::Macro(_) | Item::Use(_) => return Ok(()),
        _ => {
            "`#[gpu]` marks a `fn`, `const`, `static`, `struct`, `enum`, `type`, `trait`, `impl`, `macro_rules!` or inline `mod`"
        }
    };
    Err(syn::Error::new(Span::call_site(), message))
}

pub fn kernel(options: TokenStream, mut tokens: TokenStream) -> syn::Result<TokenStream> {
    let mut errors = Errors::default();
    if let Err(error) = nesting::check(&tokens) {
        errors.add(error);
        tokens = without_body(tokens);
        nesting::check(&tokens)?;
    }
    nesting::check(&options)?;
    let unit = link::unique_name(&quote!(#options #tokens));
    let options = Options::read(options, &mut errors);
    let root = &options.root.clone().unwrap_or_else(crate_path);
    let (mut item, unread): (Item, _) = match syn::parse2(tokens.clone()) {
        Ok(item) => (item, None),
        Err(error) => match syn::parse2(without_body(tokens)) {
            Ok(signature) => (signature, Some(unreadable(&error))),
            Err(_) => return Ok(unreadable(&error)),
        },
    };
    derivative::attach(root, &mut item, None).unwrap_or_else(|error| errors.add(error));
    tidy::item(root, &mut item);
    let mut function = match item {
        Item::Fn(function) if function.sig.receiver().is_none() => function,
        _ => return Err(syn::Error::new(Span::call_site(), "`#[kernel]` marks a free function")),
    };
    let name = options.binding_name(&function.sig.ident)?;
    let mut kept = function.clone();
    let params = signature::take_params(&mut kept, &mut errors);
    let binding = Binding::new(root, &name, &kept, &params);
    check_generics(&function, &options, binding.is_generic(), &mut errors);

    let compiled = match errors.0 {
        Some(error) => [error.into_compile_error(), binding.stub()].into_iter().collect(),
        None if let Some(error) = unread => [error, binding.stub()].into_iter().collect(),
        None if environment::is_editor() => binding.stub(),
        None => {
            signature::attach_workgroup(&mut function, &options.workgroup);
            signature::attach_grad(&mut function, options.stored_passes);
            let task = Task {
                at: function.sig.ident.clone(),
                binding: Some(name.clone()),
                checked: false,
            };
            let goal = match binding.is_generic() {
                true => Goal::Export(Some(name.clone())),
                false => Goal::Compile(quote!(#task)),
            };
            let parcel = Parcel::send(root, &unit, &Item::Fn(function), &goal);
            let listed = options.instances.iter().map(|it| syn::parse_quote!(#name<#it>));
            let listed = instance::request(root, &listed.collect::<Vec<_>>(), None);
            quote!(#parcel #listed)
        }
    };
    let definition = binding.definition();
    // A kernel's signature is not the user's choice, and nothing need call it on the host.
    Ok(quote! {
        #[allow(dead_code, clippy::too_many_arguments, clippy::trivially_copy_pass_by_ref)]
        #[allow(clippy::large_types_passed_by_value, clippy::needless_range_loop)]
        #kept #definition #compiled
    })
}

/// rustc has parsed the item before us, and has reported any mistake of syntax in it.
fn unreadable(error: &syn::Error) -> TokenStream {
    compile::report_last(error.span(), &format!("kernelgraph cannot read this: {error}"))
}

fn without_body(function: TokenStream) -> TokenStream {
    let mut signature: Vec<_> = function.into_iter().collect();
    signature.pop();
    quote!(#[allow(unused)] #(#signature)* {})
}

fn check_generics(
    function: &syn::ItemFn,
    options: &Options,
    is_generic: bool,
    errors: &mut Errors,
) {
    if !is_generic && let Some(instance) = options.instances.first() {
        errors.at(instance, "only a generic kernel has instances");
    }
    if let Some(extra) = function.sig.generics.type_params().nth(MAX_TYPE_PARAMS) {
        errors.at(extra, &format!("a kernel has at most {MAX_TYPE_PARAMS} type parameters"));
    }
}

/// A kernel that could not even be read, without the attributes that rustc would stumble over.
pub fn bare_kernel(tokens: TokenStream) -> TokenStream {
    if nesting::check(&tokens).is_err() {
        return TokenStream::new();
    }
    let Ok(mut function) = syn::parse2::<syn::ItemFn>(tokens.clone()) else { return tokens };
    signature::take_params(&mut function, &mut Errors::default());
    quote!(#[allow(dead_code)] #function)
}

pub fn instantiate(tokens: TokenStream) -> syn::Result<TokenStream> {
    nesting::check(&tokens)?;
    Ok(syn::parse2::<instance::Instantiate>(tokens)?.expand())
}

/// Receives an item with its `#[cfg]`s evaluated.
pub fn begin_linking(tokens: TokenStream, place: Place) -> syn::Result<TokenStream> {
    let mut parcel = Parcel::open(tokens)?;
    if let Some(expansion) = link::expand_macros(&parcel, place) {
        return Ok(expansion);
    } else if parcel.expanded.is_some() {
        derivative::attach(&parcel.root, &mut parcel.item, None)?;
        tidy::item(&parcel.root, &mut parcel.item);
    }
    let witnesses = link::late_witnesses(&parcel);
    if let Goal::Compile(task) = &parcel.goal {
        let task = Task { checked: parcel.has_debug_assertions(), ..syn::parse2(task.clone())? };
        parcel.goal = Goal::Compile(quote!(#task));
    }
    let value = match &parcel.item {
        item @ Item::Struct(it) if is_mirror(item) => mirror::confirm(&parcel.root, it),
        _ => value::implement(&parcel.root, &mut parcel.item),
    };
    let linking = link::begin(&parcel, place, signature::binding_name_of).or_else(|error| {
        let given_up = link::give_up(&parcel);
        let Parcel { root, goal, item, .. } = parcel;
        match goal {
            Goal::Compile(task) => {
                compile::compile(Linked { root, task, depth: 0, program: Err(error) })
            }
            Goal::Export(_) => {
                let (error, module) =
                    (error.into_compile_error(), matches!(item, Item::Mod(_)).then_some(item));
                Ok(quote!(#error #module #given_up))
            }
        }
    })?;
    Ok(quote!(#witnesses #value #linking))
}

pub fn link(tokens: TokenStream) -> syn::Result<TokenStream> {
    link::step(tokens, compile::compile)
}
