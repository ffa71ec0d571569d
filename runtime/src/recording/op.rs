//! What one node does, and what it comes to at the lengths of one run.

#[cfg(feature = "algo")]
use super::Slot;
use super::{Binding, CountPlace, Dispatch, NewHostArray, Size, SlotRef};
use crate::error::Problem;
use crate::info::{Access, FirstUse, Shape};
use crate::ordering::distinct;
use std::{any::Any, sync::Arc};

#[derive(Clone, Debug)]
pub(crate) enum Op {
    Dispatch(Dispatch),
    /// From the first to the second.
    Copy(Box<[SlotRef; 2]>),
    Fill {
        to: SlotRef,
        value: Arc<[u8]>,
    },
    Read {
        from: SlotRef,
        new_array: NewHostArray,
    },
    /// A call of `algo`. It runs nothing itself: `compile` puts the nodes that do just after it.
    #[cfg_attr(not(feature = "algo"), allow(dead_code))]
    Composite(Composite),
    /// The nodes up to its [`Op::EndLoop`] run `passes` times, or until `flag` is zero.
    BeginLoop {
        passes: u64,
        flag: Option<SlotRef>,
    },
    EndLoop,
}

/// An algorithm as its caller sees it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Composite {
    pub inputs: Vec<(&'static str, SlotRef)>,
    /// Its nodes write all of these, and read nothing of what they held.
    pub outputs: Vec<SlotRef>,
    /// Its nodes may read these, and write any part.
    pub updates: Vec<(&'static str, SlotRef)>,
    /// Sizes that must be equal, each with words for what it is the length of.
    pub pairs: Vec<[(&'static str, Size); 2]>,
    /// What `algo` knows of its derivative.
    #[cfg_attr(not(feature = "algo"), allow(dead_code))]
    pub derivative: Option<Arc<dyn Any + Send + Sync>>,
}

#[cfg(feature = "algo")]
impl Composite {
    pub fn new<T, U, const N: usize>(
        inputs: [(&'static str, Slot<T>); N],
        output: Slot<U>,
    ) -> Self {
        let inputs = inputs.map(|(name, slot)| (name, slot.erased())).into();
        Self { inputs, outputs: vec![output.erased()], ..Self::default() }
    }
}

impl Op {
    /// Every slot that it names, with the sources first. The counts that it follows are not here.
    pub fn slots(&self) -> impl Iterator<Item = Binding<'_>> {
        let plain = |name, slot, access| Binding {
            name,
            slot,
            shape: Shape::Slice,
            access,
            first_use: FirstUse::Unknown,
        };
        let (mut dispatch, mut inputs, mut outputs) = (None, &[][..], &[][..]);
        let (mut from, mut to, mut updates) = (None, None, &[][..]);
        match self {
            Self::Dispatch(it) => dispatch = Some(it),
            Self::Copy(ends) => (from, to) = (Some(("from", &ends[0])), Some(("to", &ends[1]))),
            Self::Fill { to: slot, .. } => to = Some(("slot", slot)),
            Self::Read { from: slot, .. } => from = Some(("slot", slot)),
            Self::Composite(it) => {
                (inputs, outputs, updates) = (&it.inputs[..], &it.outputs[..], &it.updates[..])
            }
            Self::BeginLoop { flag, .. } => from = flag.as_ref().map(|slot| ("flag", slot)),
            Self::EndLoop => {}
        }
        let read = from.into_iter().chain(inputs.iter().map(|(name, slot)| (*name, slot)));
        let written = to.into_iter().chain(outputs.iter().map(|slot| ("result", slot)));
        (read.map(move |(name, slot)| plain(name, slot, Access::Read)))
            .chain(dispatch.into_iter().flat_map(Dispatch::bindings))
            .chain(updates.iter().map(move |(name, slot)| plain(name, slot, Access::Write)))
            .chain(written.map(move |(name, slot)| plain(name, slot, Access::Overwrite)))
    }

    /// Those of its sizes that vary, each with the name of what has it.
    pub fn varying_sizes(&self) -> Vec<(&'static str, Size)> {
        let mut sizes = Vec::new();
        let mut add = |name, size: Size| sizes.extend(size.varies().then_some((name, size)));
        match self {
            Self::Dispatch(it) => {
                it.grid.iter().flat_map(|grid| &grid.sides).for_each(|side| add("grid", side.size));
                it.bindings().for_each(|binding| add(binding.name, binding.slot.size()));
                it.arguments.followers.iter().for_each(|&(_, size)| add("shape", size));
            }
            Self::Composite(it) => {
                it.inputs.iter().chain(&it.updates).for_each(|(name, slot)| add(name, slot.size()));
                it.pairs.iter().flatten().for_each(|&(name, size)| add(name, size));
            }
            _ => self.slots().for_each(|binding| add(binding.name, binding.slot.size())),
        }
        sizes
    }

    /// The host's lengths that it follows, in order.
    pub fn lengths(&self) -> Vec<usize> {
        let sizes = self.varying_sizes().into_iter();
        distinct(sizes.filter_map(|(_, size)| Some(size.follows.length?.0)).collect())
    }

    /// The counts that it follows, in order.
    pub fn counts(&self) -> Vec<CountPlace> {
        let sizes = self.varying_sizes().into_iter();
        distinct(sizes.filter_map(|(_, size)| Some(size.follows.count?.place)).collect())
    }

    /// Itself at these lengths of the host's. It may still follow counts.
    pub fn at_lengths(&self, lengths: &[usize]) -> Result<Self, Problem> {
        self.resized(&|size| Ok(size.at_lengths(lengths)))
    }

    /// Itself in one run, with every size fixed. `counts` has all that it follows.
    pub fn in_run(&self, lengths: &[usize], counts: &[(CountPlace, u32)]) -> Result<Self, Problem> {
        self.resized(&|size| size.value(lengths, counts).map(Size::from))
    }

    /// It is an error if the new sizes do not suit each other.
    fn resized(&self, resize: &dyn Fn(Size) -> Result<Size, Problem>) -> Result<Self, Problem> {
        let mut op = self.clone();
        let resize_slot = |slot: &mut SlotRef| resize(slot.size()).map(|it| *slot = slot.sized(it));
        let resize_in_place = |size: &mut Size| resize(*size).map(|it| *size = it);
        match &mut op {
            Self::Dispatch(Dispatch { arguments, grid, .. }) => {
                arguments.slots.iter_mut().try_for_each(resize_slot)?;
                let sides = grid.iter_mut().flat_map(|grid| &mut grid.sides);
                sides.map(|side| &mut side.size).try_for_each(resize_in_place)?;
                for (word, size) in &mut arguments.followers {
                    resize_in_place(size)?;
                    arguments.values[*word] = size.most as u32;
                }
            }
            Self::Copy(ends) => ends.iter_mut().try_for_each(resize_slot)?,
            Self::Fill { to: slot, .. } | Self::Read { from: slot, .. } => resize_slot(slot)?,
            Self::Composite(it) => {
                it.pairs.iter_mut().flatten().try_for_each(|(_, size)| resize_in_place(size))?
            }
            Self::BeginLoop { .. } | Self::EndLoop => {}
        }
        op.check_sizes().map(|()| op)
    }

    /// Whether its sizes suit each other, as far as that does not depend on counts.
    pub fn check_sizes(&self) -> Result<(), Problem> {
        match self {
            Self::Dispatch(dispatch) => {
                let is_single = |slot: &SlotRef| slot.len == 1 && !slot.size().is_counted();
                let mut references = dispatch.bindings().filter(|it| it.shape == Shape::Single);
                if let Some(Binding { name: param, slot, .. }) =
                    references.find(|it| !is_single(it.slot))
                {
                    return Err(match slot.len {
                        1 => Problem::CountedSingle { param },
                        len => Problem::NotSingle { param, len },
                    });
                }
                dispatch.threads().map(drop)
            }
            Self::Copy(ends) => match ends.map(|slot| slot.size()) {
                [from, to] if from.is_counted() || to.is_counted() || from.most == to.most => {
                    Ok(())
                }
                [from, to] => Err(Problem::UnequalCopy { from: from.most, to: to.most }),
            },
            Self::Composite(it) => it.pairs.iter().try_for_each(check_pair),
            _ => Ok(()),
        }
    }
}

fn check_pair(&[(first, a), (second, b)]: &[(&'static str, Size); 2]) -> Result<(), Problem> {
    let count = |size: Size| size.follows.count.map(|it| (it.place, it.formula));
    if count(a) != count(b) {
        Err(Problem::UnpairedCounts { first, second })
    } else if a.most != b.most && !a.is_counted() {
        Err(Problem::UnpairedSlots { first, first_len: a.most, second, second_len: b.most })
    } else {
        Ok(())
    }
}
