//! Writes the Rust that runs a kernel on the CPU.
//!
//! The twin comes from the unoptimised IR, so it shares no proof with the GPU's code. It is safe
//! Rust in a module of its own, where no name of the user's is in sight. It is built as text, which
//! an unoptimised macro does much faster than it builds tokens.

mod direct;
mod expr;
mod function;
mod items;
mod place;
mod scalar;
mod sites;
mod tables;
mod texture;

pub use sites::sites;

use crate::ir::{self, Expr, ParamKind, Stmt, visit};
use function::Writer;
use items::Items;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use std::fmt::Write;

/// The code around a kernel, which its twin refers to.
pub struct Host<'a> {
    /// The absolute path of `kernelgraph::__private`.
    pub private: &'a TokenStream,
    /// Built with debug assertions.
    pub checked: bool,
    /// The binding struct's type.
    pub binding: &'a TokenStream,
    /// The path of the kept function, with its generic arguments.
    pub function: &'a TokenStream,
    /// The binding struct's fields, in order.
    pub fields: &'a [Ident],
}

/// The items of the twin's Rust module. `checked` says whether the build has debug assertions.
pub fn twin(module: &ir::Module, checked: bool) -> String {
    Twin::new(module, checked).write()
}

/// A constant expression of the runtime's type `CpuCode`, around the text that [`twin`] gave.
///
/// A reverse kernel has no `host`, since the user wrote no function for it.
pub fn code(
    module: &ir::Module,
    twin: &str,
    private: &TokenStream,
    host: Option<&Host>,
) -> TokenStream {
    let items = parse(twin);
    let tables = tables::large(module);
    let direct =
        host.map_or_else(|| quote!(#private::twin::None), |host| direct::emit(module, host));
    quote!({
        #[allow(
            unused,
            unused_comparisons,
            unconditional_panic,
            arithmetic_overflow,
            clippy::all,
            clippy::pedantic,
            clippy::nursery
        )]
        mod __kernelgraph_twin {
            use #private::twin::*;
            #tables
            #items
        }
        #private::twin::CpuCode { direct: #direct, ..__kernelgraph_twin::CODE }
    })
}

fn parse(text: &str) -> TokenStream {
    text.parse().unwrap_or_else(|error: proc_macro2::LexError| {
        let message = format!("kernelgraph wrote a broken CPU twin; please report this: {error}");
        syn::Error::new(error.span(), message).into_compile_error()
    })
}

/// What all of one kernel's functions share as they are written.
struct Twin<'a> {
    module: &'a ir::Module,
    checked: bool,
    items: Items,
    places: sites::Places,
    /// For each helper written so far, whether it gives an `Option` that is `None` on a fault.
    can_fail: Vec<bool>,
    /// For each parameter, its index in `CpuCode::regions`.
    regions: Vec<usize>,
    /// How many collective operations have been written.
    points: u32,
}

impl<'a> Twin<'a> {
    fn new(module: &'a ir::Module, checked: bool) -> Self {
        let mut regions = vec![0; module.kernel.params.len()];
        for (region, (index, _)) in by_region(&module.kernel).enumerate() {
            regions[index] = region;
        }
        let (items, places) = (Items::default(), sites::Places::default());
        Self { module, checked, items, places, can_fail: Vec::new(), regions, points: 0 }
    }

    fn write(mut self) -> String {
        let module = self.module;
        let mut text = String::new();
        text += &tables::small(module, &mut self.items);
        for (index, function) in module.functions.iter().enumerate() {
            let can_fail = self.may_fault(function);
            self.can_fail.push(can_fail);
            // Where the body would report a fault, the host's function would panic.
            if can_fail || function.host_equivalent.is_none() {
                text += &Writer::helper(&mut self, function, index, can_fail);
            }
        }
        let cooperative = visit::any(&module.kernel.body.body, &mut is_collective);
        text += &Writer::kernel(&mut self, cooperative);
        text += &self.description(cooperative);
        text + &self.items.into_text()
    }

    fn may_fault(&self, function: &ir::Function) -> bool {
        visit::any(&function.body, &mut |stmt| {
            matches!(stmt, Stmt::Check { .. })
                || stmt.callee().is_some_and(|callee| self.can_fail[callee.index()])
        })
    }

    fn description(&mut self, cooperative: bool) -> String {
        let kernel = &self.module.kernel;
        let mut regions = String::new();
        for (_, param) in by_region(kernel) {
            let is_value = matches!(param.kind, ParamKind::Value | ParamKind::Spec);
            let layout = self.items.layout(if is_value { &UNUSED } else { &param.ty });
            let len = items::list(param.len.iter().map(|factor| match *factor {
                ir::Extent::Fixed(factor) => format!("Extent::Fixed({factor})"),
                ir::Extent::Spec(spec) => format!("Extent::Spec({})", kernel.field(spec)),
            }));
            let _ =
                write!(regions, "Region{{name:{:?},layout:&{layout},len:&[{len}]}},", param.name);
        }
        let form = if cooperative { "Cooperative" } else { "Plain" };
        let (places, location) = (self.places.text(), sites::location(kernel.span));
        format!(
            "pub const CODE:CpuCode=CpuCode{{twin:Twin::{form}(run),direct:None,regions:&[{regions}],\
             places:&[{places}],location:{location},frame_bytes:{}}};",
            frame_bytes(self.module)
        )
    }
}

/// Stands for the layout of a parameter that has no memory.
const UNUSED: ir::Type = ir::Type::Scalar(ir::Scalar::U32);

/// The binding struct's parameters, then the shared ones.
fn by_region(kernel: &ir::Kernel) -> impl Iterator<Item = (usize, &ir::Param)> {
    let params = kernel.params.iter().enumerate();
    let fields = params.clone().filter(|(_, param)| param.kind != ParamKind::Shared);
    fields.chain(params.filter(|(_, param)| param.kind == ParamKind::Shared))
}

/// Whether other threads have to come to the statement too.
fn is_collective(stmt: &Stmt) -> bool {
    use Expr::{MatrixLoad, MatrixMulAdd, Subgroup, UniformLoad};
    matches!(
        stmt,
        Stmt::Barrier(_)
            | Stmt::MatrixStore { .. }
            | Stmt::Let(_, UniformLoad(..) | Subgroup { .. } | MatrixLoad(_) | MatrixMulAdd { .. })
    )
}

/// No function calls itself, so this bounds the variables on the stack.
fn frame_bytes(module: &ir::Module) -> u32 {
    let functions = module.functions.iter().chain([&module.kernel.body]);
    let variables = functions.flat_map(|function| function.values.iter().chain(&function.locals));
    let bytes = variables.map(|variable| variable.ty.layout().size).fold(0, u64::saturating_add);
    bytes.try_into().unwrap_or(u32::MAX)
}
