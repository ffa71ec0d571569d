//! A plan's inputs. No run is submitted that could read more of one than was last written.

use super::Plan;
use crate::error::{Problem, Result};
use crate::info::Access;
use crate::recording::{Recording, RootSource, Size, Slot};
use bytemuck::Pod;
use std::collections::BTreeMap;

/// By root.
pub(super) struct Inputs(BTreeMap<usize, Input>);

/// All of it counts bytes.
#[derive(Default)]
struct Input {
    written: Option<usize>,
    /// Where the reads of a fixed length end.
    fixed_end: usize,
    /// The start and the size of each read that follows one of the host's lengths.
    varying: Vec<(usize, Size)>,
}

impl Inputs {
    pub fn of(recording: &Recording) -> Self {
        let roots = recording.roots.iter().enumerate();
        let roots = roots.filter(|(_, root)| root.source == RootSource::Input);
        let mut inputs = BTreeMap::new();
        inputs.extend(roots.map(|(index, _)| (index, Input::default())));
        let has_inputs = !inputs.is_empty();
        for node in recording
            .nodes
            .iter()
            .filter(|node| has_inputs && !node.is_part() && !node.is_derived())
        {
            for place in node.op.counts() {
                inputs
                    .entry(place.root)
                    .and_modify(|it| it.add(place.offset, size_of::<u32>().into()));
            }
            for read in node.op.slots().filter(|binding| binding.access != Access::Overwrite) {
                let (slot, size) = (read.slot, read.slot.size().times(read.slot.element.size));
                inputs.entry(slot.root).and_modify(|it| it.add(slot.offset, size));
            }
        }
        Self(inputs)
    }

    pub fn roots(&self) -> impl Iterator<Item = usize> {
        self.0.keys().copied()
    }

    pub fn check(&self, recording: &Recording, lengths: &[usize]) -> Result<()> {
        for (&root, input) in &self.0 {
            let (root, needed) = (&recording.roots[root], input.needed(lengths));
            let elements = |bytes: usize| root.element.indices(0..bytes).end;
            let problem = match input.written {
                None if needed > 0 || (root.len > 0 && input.varying.is_empty()) => {
                    Problem::UnwrittenInput
                }
                Some(written) if written < needed => {
                    Problem::ShortInput { needed: elements(needed), written: elements(written) }
                }
                _ => continue,
            };
            return Err(root.origin.blame(problem));
        }
        Ok(())
    }
}

impl Input {
    fn add(&mut self, start: usize, size: Size) {
        if size.follows.length.is_none() {
            self.fixed_end = self.fixed_end.max(end(start, size.most));
        } else if self.varying.last() != Some(&(start, size)) {
            self.varying.push((start, size));
        }
    }

    fn needed(&self, lengths: &[usize]) -> usize {
        let ends =
            self.varying.iter().map(|&(start, size)| end(start, size.at_lengths(lengths).most));
        ends.fold(self.fixed_end, usize::max)
    }
}

/// An empty read needs nothing, wherever it starts.
fn end(start: usize, bytes: usize) -> usize {
    if bytes == 0 { 0 } else { start + bytes }
}

impl Plan {
    /// Gives an [`input`](crate::Graph::input) its content for the runs that are submitted from now
    /// on. If the slot has a [`Length`](crate::Length), `data` is as long as that is now.
    ///
    /// # Errors
    ///
    /// If `input` is not one of this graph's inputs, whole or from [`Slot::first`], or `data` has
    /// another length.
    #[track_caller]
    pub fn write<T: Pod>(&mut self, input: Slot<T>, data: &[T]) -> Result<()> {
        let (index, root) = self.whole_root(input, RootSource::Input, "write")?;
        let expected = input.size().at_lengths(&self.script.lengths).most;
        if data.len() != expected {
            return Err(root.origin.blame(Problem::WrongLength { given: data.len(), expected }));
        }
        let storage = self.resident[index].as_ref().expect("an input is resident");
        storage.write(bytemuck::cast_slice(data), self.settings.profiling)?;
        self.inputs.0.entry(index).and_modify(|input| input.written = Some(size_of_val(data)));
        Ok(())
    }
}
