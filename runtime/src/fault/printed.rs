//! The lines that a run's kernels printed. No line is lost without being counted.

use super::{Site, SiteKind};
use crate::console;
use crate::ordering::sort_by_number;

/// What `println!`, `eprintln!` and `dbg!` wrote in the kernels of one run.
///
/// The lines also go to the program's standard output and error, or to a browser's console, when
/// the run ends.
#[derive(Clone, Debug, Default)]
pub struct Printed {
    lines: Vec<Line>,
    dropped: u64,
}

#[derive(Clone, Debug)]
struct Line {
    thread: u32,
    is_error: bool,
    text: String,
}

impl Printed {
    /// How many lines the CPU executor keeps in a run.
    pub(crate) const LIMIT: usize = 1 << 14;

    /// The lines, by node and then by thread.
    pub fn lines(&self) -> impl ExactSizeIterator<Item = &str> {
        self.lines.iter().map(|line| line.text.as_str())
    }

    /// How many more lines were printed than there was room for.
    pub fn dropped(&self) -> u64 {
        self.dropped
    }

    pub(crate) fn len(&self) -> usize {
        self.lines.len()
    }

    pub(crate) fn push(&mut self, site: &Site, thread: u32, text: String) {
        self.lines.push(Line { thread, is_error: site.kind == SiteKind::Stderr, text });
    }

    pub(crate) fn add_dropped(&mut self, count: u64) {
        self.dropped += count;
    }

    /// Orders the lines from `first` on by thread, keeping each thread's own order.
    pub(crate) fn sort_from(&mut self, first: usize) {
        sort_by_number(&mut self.lines[first..], |line| line.thread.into());
    }

    pub(crate) fn emit(&self) {
        for Line { is_error, text, .. } in &self.lines {
            if *is_error {
                console::print_error(text);
            } else {
                console::print(text);
            }
        }
        if self.dropped > 0 {
            let (dropped, kept) = (self.dropped, self.len());
            console::print_error(&format!(
                "kernelgraph: dropped {dropped} lines that kernels printed; {kept} fitted"
            ));
        }
    }
}
