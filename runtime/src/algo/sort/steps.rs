//! Fits a sort to its length and its device, and records its dispatches.

use super::Payload;
use super::count::CountDigits;
use super::order::Coding;
use super::pass::{BUNCH, MOST_ROWS, PlaceKeys};
use super::posts::{COUNT_BITS, FIRST_TILE_ROW, Round};
use super::rank::{DIGITS, bin_count};
use super::records::Records;
use super::small::{ROWS_OF_ONE_TILE, SortTile};
use crate::algo::look_back::board::{Start, board_len};
use crate::algo::pieces::pieces_within;
use crate::graph::Part;
use crate::recording::{Hooks, Size};
use crate::{DeviceKind, Graph, Grid, Slot};
use std::ops::Range;

/// More workgroups would only contend for the totals.
const MOST_COUNTING_GROUPS: usize = 1024;

/// The words of shared memory that a pass has beside its tile and its bins.
const OTHER_SHARED_WORDS: usize = 2 * DIGITS + 8;

#[derive(Clone, Copy)]
pub(super) struct Sorting {
    pub coding: Coding,
    pub payload: Payload,
    /// How many keys there are.
    pub size: Size,
    /// Keys are one word, all of which counts, and nothing goes with them.
    pub is_bare: bool,
    /// See [`PlaceKeys`].
    pub is_hasty: bool,
    /// For tests: see [`Round::unseen`].
    pub unseen: u32,
}

/// The lengths of a kernel's shared memory.
#[derive(Clone, Copy)]
struct Room {
    tile_len: usize,
    bin_count: u32,
}

impl Room {
    /// With the longest tile that the device has memory for.
    fn on_device(g: &Graph) -> Self {
        let device = g.device().capabilities();
        let words = device.graph_limits.shared_bytes as usize / 4 - OTHER_SHARED_WORDS;
        // A device that gives a wide range of sizes seldom uses the least.
        let sizes = device.subgroup_sizes.clone().unwrap_or(32..=32);
        let lanes = (*sizes.start()).max(16).min(*sizes.end()).clamp(8, 32);
        let rows_beside = |bins: u32| (words.saturating_sub(bins as usize) / DIGITS).min(MOST_ROWS);
        let bin_count = match bin_count(lanes, 2) {
            _ if lanes == 32 && rows_beside(bin_count(32, 1)) == MOST_ROWS => bin_count(32, 1),
            shared if rows_beside(shared) >= 3 * BUNCH => shared,
            _ => bin_count(32, 2),
        };
        Self { tile_len: rows_beside(bin_count).max(1) * DIGITS, bin_count }
    }
}

impl Sorting {
    pub fn new(g: &Graph, coding: Coding, payload: Payload, size: Size) -> Self {
        let device = g.device().capabilities();
        // On the CPU, threads take turns from one barrier to the next, so haste would always fail.
        // The sanitizer tries it all the same, and so watches both ways.
        let is_hasty = device.subgroup_sizes.is_some() && device.kind != DeviceKind::Cpu;
        Self { coding, payload, size, is_bare: false, is_hasty, unseen: 0 }
    }

    pub fn record(self, g: &Graph, from: Records, to: Records) {
        let room = Room::on_device(g);
        // Each length of tile is a pipeline of its own, so there are few.
        if self.size.most <= room.tile_len.min(ROWS_OF_ONE_TILE * DIGITS) {
            let tile_len = self.size.most.next_power_of_two().clamp(DIGITS, room.tile_len);
            self.record_one_tile(g, from, to, Room { tile_len, ..room });
        } else {
            // Tiles are shorter only where that gives each core one.
            let wanted = self.size.most.div_ceil(g.device().capabilities().cores * DIGITS);
            let most = room.tile_len / DIGITS;
            let most = if most < BUNCH { most.max(1) } else { most - most % BUNCH };
            let tile_len = wanted.next_power_of_two().max(BUNCH).min(most) * DIGITS;
            self.record_passes(g, from, to, Room { tile_len, ..room });
        }
    }

    fn record_one_tile(self, g: &Graph, from: Records, to: Records, room: Room) {
        let Self { coding, payload, .. } = self;
        let kernel = SortTile {
            keys: from.keys,
            values: from.values,
            new_keys: to.keys,
            new_values: to.values,
            coding,
            is_long: coding.is_long,
            is_float: coding.is_float,
            payload,
            is_hasty: self.is_hasty,
            tile_len: room.tile_len as u32,
            bin_count: room.bin_count,
        };
        let hooks = Hooks::new(Some("keys"), Some("new_keys"));
        g.dispatch_part(kernel, Some(Grid::groups(1)), Part { hooks, ..Part::default() });
    }

    fn record_passes(self, g: &Graph, mut from: Records, sorted: Records, room: Room) {
        let (Self { coding, size, .. }, Room { tile_len, bin_count }) = (self, room);
        let key_bytes = 4 * coding.width() as usize;
        let pieces = pieces_within(g, (size.most, 1 << (COUNT_BITS - 1)), key_bytes, tile_len);
        let posts = self.posts(g, &pieces, tile_len);
        let board = self.count_digits(g, from, pieces.iter().zip(&posts), tile_len);
        for pass in 0..coding.passes() {
            let to = if pass + 1 == coding.passes() { sorted } else { sorted.scratch(g) };
            let payload = if pass == 0 { self.payload } else { self.payload.after_a_pass() };
            for (source, &posts) in pieces.iter().zip(&posts) {
                for (number, target) in (pass * pieces.len() as u32..).zip(&pieces) {
                    let (old, new) = (from.part(coding, source), to.part(coding, target));
                    let (first, origin) = (source.start as u32, target.start as u32);
                    let kernel = PlaceKeys {
                        keys: old.keys,
                        values: old.values,
                        new_keys: new.keys,
                        new_values: new.values,
                        board,
                        posts,
                        coding,
                        round: Round { pass, number, first, origin, unseen: self.unseen },
                        is_long: coding.is_long,
                        is_float: coding.is_float,
                        payload,
                        tile_len: tile_len as u32,
                        is_bare: self.is_bare,
                        is_hasty: self.is_hasty,
                        start: Start::of_many(g),
                        bin_count,
                    };
                    let tiles = size.slice(source.clone()).div_ceil(tile_len);
                    g.dispatch(kernel, Grid::groups(g.side(tiles)));
                }
            }
            from = to;
        }
    }

    /// Those of each piece. Each shares its last row with the next.
    fn posts(self, g: &Graph, pieces: &[Range<usize>], tile_len: usize) -> Vec<Slot<u32>> {
        let own_words = |piece: &Range<usize>| {
            (FIRST_TILE_ROW as usize + piece.len().div_ceil(tile_len)) * DIGITS
        };
        let (all, mut end) = (g.workspace(pieces.iter().map(own_words).sum::<usize>() + DIGITS), 0);
        let of_piece = |piece| {
            let start = end;
            end += own_words(piece);
            all.slice(start..end + DIGITS)
        };
        pieces.iter().map(of_piece).collect()
    }

    /// Gives the board with the totals.
    fn count_digits<'a>(
        self,
        g: &Graph,
        all: Records,
        pieces: impl ExactSizeIterator<Item = (&'a Range<usize>, &'a Slot<u32>)>,
        tile_len: usize,
    ) -> Slot<u32> {
        let (coding, is_kept) = (self.coding, pieces.len() == 1);
        let bin_count = coding.passes() * DIGITS as u32;
        let len = board_len(bin_count as usize);
        let board = if is_kept { g.kept(len) } else { g.zeros(len) };
        for (piece, &posts) in pieces {
            let batch = piece.len().div_ceil(tile_len * MOST_COUNTING_GROUPS);
            let kernel = CountDigits {
                keys: all.part(coding, piece).keys,
                board,
                posts,
                coding,
                tile_len: tile_len as u32,
                batch: batch as u32,
                is_long: coding.is_long,
                is_float: coding.is_float,
                is_kept,
                bin_count,
            };
            let groups = self.size.slice(piece.clone()).div_ceil(tile_len * batch);
            g.dispatch(kernel, Grid::groups(g.side(groups)));
        }
        board
    }
}
