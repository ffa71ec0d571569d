//! The parameters of a reverse kernel: those of the forward one that it still needs, and then the slopes.
//!
//! Only `#[each]` elements, and buffers that are never loaded from, have slopes without atomics.

use super::flow::{Flows, bit_of};
use super::prepare::Prepared;
use super::prune::Live;
use super::types::{precisions, without_atomics};
use crate::ir::{
    Access, AtomicOp, Expr, Extent, Function, Param, ParamId, ParamKind, Root, Scalar, Stmt, Type,
    visit,
};
use crate::program::signature::Errors;
use kernelgraph_abi::reverse::{Content, Precision, ReverseArgument};
use std::collections::HashMap;

/// Where the slope of a parameter lies.
#[derive(Clone, Copy)]
pub struct Home {
    pub param: ParamId,
    pub precision: Precision,
    pub form: Form,
    /// The `#[spec]` that follows it.
    pub switch: Option<ParamId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// It has the type of the forward parameter.
    Plain,
    /// Each element is an array of atomics, one for each float that would fit in it, or a lone one.
    Atomics,
}

pub struct Interface<'a> {
    source: &'a Prepared,
    params: Vec<Param>,
    /// One for each of those, and `None` for shared memory.
    arguments: Vec<Option<ReverseArgument>>,
    pub homes: HashMap<ParamId, Home>,
}

impl<'a> Interface<'a> {
    pub fn new(source: &'a Prepared, flows: &Flows) -> syn::Result<Self> {
        let mut numbers = 0..;
        let field_of =
            |it: &Param| if it.kind == ParamKind::Shared { None } else { numbers.next() };
        let fields: Vec<_> = source.params.iter().map(field_of).collect();
        let arguments = fields.iter().map(|field| field.map(ReverseArgument::Same)).collect();
        let mut this =
            Self { source, params: source.params.clone(), arguments, homes: HashMap::new() };
        let mut errors = Errors::default();
        for ((id, param), field) in (0..).map(ParamId).zip(&source.params).zip(fields) {
            let has_slope = match param.kind {
                ParamKind::Value | ParamKind::Spec => false,
                ParamKind::Shared => flows.stored_in(Root::Param(id)).varies,
                _ => true,
            };
            let added = match precisions(&param.ty)[..] {
                _ if !has_slope => Ok(()),
                [] => Ok(()),
                [precision] => this.add_home(id, precision, field),
                _ => {
                    Err("for `grad`, all the floats of an element have one type; give the others \
                          a parameter of their own")
                }
            };
            added.unwrap_or_else(|why| errors.add(syn::Error::new(param.span, why)));
        }
        errors.0.map_or(Ok(this), Err)
    }

    fn add_home(
        &mut self,
        id: ParamId,
        precision: Precision,
        field: Option<usize>,
    ) -> Result<(), &'static str> {
        use ParamKind::{Each, Shared, Single, Slice};
        use ReverseArgument::{Adds, IsWanted, Slope, WideSlope};
        let forward = &self.source.params[id.index()];
        let is_loaded = visit::any(
            &self.source.body.body,
            &mut |stmt| matches!(stmt, Stmt::Let(_, Expr::Load(place)) if place.root == Root::Param(id)),
        );
        let plain = |kind| (Form::Plain, kind, without_atomics(&forward.ty));
        let atomic = (Form::Atomics, Slice(Access::Atomic), atomics(&forward.ty, precision));
        let is_narrow = precision.bytes() == 2;
        let (form, kind, ty) = match (forward.kind, &forward.ty) {
            (Each(_), _) => plain(Each(Access::Write)),
            (Slice(Access::Atomic) | Single(Access::Atomic), _) => plain(Slice(Access::Read)),
            (Slice(Access::Write) | Single(Access::Write), _) if !is_loaded => {
                plain(Slice(Access::Write))
            }
            (Slice(Access::Write) | Single(Access::Write), _) if is_narrow => {
                return Err(
                    "for `grad`, a buffer of 16-bit floats is either read or written; use \
                            `#[each]`, or two buffers",
                );
            }
            (Shared, Type::Array(element, len)) => {
                (Form::Atomics, Shared, Type::Array(atomics(element, precision).into(), *len))
            }
            (Shared, _) => (Form::Atomics, Shared, Type::Array(atomic.2.into(), 1)),
            _ => atomic,
        };
        let slope = Param::new(format!("{}_slope", forward.name), kind, ty, forward.span);
        let argument = if is_narrow && form == Form::Atomics { WideSlope } else { Slope };
        let param = self.add(Param { len: forward.len.clone(), ..slope }, field.map(argument));
        let switch = match forward.kind {
            Each(Access::Read) => Some(("adds", field.map(Adds))),
            Slice(Access::Read) | Single(Access::Read) => Some(("wanted", field.map(IsWanted))),
            _ => None,
        };
        let switch = switch.map(|(word, argument)| {
            let (name, ty) = (format!("{}_{word}", forward.name), Type::Scalar(Scalar::Bool));
            self.add(Param::new(name, ParamKind::Spec, ty, forward.span), argument)
        });
        self.homes.insert(id, Home { param, precision, form, switch });
        Ok(())
    }

    fn add(&mut self, param: Param, argument: Option<ReverseArgument>) -> ParamId {
        self.params.push(param);
        self.arguments.push(argument);
        ParamId(self.params.len() as u32 - 1)
    }

    /// Whether it is a slope that leaves the kernel.
    pub fn is_result(&self, param: ParamId) -> bool {
        param.index() >= self.source.params.len() && self.arguments[param.index()].is_some()
    }

    /// Which thread an atomic serves first can differ from run to run, so it cannot be replayed.
    pub fn refuse_used_atomics(&self, body: &Function, live: &Live, errors: &mut Errors) {
        let mut seen = Vec::new();
        visit::walk(&body.body, &mut |stmt| {
            if let Stmt::Let(value, Expr::Atomic { place, op }) = stmt
                && let Root::Param(param) = place.root
                && let Some(param) = self.source.params.get(param.index())
                && live.has_value(*value)
                && !(param.kind == ParamKind::Shared && matches!(op, AtomicOp::Load))
                && !seen.contains(&place.span.start())
            {
                let why = "the derivative depends on what this atomic gave, which the way back \
                           cannot find again; store that in an earlier kernel, and read it here";
                errors.add(syn::Error::new(place.span, why));
                seen.push(place.span.start());
            }
        });
    }

    /// `reinterpreted` has the bit of each buffer whose integers became floats.
    pub fn contents(&self, reinterpreted: u64) -> Vec<Content> {
        let params = (0..).map(ParamId).zip(&self.source.params);
        let content = |(id, param): (ParamId, &Param)| match self.homes.get(&id) {
            Some(home) if self.source.mixed.contains(&id) => Content::Mixed(home.precision),
            Some(home) => Content::Floats(home.precision),
            None if matches!(param.kind, ParamKind::Value | ParamKind::Spec) => Content::Constant,
            None if reinterpreted & bit_of(id) != 0 => Content::FloatBits,
            None => Content::Constant,
        };
        params.filter(|(_, param)| param.kind != ParamKind::Shared).map(content).collect()
    }

    /// Drops the memory that `body` does not use, and renumbers the rest.
    pub fn finish(
        &mut self,
        body: &mut Function,
        live: &Live,
    ) -> (Vec<Param>, Vec<ReverseArgument>, [Extent; 3]) {
        let mut measured = Vec::new();
        visit::walk_mut(&mut body.body, &mut |stmt| {
            if let Stmt::Let(_, Expr::Len(param)) = stmt {
                // A slope that is always bound is as long, and spares keeping the old content.
                let home = self.homes.get(param).filter(|home| home.switch.is_none());
                *param = home.map_or(*param, |home| home.param);
                measured.push(*param);
            }
        });
        let (mut params, mut arguments, mut numbers) = (Vec::new(), Vec::new(), HashMap::new());
        for (id, (param, argument)) in
            (0..).map(ParamId).zip(self.params.iter().zip(&self.arguments))
        {
            let mut param = Param { source: None, is_workspace: false, ..param.clone() };
            match param.kind {
                ParamKind::Value | ParamKind::Spec => {}
                _ if self.is_result(id) => {}
                ParamKind::Each(_) if live.has_param(id) => {
                    param.kind = ParamKind::Each(Access::Read)
                }
                _ if live.has_param(id) => {}
                _ if measured.contains(&id) => {
                    (param.kind, param.ty) =
                        (ParamKind::Slice(Access::Read), without_atomics(&param.ty));
                }
                _ => continue,
            }
            numbers.insert(id, ParamId(params.len() as u32));
            params.push(param);
            arguments.extend(*argument);
        }
        let renumber = |extent: &mut Extent| {
            if let Extent::Spec(param) = extent {
                *param = numbers[param];
            }
        };
        let mut workgroup = self.source.workgroup;
        params.iter_mut().flat_map(|it| &mut it.len).chain(&mut workgroup).for_each(renumber);
        visit::walk_mut(&mut body.body, &mut |stmt| {
            if let Stmt::Let(_, Expr::Len(param) | Expr::Param(param)) = stmt {
                *param = numbers[param];
            } else if let Some(Root::Param(param)) = stmt.place_mut().map(|place| &mut place.root) {
                *param = numbers[param];
            }
        });
        (params, arguments, workgroup)
    }
}

/// How many atomics stand for one element.
pub fn atomic_count(element: &Type, precision: Precision) -> u32 {
    element.layout().size.div_ceil(precision.bytes() as u64) as u32
}

/// No device adds `f64`s atomically, so those are exchanged as integers.
fn atomics(element: &Type, precision: Precision) -> Type {
    let one = Type::Atomic(if precision == Precision::F64 { Scalar::U64 } else { Scalar::F32 });
    match atomic_count(element, precision) {
        1 => one,
        count => Type::Array(one.into(), count),
    }
}
