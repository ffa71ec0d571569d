//! Finds where the keys of one workgroup's tile go when it is sorted by a digit, stably.
//!
//! Threads work in teams of at most 32, and each team has a stretch of the tile, which it takes a
//! row at a time. Once all keys are counted, a team's bin for a digit says where its next such key
//! goes, and the keys of a row that share a digit take places in the order of their lanes. A team
//! within a subgroup finds those keys by ballots. Any other needs shared memory and barriers.
//!
//! Most devices serve a subgroup's atomics in the order of their lanes, and then each key can simply
//! take the next place from its bin. Nothing promises that, so whoever does it has to check the result.
//!
//! Like `ops::group_sum`, it takes each subgroup to be a run of neighbouring `local_index`es, in order.

use crate::gpu;

pub use device::{DIGITS, Team, is_ascending};

/// The bins that teams of `lanes` threads need, if so many `sharers` have each.
pub fn bin_count(lanes: u32, sharers: u32) -> u32 {
    let rows = |lanes| DIGITS as u32 / lanes / sharers;
    rows(lanes).max(rows(32) + 1) * DIGITS as u32
}

#[gpu]
mod device {
    use crate::__private::{
        optional_subgroup_ballot, optional_subgroup_shuffle, optional_subgroup_size,
    };
    use crate::ops::group_max;
    use crate::{Atomic, barrier, local_index};

    /// The values of a byte, and the threads of a workgroup: each looks after one digit.
    pub const DIGITS: usize = 256;

    /// Whether the `rows` of `words` never fall, leaving aside their lowest `ignored` bits. It is a barrier.
    pub fn is_ascending<const MOST_ROWS: usize>(words: &[u32], rows: u32, ignored: u32) -> bool {
        // An odd stride spreads the threads over the banks of memory.
        let (start, last) = (local_index() as u32 * (rows + 1), rows * DIGITS as u32 - 1);
        let word = |k: u32| words[(start + k).min(last) as usize] >> ignored;
        let (mut earlier, mut falls) = (word(0), false);
        for k in (1..MOST_ROWS as u32 + 2).filter(|&k| k < rows + 2) {
            falls |= word(k) < earlier;
            earlier = word(k);
        }
        group_max(u32::from(falls)) == 0
    }

    /// One thread's place among the others.
    #[derive(Clone, Copy)]
    pub struct Team<'a> {
        /// They are zero to begin with.
        bins: &'a [Atomic<u32>],
        /// The keys that each thread has.
        rows: u32,
        has_ballots: bool,
        /// The teams that count a digit in one bin: one or, in the halves of its word, two.
        sharers: u32,
        lanes: u32,
        number: u32,
        lane: u32,
    }

    impl<'a> Team<'a> {
        /// Where subgroups are so small that their teams would need more bins, it does without them.
        pub fn new(bins: &'a [Atomic<u32>], rows: u32) -> Self {
            let (size, thread) = ((optional_subgroup_size() as u32).min(32), local_index() as u32);
            let bins_of = |lanes: u32| (DIGITS as u32 / lanes) as usize * DIGITS;
            let has_ballots = bins_of(size) / 2 <= bins.len();
            let lanes = if has_ballots { size } else { 32 };
            let sharers = if bins_of(lanes) + DIGITS <= bins.len() { 1 } else { 2 };
            let (number, lane) = (thread / lanes, thread % lanes);
            Self { bins, rows, has_ballots, sharers, lanes, number, lane }
        }

        fn rows_of_bins(self) -> u32 {
            DIGITS as u32 / self.lanes / self.sharers
        }

        /// Where in the tile this thread's key of `row` lies.
        pub fn index(self, row: u32) -> u32 {
            (self.number * self.rows + row) * self.lanes + self.lane
        }

        fn bin(self, digit: u32) -> &'a Atomic<u32> {
            let at = self.number / self.sharers * DIGITS as u32 + digit;
            // The `min` changes nothing. If the kernel has tested that there are bins, it spares a guard.
            &self.bins[(at as usize).min(self.bins.len() - 1)]
        }

        /// Where this team's half of a bin starts.
        fn shift(self) -> u32 {
            self.number % self.sharers * 16
        }

        pub fn count(self, digit: u32) {
            self.bin(digit).fetch_add(1 << self.shift());
        }

        /// How many keys of the tile have the digit that this thread looks after. It is a barrier.
        pub fn total(self) -> u32 {
            barrier();
            let pairs: u32 = (0..self.rows_of_bins()).map(|row| self.own_bin(row).load()).sum();
            (pairs & 0xffff) + (pairs >> 16)
        }

        /// Turns the counts into places. `start` is where this thread's digit begins in the tile.
        pub fn start_at(self, start: u32) {
            let mut next = start;
            for row in 0..self.rows_of_bins() {
                let pair = self.own_bin(row).load();
                let middle = next + (pair & 0xffff);
                self.own_bin(row).store(if self.sharers == 1 { next } else { next | middle << 16 });
                next = middle + (pair >> 16);
            }
            barrier();
        }

        /// As [`Self::place`] if the device serves a team's atomics in order, and otherwise some place
        /// among those of the team's keys with that digit.
        pub fn place_hastily(self, digit: u32) -> u32 {
            let bin = self.bin(digit).fetch_add(1 << self.shift());
            if self.sharers == 1 { bin } else { bin >> self.shift() & 0xffff }
        }

        /// Takes back all places, once a barrier has followed the last. `start` is as for [`Self::start_at`].
        pub fn rewind(self, start: u32) {
            // Each team has stopped where the next one starts.
            let mut next = start;
            for row in 0..self.rows_of_bins() {
                let ends = self.own_bin(row).load();
                self.own_bin(row).store(if self.sharers == 1 { next } else { next | ends << 16 });
                next = if self.sharers == 1 { ends } else { ends >> 16 };
            }
            barrier();
        }

        /// The place of this thread's next key. All threads call it together, row after row.
        pub fn place(self, digit: u32) -> u32 {
            let place = match self.has_ballots {
                true => self.place_by_ballots(digit),
                false => self.place_by_nibbles(digit),
            };
            // This changes nothing, but is cheaper than the guards that it spares.
            place.min(self.rows * DIGITS as u32 - 1)
        }

        /// A bin of the digit that this thread looks after.
        fn own_bin(self, row: u32) -> &'a Atomic<u32> {
            &self.bins[(row * DIGITS as u32) as usize + local_index()]
        }

        /// `peers` has a bit for each lane with the same digit, and `bin` is theirs before this row.
        fn among(self, peers: u32, bin: u32) -> u32 {
            (bin >> self.shift() & 0xffff) + (peers & !(u32::MAX << self.lane)).count_ones()
        }

        fn place_by_ballots(self, digit: u32) -> u32 {
            // A subgroup may hold several teams.
            let first_lane = (local_index() % optional_subgroup_size()) as u32 - self.lane;
            let mut peers = u32::MAX >> (32 - self.lanes);
            for bit in 0..8 {
                let is_set = digit >> bit & 1 == 1;
                let [a, b, c, d] = optional_subgroup_ballot(is_set);
                let (even, odd) =
                    (if first_lane < 64 { a } else { c }, if first_lane < 64 { b } else { d });
                let votes = if first_lane.is_multiple_of(64) { even } else { odd };
                peers &= votes ^ if is_set { 0 } else { u32::MAX };
            }
            let (leader, mut bin) = (31 - peers.leading_zeros(), 0);
            if self.lane == leader {
                bin = self.bin(digit).fetch_add(peers.count_ones() << self.shift());
            }
            self.among(peers, optional_subgroup_shuffle(bin, (first_lane + leader) as usize))
        }

        /// Each lane marks the two nibbles of its digit in a row of words that follows the bins.
        fn place_by_nibbles(self, digit: u32) -> u32 {
            let start = self.rows_of_bins() * DIGITS as u32 + self.number * 32;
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
            self.among(peers, bin)
        }

        /// Readies the bins for another count, once a barrier has followed [`Self::place`].
        pub fn empty_bins(self) {
            (0..self.rows_of_bins()).for_each(|row| self.own_bin(row).store(0));
            barrier();
        }
    }
}
