//! Moves elements of any type to given places, as words where their alignment allows, else as bytes.

use super::pieces::pieces;
use crate::{Graph, Kernel, Slot, global_index, kernel};
use bytemuck::Pod;

/// Where each element goes.
#[derive(Clone, Copy)]
pub(super) enum Routes {
    /// To these indices.
    Direct(Slot<u32>),
    /// These count the elements that move, up to and with each. The others stay behind.
    Counted(Slot<u32>),
}

/// An element is `width` units, each with a thread. `y` is a piece that starts at the place `origin`.
/// `before` has the place ahead of the first, unless there is none.
#[kernel(name = Scatter, instances = [u32, u8])]
fn scatter_units<U: Copy>(
    x: &[U],
    places: &[u32],
    before: &[u32],
    y: &mut [U],
    origin: u32,
    #[spec] width: u32,
    #[spec] skips_repeats: bool,
) {
    let (unit, width) = (global_index(), width as usize);
    let element = unit / width;
    let previous = || match element {
        0 => before.first().copied().unwrap_or(0),
        _ => places[element - 1],
    };
    let place = places[element].wrapping_sub(origin) as usize;
    if place < y.len() / width && !(skips_repeats && places[element] == previous()) {
        y[place * width + unit % width] = x[unit];
    }
}

pub(super) fn scatter<T: Pod>(g: &Graph, x: Slot<T>, routes: Routes, y: Slot<T>) {
    match align_of::<T>() {
        _ if size_of::<T>() == 0 => {}
        4.. => record::<T, u32>(g, x, routes, y),
        _ => record::<T, u8>(g, x, routes, y),
    }
}

fn record<T: Pod, U: Pod>(g: &Graph, x: Slot<T>, routes: Routes, y: Slot<T>)
where
    Scatter<U>: Kernel,
{
    let pieces = pieces(g, x.len(), size_of::<T>().max(size_of::<u32>()), 1);
    let (Routes::Direct(places) | Routes::Counted(places)) = routes;
    let skips_repeats = matches!(routes, Routes::Counted(_));
    for from in &pieces {
        for to in &pieces {
            let kernel = Scatter {
                x: x.slice(from.clone()).cast::<U>(),
                places: places.slice(from.clone()),
                before: places.slice(from.start.saturating_sub(1)..from.start),
                y: y.slice(to.clone()).cast(),
                origin: u32::from(skips_repeats) + to.start as u32,
                skips_repeats,
                width: (size_of::<T>() / size_of::<U>()) as u32,
            };
            g.dispatch(kernel, g.side(kernel.x.size()));
        }
    }
}
