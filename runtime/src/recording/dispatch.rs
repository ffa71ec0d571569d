//! A recorded kernel call, and what follows from its arguments.

use super::{Arguments, Grid, Kernel, Size, SlotRef, Unit, spell};
use crate::builtins::texture::layout::TextureLayout;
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
    pub grid: Option<Box<Grid>>,
    pub hooks: Hooks,
}

/// The parameters of one of `algo`'s kernels that maps may be fused into. The kernel reaches every
/// element of each.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Hooks {
    /// It loads each element about once. At most one of these takes maps.
    pub loads: [Option<&'static str>; 2],
    /// It stores each element exactly once.
    pub store: Option<&'static str>,
}

#[cfg(feature = "algo")]
impl Hooks {
    pub fn new(load: Option<&'static str>, store: Option<&'static str>) -> Self {
        Self { loads: [load, None], store }
    }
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
        Self {
            info: K::info(),
            arguments: Arguments::of(&kernel),
            kernel: Arc::new(kernel),
            grid: grid.map(Box::new),
            hooks: Hooks::default(),
        }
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
        self.grid.as_ref().map_or(Unit::Threads, |grid| grid.unit)
    }

    /// The buffer parameters, in order.
    pub fn bindings(&self) -> impl Iterator<Item = Binding<'_>> + Clone {
        let params = self.info.params.iter().enumerate();
        let buffers = params.filter_map(|(at, param)| match param.kind {
            ParamKind::Buffer { shape, .. } if self.overwrites_sum(at) => {
                Some((param, shape, Access::Overwrite))
            }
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

    /// Whether the parameter is one of [`KernelInfo::sums`], and is not added to.
    fn overwrites_sum(&self, param: usize) -> bool {
        self.info.sums.contains(&param)
            && matches!(self.arguments().nth(param + 1), Some(Argument::Spec(0)))
    }

    pub fn each_bindings(&self) -> impl Iterator<Item = Binding<'_>> {
        self.bindings().filter(|binding| binding.shape == Shape::Each)
    }

    fn textures(&self) -> impl Iterator<Item = (&TextureLayout, Binding<'_>)> {
        let bindings = self.bindings().filter(|it| matches!(it.shape, Shape::Texture(_)));
        self.arguments.textures.iter().zip(bindings)
    }

    /// The textures of which each thread takes a texel.
    fn each_textures(&self) -> impl Iterator<Item = (&TextureLayout, Binding<'_>)> {
        self.textures().filter(|(_, it)| matches!(it.shape, Shape::Texture(ty) if ty.is_each))
    }

    /// Whether the textures that it stores into, or takes texels of, have one level each.
    pub(super) fn check_levels(&self) -> Result<(), Problem> {
        let stored = self.textures().filter(|(_, it)| it.access != Access::Read);
        let stored = stored.map(|it| (it, "store into"));
        let taken = self.each_textures().map(|it| (it, "take a texel of"));
        match stored.chain(taken).find(|((layout, _), _)| layout.levels > 1) {
            Some(((layout, it), verb)) => {
                Err(Problem::SeveralLevels { param: it.name, count: layout.levels, verb })
            }
            None => Ok(()),
        }
    }

    /// The `#[spec]` parameters, in order, each with its word.
    pub fn specs(&self) -> impl Iterator<Item = (&'static Param, u32)> {
        let params =
            self.info.params.iter().filter(|param| matches!(param.kind, ParamKind::Spec(_)));
        params.zip(self.arguments.specs.iter().copied())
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

    /// Its grid, in its [`unit`](Self::unit).
    pub fn sides(&self) -> Result<[Size; 3], Problem> {
        match &self.grid {
            Some(grid) => Ok([0, 1, 2].map(|axis| grid.sides[axis].size)),
            None => match self.mapped_shape()? {
                Some(sides) => Ok(sides.map(|side| (side as usize).into())),
                None => Ok([self.mapped_size()?, 1.into(), 1.into()]),
            },
        }
    }

    /// The threads along each side at the greatest lengths, unless the device computes them.
    pub fn threads(&self) -> Result<Option<[u32; 3]>, Problem> {
        let (sides, whole_workgroups) = (self.sides()?, self.info.whole_workgroups);
        if sides.iter().any(Size::is_counted) {
            if let Some((&layout, it)) = self.each_textures().next() {
                let threads = "any number of".to_owned();
                return Err(Problem::TooFewTexels { param: it.name, layout, threads });
            }
            let is_inexact = whole_workgroups && self.unit() == Unit::Threads;
            return if is_inexact { Err(Problem::InexactIndirect) } else { Ok(None) };
        }
        let resolved =
            self.unit().resolve(sides.map(|side| side.most), self.workgroup(), whole_workgroups)?;
        // No shader guards a thread's own texel, so this does.
        let is_outgrown = |sides: [u32; 3]| (0..3).any(|axis| resolved[axis] > sides[axis]);
        if let Some((&layout, it)) = self.each_textures().find(|(it, _)| is_outgrown(it.sides)) {
            let threads = spell(resolved.map(u128::from));
            return Err(Problem::TooFewTexels { param: it.name, layout, threads });
        }
        let threads: u64 = resolved.iter().map(|&side| u64::from(side)).product();
        match self.each_bindings().find(|binding| (binding.slot.len as u64) < threads) {
            Some(short) => {
                Err(Problem::TooFewElements { param: short.name, len: short.slot.len, threads })
            }
            None => Ok(Some(resolved)),
        }
    }

    /// The most threads along each side in any run, if its grid sets a limit.
    pub fn most_threads(&self) -> Option<[u32; 3]> {
        let sides = self.sides().ok()?;
        if sides.iter().any(|side| side.is_counted() && side.most == Size::UNBOUNDED) {
            // On a narrow host, that would pass for a number of threads.
            return sides.iter().any(|side| side.most == 0).then_some([0; 3]);
        }
        let sides = sides.map(|side| side.most);
        self.unit().resolve(sides, self.workgroup(), false).ok()
    }

    /// Whether anything of it follows a length or a count.
    pub fn varies(&self) -> bool {
        self.has_varying_threads()
            || !self.arguments.followers.is_empty()
            || self.arguments.slots.iter().any(|slot| slot.size().varies())
    }

    /// Whether its number of threads, or what that has to agree with, can change from run to run.
    pub fn has_varying_threads(&self) -> bool {
        self.grid.as_ref().is_some_and(|grid| grid.varies())
            || self.each_bindings().any(|binding| binding.slot.size().varies())
    }

    /// The sides of the textures that a map takes texels of, if there are any.
    fn mapped_shape(&self) -> Result<Option<[u32; 3]>, Problem> {
        let mut textures = self.each_textures();
        let Some((&first_layout, first)) = textures.next() else { return Ok(None) };
        if let Some((&second_layout, second)) =
            textures.find(|(it, _)| it.sides != first_layout.sides)
        {
            let (first, second) = (first.name, second.name);
            return Err(Problem::UnequalShapes { first, first_layout, second, second_layout });
        }
        let is_unequal =
            |it: &Binding| it.slot.len != first.slot.len && !it.slot.size().is_counted();
        match self.each_bindings().find(is_unequal) {
            Some(second) => Err(Problem::UnequalLengths {
                first: first.name,
                first_len: first.slot.len,
                second: second.name,
                second_len: second.slot.len,
            }),
            None => Ok(Some(first_layout.sides)),
        }
    }

    /// Only a run can compare a count with another length.
    fn mapped_size(&self) -> Result<Size, Problem> {
        let is_counted = |binding: &Binding| binding.slot.follows.count.is_some();
        let mut known = self.each_bindings().filter(|binding| !is_counted(binding));
        let first = known.next();
        if let Some(first) = first
            && let Some(second) = known.find(|other| other.slot.len != first.slot.len)
        {
            return Err(Problem::UnequalLengths {
                first: first.name,
                first_len: first.slot.len,
                second: second.name,
                second_len: second.slot.len,
            });
        }
        let counted = self.each_bindings().filter(is_counted).min_by_key(|it| it.slot.len);
        counted.or(first).map(|binding| binding.slot.size()).ok_or(Problem::NothingToMap)
    }
}
