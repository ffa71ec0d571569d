//! Functions of the library that are parsed only when a kernel calls them.
//!
//! Parsing is a large part of a small crate's build, and most kernels need none of these. Their
//! files hold nothing but private functions, laid out as rustfmt does.

use crate::front::ast::{Def, DefId};
use crate::front::syntax::{Converter, LibraryNames};
use std::cell::OnceCell;

const SOURCES: [&str; 4] = [
    include_str!("source/elementary/tools.rs"),
    include_str!("source/elementary/exponentials.rs"),
    include_str!("source/elementary/logarithms.rs"),
    include_str!("source/elementary/angles.rs"),
];

pub struct DeferredFunction {
    pub name: &'static str,
    text: &'static str,
    def: OnceCell<Def>,
}

impl DeferredFunction {
    pub fn all() -> Vec<Self> {
        let mut functions = Vec::new();
        for source in SOURCES {
            let mut function = None;
            let (mut start, mut end) = (0, 0);
            for line in source.split_inclusive('\n') {
                end += line.len();
                if let Some(signature) = line.strip_prefix("fn ") {
                    function = signature.split(['<', '(']).next();
                } else if line.starts_with("//") {
                    start = end;
                } else if line.starts_with('}')
                    && let Some(name) = function.take()
                {
                    functions.push(Self { name, text: &source[start..end], def: OnceCell::new() });
                    start = end;
                }
            }
        }
        functions
    }

    pub fn def(&self, id: DefId, names: &LibraryNames) -> &Def {
        self.def.get_or_init(|| {
            let item = syn::parse_str(self.text)
                .unwrap_or_else(|error| panic!("library function `{}`: {error}", self.name));
            Converter::new(names, None).item(id, &item).0
        })
    }
}
