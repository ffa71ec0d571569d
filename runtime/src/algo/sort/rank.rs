//! Sorts the keys of one workgroup's tile by a digit, stably.
//!
//! Threads work in teams of at most 32, and each team has a stretch of the tile, which it takes a
//! row at a time. In a row, a key's rank is how many of its team's earlier keys have the same digit.
//! A team within a subgroup finds those by ballots. Any other needs shared memory and barriers.
//!
//! Like `ops::group_sum`, it takes each subgroup to be a run of neighbouring `local_index`es, in order.

use crate::gpu;

pub use device::{DIGITS, MOST_ROWS, Team};

/// The bins that teams of this many threads need.
pub fn bin_count(lanes: u32) -> u32 {
    device::rows_of_bins(lanes).max(device::rows_of_bins(32) + 1) * DIGITS as u32
}

#[gpu]
mod device {
    use crate::__private::{
        optional_subgroup_ballot, optional_subgroup_shuffle, optional_subgroup_size,
    };
    use crate::{Atomic, barrier, local_index};
    use core::array::from_fn;

    /// The values of a byte, and the threads of a workgroup: each looks after one digit.
    pub const DIGITS: usize = 256;

    /// The most keys that a thread takes.
    pub const MOST_ROWS: usize = 16;

    /// A bin counts one digit for two teams, in the halves of a word.
    pub fn rows_of_bins(lanes: u32) -> u32 {
        DIGITS as u32 / lanes / 2
    }

    /// One thread's place among the others.
    #[derive(Clone, Copy)]
    pub struct Team<'a> {
        /// They are zero to begin with.
        bins: &'a [Atomic<u32>],
        /// The keys that each thread has.
        rows: u32,
        has_ballots: bool,
        lanes: u32,
        number: u32,
        lane: u32,
    }

    impl<'a> Team<'a> {
        /// Where subgroups are so small that their teams would need more bins, it does without them.
        pub fn new(bins: &'a [Atomic<u32>], rows: u32) -> Self {
            let (size, thread) = ((optional_subgroup_size() as u32).min(32), local_index() as u32);
            let has_ballots = rows_of_bins(size) as usize * DIGITS <= bins.len();
            let lanes = if has_ballots { size } else { 32 };
            Self { bins, rows, has_ballots, lanes, number: thread / lanes, lane: thread % lanes }
        }

        /// Where in the tile this thread's key of `row` lies.
        pub fn index(self, row: usize) -> u32 {
            (self.number * self.rows + row as u32) * self.lanes + self.lane
        }

        /// Runs `work` for each of this thread's rows.
        pub fn for_rows(self, mut work: impl FnMut(usize)) {
            for row in 0..MOST_ROWS {
                if (row as u32) < self.rows {
                    work(row);
                }
            }
        }

        fn bin(self, digit: u32) -> &'a Atomic<u32> {
            &self.bins[(self.number / 2 * DIGITS as u32 + digit) as usize]
        }

        /// Where this team's half of a bin starts.
        fn shift(self) -> u32 {
            self.number % 2 * 16
        }

        /// Each key's rank in its team, and how many keys of the tile have this thread's digit.
        /// A digit has at most `bits`.
        pub fn tally(self, digit_of: &impl Fn(usize) -> u32, bits: u32) -> ([u32; MOST_ROWS], u32) {
            let mut ranks = [0; MOST_ROWS];
            if self.has_ballots {
                self.for_rows(|row| ranks[row] = self.rank_by_ballots(digit_of(row), bits));
            } else {
                self.for_rows(|row| ranks[row] = self.rank_by_marks(digit_of(row)));
            }
            barrier();
            let pairs: u32 =
                (0..rows_of_bins(self.lanes)).map(|row| self.own_bin(row).load()).sum();
            (ranks, (pairs & 0xffff) + (pairs >> 16))
        }

        /// A bin of the digit that this thread looks after.
        fn own_bin(self, row: u32) -> &'a Atomic<u32> {
            &self.bins[(row * DIGITS as u32) as usize + local_index()]
        }

        /// `peers` has a bit for each lane with the same digit, and `bin` is theirs before this row.
        fn rank(self, peers: u32, bin: u32) -> u32 {
            (bin >> self.shift() & 0xffff) + (peers & !(u32::MAX << self.lane)).count_ones()
        }

        fn rank_by_ballots(self, digit: u32, bits: u32) -> u32 {
            // A subgroup may hold several teams.
            let first_lane = (local_index() % optional_subgroup_size()) as u32 - self.lane;
            let mut peers = u32::MAX >> (32 - self.lanes);
            for bit in 0..bits {
                let is_set = digit >> bit & 1 == 1;
                let [a, b, c, d] = optional_subgroup_ballot(is_set);
                let [even, odd] = if first_lane < 64 { [a, b] } else { [c, d] };
                let votes = if first_lane.is_multiple_of(64) { even } else { odd };
                peers &= if is_set { votes } else { !votes };
            }
            let (leader, mut bin) = (31 - peers.leading_zeros(), 0);
            if self.lane == leader {
                bin = self.bin(digit).fetch_add(peers.count_ones() << self.shift());
            }
            self.rank(peers, optional_subgroup_shuffle(bin, (first_lane + leader) as usize))
        }

        /// Each lane marks the two nibbles of its digit in a row of words that follows the bins.
        fn rank_by_marks(self, digit: u32) -> u32 {
            let start = rows_of_bins(32) * DIGITS as u32 + self.number * 32;
            let low = &self.bins[(start + digit % 16) as usize];
            let high = &self.bins[(start + 16 + digit / 16) as usize];
            let toggle_marks = || {
                low.fetch_xor(1 << self.lane);
                high.fetch_xor(1 << self.lane);
            };
            toggle_marks();
            barrier();
            let (peers, bin) = (low.load() & high.load(), self.bin(digit).load());
            barrier();
            toggle_marks();
            if peers >> self.lane == 1 {
                self.bin(digit).fetch_add(peers.count_ones() << self.shift());
            }
            self.rank(peers, bin)
        }

        /// Turns ranks into places in the tile. `start` is where this thread's digit begins there.
        pub fn place(
            self,
            ranks: &mut [u32; MOST_ROWS],
            digit_of: &impl Fn(usize) -> u32,
            start: u32,
        ) {
            let mut next = start;
            for row in 0..rows_of_bins(self.lanes) {
                let pair = self.own_bin(row).load();
                let middle = next + (pair & 0xffff);
                self.own_bin(row).store(next | middle << 16);
                next = middle + (pair >> 16);
            }
            barrier();
            self.for_rows(|row| {
                ranks[row] += self.bin(digit_of(row)).load() >> self.shift() & 0xffff
            });
        }

        /// Readies the bins for another tally, once a barrier has followed [`Self::place`].
        pub fn empty_bins(self) {
            (0..rows_of_bins(self.lanes)).for_each(|row| self.own_bin(row).store(0));
            barrier();
        }

        /// Moves one word of each key to its place, by way of `tile`.
        pub fn reorder(
            self,
            words: &mut [u32; MOST_ROWS],
            places: &[u32; MOST_ROWS],
            tile: &mut [u32],
        ) {
            self.for_rows(|row| tile[places[row] as usize] = words[row]);
            barrier();
            self.for_rows(|row| words[row] = tile[self.index(row) as usize]);
            barrier();
        }

        /// What `load` gives for each of this thread's indices below `len`, and `padding` past that.
        pub fn load<T: Copy>(
            self,
            len: u32,
            padding: T,
            load: impl Fn(u32) -> T,
        ) -> [T; MOST_ROWS] {
            from_fn(|row| {
                let is_there = (row as u32) < self.rows && self.index(row) < len;
                if is_there { load(self.index(row)) } else { padding }
            })
        }
    }
}
