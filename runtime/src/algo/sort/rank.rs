//! Sorts the keys of one workgroup's tile by a digit, stably.
//!
//! Threads work in teams of at most 32, and each team has a stretch of the tile, which it takes a
//! row at a time. Once all keys are counted, a team's bin for a digit says where its next such key
//! goes, and the keys of a row that share a digit take places in the order of their lanes. A team
//! within a subgroup finds those keys by ballots. Any other needs shared memory and barriers.
//!
//! Like `ops::group_sum`, it takes each subgroup to be a run of neighbouring `local_index`es, in order.

use crate::gpu;

pub use device::{DIGITS, Team};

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
    use crate::{Atomic, barrier, local_index};

    /// The values of a byte, and the threads of a workgroup: each looks after one digit.
    pub const DIGITS: usize = 256;

    /// One thread's place among the others. It has at most `ROWS` keys.
    #[derive(Clone, Copy)]
    pub struct Team<'a, const ROWS: usize> {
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

    impl<'a, const ROWS: usize> Team<'a, ROWS> {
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
        pub fn index(self, row: usize) -> u32 {
            (self.number * self.rows + row as u32) * self.lanes + self.lane
        }

        /// Runs `work` for each of this thread's rows.
        pub fn for_rows(self, mut work: impl FnMut(usize)) {
            for row in 0..ROWS {
                if (row as u32) < self.rows {
                    work(row);
                }
            }
        }

        fn bin(self, digit: u32) -> &'a Atomic<u32> {
            // The remainder changes nothing, but lets the driver see that the guard is idle.
            &self.bins
                [(self.number / self.sharers * DIGITS as u32 + digit % DIGITS as u32) as usize]
        }

        /// Where this team's half of a bin starts.
        fn shift(self) -> u32 {
            self.number % self.sharers * 16
        }

        /// How many keys of the tile have the digit that this thread looks after.
        pub fn count(self, digit_of: impl Fn(usize) -> u32) -> u32 {
            self.for_rows(|row| _ = self.bin(digit_of(row)).fetch_add(1 << self.shift()));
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

        /// Finds each key's place, and puts its word there.
        pub fn place(
            self,
            words: &[u32; ROWS],
            digit_of: impl Fn(usize) -> u32,
            tile: &mut [u32],
        ) -> [u32; ROWS] {
            let mut places = [0; ROWS];
            let mut put = |row: usize, place: u32| {
                places[row] = place;
                self.put(tile, place, words[row]);
            };
            if self.has_ballots {
                self.for_rows(|row| put(row, self.place_by_ballots(digit_of(row))));
            } else {
                self.for_rows(|row| put(row, self.place_by_marks(digit_of(row))));
            }
            places
        }

        /// The clamp changes nothing, but is cheaper than the guard that it spares.
        fn put(self, tile: &mut [u32], place: u32, word: u32) {
            tile[place.min(self.rows * DIGITS as u32 - 1) as usize] = word;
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
        fn place_by_marks(self, digit: u32) -> u32 {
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

        /// This thread's words of `tile`, once all are in place.
        pub fn gather(self, words: &mut [u32; ROWS], tile: &[u32]) {
            barrier();
            self.for_rows(|row| words[row] = tile[self.index(row) as usize]);
        }

        /// Moves another word of each key to its place, by way of `tile`.
        pub fn reorder(self, words: &mut [u32; ROWS], places: &[u32; ROWS], tile: &mut [u32]) {
            barrier();
            self.for_rows(|row| self.put(tile, places[row], words[row]));
            self.gather(words, tile);
        }

        /// What `load` gives for each of this thread's indices below `len`, and `padding` past that.
        pub fn load<T: Copy>(self, len: u32, padding: T, load: impl Fn(u32) -> T) -> [T; ROWS] {
            let mut values = [padding; ROWS];
            if len == self.rows * DIGITS as u32 {
                self.for_rows(|row| values[row] = load(self.index(row)));
            } else if len > 0 {
                self.for_rows(|row| {
                    let value = load(self.index(row).min(len - 1));
                    values[row] = if self.index(row) < len { value } else { padding };
                });
            }
            values
        }
    }
}
