//! Where each value of a kernel comes from, seen through arrays, structs and locals that are
//! assigned only once. `let [x, y, _] = global_id()` passes through all three.

use crate::ir::{Expr, Function, Literal, Operand, Place, Root, Step, Stmt, ValueId, visit};

#[derive(Clone, Copy)]
pub enum ValueOrigin<'a> {
    Literal(Literal),
    Expr(&'a Expr),
    /// A field or an element of something that was not put together in the kernel.
    Part(Operand, u32),
    /// The counter of a loop that counts from zero in steps of one.
    Counter(ValueId),
}

/// It is told of the statements in order.
pub struct ValueOrigins<'a> {
    function: &'a Function,
    values: Vec<Option<ValueOrigin<'a>>>,
    /// For each local, how many statements store to it.
    store_counts: Vec<usize>,
    /// For each local, the value that it is sure to hold at this point.
    held: Vec<Option<Operand>>,
}

impl<'a> ValueOrigins<'a> {
    pub fn new(function: &'a Function) -> Self {
        let mut store_counts = vec![0; function.locals.len()];
        visit::walk(&function.body, &mut |stmt| {
            if let Stmt::Store { place: Place { root: Root::Local(local), .. }, .. } = stmt {
                store_counts[local.index()] += 1;
            }
        });
        let (values, held) = (vec![None; function.values.len()], vec![None; store_counts.len()]);
        Self { function, values, store_counts, held }
    }

    pub fn of(&self, operand: Operand) -> Option<ValueOrigin<'a>> {
        match operand {
            Operand::Literal(literal) => Some(ValueOrigin::Literal(literal)),
            Operand::Value(value) => self.values[value.index()],
        }
    }

    pub fn define(&mut self, value: ValueId, expr: &'a Expr) {
        self.values[value.index()] = match expr {
            Expr::Extract(whole, index) => self.part(*whole, *index),
            Expr::Load(place) => self.loaded(place),
            _ => Some(ValueOrigin::Expr(expr)),
        };
    }

    pub fn define_counter(&mut self, counter: ValueId) {
        self.values[counter.index()] = Some(ValueOrigin::Counter(counter));
    }

    pub fn store(&mut self, place: &Place, value: Operand) {
        if let (Root::Local(local), []) = (place.root, &place.path[..])
            && self.store_counts[local.index()] == 1
        {
            self.held[local.index()] = Some(value);
        }
    }

    /// What follows a block may be reached without its stores.
    pub fn leave(&mut self, block: &[Stmt]) {
        for stmt in block {
            if let Stmt::Store { place: Place { root: Root::Local(local), .. }, .. } = stmt {
                self.held[local.index()] = None;
            }
        }
    }

    fn loaded(&self, place: &Place) -> Option<ValueOrigin<'a>> {
        let Root::Local(local) = place.root else { return None };
        let whole = self.held[local.index()]?;
        match place.path[..] {
            [] => self.of(whole),
            [Step::Field(index)] => self.part(whole, index),
            [Step::Element { index: Operand::Literal(index), window: None }] => {
                self.part(whole, index.bits.try_into().ok()?)
            }
            _ => None,
        }
    }

    fn part(&self, whole: Operand, index: u32) -> Option<ValueOrigin<'a>> {
        if index >= self.function.type_of(whole).part_count()? {
            return None;
        }
        match self.of(whole)? {
            ValueOrigin::Expr(Expr::Construct(parts)) => self.of(parts[index as usize]),
            _ => Some(ValueOrigin::Part(whole, index)),
        }
    }
}
