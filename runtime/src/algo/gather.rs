//! Fetches elements of any type by their indices, as words where their alignment allows, else as bytes.

use super::pieces::pieces;
use crate::{Graph, Kernel, Slot, global_index, kernel};
use bytemuck::Pod;

/// An element is `width` units, each with a thread. `x` is a piece that starts at the index `origin`.
#[kernel(name = Gather, instances = [u32, u8])]
fn gather_units<U: Copy + Default>(
    x: &[U],
    sources: &[u32],
    y: &mut [U],
    origin: u32,
    #[spec] first: u32,
    #[spec] width: u32,
) {
    let (unit, width) = (global_index(), width as usize);
    let source = sources[unit / width].wrapping_sub(origin) as usize;
    if source < x.len() / width {
        y[unit] = x[source * width + unit % width];
    } else if sources[unit / width] < first {
        y[unit] = U::default();
    }
}

/// `y[i] = x[sources[i] - first]`, for three slots of one length. A source below `first` gives zeros.
pub(super) fn gather<T: Pod>(g: &Graph, x: (Slot<T>, u32), sources: Slot<u32>, y: Slot<T>) {
    match align_of::<T>() {
        _ if size_of::<T>() == 0 => {}
        4.. => record::<T, u32>(g, x, sources, y),
        _ => record::<T, u8>(g, x, sources, y),
    }
}

fn record<T: Pod, U: Pod + Default>(
    g: &Graph,
    (x, first): (Slot<T>, u32),
    sources: Slot<u32>,
    y: Slot<T>,
) where
    Gather<U>: Kernel,
{
    let pieces = pieces(g, x.len(), size_of::<T>().max(size_of::<u32>()), 1);
    for to in &pieces {
        for from in &pieces {
            let kernel = Gather {
                x: x.slice(from.clone()).cast::<U>(),
                sources: sources.slice(to.clone()),
                y: y.slice(to.clone()).cast(),
                origin: first + from.start as u32,
                first,
                width: (size_of::<T>() / size_of::<U>()) as u32,
            };
            g.dispatch(kernel, g.side(kernel.y.size()));
        }
    }
}
