//! Subgroup operations, carried out once every thread of the subgroup has stopped.
//!
//! Those that wait at the earliest operation take part in it, as the active lanes of a GPU would.
//! The sanitizer requires that to be all of them.

use super::collective::{Meeting, Number, SubgroupOp, ThreadState};
use super::thread::Thread;
use crate::fault::FaultKind;

/// Carries out the operation, if any, that these threads of one subgroup wait at.
pub(super) fn exchange(threads: &[Thread]) {
    let waiting = threads.iter().filter_map(|thread| match thread.state.get() {
        ThreadState::AtSubgroup(point, meeting) => Some((thread, point, meeting)),
        _ => None,
    });
    let Some((first, point, meeting)) = waiting.min_by_key(|(_, point, ..)| point.id) else {
        return;
    };
    let takes_part = |thread: &Thread| matches!(thread.state.get(), ThreadState::AtSubgroup(at, ..) if at.id == point.id);
    if first.is_strict()
        && let Some(other) = threads.iter().find(|thread| !takes_part(thread))
    {
        let (size, absent) = (first.subgroup_size(), whereabouts(other));
        let what = if meeting == Meeting::Matrix { "matrix" } else { "subgroup" };
        let message = format!(
            "only some threads of a subgroup of {size} reach this {what} operation: {absent}"
        );
        first.blame(FaultKind::Divergence, point.place, message);
    }
    let mut given = [None; 128];
    for (bits, thread) in given.iter_mut().zip(threads) {
        *bits = takes_part(thread).then(|| thread.exchange.get()[0]);
    }
    if let Meeting::Exchange(op, ty) = meeting {
        compute(op, ty, &given[..threads.len()], threads);
    }
    for (_, thread) in given.iter().zip(threads).filter(|(bits, _)| bits.is_some()) {
        thread.state.set(ThreadState::Ready);
    }
}

/// Where a thread is that should have come to a collective operation.
pub(super) fn whereabouts(thread: &Thread) -> String {
    let invocation = thread.group.run.invocation;
    let name = invocation.thread_id(thread.global_index());
    match thread.state.get() {
        ThreadState::AtBarrier(point) | ThreadState::AtSubgroup(point, ..) => {
            format!("{name} waits at {}", invocation.kernel.places[usize::from(point.place)])
        }
        ThreadState::Ready | ThreadState::Finished => format!("{name} ended without it"),
    }
}

/// `given` has the bits of each lane that takes part.
fn compute(op: SubgroupOp, ty: Number, given: &[Option<u32>], threads: &[Thread]) {
    use SubgroupOp::*;
    let lanes = || given.iter().enumerate().filter_map(|(lane, bits)| Some((lane, (*bits)?)));
    let give = |lane: usize, bits: u32| threads[lane].exchange.set([bits, 0, 0, 0]);
    match op {
        Ballot => {
            let mut mask = [0; 4];
            lanes().for_each(|(lane, bit)| mask[lane / 32] |= bit << (lane % 32));
            lanes().for_each(|(lane, _)| threads[lane].exchange.set(mask));
        }
        Shuffle | ShuffleUp | ShuffleDown | ShuffleXor => {
            for (lane, own) in lanes() {
                let argument = threads[lane].exchange.get()[1] as usize;
                let source = match op {
                    ShuffleUp => lane.wrapping_sub(argument),
                    ShuffleDown => lane.saturating_add(argument),
                    ShuffleXor => lane ^ argument,
                    _ => argument,
                };
                give(lane, given.get(source).copied().flatten().unwrap_or(own));
            }
        }
        InclusiveAdd | ExclusiveAdd | InclusiveMul | ExclusiveMul => {
            let one = if ty == Number::Float { 1_f32.to_bits() } else { 1 };
            let (step, mut total) =
                if matches!(op, InclusiveAdd | ExclusiveAdd) { (Add, 0) } else { (Mul, one) };
            for (lane, bits) in lanes() {
                let below = total;
                total = combine(step, ty, total, bits);
                give(lane, if matches!(op, InclusiveAdd | InclusiveMul) { total } else { below });
            }
        }
        Add | Mul | Min | Max | And | Or | Xor | All | Any | BroadcastFirst => {
            let total = lanes().map(|(_, bits)| bits).reduce(|a, b| combine(op, ty, a, b));
            lanes().for_each(|(lane, _)| give(lane, total.unwrap_or(0)));
        }
    }
}

fn combine(op: SubgroupOp, ty: Number, a: u32, b: u32) -> u32 {
    use {Number::*, SubgroupOp::*};
    let (x, y) = (f32::from_bits(a), f32::from_bits(b));
    match (op, ty) {
        (Add, Float) => (x + y).to_bits(),
        (Mul, Float) => (x * y).to_bits(),
        (Min, Float) => x.min(y).to_bits(),
        (Max, Float) => x.max(y).to_bits(),
        (Min, Signed) => a.cast_signed().min(b.cast_signed()).cast_unsigned(),
        (Max, Signed) => a.cast_signed().max(b.cast_signed()).cast_unsigned(),
        (Add, _) => a.wrapping_add(b),
        (Mul, _) => a.wrapping_mul(b),
        (Min, _) => a.min(b),
        (Max, _) => a.max(b),
        (And | All, _) => a & b,
        (Or | Any, _) => a | b,
        (Xor, _) => a ^ b,
        _ => a,
    }
}
