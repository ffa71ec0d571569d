//! How a function uses its values and locals.

use crate::analysis::unwritten::read_unwritten;
use crate::ir::{Function, LocalId, Operand, Root, Stmt};
use std::collections::HashMap;

pub struct Usage {
    /// How often each value is an operand.
    pub uses: Vec<u32>,
    /// How many statements store to each local.
    pub stores: Vec<u32>,
    /// The locals to declare before a statement: each in the innermost block that holds all its
    /// uses, just before the first of them, but outside any loop whose passes it may outlive.
    pub declarations: HashMap<*const Stmt, Vec<LocalId>>,
}

/// The statements that enclose a point, outermost first, each with its block.
type Trail<'f> = Vec<(*const Stmt, &'f Stmt)>;

impl Usage {
    pub fn of(function: &Function) -> Self {
        let mut usage = Self {
            uses: vec![0; function.values.len()],
            stores: vec![0; function.locals.len()],
            declarations: HashMap::new(),
        };
        let mut homes = vec![Trail::new(); function.locals.len()];
        usage.block(&function.body, &mut Trail::new(), &mut homes);
        for (local, (home, may_outlive)) in (0..).zip(homes.iter().zip(read_unwritten(function))) {
            let is_loop = |stmt: &Stmt| matches!(stmt, Stmt::Loop { .. } | Stmt::For(_));
            let outermost_loop = home.iter().find(|(_, stmt)| may_outlive && is_loop(stmt));
            if let Some(&(_, stmt)) = outermost_loop.or(home.last()) {
                usage.declarations.entry(stmt).or_default().push(LocalId(local));
            }
        }
        usage
    }

    fn block<'f>(&mut self, block: &'f [Stmt], trail: &mut Trail<'f>, homes: &mut [Trail<'f>]) {
        for stmt in block {
            trail.push((block.as_ptr(), stmt));
            stmt.for_each_operand(&mut |operand| {
                if let Operand::Value(value) = operand {
                    self.uses[value.index()] += 1;
                }
            });
            if let Some(Root::Local(local)) = stmt.place().map(|place| place.root) {
                self.stores[local.index()] += u32::from(matches!(stmt, Stmt::Store { .. }));
                let home = &mut homes[local.index()];
                if home.is_empty() {
                    home.clone_from(trail);
                }
                let shared = home.iter().zip(&*trail).take_while(|(a, b)| a.0 == b.0).count();
                home.truncate(shared);
            }
            for inner in stmt.blocks() {
                self.block(inner, trail, homes);
            }
            trail.pop();
        }
    }
}
