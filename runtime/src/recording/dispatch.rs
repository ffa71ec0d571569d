//! A recorded kernel call, and what follows from its arguments.

use super::{Arguments, Grid, Kernel, Sides, SlotRef, Unit};
use crate::error::Problem;
use crate::info::{Access, Extent, FirstUse, KernelInfo, Param, ParamKind, Shape, SpecType};
use std::{any::Any, sync::Arc};

#[derive(Clone, Debug)]
pub(crate) struct Dispatch {
    pub info: &'static KernelInfo,
    /// The binding struct itself, for `Plan::set`.
    pub kernel: Arc<dyn Any + Send + Sync>,
    pub arguments: Arguments,
    /// `None` for a `map`.
    pub grid: Option<Grid>,
    /// Whether a barrier must order the uses of two atomic parameters that overlap.
    pub orders_aliases: bool,
}

/// A slot as one parameter uses it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Binding<'a> {
    pub name: &'static str,
    pub slot: &'a SlotRef,
    pub shape: Shape,
    pub access: Access,
    pub first_use: FirstUse,
}

/// What one parameter is given.
pub(crate) enum Argument<'a> {
    Value(&'a [u32]),
    Spec(&'a u32),
    /// `index` counts the buffer parameters.
    Slot {
        index: usize,
        slot: &'a SlotRef,
    },
}

impl Dispatch {
    pub fn new<K: Kernel>(kernel: K, grid: Option<Grid>) -> Self {
        let arguments = Arguments::of(&kernel);
        Self { info: K::info(), arguments, kernel: Arc::new(kernel), grid, orders_aliases: true }
    }

    /// The slots that stand for a `None`, each with its place among the buffer parameters.
    pub fn absent_slots(&mut self) -> impl Iterator<Item = (usize, &mut SlotRef)> {
        self.arguments.slots.iter_mut().enumerate().filter(|(_, slot)| slot.is_absent())
    }

    /// One for each parameter, in order.
    pub fn arguments(&self) -> impl Iterator<Item = Argument<'_>> {
        let Arguments { slots, specs, values, .. } = &self.arguments;
        let (mut slots, mut specs, mut values) =
            (slots.iter().enumerate(), specs.iter(), &values[..]);
        self.info.params.iter().map_while(move |param| match param.kind {
            ParamKind::Value { words } => values.split_off(..words).map(Argument::Value),
            ParamKind::Spec(_) => specs.next().map(Argument::Spec),
            ParamKind::Buffer { .. } => {
                slots.next().map(|(index, slot)| Argument::Slot { index, slot })
            }
        })
    }

    /// Whether its kernel can print or report a fault.
    pub fn can_report(&self) -> bool {
        self.info.gpu.prints || self.info.gpu.checks
    }

    pub fn unit(&self) -> Unit {
        self.grid.map_or(Unit::Threads, |grid| grid.unit)
    }

    /// The buffer parameters, in order.
    pub fn bindings(&self) -> impl Iterator<Item = Binding<'_>> + Clone {
        let buffers = self.info.params.iter().filter_map(|param| match param.kind {
            ParamKind::Buffer { shape, access, .. } => Some((param, shape, access)),
            _ => None,
        });
        buffers.zip(&self.arguments.slots).map(|((param, shape, access), slot)| Binding {
            name: param.name,
            first_use: param.first_use,
            slot,
            shape,
            access,
        })
    }

    pub fn each_bindings(&self) -> impl Iterator<Item = Binding<'_>> {
        self.bindings().filter(|binding| binding.shape == Shape::Each)
    }

    /// The `#[spec]` parameters, in order, each with its word.
    pub fn specs(&self) -> impl Iterator<Item = (&'static Param, u32)> {
        let params =
            self.info.params.iter().filter(|param| matches!(param.kind, ParamKind::Spec(_)));
        params.zip(self.arguments.specs.iter().copied())
    }

    /// The slot that holds the grid, if the dispatch is indirect.
    pub fn grid_slot(&self) -> Option<&SlotRef> {
        match &self.grid {
            Some(Grid { sides: Sides::Indirect(slot), .. }) => Some(slot),
            _ => None,
        }
    }

    /// One side of the workgroup as it was asked for, which may be out of range.
    pub fn workgroup_side(&self, axis: usize) -> i64 {
        self.extent(self.info.workgroup[axis])
    }

    pub fn extent(&self, extent: Extent) -> i64 {
        match extent {
            Extent::Fixed(side) => side.into(),
            Extent::Spec(index) => {
                let wanted = &self.info.params[index];
                let word = self
                    .specs()
                    .find(|(param, _)| std::ptr::eq(*param, wanted))
                    .map_or(0, |(_, word)| word);
                if wanted.kind == ParamKind::Spec(SpecType::I32) {
                    word.cast_signed().into()
                } else {
                    word.into()
                }
            }
        }
    }

    pub fn workgroup(&self) -> [u32; 3] {
        std::array::from_fn(|axis| self.workgroup_side(axis) as u32)
    }

    /// The threads along each side, unless the device computes them.
    pub fn threads(&self) -> Result<Option<[u32; 3]>, Problem> {
        match self.grid.map(|grid| grid.sides) {
            None => self.threads_for([self.mapped_len()? as i128, 1, 1]).map(Some),
            Some(Sides::Fixed(sides)) => self.threads_for(sides).map(Some),
            Some(Sides::Indirect(_)) => Ok(None),
        }
    }

    /// The threads along each side, given the content of an indirect grid's slot.
    pub fn indirect_threads(&self, words: &[u32]) -> Result<[u32; 3], Problem> {
        self.threads_for(std::array::from_fn(|axis| words.get(axis).map_or(1, |&side| side.into())))
    }

    fn threads_for(&self, sides: [i128; 3]) -> Result<[u32; 3], Problem> {
        let resolved = self.unit().resolve(sides, self.workgroup(), self.info.whole_workgroups)?;
        let threads: u64 = resolved.iter().map(|&side| u64::from(side)).product();
        match self.each_bindings().find(|binding| (binding.slot.len as u64) < threads) {
            Some(short) => {
                Err(Problem::TooFewElements { param: short.name, len: short.slot.len, threads })
            }
            None => Ok(resolved),
        }
    }

    fn mapped_len(&self) -> Result<usize, Problem> {
        let mut each = self.each_bindings();
        let first = each.next().ok_or(Problem::NothingToMap)?;
        match each.find(|other| other.slot.len != first.slot.len) {
            None => Ok(first.slot.len),
            Some(second) => Err(Problem::UnequalLengths {
                first: first.name,
                first_len: first.slot.len,
                second: second.name,
                second_len: second.slot.len,
            }),
        }
    }
}
