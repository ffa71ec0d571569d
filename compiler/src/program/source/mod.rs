//! Reads a program from source text, with no rustc in between. Tests and the `stages` example do.
//!
//! The text is one crate. It goes through the same resolver and the same reading of attributes as
//! a user's build, but nothing checks it first, no macro is expanded (`instantiate!` and
//! `#[operator]` included), and all that lies in other crates counts as unmarked.

mod cfg;
mod linker;

use super::{Program, Request, nesting};
use proc_macro2::{Span, TokenStream};
use std::path::Path;

pub struct Source {
    pub program: Program,
    /// One for each plain kernel, and one for each instance that a generic kernel lists.
    pub kernels: Vec<NamedRequest>,
}

pub struct NamedRequest {
    /// The function's name, and then any arguments, as in `scale<f32>`.
    pub name: String,
    pub request: Request,
}

impl Source {
    /// Reads a file, and those of the modules that it declares.
    pub fn open(path: &Path, debug_assertions: bool) -> syn::Result<Self> {
        let folder = path.parent().unwrap_or(Path::new(""));
        linker::link(read_module(path, folder, debug_assertions)?, debug_assertions)
    }

    /// A module that has a file of its own counts as unmarked.
    pub fn parse(text: &str, debug_assertions: bool) -> syn::Result<Self> {
        linker::link(parse_items(text, debug_assertions)?, debug_assertions)
    }
}

fn parse_items(text: &str, debug_assertions: bool) -> syn::Result<Vec<syn::Item>> {
    let tokens: TokenStream = text.parse()?;
    nesting::check(&tokens)?;
    let mut file: syn::File = syn::parse2(tokens)?;
    if text.contains("cfg") {
        cfg::strip(&mut file, debug_assertions);
    }
    Ok(file.items)
}

/// `folder` is where the files of its inner modules lie.
fn read_module(file: &Path, folder: &Path, debug_assertions: bool) -> syn::Result<Vec<syn::Item>> {
    let text = std::fs::read_to_string(file).map_err(|error| {
        syn::Error::new(Span::call_site(), format!("cannot read {}: {error}", file.display()))
    })?;
    let mut items = parse_items(&text, debug_assertions)?;
    fill_modules(&mut items, folder, debug_assertions)?;
    Ok(items)
}

/// Leaves out a module with a `#[path]`, which could lead back to its parent.
fn fill_modules(items: &mut [syn::Item], folder: &Path, debug_assertions: bool) -> syn::Result<()> {
    for item in items {
        let syn::Item::Mod(module) = item else { continue };
        let folder = folder.join(super::route::spelling(&module.ident));
        if let Some((_, inner)) = &mut module.content {
            fill_modules(inner, &folder, debug_assertions)?;
        } else if !module.attrs.iter().any(|attribute| attribute.path().is_ident("path")) {
            let beside = folder.with_extension("rs");
            let file = if beside.exists() { beside } else { folder.join("mod.rs") };
            let inner = read_module(&file, &folder, debug_assertions)?;
            module.content = Some((syn::token::Brace::default(), inner));
        }
    }
    Ok(())
}
