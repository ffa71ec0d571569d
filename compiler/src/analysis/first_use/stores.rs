//! Finds the stores to a parameter that a thread is sure to make, if its coordinates meet some
//! conditions that the host can follow. A store that depends on anything else is left out.

use super::sums::{Below, IndexSum, SumReader, just};
use crate::ir::{Kernel, Label, ParamId, ParamKind, Place, Root, Step, Stmt, Type};
use kernelgraph_abi::Coordinate;

/// One store is all that the runtime is told of, so a few candidates are enough.
const MOST_STORES: usize = 4;

/// A store under more conditions than this is given up on, which keeps the work linear.
const MOST_CONDITIONS: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SureStore {
    /// The element of the slot, and then that of each array within it.
    pub indices: Vec<IndexSum>,
    /// The lengths of those arrays.
    pub array_lens: Vec<u32>,
    pub conditions: Vec<Below>,
}

pub fn sure_stores(kernel: &Kernel, param: ParamId) -> Vec<SureStore> {
    StoreFinder { kernel, param, sums: SumReader::new(kernel) }.block(&kernel.body.body).stores
}

/// What is sure of some code, for a thread that begins it.
struct Assured {
    stores: Vec<SureStore>,
    /// Conditions that are enough for the thread to go on to what follows, if any are known.
    goes_on: Option<Vec<Below>>,
    /// The jumps that may leave it.
    jumps: Vec<JumpOut>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum JumpOut {
    Break(Label),
    Continue(Label),
    Return,
}

impl Assured {
    fn nothing() -> Self {
        Self { stores: Vec::new(), goes_on: Some(Vec::new()), jumps: Vec::new() }
    }

    fn jump(jump: JumpOut) -> Self {
        Self { stores: Vec::new(), goes_on: None, jumps: vec![jump] }
    }

    /// As seen from outside a branch that `conditions` are enough to enter.
    fn given(mut self, conditions: Option<&[Below]>) -> Self {
        let Some(conditions) = conditions else {
            return Self { stores: Vec::new(), goes_on: None, ..self };
        };
        let lists = self.stores.iter_mut().map(|store| &mut store.conditions);
        lists.chain(&mut self.goes_on).for_each(|list| list.extend_from_slice(conditions));
        self.stores.retain(|store| store.conditions.len() <= MOST_CONDITIONS);
        self.goes_on.take_if(|list| list.len() > MOST_CONDITIONS);
        self
    }

    /// Takes in the stores and the jumps of other code.
    fn absorb(&mut self, stores: Vec<SureStore>, jumps: Vec<JumpOut>) {
        self.stores.extend(stores);
        self.stores.truncate(MOST_STORES);
        for jump in jumps {
            if !self.jumps.contains(&jump) {
                self.jumps.push(jump);
            }
        }
    }

    /// As seen from outside the loop or scope `label`, whose body it is. Every loop ends.
    fn closed(mut self, label: Label) -> Self {
        self.jumps.retain(|&it| it != JumpOut::Break(label) && it != JumpOut::Continue(label));
        Self { goes_on: self.jumps.is_empty().then(Vec::new), ..self }
    }
}

struct StoreFinder<'a> {
    kernel: &'a Kernel,
    param: ParamId,
    sums: SumReader<'a>,
}

impl<'a> StoreFinder<'a> {
    fn block(&mut self, block: &'a [Stmt]) -> Assured {
        let mut so_far = Assured::nothing();
        for stmt in block {
            if let Some(next) = self.stmt(stmt) {
                let Assured { stores, goes_on, jumps } = next.given(so_far.goes_on.as_deref());
                so_far.goes_on = goes_on;
                so_far.absorb(stores, jumps);
            }
        }
        self.sums.origins.leave(block);
        so_far
    }

    /// `None` if it can neither store to the parameter nor jump.
    fn stmt(&mut self, stmt: &'a Stmt) -> Option<Assured> {
        Some(match stmt {
            Stmt::Let(value, expr) => {
                self.sums.origins.define(*value, expr);
                return None;
            }
            Stmt::Store { place, value } => {
                self.sums.origins.store(place, *value);
                Assured { stores: vec![self.store(place)?], ..Assured::nothing() }
            }
            Stmt::If { condition, then, otherwise, .. } => {
                let (then, otherwise) = (self.block(then), self.block(otherwise));
                if [&then, &otherwise].iter().all(|it| it.stores.is_empty() && it.jumps.is_empty())
                {
                    return None;
                }
                let mut whole = Assured::nothing();
                let in_both = then.stores.iter().filter(|store| otherwise.stores.contains(store));
                whole.stores.extend(in_both.cloned());
                let then = then.given(self.sums.enough_for(*condition, true).as_deref());
                let otherwise = otherwise.given(self.sums.enough_for(*condition, false).as_deref());
                whole.absorb(then.stores, then.jumps);
                whole.absorb(otherwise.stores, otherwise.jumps);
                if !whole.jumps.is_empty() {
                    whole.goes_on = then.goes_on.or(otherwise.goes_on);
                }
                whole
            }
            // The first pass of a `loop` is sure to begin.
            Stmt::Scope { label, body } | Stmt::Loop { label, body, .. } => {
                self.block(body).closed(*label)
            }
            Stmt::For(header) => {
                let in_range = self.sums.enter_loop(header);
                let body = self.block(&header.body);
                let may_end_early =
                    body.jumps.iter().any(|&it| it != JumpOut::Continue(header.label));
                let makes_pass = if may_end_early { None } else { in_range };
                body.given(makes_pass.as_ref().map(std::slice::from_ref)).closed(header.label)
            }
            Stmt::Break(label) => Assured::jump(JumpOut::Break(*label)),
            Stmt::Continue(label) => Assured::jump(JumpOut::Continue(*label)),
            Stmt::Return(_) => Assured::jump(JumpOut::Return),
            // A thread goes on past a failed check, or else the whole run fails.
            Stmt::Check { .. }
            | Stmt::Call { .. }
            | Stmt::Print { .. }
            | Stmt::Barrier(_)
            | Stmt::AtomicStore { .. }
            | Stmt::TextureStore { .. }
            | Stmt::MatrixStore { .. } => return None,
        })
    }

    fn store(&self, place: &Place) -> Option<SureStore> {
        if place.root != Root::Param(self.param) {
            return None;
        }
        let declared = &self.kernel.params[self.param.index()];
        let mut steps = place.path.iter();
        let mut conditions = Vec::new();
        let element = match declared.kind {
            ParamKind::Slice(_) => match *steps.next()? {
                Step::Element { index, window: Some(window) } => {
                    conditions = self.sums.enough_to_be_below(index, window.len)?;
                    let mut sum = [self.sums.sum(window.start)?, self.sums.sum(index)?].concat();
                    sum.sort_unstable();
                    sum
                }
                ref step => self.index(step)?,
            },
            ParamKind::Each(_) => just(Coordinate::GlobalIndex),
            _ => Vec::new(),
        };
        let (mut indices, mut array_lens, mut ty) = (vec![element], Vec::new(), &declared.ty);
        for step in steps {
            let Type::Array(element, len) = ty else { return None };
            indices.push(self.index(step)?);
            array_lens.push(*len);
            ty = element;
        }
        Some(SureStore { indices, array_lens, conditions })
    }

    fn index(&self, step: &Step) -> Option<IndexSum> {
        match *step {
            Step::Element { index, window: None } => self.sums.sum(index),
            _ => None,
        }
    }
}
