//! Joins accesses to neighbouring elements of buffers and shared memory into aligned runs.
//!
//! It runs before the guards, while a load is still harmless anywhere. So a run may be loaded ahead
//! of the conditions around its elements, and no branch keeps loads from overlapping.

mod address;
mod loads;
mod stores;

use super::query::{self, Map, bind};
use crate::ir::{
    Access, BinaryOp, Block, Expr, Function, Kernel, Operand, ParamKind, Place, Root, Scalar, Step,
    Stmt, Type, Variable, visit,
};
use address::{Address, Addresses};
use std::rc::Rc;

/// A kind of run.
#[derive(Clone, Copy)]
struct Width {
    bytes: u64,
    /// Its alignment need only be likely, and is tested at run time.
    is_tested: bool,
}

/// Best first.
const WIDTHS: [Width; 3] = [
    Width { bytes: 16, is_tested: false },
    Width { bytes: 8, is_tested: false },
    Width { bytes: 16, is_tested: true },
];
/// An access moves past no more than this many others to the same memory.
const MOST_CROSSED: usize = 256;

pub fn vectorise(function: &mut Function, kernel: &Kernel) {
    let mut accesses = vec![0; kernel.params.len()];
    visit::walk(&function.body, &mut |stmt| {
        if let Some(Place { root: Root::Param(param), .. }) = stmt.place() {
            accesses[param.index()] += 1;
        }
    });
    if accesses.iter().all(|&count| count < 2) {
        return;
    }
    let addresses = Addresses::new(function);
    let Function { values, locals, body, .. } = function;
    let mut pass = Vectoriser { kernel, values, locals, addresses };

    for width in WIDTHS {
        inside_out(body, &mut |block| pass.join_loads(block, width));
    }
    // Every width in one visit, so that the fallback of a run is never itself joined.
    inside_out(body, &mut |block| WIDTHS.iter().for_each(|&width| pass.join_stores(block, width)));
}

fn inside_out(block: &mut Block, change: &mut impl FnMut(&mut Block)) {
    block.iter_mut().flat_map(Stmt::blocks_mut).for_each(|inner| inside_out(inner, change));
    change(block);
}

struct Vectoriser<'a> {
    kernel: &'a Kernel,
    values: &'a mut Vec<Variable>,
    locals: &'a mut Vec<Variable>,
    addresses: Addresses,
}

struct Run {
    place: Place,
    /// The index of its first element.
    first: Operand,
    /// Whether `place` does start at that element.
    is_aligned: Operand,
}

/// An element, as part of the run that would hold it.
#[derive(Clone, Copy)]
struct Lane {
    element: Address,
    scalar: Scalar,
    count: u32,
    is_tested: bool,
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
        let touched = addresses.of(place).filter(|_| is_plain).map(|(element, _)| element);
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
    /// The element at `place`, if a run of that width around it would be aligned.
    fn lane(&mut self, place: &Place, Width { bytes: width, is_tested }: Width) -> Option<Lane> {
        let scalar = self.aligned_elements(place, width)?;
        let count = (width / Type::Scalar(scalar).layout().size) as u32;
        let (element, alignment) = self.addresses.of(place)?;
        let zeros = if is_tested { alignment.likely } else { alignment.proved };
        (count > 1 && zeros >= count.trailing_zeros()).then_some(Lane {
            element,
            scalar,
            count,
            is_tested,
        })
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
            ty = Some(part).filter(|_| (start | ty.layout().size).is_multiple_of(width))?;
        }
        ty.as_scalar().filter(|&scalar| scalar != Scalar::Bool && !scalar.is_pointer_sized())
    }

    /// The run that holds the element at `place`. Unless that element's own index is `in_sight`,
    /// one is built from its terms.
    fn run(&mut self, place: &Place, lane: Lane, in_sight: bool, block: &mut Block) -> Run {
        use BinaryOp::{Add, And, Div, Eq, Mul, Sub};
        let mut place = place.clone();
        let own = match place.path.pop() {
            Some(Step::Element { index, .. }) => index,
            _ => query::index(0),
        };
        let mut emit = |expr| bind(self.values, block, expr, Type::Scalar(Scalar::Usize));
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
        let doubtful_bits = if lane.is_tested { lane.count - 1 } else { 0 };
        let rest = emit(Expr::Binary(And, first, query::index(doubtful_bits)));
        let is_aligned = bind(
            self.values,
            block,
            Expr::Binary(Eq, rest, query::index(0)),
            Type::Scalar(Scalar::Bool),
        );
        Run { place, first, is_aligned }
    }
}
