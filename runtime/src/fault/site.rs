//! The places in a kernel that can fault or print. The macro builds them; devices only name them.

use std::fmt;

pub use kernelgraph_abi::{Scalar, SiteKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub file: &'static str,
    pub line: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub location: Location,
    pub kind: SiteKind,
    /// Rust format syntax with one `{}` or `{:spec}` for each operand, in order.
    pub format: &'static str,
    pub operands: &'static [Scalar],
}

impl Site {
    pub const fn new(
        file: &'static str,
        line: u32,
        kind: SiteKind,
        format: &'static str,
        operands: &'static [Scalar],
    ) -> Self {
        Self { location: Location { file, line }, kind, format, operands }
    }

    pub const fn loop_cut(file: &'static str, line: u32) -> Self {
        let format = "the driver cut this loop short (Mesa 22 ends a thread's loops after 65,535 \
                      passes in all); use a newer driver, a GPU or `Device::cpu()`";
        Self::new(file, line, SiteKind::LoopCut, format, &[])
    }

    /// How many words its operands take on a GPU.
    pub fn word_count(&self) -> usize {
        self.operands.iter().map(|operand| operand.word_count()).sum()
    }

    /// The text, given the bits of each operand.
    pub(crate) fn message(&self, bits: &[u64]) -> String {
        super::format::render(self.format, self.operands.iter().copied().zip(bits.iter().copied()))
    }

    /// The text, given the words that a GPU wrote: the low half of a 64-bit operand comes first.
    pub(crate) fn message_from_words(&self, words: &[u32]) -> String {
        let mut words = words.iter().copied();
        let mut next = || words.next().unwrap_or(0);
        let widen = |&operand: &Scalar| match operand.word_count() {
            2 => u64::from(next()) | u64::from(next()) << 32,
            _ => u64::from(next()),
        };
        self.message(&self.operands.iter().map(widen).collect::<Vec<_>>())
    }
}
