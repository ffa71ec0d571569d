//! Sorting that is quick to build. Each kind of key, and each kind of `BTreeSet`, is compiled anew in
//! every user's cold build.

/// `items` in order, each once.
pub(crate) fn distinct<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}

/// A stable sort, whose code all kinds of item share.
pub(crate) fn sort_by_number<T>(items: &mut [T], key: impl FnMut(&T) -> u64) {
    items.sort_by_cached_key(key);
}
