//! Chooses a memory's element type from all the accesses to it.

use super::layout::{Layout, Move, WIDEST, any_leaf, gcd, is_large};
use crate::ir::{AtomicOp, AtomicUpdate, Expr, Function, Operand, Scalar, Stmt, Type};
use proc_macro2::Span;

/// How a buffer or a piece of workgroup memory is declared: as a flat array of the widest element
/// that some access can use.
#[derive(Clone, Copy, Debug)]
pub struct Form {
    pub layout: Layout,
    pub cells: Cells,
    /// The bytes of one element of the array, unless the runtime splits it into scalars.
    pub unit: u64,
    /// Some store changes only a part of a unit.
    pub lane_stores: bool,
    /// It holds cooperative matrices.
    pub tiled: bool,
    /// Set if its cells are atomics only because stores change parts of them.
    pub narrow_store: Option<NarrowStore>,
}

/// The first store that changes only a part of a word.
#[derive(Clone, Copy, Debug)]
pub struct NarrowStore {
    pub span: Span,
    /// The memory holds no single bytes, so an array of 16-bit integers would serve as well.
    pub is_of_halves: bool,
    /// One thread may store its neighbours' bytes for them.
    pub can_join: bool,
}

/// What the WGSL array is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cells {
    /// Words of this type, alone or in vectors.
    Words(Scalar),
    /// Words as vectors of WGSL's own `f16`, since naga types a cooperative matrix by its pointer.
    /// No access is narrower than they are.
    HalfVectors,
    /// WGSL's own `f16`, for cooperative matrices that start at any of them.
    Halves,
    /// Atomics of this type. Where other data is stored in them too, it is `u32`.
    Atomics(Scalar),
}

/// One access.
#[derive(Clone, Debug)]
pub struct Use {
    kind: UseKind,
    ty: Type,
    /// The size of the largest unit within which its first byte's place is known now.
    alignment: u64,
    /// The part of its address that is known now.
    offset: u64,
    span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UseKind {
    Load,
    Store,
    UniformLoad,
    Atomic,
    /// `fetch_min` or `fetch_max`.
    AtomicExtreme,
    TileLoad(Scalar),
    TileStore(Scalar),
}

impl UseKind {
    /// `stmt` has a place.
    pub fn of(function: &Function, stmt: &Stmt) -> Self {
        let matrix_scalar = |operand| match function.type_of(operand) {
            Type::Matrix(matrix) => matrix.scalar,
            other => unreachable!("a tile is moved as a matrix, not as {other:?}"),
        };
        match *stmt {
            Stmt::Store { .. } => Self::Store,
            Stmt::Let(_, Expr::Load(_)) => Self::Load,
            Stmt::Let(_, Expr::UniformLoad(..)) => Self::UniformLoad,
            Stmt::Let(id, Expr::MatrixLoad(_)) => Self::TileLoad(matrix_scalar(Operand::Value(id))),
            Stmt::MatrixStore { value, .. } => Self::TileStore(matrix_scalar(value)),
            Stmt::Let(
                _,
                Expr::Atomic {
                    op: AtomicOp::Update(AtomicUpdate::Min | AtomicUpdate::Max, _), ..
                },
            ) => Self::AtomicExtreme,
            Stmt::AtomicStore { .. } | Stmt::Let(_, Expr::Atomic { .. }) => Self::Atomic,
            _ => unreachable!("memory planning does not know what {stmt:?} does to its place"),
        }
    }
}

impl Use {
    /// An access of `ty`, at `moves` on from some multiple of `stride` bytes.
    pub fn new(kind: UseKind, ty: Type, stride: u64, moves: &[Move], span: Span) -> Self {
        let (mut alignment, mut offset) = (gcd(WIDEST, stride), 0u64);
        for step in moves {
            match *step {
                Move::Bytes(bytes) => offset = offset.wrapping_add(bytes),
                Move::Strides { stride, .. } => alignment = gcd(alignment, stride),
            }
        }
        Self { kind, ty, alignment, offset, span }
    }

    /// The largest unit of which it touches only whole ones.
    fn grain(&self, layout: Layout) -> u64 {
        gcd(gcd(self.alignment, self.offset), layout.size(&self.ty))
    }

    /// Whether it may change part of a word.
    pub fn splits_words(&self, layout: Layout) -> bool {
        let is_narrow = |leaf: &Type| layout.size(leaf) < 4;
        self.kind == UseKind::Store
            && (self.grain(layout) < 4 || is_large(&self.ty) && any_leaf(&self.ty, &is_narrow))
    }
}

impl Form {
    /// An array of `u32`s, or of vectors of them.
    pub fn words(layout: Layout, unit: u64) -> Self {
        let cells = Cells::Words(Scalar::U32);
        Self { layout, cells, unit, lane_stores: false, tiled: false, narrow_store: None }
    }

    /// `ty` is what it holds, or one element of that.
    pub(super) fn choose(layout: Layout, ty: &Type, uses: &[Use]) -> Self {
        let tiles: Vec<_> = uses.iter().filter_map(|u| Some((u, tile_scalar(u.kind)?))).collect();
        let splitter = uses.iter().find(|u| u.splits_words(layout));
        let splits_words = splitter.is_some();
        let has_tiles_of = |wanted| tiles.iter().any(|&(_, scalar)| scalar == wanted);
        let finest = uses.iter().map(|u| u.grain(layout)).min().unwrap_or(4);
        let cells = if any_leaf(ty, &|leaf| matches!(leaf, Type::Atomic(_))) {
            // WGSL's float atomics have no minimum or maximum, nor a compare-exchange to make one of.
            let has_extremes = uses.iter().any(|u| u.kind == UseKind::AtomicExtreme);
            let scalar = only_leaf(ty, Type::Atomic).filter(|it| !(it.is_float() && has_extremes));
            // Atomics of mixed types are all held as words.
            Cells::Atomics(scalar.unwrap_or(Scalar::U32))
        } else if has_tiles_of(Scalar::F16) {
            // A uniform load names each cell that it reads, so its cells cannot be left to a choice.
            let is_uniform = uses.iter().any(|u| u.kind == UseKind::UniformLoad);
            if splits_words || finest < 4 || is_uniform {
                Cells::Halves
            } else {
                Cells::HalfVectors
            }
        } else if splits_words {
            Cells::Atomics(Scalar::U32)
        } else if has_tiles_of(Scalar::F32) {
            Cells::Words(Scalar::F32)
        } else {
            Cells::Words(match only_leaf(ty, Type::Scalar) {
                Some(lane @ (Scalar::I32 | Scalar::F32)) => lane,
                _ => Scalar::U32,
            })
        };
        let unit = match cells {
            Cells::Halves => 2,
            Cells::HalfVectors => widest_unit(layout, uses).min(finest).min(8),
            Cells::Atomics(scalar) => Type::Scalar(scalar).layout().size,
            Cells::Words(_) => widest_unit(layout, uses),
        };
        let is_partial = |u: &&Use| is_large(&u.ty) || u.grain(layout) < unit;
        let lane_stores = unit > 4
            && cells != Cells::HalfVectors
            && uses.iter().filter(is_partial).any(|u| u.kind == UseKind::Store);
        let tiled = !tiles.is_empty();
        let is_of_halves = !any_leaf(ty, &|leaf| layout.size(leaf) == 1);
        let narrow_store = splitter.filter(|_| cells == Cells::Atomics(Scalar::U32));
        let narrow_store = narrow_store.map(|u| NarrowStore {
            span: u.span,
            is_of_halves,
            can_join: layout.size(&u.ty) == 1,
        });
        Self { layout, cells, unit, lane_stores, tiled, narrow_store }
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
    let unplaced = sized().filter(|u| u.alignment < unit).count() as u64;
    if unplaced > wide_bytes { 4 } else { unit }
}
