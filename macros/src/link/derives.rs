//! Finds the derives that may be another crate's, though they have the name of one of std's.

use kernelgraph_compiler::program::builtins::DERIVES;
use proc_macro2::Ident;
use syn::punctuated::Punctuated;
use syn::visit::Visit;
use syn::{Attribute, Item, Meta, Token};

/// Such a derive does what std's does until an attribute of its own tells it otherwise.
pub fn derives_in_doubt(item: &Item) -> Vec<Ident> {
    let (Item::Struct(syn::ItemStruct { attrs, .. }) | Item::Enum(syn::ItemEnum { attrs, .. })) =
        item
    else {
        return Vec::new();
    };
    let mut has_foreign_attribute = FindForeign(false);
    has_foreign_attribute.visit_item(item);
    if !has_foreign_attribute.0 {
        return Vec::new();
    }
    let parser = Punctuated::<syn::Path, Token![,]>::parse_terminated;
    let lists = attrs.iter().filter(|it| it.path().is_ident("derive"));
    let paths = lists.flat_map(|list| list.parse_args_with(parser).unwrap_or_default());
    let names = paths.filter_map(|path| path.get_ident().cloned());
    names.filter(|name| DERIVES.iter().any(|it| name == it)).collect()
}

struct FindForeign(bool);

impl Visit<'_> for FindForeign {
    fn visit_attribute(&mut self, attribute: &Attribute) {
        const KNOWN: [&str; 7] = ["derive", "repr", "doc", "cfg", "allow", "expect", "bytemuck"];
        let is_known = KNOWN.iter().any(|name| attribute.path().is_ident(name))
            || matches!(&attribute.meta, Meta::Path(path) if path.is_ident("default"));
        self.0 |= !is_known;
    }
}
