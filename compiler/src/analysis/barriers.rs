//! Finds the barriers that must order buffers as well as shared memory.

use crate::ir::{Expr, Kernel, ParamId, ParamKind, Place, Root, Stmt, visit};
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// The barriers that must order buffer memory too, which costs far more than workgroup memory:
/// those with an access to one buffer on each side, one of them a write.
pub fn storage_barriers(kernel: &Kernel) -> HashSet<*const Stmt> {
    let mut barriers = Vec::new();
    // For each buffer, the stretch of statements in which it is touched, and in which it is written.
    let mut stretches = HashMap::<ParamId, [Option<Range<usize>>; 2]>::new();
    let (mut position, mut outermost_loop) = (0, 0..0);
    visit::walk(&kernel.body.body, &mut |stmt| {
        position += 1;
        if position >= outermost_loop.end && matches!(stmt, Stmt::Loop { .. } | Stmt::For(_)) {
            outermost_loop = position..position + visit::size(std::slice::from_ref(stmt));
        }
        if matches!(stmt, Stmt::Barrier(_) | Stmt::Let(_, Expr::UniformLoad(..))) {
            barriers.push((position, std::ptr::from_ref(stmt)));
        }
        let Some(&Place { root: Root::Param(param), .. }) = stmt.place() else { return };
        if matches!(kernel.params[param.index()].kind, ParamKind::Slice(_) | ParamKind::Single(_)) {
            let here = if position < outermost_loop.end {
                outermost_loop.clone()
            } else {
                position..position
            };
            let stretches = stretches.entry(param).or_default();
            for stretch in &mut stretches[..=usize::from(is_write(stmt))] {
                stretch.get_or_insert(here.clone()).end = here.end;
            }
        }
    });
    let is_crossed = |position: usize| {
        stretches.values().any(|stretches| {
            let [Some(touched), Some(written)] = stretches else { return false };
            (written.start..touched.end).contains(&position)
                || (touched.start..written.end).contains(&position)
        })
    };
    barriers.into_iter().filter(|&(position, _)| is_crossed(position)).map(|(_, at)| at).collect()
}

fn is_write(stmt: &Stmt) -> bool {
    match stmt {
        Stmt::Let(_, Expr::Atomic { op, .. }) => !matches!(op, crate::ir::AtomicOp::Load),
        Stmt::Let(..) => false,
        _ => true,
    }
}
