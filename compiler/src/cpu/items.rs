//! The items that a twin needs for its types, each written once and only on demand.
//!
//! A struct is a tuple, an array is an array, and a cooperative matrix is an array of `f32`.

use super::scalar;
use crate::ir::{Constant, Literal, Scalar, Type};
use std::collections::HashMap;
use std::fmt::Write;

#[derive(Default)]
pub struct Items {
    names: HashMap<(&'static str, Type), String>,
    text: String,
}

impl Items {
    pub fn into_text(self) -> String {
        self.text
    }

    /// The name of the item of this `kind` for `ty`. The first time, `define` gives its text.
    fn item(
        &mut self,
        kind: &'static str,
        ty: &Type,
        define: impl FnOnce(&mut Self, &str) -> String,
    ) -> String {
        let key = (kind, ty.clone());
        if let Some(name) = self.names.get(&key) {
            return name.clone();
        }
        let name = format!("{kind}{}", self.names.len());
        self.names.insert(key, name.clone());
        let definition = define(self, &name);
        self.text += &definition;
        name
    }

    pub fn name(&mut self, ty: &Type) -> String {
        match ty {
            Type::Scalar(scalar) | Type::Atomic(scalar) => scalar::name(*scalar).to_owned(),
            Type::Array(element, len) => format!("[{};{len}]", self.name(element)),
            Type::Matrix(matrix) => format!("[f32;{}]", matrix.side * matrix.side),
            Type::Struct(layout) => self.item("T", ty, |items, name| {
                let fields = tuple(layout.fields.iter().map(|field| items.name(&field.ty)));
                format!("type {name}={fields};")
            }),
        }
    }

    pub fn zero(&mut self, ty: &Type) -> String {
        match ty {
            Type::Scalar(scalar) | Type::Atomic(scalar) => {
                scalar::literal(Literal { scalar: *scalar, bits: 0 })
            }
            Type::Array(element, len) => format!("[{};{len}]", self.zero(element)),
            Type::Matrix(matrix) => format!("[0f32;{}]", matrix.side * matrix.side),
            Type::Struct(layout) => self.item("ZERO", ty, |items, name| {
                let fields = tuple(layout.fields.iter().map(|field| items.zero(&field.ty)));
                format!("const {name}:{}={fields};", items.name(ty))
            }),
        }
    }

    /// Reads a `ty` at `address`, which is a view, a byte offset and a place, as arguments.
    pub fn load(&mut self, ty: &Type, address: &str) -> String {
        if let Type::Scalar(scalar) | Type::Atomic(scalar) = *ty {
            let bits = format!("t.load{}({address})", scalar::width(scalar));
            return scalar::from_bits(scalar, &bits);
        }
        let function = self.item("load_", ty, |items, name| {
            let body = items.gather(ty, |items, ty, at| items.load(ty, &format!("b,o+{at},p")));
            format!("#[inline] fn {name}({ADDRESS})->{}{{{body}}}", items.name(ty))
        });
        format!("{function}(t,{address})")
    }

    /// Reads a `ty` at `address`, which is a table's bytes and an offset in them, as arguments.
    pub fn look_up(&mut self, ty: &Type, address: &str) -> String {
        let function = self.item("look_up_", ty, |items, name| {
            let body = match *ty {
                Type::Scalar(scalar) => {
                    let width = scalar::width(scalar);
                    let bytes = list((0..width / 8).map(|byte| format!("c[o+{byte}]")));
                    scalar::from_bits(scalar, &format!("u{width}::from_le_bytes([{bytes}])"))
                }
                _ => items.gather(ty, |items, ty, at| items.look_up(ty, &format!("c,o+{at}"))),
            };
            format!("#[inline] fn {name}(c:&[u8],o:usize)->{}{{{body}}}", items.name(ty))
        });
        format!("{function}({address})")
    }

    /// Writes `value` at `address`, as in [`Self::load`].
    pub fn store(&mut self, ty: &Type, address: &str, value: &str) -> String {
        if let Type::Scalar(scalar) | Type::Atomic(scalar) = *ty {
            let bits = scalar::to_bits(scalar, value);
            return format!("t.store{}({address},{bits});", scalar::width(scalar));
        }
        let function = self.item("store_", ty, |items, name| {
            let body = match ty {
                Type::Array(element, len) => {
                    let address = format!("b,o+i*{},p", element.layout().size);
                    repeat(*len, &items.store(element, &address, "v[i]"))
                }
                Type::Struct(layout) => (layout.fields.iter().enumerate())
                    .map(|(i, field)| {
                        items.store(
                            &field.ty,
                            &format!("b,o+{},p", field.offset),
                            &format!("v.{i}"),
                        )
                    })
                    .collect(),
                _ => String::new(),
            };
            format!("#[inline] fn {name}({ADDRESS},v:&{}){{{body}}}", items.name(ty))
        });
        format!("{function}(t,{address},&{value});")
    }

    /// Takes a `ty` off the front of `w`, a `&mut &[u32]` with the words of a value parameter.
    pub fn argument(&mut self, ty: &Type) -> String {
        match *ty {
            Type::Scalar(scalar @ (Scalar::U64 | Scalar::I64 | Scalar::F64)) => {
                scalar::from_bits(scalar, "(word(w) as u64|(word(w) as u64)<<32)")
            }
            Type::Scalar(Scalar::Isize) => "(word(w) as i32 as i64)".to_owned(),
            Type::Scalar(scalar) => {
                scalar::from_bits(scalar, &format!("(word(w) as u{})", scalar::width(scalar)))
            }
            _ => {
                let function = self.item("argument_", ty, |items, name| {
                    let body = items.gather(ty, |items, ty, _| items.argument(ty));
                    format!("fn {name}(w:&mut &[u32])->{}{{{body}}}", items.name(ty))
                });
                format!("{function}(w)")
            }
        }
    }

    /// A block's contents that build a `ty` in order, calling `part` with each part's byte offset.
    fn gather(
        &mut self,
        ty: &Type,
        mut part: impl FnMut(&mut Self, &Type, &str) -> String,
    ) -> String {
        match ty {
            Type::Array(element, len) => {
                let element = part(self, element, &format!("i*{}", element.layout().size));
                format!(
                    "let mut r={};{}r",
                    self.zero(ty),
                    repeat(*len, &format!("r[i]={element};"))
                )
            }
            Type::Struct(layout) => tuple(
                layout.fields.iter().map(|field| part(self, &field.ty, &field.offset.to_string())),
            ),
            _ => self.zero(ty),
        }
    }

    /// A constant of the runtime's type `Layout`.
    pub fn layout(&mut self, ty: &Type) -> String {
        let size = ty.layout().size;
        match ty {
            Type::Scalar(_) | Type::Matrix(_) => format!("Layout::Scalar{{size:{size}}}"),
            Type::Atomic(_) => format!("Layout::Atomic{{size:{size}}}"),
            Type::Array(element, len) => {
                format!("Layout::Array{{element:&{},len:{len}}}", self.layout(element))
            }
            Type::Struct(layout) => self.item("LAYOUT", ty, |items, name| {
                let mut fields = String::new();
                for crate::ir::Field { name, ty, offset } in &layout.fields {
                    let layout = items.layout(ty);
                    let _ = write!(
                        fields,
                        "LayoutField{{name:{name:?},offset:{offset},layout:&{layout}}},"
                    );
                }
                format!("const {name}:Layout=Layout::Struct{{fields:&[{fields}],size:{size}}};")
            }),
        }
    }
}

/// The parameters with which a function reaches memory.
const ADDRESS: &str = "t:&Thread<'_>,b:View<'_>,o:usize,p:u16";

/// Runs `body` for each `i` below `len`. Unoptimised, a `while` is much faster than a `for`.
fn repeat(len: u32, body: &str) -> String {
    format!("let mut i=0usize;while i!={len}{{{body}i+=1}}")
}

fn tuple(parts: impl Iterator<Item = String>) -> String {
    format!("({})", list(parts))
}

pub fn list(parts: impl Iterator<Item = String>) -> String {
    parts.map(|part| part + ",").collect()
}

/// A struct or an array from all its parts.
pub fn construct(ty: &Type, parts: impl Iterator<Item = String>) -> String {
    match ty {
        Type::Array(..) => format!("[{}]", list(parts)),
        _ => tuple(parts),
    }
}

pub fn constant(value: &Constant, ty: &Type) -> String {
    match value {
        Constant::Scalar(literal) => scalar::literal(*literal),
        Constant::Composite(parts) => {
            let parts =
                (0..).zip(parts.iter()).filter_map(|(i, part)| Some(constant(part, ty.part(i)?)));
            construct(ty, parts)
        }
    }
}
