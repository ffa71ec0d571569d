//! Reads the choice of seeds, for the generator and for the runner.

use std::collections::BTreeSet;

pub const VARIABLE: &str = "KERNELGRAPH_FUZZ_SEEDS";

/// The seeds that the variable lists, as in `7,20..30`, if it is set.
pub fn chosen() -> Result<Option<BTreeSet<u64>>, String> {
    let Ok(list) = std::env::var(VARIABLE) else { return Ok(None) };
    let number = |digits: &str| {
        digits
            .trim()
            .parse::<u64>()
            .map_err(|_| format!("write {VARIABLE} as in `7,20..30`, not `{list}`"))
    };
    let mut seeds = BTreeSet::new();
    for part in list.split(',') {
        match part.split_once("..") {
            Some((first, end)) => seeds.extend(number(first)?..number(end)?),
            None => seeds.extend([number(part)?]),
        }
    }
    Ok(Some(seeds))
}
