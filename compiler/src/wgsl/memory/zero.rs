//! Zeroes workgroup memory, with all threads taking a share.

use super::Memory;
use crate::ir::Scalar;
use crate::memory::Cells;
use crate::wgsl::text::Code;
use crate::wgsl::writer::Writer;
use kernelgraph_abi::markup::Choice;
use std::ops::Range;

/// How many threads a workgroup has.
pub struct GroupSize {
    pub code: Code,
    /// Unless the runtime decides.
    pub fixed: Option<u64>,
}

impl Memory {
    /// Zeroes `bytes`, in each form that the array can have. A barrier must follow.
    pub fn zero(&self, w: &mut Writer, bytes: &Range<u64>, threads: &GroupSize) {
        let in_scalars = match self.as_halves() {
            Some(halves) => Some((Choice::ScalarCells, halves)),
            None if self.has_vectors() => self.split.map(|split| (split, self.in_smaller_units(4))),
            None => None,
        };
        let Some((choice, scalars)) = in_scalars else { return self.zero_units(w, bytes, threads) };
        w.out.when(choice);
        scalars.zero_units(w, bytes, threads);
        w.out.when_not();
        self.zero_units(w, bytes, threads);
        w.out.end_when();
    }

    fn zero_units(&self, w: &mut Writer, bytes: &Range<u64>, threads: &GroupSize) {
        let mut first = bytes.start / self.unit;
        let count = bytes.end.div_ceil(self.unit) - first;
        let (mut index, mut blocks) = (Code::atom("local_index"), 0);
        let (count, fixed) = match self.pipeline_len(self.unit) {
            // Some of the bytes may not be there, and others may be zeroed needlessly.
            Some(len) => {
                first = 0;
                (len, None)
            }
            None => (Code::number(count), threads.fixed.map(|threads| (count, threads))),
        };
        // Every thread makes as many passes, so that a driver can unroll them.
        if fixed.is_none_or(|(count, threads)| count > threads) {
            let (k, step) = (w.names.local("k"), &threads.code);
            w.out.open(&format!("for (var {k} = 0u; {k} < {count}; {k} += {step})"));
            (index, blocks) = (Code::atom(k).binary("+", &index), blocks + 1);
        }
        if fixed.is_none_or(|(count, threads)| !count.is_multiple_of(threads)) {
            w.out.open(&format!("if {}", index.binary("<", &count)));
            blocks += 1;
        }
        let cell = Code::atom(&self.name).index(&index.by("+", first));
        w.out.line(match self.cells {
            // In workgroup memory, atomics of floats hold their bits.
            Cells::Atomics(Scalar::F32) => format!("atomicStore(&{cell}, 0u);"),
            Cells::Atomics(scalar) => format!("atomicStore(&{cell}, {}());", scalar.name()),
            Cells::Halves => format!("{cell} = 0h;"),
            Cells::HalfVectors => format!("{cell} = {}();", self.half_type()),
            Cells::Words(_) if self.has_vectors() => format!("{cell} = {}();", self.vector_type()),
            Cells::Words(lane) => format!("{cell} = {}();", lane.name()),
        });
        (0..blocks).for_each(|_| w.out.close());
    }
}
