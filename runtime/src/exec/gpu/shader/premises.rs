//! Finds which of a kernel's premises hold for one launch, so that its shader need not test them.

use super::stage::{Stage, StageArgument, ThreadCount};
use kernelgraph_abi::premise::{Interval, Term};

/// One bit for each premise, set if it holds.
pub(super) fn settle(stage: &Stage, workgroup: [u32; 3], threads: ThreadCount) -> u64 {
    let input = |term| input(term, stage, workgroup, threads);
    let premises = stage.kernel.gpu.premises.iter().enumerate();
    premises.map(|(number, premise)| u64::from(premise.holds(input)) << number).sum()
}

fn input(term: Term, stage: &Stage, workgroup: [u32; 3], threads: ThreadCount) -> Option<Interval> {
    let exactly = |number| (number, number);
    match (term, threads) {
        (Term::Word { field, word, is_signed }, _) => {
            let word = match stage.arguments[field] {
                StageArgument::Value(words) => words[word],
                StageArgument::Spec(word) => word,
                StageArgument::Buffer(_) => return None,
            };
            Some(exactly(if is_signed { word.cast_signed().into() } else { word.into() }))
        }
        (Term::Len { field }, _) => match stage.arguments[field] {
            StageArgument::Buffer(extent) => {
                u32::try_from(extent.len).ok().map(i64::from).map(exactly)
            }
            StageArgument::Value(_) | StageArgument::Spec(_) => None,
        },
        (Term::Threads(axis) | Term::Groups(axis), ThreadCount::Exactly(threads)) => {
            // The last workgroup may run whole.
            let along = |axis: usize| {
                let groups = i64::from(threads[axis].div_ceil(workgroup[axis]));
                if matches!(term, Term::Groups(_)) {
                    groups
                } else {
                    groups * i64::from(workgroup[axis])
                }
            };
            let most = match axis {
                Some(axis) => along(axis.into()),
                None => along(0).checked_mul(along(1))?.checked_mul(along(2))?,
            };
            Some((0, most))
        }
        _ => None,
    }
}
