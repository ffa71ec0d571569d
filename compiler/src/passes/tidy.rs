//! Turns jumps back into structure, so that the WGSL reads as the Rust did. No operation moves
//! across a condition.

use crate::analysis::query;
use crate::ir::{Block, Function, Stmt, visit};

/// Early exits become nested `else`s only while the result is no deeper than this, since WGSL
/// limits nesting.
const MOST_DEPTH: usize = 16;

pub fn tidy(function: &mut Function) {
    drop_final_jump(&mut function.body, &|stmt| matches!(stmt, Stmt::Return(None)), None);
    tidy_block(&mut function.body, 0);
}

fn tidy_block(block: &mut Block, depth: usize) {
    for mut stmt in std::mem::take(block) {
        if query::diverges(block) {
            break;
        }
        stmt.blocks_mut().for_each(|inner| tidy_block(inner, depth + 1));
        match &mut stmt {
            Stmt::Scope { label, body } => {
                let (exit, room) =
                    (Stmt::Break(*label), MOST_DEPTH.saturating_sub(depth + height(body)));
                drop_final_jump(body, &|stmt| query::is_same_jump(stmt, &exit), Some(room));
                // What precedes the first `Break` stands outside, where WGSL sees that threads meet.
                block.extend(body.drain(..query::first_jump(body, &exit)));
                if body.is_empty() {
                    continue;
                }
            }
            Stmt::Loop { label, body, .. } => drop_final_continue(*label, body),
            Stmt::For(header) => drop_final_continue(header.label, &mut header.body),
            Stmt::If { condition, then, otherwise, .. } => {
                if let Some(Stmt::If { condition: earlier, then: first, otherwise: second, .. }) =
                    block.last_mut()
                    && earlier == condition
                    && !query::diverges(first)
                    && !query::diverges(second)
                {
                    first.append(then);
                    second.append(otherwise);
                    continue;
                }
            }
            _ => {}
        }
        block.push(stmt);
    }
}

fn height(block: &[Stmt]) -> usize {
    block.iter().flat_map(Stmt::blocks).map(|inner| height(inner) + 1).max().unwrap_or(0)
}

fn drop_final_continue(label: crate::ir::Label, body: &mut Block) {
    drop_final_jump(body, &|stmt| query::is_same_jump(stmt, &Stmt::Continue(label)), None);
}

/// Removes the jumps that lead to where the block's end does. With `room` for deeper nesting, it
/// first turns `if c { a; jump } b` into `if c { a; jump } else { b }`.
fn drop_final_jump(block: &mut Block, is_exit: &impl Fn(&Stmt) -> bool, room: Option<usize>) {
    let first = block
        .iter()
        .position(|stmt| visit::any(std::slice::from_ref(stmt), &mut |inner| is_exit(inner)));
    let Some(first) = first else { return };
    if room > Some(0) && matches!(&block[first], Stmt::If { then, .. } if query::diverges(then)) {
        let mut rest = block.split_off(first + 1);
        if let Some(Stmt::If { otherwise, .. }) = block.last_mut()
            && !rest.is_empty()
            && !query::diverges(otherwise)
        {
            otherwise.append(&mut rest);
        }
    }
    match block.last_mut() {
        Some(last) if is_exit(last) => drop(block.pop()),
        Some(Stmt::If { then, otherwise, .. }) => {
            let room = room.map(|room| room.saturating_sub(1));
            drop_final_jump(then, is_exit, room);
            drop_final_jump(otherwise, is_exit, room);
        }
        _ => {}
    }
}
