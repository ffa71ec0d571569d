//! Finds files that import each other, directly or by way of others.

use crate::imports::Import;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// A shortest circle through each file that is on one, unless an earlier circle has that file.
///
/// What a folder's `mod.rs` defines is common to all files in the folder, as when they are parts of
/// one type's `impl`. So their uses of it close no circle.
pub fn find(imports: &[Import]) -> Vec<String> {
    let mut onward: BTreeMap<&str, Vec<&Import>> = BTreeMap::new();
    for import in imports.iter().filter(|import| !is_from_enclosing_module(import)) {
        onward.entry(&import.from).or_default().push(import);
    }
    let (mut circles, mut named) = (Vec::new(), BTreeSet::new());
    for &file in onward.keys() {
        if !named.contains(file)
            && let Some(circle) = shortest_circle(file, &onward)
        {
            named.extend(circle.iter().map(|import| import.from.as_str()));
            circles.push(Vec::from_iter(circle.iter().map(ToString::to_string)).join("; "));
        }
    }
    circles
}

fn is_from_enclosing_module(import: &Import) -> bool {
    let folder = import.to.strip_suffix("mod.rs").or(import.to.strip_suffix("lib.rs"));
    folder.is_some_and(|folder| import.from.starts_with(folder))
}

fn shortest_circle<'a>(
    start: &str,
    onward: &BTreeMap<&str, Vec<&'a Import>>,
) -> Option<Vec<&'a Import>> {
    let (mut ways, mut reached) = (VecDeque::from([(start, Vec::new())]), BTreeSet::new());
    while let Some((file, way)) = ways.pop_front() {
        for &import in onward.get(file).into_iter().flatten() {
            let longer = [&way[..], &[import]].concat();
            if import.to == start {
                return Some(longer);
            }
            if reached.insert(&import.to) {
                ways.push_back((&import.to, longer));
            }
        }
    }
    None
}
