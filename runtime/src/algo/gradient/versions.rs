//! Keeps the old values that the way back will read.
//!
//! Each step says what it will read. Just before any of that is overwritten, it is copied, and the
//! step's renaming is pointed at the copy. So nothing is copied that stays as it is.

use super::slopes::{keep, zeros};
use crate::recording::{Renaming, RootSource, SlotRef};
use crate::{Graph, Slot};
use std::collections::HashMap;

/// A copy starts at such a multiple in its original, so that all in it stays as well aligned.
const ALIGNMENT: usize = 256;

/// Indexes the renamings of the steps.
#[derive(Clone, Copy)]
pub struct Names(usize);

#[derive(Default)]
pub struct Versions {
    /// `None` once its step is recorded.
    names: Vec<Option<Renaming>>,
    /// By the root that holds what they read.
    readers: HashMap<usize, Vec<Reader>>,
}

/// All that one step reads of one of the user's roots.
struct Reader {
    names: Names,
    slots: Vec<SlotRef>,
    /// It changes its copy, so it cannot share that.
    writes: bool,
}

impl Reader {
    /// The bytes from the first that it reads to the last, in the root that holds them now.
    fn hull(&self, g: &Graph, holder: usize) -> SlotRef {
        let all = self.slots.iter().map(SlotRef::bytes);
        let bytes = all.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default();
        Slot::<u8>::whole(g.id(), holder, bytes.end).slice(bytes).erased()
    }
}

impl Versions {
    /// Starts a step that sees the roots as `renaming` has them now.
    pub fn open(&mut self, renaming: &Renaming) -> Names {
        self.names.push(Some(renaming.clone()));
        Names(self.names.len() - 1)
    }

    /// Gives where the step finds each root as it was.
    pub fn close(&mut self, names: Names) -> Renaming {
        self.names[names.0].take().expect("a step is recorded once")
    }

    /// Notes that a step needs what `slot` holds now.
    pub fn will_read(&mut self, names: Names, slot: SlotRef, writes: bool) {
        let holder = self.names[names.0].as_ref().expect("the step is open").root(slot.root);
        let readers = self.readers.entry(holder).or_default();
        match readers.last_mut().filter(|it| it.names.0 == names.0) {
            Some(reader) => {
                reader.writes |= writes;
                reader.slots.extend((!reader.slots.contains(&slot)).then_some(slot));
            }
            None => readers.push(Reader { names, slots: vec![slot], writes }),
        }
    }

    /// Records the copies that must be made before `written`, which is renamed already, changes.
    pub fn before_write(&mut self, g: &Graph, written: SlotRef) {
        let Some(readers) = self.readers.get_mut(&written.root) else { return };
        let is_hit = |reader: &mut Reader| reader.hull(g, written.root).overlaps(&written);
        let mut shared = Vec::<(Vec<SlotRef>, usize)>::new();
        for reader in readers.extract_if(.., is_hit) {
            let Some(renaming) = &mut self.names[reader.names.0] else { continue };
            let skipped = reader.hull(g, written.root).offset / ALIGNMENT * ALIGNMENT;
            let known = shared.iter().find(|it| it.0 == reader.slots && !reader.writes);
            let root = known.map_or_else(|| copy(g, &reader, written.root, skipped), |it| it.1);
            renaming.insert(reader.slots[0].root, root, skipped);
            shared.extend((!reader.writes).then_some((reader.slots, root)));
        }
    }
}

/// Gives the root of the copy.
fn copy(g: &Graph, reader: &Reader, holder: usize, skipped: usize) -> usize {
    let hull = reader.hull(g, holder);
    let from = match reader.slots[..] {
        // A count may have changed since.
        [only] if !only.size().is_counted() => only.moved(holder, only.offset),
        _ => hull,
    };
    allow_gaps(g, holder);
    let root = zeros(g, hull.bytes().end - skipped).erased().root;
    keep(g, from, from.moved(root, from.offset - skipped));
    root
}

/// Makes a copy of scratch no mistake where nothing has written it.
pub fn allow_gaps(g: &Graph, root: usize) {
    g.edit(|recording| {
        let source = &mut recording.roots[root].source;
        if source.is_scratch() {
            *source = RootSource::Zeros;
        }
    });
}
