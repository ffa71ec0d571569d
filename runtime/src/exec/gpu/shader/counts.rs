//! The program for `counts.wgsl`, which turns counts on the device into other calls' launch words.
//!
//! Each call has a record in the program, and a thread that carries it out. What that writes serves
//! both as the arguments of `dispatch_workgroups_indirect` and as the call's uniform. Counts that do
//! not fit run nothing, and are left in the report buffer.

use super::template::{Effect, Rule, Template};
use crate::error::Problem;
use crate::recording::{CountPlace, MOST_COUNTS, Size, Unit};

/// The output starts with the counts themselves, for the host.
pub const OUTPUT_HEAD_WORDS: usize = MOST_COUNTS;

/// As `counts.wgsl` declares it.
pub const WORKGROUP: usize = 32;

const NO_COUNT: u32 = u32::MAX;

// What a rule does. The numbers below these set the sides of the grid.
const AT_MOST: u32 = 3;
const EXACTLY: u32 = 4;
const FIRST_WORD: u32 = 5;

/// The start of a program whose records have these lengths. `count_words` has the word of its
/// binding at which each count lies.
pub fn head(count_words: &[u32], record_lens: &[usize]) -> Vec<u32> {
    // The first word stands in for the gate of a loop, where there is none.
    let mut words = vec![1, record_lens.len() as u32];
    words.extend((0..MOST_COUNTS).map(|at| count_words.get(at).copied().unwrap_or(0)));
    let mut start = words.len() + record_lens.len();
    for len in record_lens {
        words.push(start as u32);
        start += len;
    }
    words
}

/// The record that writes a call's words from the word `output` on. Its length does not depend on
/// `lengths`. `places` has the program's counts.
pub(crate) fn record(
    template: &Template,
    lengths: &[usize],
    places: &[CountPlace],
    output: usize,
) -> Result<Vec<u32>, Problem> {
    let grid = template.grid.as_deref().filter(|grid| grid.is_counted());
    let mut rules = Vec::new();
    let mut add_rule = |action: u32, node: u32, size: Size| {
        encode(size.at_lengths(lengths), places).map(|size| rules.push((action, node, size)))
    };
    if let Some(grid) = grid {
        (0..).zip(grid.sides).try_for_each(|(axis, side)| add_rule(axis, grid.node, side))?;
    }
    let side_count = if grid.is_some() { 3 } else { 0 };
    for &Rule { size, effect, node } in &template.rules {
        match effect {
            Effect::Word(_) if !size.is_counted() => {}
            Effect::Word(at) => add_rule(FIRST_WORD + at as u32, node, size)?,
            Effect::AtMost => add_rule(AT_MOST, node, size)?,
            Effect::Exactly => add_rule(EXACTLY, node, size)?,
        }
    }

    let launch = template.words_at(lengths);
    let mut words = [output, launch.len(), rules.len(), side_count].map(|it| it as u32).to_vec();
    words.extend(grid.map_or([0; 13], |grid| {
        let workgroups_if = |unit| if grid.unit == unit { grid.workgroup } else { [1; 3] };
        let ([a, b, c], [d, e, f]) = (workgroups_if(Unit::Groups), workgroups_if(Unit::Covering));
        let ([x, y, z], as_line) = (grid.tiling.per_group, grid.tiling.linear.into());
        [a, b, c, d, e, f, x, y, z, as_line, grid.most_threads, grid.most_reach, grid.node]
    }));
    words.extend(launch);
    for (action, node, size) in rules {
        words.extend([action, node].into_iter().chain(size));
    }
    Ok(words)
}

/// The index of its count, that count's limit, its formula, and the most that it can be.
fn encode(size: Size, places: &[CountPlace]) -> Result<[u32; 7], Problem> {
    let narrow = |number: usize| u32::try_from(number).unwrap_or(u32::MAX);
    let Some(count) = size.follows.count else {
        return Ok([NO_COUNT, 0, 0, 0, 1, 1, narrow(size.most)]);
    };
    let index = places.iter().position(|&place| place == count.place).expect("the count is read");
    let (formula, mut limit) = (count.formula, count.limit);
    let greatest = u32::MAX / narrow(formula.factor).max(1);
    if size.most == Size::UNBOUNDED {
        // It is a side of a grid, which could not have more threads anyway.
        limit = limit.min(greatest);
    } else if limit > greatest || formula.of(limit as usize) >= u32::MAX as usize {
        return Err(Problem::CountReachesTooFar);
    }
    let [factor, skipped, divisor, multiple, most] =
        [formula.factor, formula.skipped, formula.divisor, formula.multiple, size.most].map(narrow);
    Ok([index as u32, limit, factor, skipped, divisor, multiple, most])
}
