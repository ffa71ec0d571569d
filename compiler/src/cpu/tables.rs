//! The twin's constant tables. Table 3 is the static `C3`.
//!
//! A small one has its own type. A large one is a string of bytes, which rustc reads at once.

use super::items::{self, Items};
use crate::ir::{Module, Table};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use std::fmt::Write;

const MOST_LISTED_SCALARS: u64 = 256;

pub fn is_bytes(table: &Table) -> bool {
    table.ty.leaf_count() > MOST_LISTED_SCALARS
}

pub fn small(module: &Module, items: &mut Items) -> String {
    let mut text = String::new();
    for (index, table) in module.tables.iter().enumerate().filter(|(_, table)| !is_bytes(table)) {
        let value = items::constant(&table.value, &table.ty);
        let _ = write!(text, "static C{index}:{}={value};", items.name(&table.ty));
    }
    text
}

pub fn large(module: &Module) -> TokenStream {
    let tables = module.tables.iter().enumerate().filter(|(_, table)| is_bytes(table));
    let statics = tables.map(|(index, table)| {
        let mut bytes = vec![0; table.ty.layout().size as usize];
        table.value.write_bytes(&table.ty, &mut bytes);
        let (name, bytes) = (format_ident!("C{index}"), Literal::byte_string(&bytes));
        quote!(static #name: &[u8] = #bytes;)
    });
    statics.collect()
}
