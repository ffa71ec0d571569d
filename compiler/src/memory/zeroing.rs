//! Finds the bytes of shared memory that a kernel may read before it has written them.
//!
//! Shared memory is zero at the start, but only those bytes need be zeroed. A read is spared if a
//! barrier stands between it and stores that certainly cover it. To see what they cover, the
//! kernel's first statements are run for every thread, as far as they depend on nothing but the
//! thread's place in its workgroup. What cannot be followed counts as reading all and writing none.

use super::layout::{Layout, Move};
use super::per_thread::{PerThread, Values};
use crate::analysis::query::is_barrier;
use crate::ir::{Expr, ForLoop, Kernel, Place, Root, Stmt, visit};
use std::ops::Range;
use std::rc::Rc;

/// `layouts` has one for each shared parameter and `None` for any other. For each parameter, gives
/// one range that holds all its bytes that may be read first.
pub fn read_first(kernel: &Kernel, layouts: &[Option<Layout>]) -> Vec<Range<u64>> {
    let memory = |(param, layout): (&crate::ir::Param, &Option<Layout>)| {
        layout.map(|layout| SharedMemory {
            layout,
            size: layout.size(&param.ty),
            stores: Vec::new(),
            visible: Visible::default(),
            needed: 0..0,
        })
    };
    let memories = kernel.params.iter().zip(layouts).map(memory).collect();
    let mut walk = ZeroingFinder { kernel, threads: PerThread::new(kernel), memories };
    let everyone = walk.threads.everyone();
    walk.block(&kernel.body.body, &everyone);
    walk.memories.into_iter().map(|memory| memory.map_or(0..0, |it| it.needed)).collect()
}

struct SharedMemory {
    layout: Layout,
    size: u64,
    /// What is certain to be stored once all threads have come as far as the walk has.
    stores: Vec<Range<u64>>,
    visible: Visible,
    needed: Range<u64>,
}

/// The stores that a barrier has shown to every thread.
#[derive(Clone, Default)]
struct Visible {
    /// How many of them there are.
    count: usize,
    /// Their bytes, in order, with no two ranges touching.
    bytes: Rc<Vec<Range<u64>>>,
}

impl SharedMemory {
    fn show_stores(&mut self) {
        if self.visible.count == self.stores.len() {
            return;
        }
        let mut ranges = [&self.visible.bytes, &self.stores[self.visible.count..]].concat();
        ranges.sort_by_key(|range| range.start);
        let mut bytes = Vec::new();
        ranges.into_iter().for_each(|range| add_in_order(&mut bytes, range));
        self.visible = Visible { count: self.stores.len(), bytes: Rc::new(bytes) };
    }

    /// The smallest range that holds whatever of `bytes` no thread is sure to have written.
    fn unwritten(&self, mut bytes: Range<u64>) -> Range<u64> {
        let visible = &self.visible.bytes;
        let holding = |byte: u64| {
            let range = visible.get(visible.partition_point(|range| range.end <= byte));
            range.filter(|range| range.start <= byte)
        };
        bytes.start = holding(bytes.start).map_or(bytes.start, |range| range.end);
        if !bytes.is_empty() {
            bytes.end = holding(bytes.end - 1).map_or(bytes.end, |range| range.start);
        }
        bytes
    }

    fn read(&mut self, bytes: Range<u64>) {
        let bytes = self.unwritten(bytes.start..bytes.end.min(self.size));
        if self.needed.is_empty() {
            self.needed = bytes;
        } else if !bytes.is_empty() {
            self.needed = self.needed.start.min(bytes.start)..self.needed.end.max(bytes.end);
        }
    }

    /// Whether no read here could change the answer, nor any store help it.
    fn is_settled(&self) -> bool {
        let rest = self.unwritten(0..self.size);
        rest.is_empty() || self.needed.start <= rest.start && rest.end <= self.needed.end
    }
}

/// Appends `range`, or joins it to the last one if it starts within that or at its end.
fn add_in_order(ranges: &mut Vec<Range<u64>>, range: Range<u64>) {
    match ranges.last_mut() {
        Some(last) if last.start <= range.start && range.start <= last.end => {
            last.end = last.end.max(range.end);
        }
        _ => ranges.push(range),
    }
}

struct ZeroingFinder<'k> {
    kernel: &'k Kernel,
    threads: PerThread<'k>,
    /// One for each parameter.
    memories: Vec<Option<SharedMemory>>,
}

impl<'k> ZeroingFinder<'k> {
    /// `active` is not zero for the threads that run the block if any do.
    ///
    /// Jumps need no care. A store counts only from a later barrier of the same block or of one
    /// within it, and all threads reach that barrier or none do, so none has jumped past the store.
    fn block(&mut self, block: &'k [Stmt], active: &Values) {
        for stmt in block {
            if is_barrier(stmt) {
                self.memories.iter_mut().flatten().for_each(SharedMemory::show_stores);
            }
            if let Some(place) = stmt.place() {
                self.access(stmt, place, active);
            }
            match stmt {
                Stmt::Let(value, expr) => self.threads.define(*value, expr),
                _ if stmt.blocks().next().is_none() || !self.matters(stmt) => {}
                Stmt::If { condition, then, otherwise, .. }
                    if let Some(holds) = self.threads.values(*condition) =>
                {
                    for (block, wanted) in [(then, true), (otherwise, false)] {
                        if let Some(active) = self.threads.those_with(active, &holds, wanted) {
                            self.block(block, &active);
                        }
                    }
                }
                Stmt::For(header) if self.counted_loop(header, active).is_some() => {}
                _ => stmt.blocks().for_each(|inner| self.uncertain_block(inner, active)),
            }
        }
    }

    /// Whether a statement holds an access that can change the answer.
    fn matters(&self, stmt: &Stmt) -> bool {
        visit::any(std::slice::from_ref(stmt), &mut |inner| {
            let Some(&Place { root: Root::Param(param), .. }) = inner.place() else { return false };
            self.memories[param.index()].as_ref().is_some_and(|memory| !memory.is_settled())
        })
    }

    /// A block that may not run, or not to its end: what it stores counts only within it.
    fn uncertain_block(&mut self, block: &'k [Stmt], active: &Values) {
        let state = |memory: &SharedMemory| (memory.stores.len(), memory.visible.clone());
        let before: Vec<_> = self.memories.iter().flatten().map(state).collect();
        self.block(block, active);
        for (memory, (stores, visible)) in self.memories.iter_mut().flatten().zip(before) {
            memory.stores.truncate(stores);
            memory.visible = visible;
        }
    }

    /// Follows a loop that fills memory pass by pass. `None` if it cannot be followed to its end.
    fn counted_loop(&mut self, header: &'k ForLoop, active: &Values) -> Option<()> {
        let is_straight = !visit::any(&header.body, &mut |stmt| stmt.is_jump() || is_barrier(stmt));
        let followed = if is_straight { self.passes(header, active) } else { None };
        self.threads.set(header.counter, None);
        followed
    }

    fn passes(&mut self, header: &'k ForLoop, active: &Values) -> Option<()> {
        let [start, end, step] =
            [header.start, header.end, header.step].map(|it| self.threads.values(it));
        let (mut counter, end, step, mut active) = (start?, end?, step?, active.clone());
        let size = visit::size(&header.body);
        loop {
            self.threads.spend(size)?;
            let is_below = self.threads.combine(&counter, &end, |at, end| (at < end).into())?;
            let Some(still) = self.threads.those_with(&active, &is_below, true) else {
                return Some(());
            };
            active = still;
            self.threads.set(header.counter, Some(counter.clone()));
            self.block(&header.body, &active);
            counter = self.threads.combine(&counter, &step, u32::saturating_add)?;
        }
    }

    fn access(&mut self, stmt: &Stmt, place: &Place, active: &Values) {
        let Root::Param(param) = place.root else { return };
        let Some(memory) = self.memories[param.index()].as_mut() else { return };
        if memory.is_settled() {
            return;
        }
        let (moves, ty) = memory.layout.follow(&self.kernel.params[param.index()].ty, &place.path);
        let size = memory.layout.size(&ty);
        let mut touched = || touched(&mut self.threads, &moves, size, active);
        match stmt {
            Stmt::Store { .. } | Stmt::AtomicStore { .. } => {
                memory.stores.extend(touched().unwrap_or_default());
            }
            // Its place is only its first element.
            Stmt::MatrixStore { .. } => {}
            Stmt::Let(_, Expr::Load(_) | Expr::UniformLoad(..) | Expr::Atomic { .. })
                if let Some(ranges) = touched() =>
            {
                ranges.into_iter().for_each(|bytes| memory.read(bytes));
            }
            _ => memory.read(0..memory.size),
        }
    }
}

/// The bytes that the active threads reach with an access of `size` bytes.
fn touched(
    threads: &mut PerThread,
    moves: &[Move],
    size: u64,
    active: &Values,
) -> Option<Vec<Range<u64>>> {
    threads.spend(active.len())?;
    let (mut offset, mut indices) = (0u64, Vec::new());
    for step in moves {
        match *step {
            Move::Bytes(bytes) => offset = offset.saturating_add(bytes),
            Move::Strides { count, stride } => indices.push((threads.values(count)?, stride)),
        }
    }
    let mut ranges = Vec::new();
    for thread in (0..active.len()).filter(|&thread| active[thread] != 0) {
        let mut start = offset;
        for (counts, stride) in &indices {
            start = start.saturating_add(stride.saturating_mul(counts[thread].into()));
        }
        add_in_order(&mut ranges, start..start.saturating_add(size));
    }
    Some(ranges)
}
