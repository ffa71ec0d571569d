//! Moves elements of any type to given places, as words where their alignment allows, else as bytes.

use super::pieces::pieces;
use crate::{Graph, Kernel, Slot, global_index, kernel};
use bytemuck::Pod;

/// Where each element goes.
#[derive(Clone, Copy)]
pub(super) struct Routes {
    pub places: Slot<u32>,
    /// The place that means the start of the destination.
    pub origin: u32,
    /// An element whose flag is zero stays behind.
    pub flags: Option<Slot<u32>>,
}

/// An element is `width` units, each with a thread. `x` may have no `flags`, and `y` is a piece that
/// starts at the place `origin`.
#[kernel(name = Scatter, instances = [u32, u8])]
fn scatter_units<U: Copy>(
    x: &[U],
    places: &[u32],
    flags: &[u32],
    y: &mut [U],
    origin: u32,
    #[spec] width: u32,
) {
    let (unit, width) = (global_index(), width as usize);
    let element = unit / width;
    let place = places[element].wrapping_sub(origin) as usize;
    if place < y.len() / width && (flags.is_empty() || flags[element] != 0) {
        y[place * width + unit % width] = x[unit];
    }
}

#[track_caller]
pub(super) fn scatter<T: Pod>(g: &Graph, x: Slot<T>, routes: Routes, y: Slot<T>) {
    match align_of::<T>() {
        _ if size_of::<T>() == 0 => {}
        4.. => record::<T, u32>(g, x, routes, y),
        _ => record::<T, u8>(g, x, routes, y),
    }
}

#[track_caller]
fn record<T: Pod, U: Pod>(g: &Graph, x: Slot<T>, routes: Routes, y: Slot<T>)
where
    Scatter<U>: Kernel,
{
    let pieces = pieces(g, x.len(), size_of::<T>().max(size_of::<u32>()), 1);
    for from in &pieces {
        for to in &pieces {
            let kernel = Scatter {
                x: x.slice(from.clone()).cast::<U>(),
                places: routes.places.slice(from.clone()),
                flags: routes.flags.map_or(routes.places.slice(..0), |it| it.slice(from.clone())),
                y: y.slice(to.clone()).cast(),
                origin: routes.origin + to.start as u32,
                width: (size_of::<T>() / size_of::<U>()) as u32,
            };
            g.dispatch(kernel, kernel.x.len());
        }
    }
}
