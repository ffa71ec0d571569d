//! The launch words of one call, with the rules by which lengths and counts change them.
//!
//! The host applies those that follow its lengths, and [`counts`](super::counts) has the device
//! apply the rest. Neither changes a pipeline or a binding, which are made for the greatest sizes.

use super::grid::GroupTiling;
use crate::recording::{Size, Unit};
use kernelgraph_abi::launch::GRID_WORDS;

#[derive(Clone, Debug)]
pub(crate) struct Template {
    /// At the greatest sizes. The first three count the workgroups to run.
    pub words: Vec<u32>,
    /// So many of those along x are dispatched as one. It is 1 if the grid varies. Where the device
    /// writes the words it dispatches them all, and the spare workgroups do nothing.
    pub turns: u32,
    /// Set if the grid varies.
    pub grid: Option<Box<GridRule>>,
    pub rules: Vec<Rule>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct GridRule {
    pub sides: [Size; 3],
    pub unit: Unit,
    pub workgroup: [u32; 3],
    pub tiling: GroupTiling,
    /// The threads that the calls have room for.
    pub most_threads: u32,
    /// The most elements that one workgroup may span, from its first thread's to its last's.
    pub most_reach: u32,
    /// Whom to blame for more.
    pub node: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rule {
    pub size: Size,
    pub effect: Effect,
    /// Whom to blame for a count that does not fit.
    pub node: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// The size is the launch word of this index.
    Word(usize),
    /// There may be no more threads than the size.
    AtMost,
    /// There must be that many.
    Exactly,
}

impl Template {
    pub fn sizes(&self) -> impl Iterator<Item = &Size> {
        let sides = self.grid.iter().flat_map(|grid| &grid.sides);
        sides.chain(self.rules.iter().map(|rule| &rule.size))
    }

    pub fn follows_lengths(&self) -> bool {
        self.sizes().any(|size| size.follows.length.is_some())
    }

    /// The words at the host's `lengths`, which have been checked. Whatever follows a count is left
    /// for the device.
    pub fn words_at(&self, lengths: &[usize]) -> Vec<u32> {
        let mut words = self.words.clone();
        for rule in &self.rules {
            if let Effect::Word(at) = rule.effect {
                words[at] = rule.size.at_lengths(lengths).most.try_into().unwrap_or(u32::MAX);
            }
        }
        if let Some(grid) = self.grid.as_deref().filter(|grid| !grid.is_counted()) {
            let sides = grid.sides.map(|side| side.at_lengths(lengths).most);
            let threads = grid.unit.resolve(sides, grid.workgroup, false);
            let threads = threads.expect("no grid is larger than at the greatest lengths");
            let of_grid = grid.tiling.words(threads, grid.tiling.groups(threads), 0);
            words[..GRID_WORDS].copy_from_slice(&of_grid);
        }
        words
    }
}

impl GridRule {
    pub fn is_counted(&self) -> bool {
        self.sides.iter().any(Size::is_counted)
    }
}
