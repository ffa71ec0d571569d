//! The eight words that tell a shader its grid.
//!
//! A shader whose dispatch is not the shape of its grid numbers the workgroups in a line and works
//! out its place from that.

use kernelgraph_abi::launch::{AXIS_LIMIT, GRID_WORDS};

/// How threads fall into workgroups.
#[derive(Clone, Copy, Debug)]
pub struct GroupTiling {
    /// The threads of the kernel that one workgroup runs along each axis.
    pub per_group: [u32; 3],
    /// The grid runs as a line, whatever its shape.
    pub linear: bool,
}

impl GroupTiling {
    /// `threads` as the shader sees them. Their product fits a `u32`.
    pub fn shape(self, threads: [u32; 3]) -> [u32; 3] {
        if self.linear { [product(threads), 1, 1] } else { threads }
    }

    pub fn groups(self, threads: [u32; 3]) -> [u32; 3] {
        let threads = self.shape(threads);
        [0, 1, 2].map(|axis| threads[axis].div_ceil(self.per_group[axis]))
    }

    /// Whether the workgroups of any grid within `threads` are dispatched in that grid's own shape.
    pub fn needs_no_folding(self, threads: [u32; 3]) -> bool {
        self.groups(threads).iter().all(|&side| side <= AXIS_LIMIT)
    }

    /// Whether a dispatch of the whole grid has no thread past it. A box turns spare workgroups away
    /// as it unfolds.
    pub fn is_full(self, threads: [u32; 3]) -> bool {
        let [x, y, z, count, ..] = self.words(threads, self.groups(threads), 0);
        let mut sides = self.shape(threads).into_iter().zip(self.per_group);
        sides.all(|(side, per_group)| side.is_multiple_of(per_group))
            && (!self.linear || u64::from(x) * u64::from(y) * u64::from(z) == count.into())
    }

    /// The first thread of the workgroup that has this number among `groups`.
    pub fn origin(self, group: u32, [across, down, _]: [u32; 3]) -> [u32; 3] {
        let id = [group % across, group / across % down, group / across / down];
        [0, 1, 2].map(|axis| id[axis] * self.per_group[axis])
    }

    /// The words for a dispatch of `groups`, which start at workgroup `first` of the whole grid.
    pub fn words(self, threads: [u32; 3], groups: [u32; 3], first: u32) -> [u32; GRID_WORDS] {
        let count = product(groups);
        let [x, y, z] = if groups.iter().all(|&n| n <= AXIS_LIMIT) { groups } else { fold(count) };
        let [width, height, depth] = self.shape(threads);
        [x, y, z, count, width, height, depth, first]
    }
}

pub(super) fn product(sides: [u32; 3]) -> u32 {
    sides.into_iter().fold(1, u32::saturating_mul)
}

/// A box of at least `count` workgroups and at most 2³², so that numbering them cannot wrap.
fn fold(count: u32) -> [u32; 3] {
    if count > 1 << 31 {
        return [1 << 15, count.div_ceil(1 << 17), 4];
    }
    // With no workgroup to spare, none has to be turned away.
    let fewest = count.div_ceil(AXIS_LIMIT).max(1);
    let rows = (fewest..fewest + 64).find(|&rows| count.is_multiple_of(rows)).unwrap_or(fewest);
    [count.div_ceil(rows), rows, 1]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folding_covers_every_workgroup_within_the_limits() {
        let mut random = fastrand::Rng::with_seed(1);
        let edges = [65_536, 131_070, 131_071, 1 << 31, (1 << 31) + 1, u32::MAX];
        for count in edges.into_iter().chain((0..1000).map(|_| random.u32(65_536..))) {
            let sides = fold(count);
            let total: u64 = sides.map(u64::from).iter().product();
            assert!(sides.iter().all(|&side| side <= AXIS_LIMIT), "{count}: {sides:?}");
            assert!(total >= count.into() && total <= 1 << 32, "{count}: {sides:?}");
            assert!(total - u64::from(count) <= u64::from(count) / 10_000, "{count}: {sides:?}");
        }
    }
}
