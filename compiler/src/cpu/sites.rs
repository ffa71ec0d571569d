//! Turns spans into the files and lines that reports name.

use crate::ir::{self, file_and_line};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use std::collections::HashMap;
use std::fmt::Write;

/// A constant expression of the runtime's type `&[Site]`, with the indices of `module.sites`.
pub fn sites(module: &ir::Module, private: &TokenStream) -> TokenStream {
    let mut text = String::new();
    for ir::Site { span, kind, format, operands } in &module.sites {
        let (file, line) = file_and_line(*span);
        let _ = write!(text, "Site::new({file:?},{line},SiteKind::{kind:?},{format:?},&[");
        for operand in operands {
            let _ = write!(text, "Scalar::{operand:?},");
        }
        text += "]),";
    }
    let sites = super::parse(&text);
    quote!(const {
        #[allow(unused_imports)]
        use #private::twin::{Scalar, Site, SiteKind};
        &[#sites]
    })
}

pub fn location(span: Span) -> String {
    let (file, line) = file_and_line(span);
    format!("Location{{file:{file:?},line:{line}}}")
}

/// The table `CpuCode::places`, with each line once.
#[derive(Default)]
pub struct Places {
    indices: HashMap<String, u16>,
    text: String,
}

impl Places {
    /// Lines past the table's capacity share its last entry.
    pub fn index(&mut self, span: Span) -> u16 {
        let Ok(next) = u16::try_from(self.indices.len()) else { return u16::MAX };
        *self.indices.entry(location(span)).or_insert_with_key(|location| {
            let _ = write!(self.text, "{location},");
            next
        })
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}
