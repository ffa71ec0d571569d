//! Chooses a memory's element type from all the accesses to it.

use super::layout::{Address, Layout, WIDEST, any_leaf, gcd, is_large};
use super::{Cells, Memory, Space};
use crate::ir::{Scalar, Type};
use crate::wgsl::types::{bits, holder};

/// One access.
#[derive(Clone, Debug)]
pub struct Use {
    pub kind: UseKind,
    pub address: Address,
    pub ty: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UseKind {
    Load,
    Store,
    UniformLoad,
    Atomic,
    TileLoad(Scalar),
    TileStore(Scalar),
}

impl Use {
    /// The largest unit of which it touches only whole ones.
    fn grain(&self, layout: Layout) -> u64 {
        gcd(gcd(self.address.alignment(), self.address.offset), layout.size(&self.ty))
    }

    /// Whether it may change part of a word.
    pub fn splits_words(&self, layout: Layout) -> bool {
        let is_narrow = |leaf: &Type| layout.size(leaf) < 4;
        self.kind == UseKind::Store
            && (self.grain(layout) < 4 || is_large(&self.ty) && any_leaf(&self.ty, &is_narrow))
    }
}

impl Memory {
    /// `ty` is what it holds, or one element of that.
    pub fn plan(name: String, space: Space, layout: Layout, ty: &Type, uses: &[Use]) -> Self {
        let tiles: Vec<_> = uses.iter().filter_map(|u| Some((u, tile_scalar(u.kind)?))).collect();
        let splits_words = uses.iter().any(|u| u.splits_words(layout));
        let has_tiles_of = |wanted| tiles.iter().any(|&(_, scalar)| scalar == wanted);
        let finest = uses.iter().map(|u| u.grain(layout)).min().unwrap_or(4);
        let cells = if any_leaf(ty, &|leaf| matches!(leaf, Type::Atomic(_))) {
            Cells::Atomics(only_leaf(ty, Type::Atomic).unwrap_or(Scalar::U32))
        } else if has_tiles_of(Scalar::F16) {
            if splits_words || finest < 4 { Cells::Halves } else { Cells::HalfVectors }
        } else if splits_words {
            Cells::Atomics(Scalar::U32)
        } else if has_tiles_of(Scalar::F32) {
            Cells::Words(Scalar::F32)
        } else {
            let lane = only_leaf(ty, Type::Scalar).filter(|&scalar| bits(scalar) == 32);
            Cells::Words(lane.map_or(Scalar::U32, holder))
        };
        let unit = match cells {
            Cells::Halves => 2,
            Cells::HalfVectors => widest_unit(layout, uses).min(finest).min(8),
            Cells::Atomics(scalar) => u64::from(bits(scalar) / 8),
            Cells::Words(_) => widest_unit(layout, uses),
        };
        let is_partial = |u: &&Use| is_large(&u.ty) || u.grain(layout) < unit;
        let lane_stores = unit > 4
            && cells != Cells::HalfVectors
            && uses.iter().filter(is_partial).any(|u| u.kind == UseKind::Store);
        let tiled = !tiles.is_empty();
        Self { name, space, layout, cells, unit, lane_stores, tiled, split: None, shift: None }
    }
}

fn tile_scalar(kind: UseKind) -> Option<Scalar> {
    match kind {
        UseKind::TileLoad(scalar) | UseKind::TileStore(scalar) => Some(scalar),
        _ => None,
    }
}

/// The scalar, if all of `ty` is `wrap` of that one.
fn only_leaf(ty: &Type, wrap: fn(Scalar) -> Type) -> Option<Scalar> {
    Scalar::ALL.into_iter().find(|&scalar| {
        let leaf = wrap(scalar);
        any_leaf(ty, &|other| *other == leaf) && !any_leaf(ty, &|other| *other != leaf)
    })
}

/// As wide as the widest access, except that a lane has no address to give to a built-in, and that a
/// few wide accesses do not pay for many that must work out their lane.
fn widest_unit(layout: Layout, uses: &[Use]) -> u64 {
    let sized = || uses.iter().filter(|u| layout.size(&u.ty) > 0);
    let limit = sized().map(|u| match u.kind {
        UseKind::UniformLoad => 4,
        UseKind::TileLoad(_) | UseKind::TileStore(_) => u.grain(layout),
        _ => WIDEST,
    });
    let widest = sized().map(|u| u.grain(layout)).max().unwrap_or(4);
    let unit = limit.fold(widest, u64::min).max(4);
    let wide_bytes: u64 =
        sized().filter(|u| u.grain(layout) >= unit).map(|u| layout.size(&u.ty)).sum();
    let unplaced = sized().filter(|u| u.address.alignment() < unit).count() as u64;
    if unplaced > wide_bytes { 4 } else { unit }
}
