//! The twin's loads, stores and atomic updates, on bits.
//!
//! Offsets count bytes, and `place` indexes [`CpuCode::places`](super::CpuCode::places). Out of
//! range, a load gives zero and a store does nothing.

use super::{sanitizer::Touch, thread::Thread, view::View};
use crate::builtins::AtomicScalar;
use std::hint::cold_path;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering::Relaxed};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Update {
    Load,
    Store,
    Swap,
    Add,
    Sub,
    Min,
    Max,
    SignedMin,
    SignedMax,
    And,
    Or,
    Xor,
    FloatAdd,
    FloatSub,
    FloatMin,
    FloatMax,
    /// Stores if the old value has these bits.
    SwapIf(u64),
}

macro_rules! plain_accesses {
    ($($bits:ty, $cell:ty, $load:ident, $store:ident, $slow_load:ident, $slow_store:ident;)*) => {$(
        #[inline]
        pub fn $load(&self, view: View, offset: usize, place: u16) -> $bits {
            match view.unwatched_cell::<$cell>(offset) {
                Some(cell) => cell.load(Relaxed),
                None => {
                    cold_path();
                    self.$slow_load(view.region, offset, place)
                }
            }
        }

        #[inline]
        pub fn $store(&self, view: View, offset: usize, place: u16, bits: $bits) {
            match view.unwatched_cell::<$cell>(offset) {
                Some(cell) => cell.store(bits, Relaxed),
                None => {
                    cold_path();
                    self.$slow_store(view.region, offset, place, bits);
                }
            }
        }

        /// For the sanitizer, and for the unaligned fields of packed structs.
        #[inline(never)]
        fn $slow_load(&self, region: usize, offset: usize, place: u16) -> $bits {
            let view = self.view(region);
            self.watch(view, offset, size_of::<$bits>(), place, Touch::Read);
            match view.cell::<$cell>(offset) {
                Some(cell) => cell.load(Relaxed),
                None => <$bits>::from_ne_bytes(load_bytes(view, offset)),
            }
        }

        #[inline(never)]
        fn $slow_store(&self, region: usize, offset: usize, place: u16, bits: $bits) {
            let view = self.view(region);
            self.watch(view, offset, size_of::<$bits>(), place, Touch::Write);
            match view.cell::<$cell>(offset) {
                Some(cell) => cell.store(bits, Relaxed),
                None => store_bytes(view, offset, &bits.to_ne_bytes()),
            }
        }
    )*};
}

macro_rules! atomic_accesses {
    ($($bits:ty, $cell:ty, $name:ident;)*) => {$(
        /// Gives the old value.
        #[inline]
        pub fn $name(&self, view: View, offset: usize, place: u16, op: Update, bits: $bits) -> $bits {
            let Some(cell) = view.cell::<$cell>(offset) else { return 0 };
            let change = |new: &dyn Fn($bits) -> $bits| {
                cell.fetch_update(Relaxed, Relaxed, |old| Some(new(old))).unwrap_or_else(|old| old)
            };
            let float = |bits: $bits| f32::from_bits(bits as u32);
            let old = match op {
                Update::Load => cell.load(Relaxed),
                Update::Store | Update::Swap => cell.swap(bits, Relaxed),
                Update::Add => cell.fetch_add(bits, Relaxed),
                Update::Sub => cell.fetch_sub(bits, Relaxed),
                Update::Min => cell.fetch_min(bits, Relaxed),
                Update::Max => cell.fetch_max(bits, Relaxed),
                Update::SignedMin => change(&|old| old.cast_signed().min(bits.cast_signed()).cast_unsigned()),
                Update::SignedMax => change(&|old| old.cast_signed().max(bits.cast_signed()).cast_unsigned()),
                Update::And => cell.fetch_and(bits, Relaxed),
                Update::Or => cell.fetch_or(bits, Relaxed),
                Update::Xor => cell.fetch_xor(bits, Relaxed),
                Update::FloatAdd => change(&|old| (float(old) + float(bits)).to_bits().into()),
                Update::FloatSub => change(&|old| (float(old) - float(bits)).to_bits().into()),
                Update::FloatMin => change(&|old| float(old).lesser(float(bits)).to_bits().into()),
                Update::FloatMax => change(&|old| float(old).greater(float(bits)).to_bits().into()),
                Update::SwapIf(current) => {
                    cell.compare_exchange(current as $bits, bits, Relaxed, Relaxed).unwrap_or_else(|old| old)
                }
            };
            if self.worker.watcher.is_some() {
                let touch = if op == Update::Store { Touch::AtomicStore } else { Touch::AtomicRead };
                self.watch(view, offset, size_of::<$bits>(), place, touch);
                self.note_poll(offset, old.into(), place);
            }
            old
        }
    )*};
}

impl Thread<'_> {
    plain_accesses! {
        u8, AtomicU8, load8, store8, slow_load8, slow_store8;
        u16, AtomicU16, load16, store16, slow_load16, slow_store16;
        u32, AtomicU32, load32, store32, slow_load32, slow_store32;
        u64, AtomicU64, load64, store64, slow_load64, slow_store64;
    }

    atomic_accesses! {
        u32, AtomicU32, atomic32;
        u64, AtomicU64, atomic64;
    }

    #[inline(always)]
    fn watch(&self, view: View, offset: usize, size: usize, place: u16, touch: Touch) {
        if let Some(watcher) = &self.worker.watcher {
            let bytes = offset..offset.saturating_add(size);
            watcher.see(self.group, self.global_index(), view.region, bytes, place, touch);
        }
    }
}

fn load_bytes<const N: usize>(view: View, offset: usize) -> [u8; N] {
    let byte = |at| view.cell::<AtomicU8>(offset.saturating_add(at));
    std::array::from_fn(|at| byte(at).map_or(0, |cell| cell.load(Relaxed)))
}

fn store_bytes(view: View, offset: usize, bytes: &[u8]) {
    for (at, &byte) in bytes.iter().enumerate() {
        if let Some(cell) = view.cell::<AtomicU8>(offset.saturating_add(at)) {
            cell.store(byte, Relaxed);
        }
    }
}
