//! Reads a large constant table where it lies, in place of a copy that never changes.
//!
//! To Rust, each mention of a `const` is a copy, and so are `for x in TABLE` and passing one by
//! value. No thread could afford that for a large one.

use crate::ir::{Block, Expr, Function, LocalId, Operand, Place, Root, Step, Stmt, Type, visit};
use std::collections::HashMap;

/// A copy of up to this many scalars costs little.
pub const COPIED_SCALARS: u64 = 64;

pub fn read_in_place(function: &mut Function) {
    let is_large: Vec<_> =
        function.values.iter().map(|value| value.ty.leaf_count() > COPIED_SCALARS).collect();
    if !is_large.contains(&true) {
        return;
    }
    let mut body = std::mem::take(&mut function.body);
    let mut forwarder = Forwarder {
        function,
        is_large,
        accesses: count_accesses(&body, function.locals.len()),
        is_met: vec![false; function.locals.len()],
        values: HashMap::new(),
        locals: HashMap::new(),
    };
    forwarder.block(&mut body);

    let mut is_used = vec![false; function.values.len()];
    visit::walk(&body, &mut |stmt| {
        stmt.for_each_operand(&mut |operand| {
            if let Operand::Value(value) = operand {
                is_used[value.index()] = true;
            }
        });
    });
    let is_idle = |stmt: &Stmt| match stmt {
        Stmt::Let(value, _) => {
            !is_used[value.index()] && forwarder.values.contains_key(&Operand::Value(*value))
        }
        _ => false,
    };
    remove(&mut body, &is_idle);
    function.body = body;
}

#[derive(Clone, Copy, Default)]
struct Accesses {
    all: usize,
    stores: usize,
}

fn count_accesses(block: &[Stmt], locals: usize) -> Vec<Accesses> {
    let mut accesses = vec![Accesses::default(); locals];
    visit::walk(block, &mut |stmt| {
        if let Some(Root::Local(local)) = stmt.place().map(|place| place.root) {
            accesses[local.index()].all += 1;
            accesses[local.index()].stores += usize::from(matches!(stmt, Stmt::Store { .. }));
        }
    });
    accesses
}

pub fn remove(block: &mut Block, is_idle: &impl Fn(&Stmt) -> bool) {
    block.retain(|stmt| !is_idle(stmt));
    block.iter_mut().flat_map(Stmt::blocks_mut).for_each(|inner| remove(inner, is_idle));
}

struct Forwarder<'a> {
    function: &'a Function,
    /// For each value.
    is_large: Vec<bool>,
    /// For each local.
    accesses: Vec<Accesses>,
    /// For each local, whether some statement so far has touched it.
    is_met: Vec<bool>,
    /// The part of a table that each of these is a copy of.
    values: HashMap<Operand, Place>,
    locals: HashMap<LocalId, Place>,
}

impl Forwarder<'_> {
    fn block(&mut self, block: &mut Block) {
        let mut at = 0;
        while at < block.len() {
            if let Some((local, part)) = self.lasting_copy(&block[at..]) {
                self.locals.insert(local, part);
                block.remove(at);
                continue;
            }
            self.statement(&mut block[at]);
            block[at].blocks_mut().for_each(|inner| self.block(inner));
            at += 1;
        }
    }

    /// The local that the first statement fills from a table, if that table can stand in for it.
    fn lasting_copy(&self, rest: &[Stmt]) -> Option<(LocalId, Place)> {
        let Stmt::Store { place: Place { root: Root::Local(local), path, .. }, value } = &rest[0]
        else {
            return None;
        };
        let (part, accesses) = (self.values.get(value)?, self.accesses[local.index()]);
        if !path.is_empty() || accesses.stores > 1 || self.is_met[local.index()] {
            return None;
        }
        // An index that is worked out at run time is in sight only for the rest of this block.
        let mut is_fixed = true;
        part.for_each_operand(&mut |index| is_fixed &= index.as_literal().is_some());
        let in_rest = || count_accesses(rest, self.accesses.len())[local.index()].all;
        (is_fixed || in_rest() == accesses.all).then(|| (*local, part.clone()))
    }

    fn statement(&mut self, stmt: &mut Stmt) {
        if let Some(place) = stmt.place_mut()
            && let Root::Local(local) = place.root
        {
            self.is_met[local.index()] = true;
            if let Some(part) = self.locals.get(&local) {
                place.root = part.root;
                place.path.splice(..0, part.path.iter().copied());
            }
        }
        let Stmt::Let(value, expr) = stmt else { return };
        if let &mut Expr::Extract(whole, index) = expr
            && let Some(part) = self.values.get(&whole)
        {
            let mut part = part.clone();
            part.path.push(match self.function.type_of(whole) {
                Type::Struct(_) => Step::Field(index),
                _ => Step::Element { index: super::builder::index(index as usize), window: None },
            });
            *expr = Expr::Load(part);
        }
        if let Expr::Load(part @ Place { root: Root::Table(_), .. }) = expr
            && self.is_large[value.index()]
        {
            self.values.insert(Operand::Value(*value), part.clone());
        }
    }
}
