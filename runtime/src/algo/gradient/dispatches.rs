//! The way back through one of the user's kernels: a dispatch of its reverse kernel.

use super::rule::Channel;
use super::slopes::{Back, zeros, zeros_like};
use crate::error::{Origin, Problem};
use crate::info::{Access, Content, ParamKind, Reverse, ReverseArgument, Shape};
use crate::recording::{
    Argument, Binding, Derivation, Dispatch, ElementType, Grid, Op, Recorded, SlotRef,
};
use std::sync::Arc;

/// Whether nothing is left of what the slot held. Any other grid than a map's can change.
pub fn replaces(dispatch: &Dispatch, binding: &Binding) -> bool {
    binding.access == Access::Overwrite && dispatch.grid.is_none()
}

/// Each buffer parameter, with its place among all the parameters.
fn buffers(dispatch: &Dispatch) -> impl Iterator<Item = (usize, Binding<'_>)> {
    let params = dispatch.info.params.iter().enumerate();
    let fields = params.filter(|(_, param)| matches!(param.kind, ParamKind::Buffer { .. }));
    fields.map(|(field, _)| field).zip(dispatch.bindings())
}

pub fn channels(dispatch: &Dispatch) -> Vec<Channel> {
    let inputs = || buffers(dispatch).filter(|(_, it)| !replaces(dispatch, it));
    let outputs = || buffers(dispatch).filter(|(_, it)| it.access != Access::Read);
    let slot = |(_, binding): (usize, Binding)| *binding.slot;
    let Some(Reverse { contents, .. }) = dispatch.info.reverse else {
        let (inputs, outputs) = (inputs().map(slot), outputs().map(slot));
        return vec![Channel::blocked(inputs, outputs, Problem::NoReverseKernel)];
    };
    let floats = |(field, binding): (usize, Binding)| {
        contents[field].precision().map(|precision| (*binding.slot, Some(precision)))
    };
    let results: Vec<_> = outputs().filter_map(floats).collect();
    let mut channels = Vec::new();
    for (_, it) in inputs().filter(|(field, _)| contents[*field] == Content::FloatBits) {
        let obstacle = Problem::GradientThroughIntegers { param: it.name };
        channels.push(Channel::blocked([*it.slot], results.iter().map(|it| it.0), obstacle));
    }
    // These matter only if a later node takes them for floats.
    for (_, it) in outputs().filter(|&it| floats(it).is_none()) {
        let obstacle = Problem::GradientThroughIntegers { param: it.name };
        channels.push(Channel::blocked(inputs().map(slot), [*it.slot], obstacle));
    }
    let integers = inputs().filter(|&it| floats(it).is_none()).map(|it| (slot(it), None));
    let fields = mixed_outputs(dispatch).map(|slot| (slot, None));
    channels.push(Channel {
        is_for_integers: true,
        ..Channel::new(integers.collect(), fields.collect())
    });
    channels.push(Channel::new(inputs().filter_map(floats).collect(), results));
    channels
}

/// The slots of floats and integers in whose integers it may store.
pub fn mixed_outputs(dispatch: &Dispatch) -> impl Iterator<Item = SlotRef> {
    let contents = dispatch.info.reverse.map_or(&[][..], |reverse| reverse.contents);
    let is_mixed = |field: usize| matches!(contents.get(field), Some(Content::Mixed(_)));
    buffers(dispatch).filter(move |it| is_mixed(it.0)).map(|it| *it.1.slot)
}

/// What the reverse kernel gets for one parameter's slope.
#[derive(Clone, Copy)]
struct Share {
    slot: SlotRef,
    adds: bool,
    /// It is a slot of its own, which has yet to be added to the slope.
    is_apart: bool,
}

/// `node` is the dispatch, whose kernel has `grad`.
pub fn go_back(back: &mut Back, node: &Recorded, dispatch: &Dispatch) {
    let reverse = dispatch.info.reverse.expect("a kernel without one is an obstacle");
    let shares = shares(back, dispatch, reverse);
    let forward: Vec<_> = dispatch.arguments().collect();
    let share = |field: usize| shares[field].expect("each buffer of floats has a share").1;
    let mut arguments = dispatch.arguments.clone();
    (arguments.slots, arguments.specs) = (Vec::new(), Vec::new());
    for &argument in reverse.arguments {
        match argument {
            ReverseArgument::Same(field) => match forward[field] {
                Argument::Value(_) => {}
                Argument::Spec(&word) => arguments.specs.push(word),
                Argument::Slot { slot, .. } => arguments.slots.push(*slot),
            },
            ReverseArgument::Slope(field) | ReverseArgument::WideSlope(field) => {
                arguments.slots.push(share(field).slot);
            }
            ReverseArgument::IsWanted(field) => {
                arguments.specs.push((share(field).slot.len > 0).into())
            }
            ReverseArgument::Adds(field) => arguments.specs.push(share(field).adds.into()),
        }
    }
    let mut reversed =
        Dispatch { info: &reverse.kernel, kernel: Arc::new(()), arguments, ..dispatch.clone() };
    if reversed.grid.is_none() && reversed.each_bindings().next().is_none() {
        let [threads, ..] = dispatch.sides().expect("the dispatch was checked");
        reversed.grid = Some(Box::new(Grid::from(back.g.side(threads))));
    }
    let origin = Origin { what: reverse.kernel.name, label: None, ..node.origin.clone() };
    let (op, derivation) = (Op::Dispatch(reversed), Derivation::Mirrors(node.call));
    back.g.push(Recorded { op, origin, derivation, ..*node }, None);

    for (binding, share) in shares.iter().flatten() {
        if !share.is_apart && replaces(dispatch, binding) {
            back.slopes.owed.remove(binding.slot);
        }
    }
    for &(Binding { slot: &slot, .. }, share) in shares.iter().flatten().filter(|it| it.1.is_apart)
    {
        if share.slot.element == slot.element {
            back.add(slot, share.slot);
        } else {
            back.add_wide(slot, share.slot.cast());
        }
    }
}

/// One for each parameter that is a buffer of floats.
fn shares<'d>(
    back: &mut Back,
    dispatch: &'d Dispatch,
    reverse: &Reverse,
) -> Vec<Option<(Binding<'d>, Share)>> {
    let mut floats: Vec<_> =
        buffers(dispatch).filter(|it| reverse.contents[it.0].precision().is_some()).collect();
    // Of the parameters that share their elements, the last `&mut` one is stored.
    floats.reverse();
    floats.sort_by_key(|(_, binding)| binding.access == Access::Read);
    let (mut shares, mut direct) = (vec![None; dispatch.info.params.len()], Vec::<Binding>::new());
    for (field, binding) in floats {
        let slot = *binding.slot;
        let is_wanted = binding.access != Access::Read || back.wants(slot);
        let is_taken = direct.iter().any(|it| it.slot.overlaps(&slot) && !can_share(it, &binding));
        let is_wide = reverse.arguments.contains(&ReverseArgument::WideSlope(field));
        let share = if is_wanted && !is_taken && !is_wide {
            direct.push(binding);
            let (slot, is_zero) = back.claim(slot);
            Share { slot, adds: !is_zero, is_apart: false }
        } else {
            let mut like = slot;
            if is_wide {
                like.element = ElementType { size: 2 * slot.element.size, ..slot.element };
            }
            let slot = match is_wanted || binding.shape == Shape::Each {
                true => zeros_like(back.g, like),
                false => like.moved(zeros(back.g, 0).erased().root, 0).sized(0.into()),
            };
            Share { slot, adds: false, is_apart: is_wanted }
        };
        shares[field] = Some((binding, share));
    }
    shares
}

/// Whether the reverse kernel only reads both slopes, or adds to both atomically.
fn can_share(a: &Binding, b: &Binding) -> bool {
    a.access == b.access && a.shape != Shape::Each && b.shape != Shape::Each
}
