//! Joins accesses to neighbouring elements of buffers and shared memory into aligned runs.
//!
//! It runs before the guards, while a load is still harmless anywhere. So a run may be loaded ahead
//! of the conditions around its elements, and no branch keeps loads from overlapping.

mod address;
mod loads;
mod round;
mod stores;

use crate::analysis::query::{self, Map, bind};
use crate::ir::{
    Access, BinaryOp, Block, Expr, Function, Kernel, Operand, ParamKind, Place, ROUND, Root,
    Scalar, Step, Stmt, Type, Variable, visit,
};
use address::{Address, Addresses};
use std::rc::Rc;

/// The sizes of runs in bytes, best first.
const WIDTHS: [u64; 2] = [16, 8];
/// An access moves past no more than this many others to the same memory.
const MOST_CROSSED: usize = 256;

/// With `doubles`, the kernel may also get a body for round sizes.
pub fn vectorise(function: &mut Function, kernel: &Kernel, doubles: bool) {
    let mut accesses = vec![0; kernel.params.len()];
    visit::walk(&function.body, &mut |stmt| {
        if let Some(Place { root: Root::Param(param), path, .. }) = stmt.place()
            && !path.is_empty()
        {
            accesses[param.index()] += 1;
        }
    });
    match accesses.into_iter().max() {
        Some(ROUND..) if doubles => round::join_both_ways(function, kernel),
        Some(2..) => drop(join(function, kernel)),
        _ => {}
    }
}

/// Gives how many accesses it saved.
fn join(function: &mut Function, kernel: &Kernel) -> u32 {
    let addresses = Addresses::new(function);
    let Function { values, body, .. } = function;
    let mut pass = Vectoriser { kernel, values, addresses, saved: 0 };
    for width in WIDTHS {
        inside_out(body, &mut |block| pass.join_loads(block, width));
    }
    // Every width in one visit, so that the fallback of a run is never itself joined.
    inside_out(body, &mut |block| WIDTHS.iter().for_each(|&width| pass.join_stores(block, width)));
    pass.saved
}

fn inside_out(block: &mut Block, change: &mut impl FnMut(&mut Block)) {
    block.iter_mut().flat_map(Stmt::blocks_mut).for_each(|inner| inside_out(inner, change));
    change(block);
}

struct Vectoriser<'a> {
    kernel: &'a Kernel,
    values: &'a mut Vec<Variable>,
    addresses: Addresses,
    saved: u32,
}

/// An element, as part of the run that would hold it.
#[derive(Clone, Copy)]
struct Lane {
    element: Address,
    scalar: Scalar,
    count: u32,
}

impl Lane {
    fn position(self) -> u32 {
        self.element.offset % self.count
    }

    fn run(self) -> Address {
        Address { offset: self.element.offset - self.position(), ..self.element }
    }

    fn run_type(self) -> Type {
        Type::Array(Rc::new(Type::Scalar(self.scalar)), self.count)
    }
}

/// What the statements of a block have touched so far, each under its position in the block.
#[derive(Default)]
struct History {
    /// The one element that each access touches, where that is known.
    accesses: Map<Root, Vec<(usize, Option<Address>)>>,
    /// The last statement that nothing may move across.
    fence: Option<usize>,
}

impl History {
    fn record(&mut self, position: usize, place: &Place, stmt: &Stmt, addresses: &mut Addresses) {
        let is_plain = matches!(stmt, Stmt::Store { .. } | Stmt::Let(_, Expr::Load(_)));
        let touched = if is_plain { addresses.of(place).map(|(element, _)| element) } else { None };
        self.accesses.entry(place.root).or_default().push((position, touched));
    }

    /// Whether no statement from `position` on can have touched the element.
    fn is_clear(&self, root: Root, element: Address, position: usize) -> bool {
        let all = self.accesses.get(&root).map_or(&[][..], Vec::as_slice);
        let since = &all[all.partition_point(|access| access.0 < position)..];
        let misses = |other: Address| other.base == element.base && other.offset != element.offset;
        self.fence < Some(position)
            && since.len() <= MOST_CROSSED
            && since.iter().all(|access| access.1.is_some_and(misses))
    }
}

impl Vectoriser<'_> {
    /// The element at `place`, if a run of `width` bytes around it is sure to be aligned.
    fn lane(&mut self, place: &Place, width: u64) -> Option<Lane> {
        let scalar = self.aligned_elements(place, width)?;
        let count = (width / Type::Scalar(scalar).layout().size) as u32;
        let (element, zeros) = self.addresses.of(place)?;
        (count > 1 && zeros >= count.trailing_zeros()).then_some(Lane { element, scalar, count })
    }

    /// The type of the element at `place`, if its array starts and ends on a multiple of `width`.
    fn aligned_elements(&self, place: &Place, width: u64) -> Option<Scalar> {
        let (Root::Param(param), Some(Step::Element { .. })) = (place.root, place.path.last())
        else {
            return None;
        };
        let param = &self.kernel.params[param.index()];
        let mut steps = place.path.iter();
        match param.kind {
            ParamKind::Slice(Access::Read | Access::Write) => drop(steps.next()),
            ParamKind::Single(Access::Read | Access::Write) | ParamKind::Shared => {}
            _ => return None,
        }
        let mut ty = &param.ty;
        for step in steps {
            let (start, part) = match (ty, step) {
                (Type::Struct(layout), &Step::Field(field)) => {
                    (layout.fields[field as usize].offset, ty.part(field)?)
                }
                _ => (0, ty.part(0)?),
            };
            if !start.is_multiple_of(width) || !ty.layout().size.is_multiple_of(width) {
                return None;
            }
            ty = part;
        }
        ty.as_scalar().filter(|&scalar| scalar != Scalar::Bool)
    }

    /// The run that holds the element at `place`. Unless that element's own index is `in_sight`,
    /// one is built from its terms.
    fn run_place(&mut self, place: &Place, lane: Lane, in_sight: bool, block: &mut Block) -> Place {
        use BinaryOp::{Add, Div, Mul, Sub};
        let mut place = place.clone();
        let own = match place.path.pop() {
            Some(Step::Element { index, .. }) => index,
            _ => query::index(0),
        };
        let mut emit = |expr| bind(self.values, block, expr, Type::Scalar(Scalar::U32));
        let first = if in_sight {
            emit(Expr::Binary(Sub, own, query::index(lane.position())))
        } else {
            let mut sum = query::index(0);
            for (value, factor) in self.addresses.sum(own).terms {
                let value = emit(Expr::Cast(Operand::Value(value)));
                let term = emit(Expr::Binary(Mul, value, query::index(factor)));
                sum = emit(Expr::Binary(Add, sum, term));
            }
            emit(Expr::Binary(Add, sum, query::index(lane.run().offset)))
        };
        let index = emit(Expr::Binary(Div, first, query::index(lane.count)));
        place.path.push(Step::Run { index, count: lane.count });
        self.saved += lane.count - 1;
        place
    }
}
