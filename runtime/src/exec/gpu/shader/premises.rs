//! Finds which of a kernel's premises hold for one launch, so that its shader need not test them.

use super::stage::{Stage, StageArgument};
use kernelgraph_abi::premise::{Interval, Term};

/// One bit for each premise, set if it holds.
pub(super) fn settle(stage: &Stage, workgroup: [u32; 3]) -> u64 {
    let input = |term| input(term, stage, workgroup);
    let premises = stage.kernel.gpu.premises.iter().enumerate();
    premises.map(|(number, premise)| u64::from(premise.holds(input)) << number).sum()
}

fn input(term: Term, stage: &Stage, workgroup: [u32; 3]) -> Option<Interval> {
    let up_to = |number, varies: bool| (if varies { 0 } else { number }, number);
    match (term, stage.threads.most()) {
        (Term::Word { field, word, is_signed }, _) => {
            let (word, varies) = match stage.arguments[field] {
                StageArgument::Value { words, varies } => (words[word], varies),
                StageArgument::Spec(word) => (word, false),
                StageArgument::Buffer(_) | StageArgument::Texture => return None,
            };
            Some(if is_signed {
                up_to(word.cast_signed().into(), false)
            } else {
                up_to(word.into(), varies)
            })
        }
        (Term::Len { field }, _) => match stage.arguments[field] {
            StageArgument::Buffer(extent) => {
                u32::try_from(extent.len).ok().map(|len| up_to(len.into(), extent.varies))
            }
            StageArgument::Value { .. } | StageArgument::Spec(_) | StageArgument::Texture => None,
        },
        (Term::Threads(axis) | Term::Groups(axis), Some(threads)) => {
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
