//! Lays locals out in one array of words, and turns each access to them into accesses to that.
//!
//! Every scalar is aligned to its size, or to a word if it is larger, so none is split unevenly.

use crate::analysis::query::{self, Map, index};
use crate::ir::{
    BinaryOp::{Add, And, Mul, Or, Shl, Shr},
    Block, Expr, LocalId, Operand, Place, Root, Scalar, Step, Stmt, Type, ValueId, visit,
};
use crate::passes::edit::{Editor, WORD, word};

/// All of a thread's large locals together. Every device can bind this much for 32 threads.
const MOST_BYTES: u64 = 4 << 20;

/// Gives the array, unless no `chosen` local is used.
pub fn gather(
    editor: &mut Editor,
    chosen: impl Fn(LocalId, &Type) -> bool,
) -> syn::Result<Option<LocalId>> {
    let (mut starts, mut bytes) = (Map::default(), 0);
    visit::walk(&editor.function.body, &mut |stmt| {
        if let Some(&Place { root: Root::Local(local), .. }) = stmt.place()
            && let ty = &editor.function.locals[local.index()].ty
            && chosen(local, ty)
            && !starts.contains_key(&local)
        {
            starts.insert(local, bytes);
            bytes += size(ty).next_multiple_of(4);
        }
    });
    if starts.is_empty() {
        return Ok(None);
    } else if bytes > MOST_BYTES {
        let message = format!(
            "with its helpers inlined, this kernel's variables and their copies take {bytes} bytes, \
             and a thread may have {MOST_BYTES}; use a buffer"
        );
        return Err(syn::Error::new(editor.span, message));
    }
    let array = editor.local(Some("large_locals"), Type::Array(WORD.into(), (bytes / 4) as u32));
    let body = std::mem::take(&mut editor.function.body);
    Words { array, starts }.block(editor, body);
    Ok(Some(array))
}

fn alignment(ty: &Type) -> u64 {
    ty.layout().align.min(4)
}

fn size(ty: &Type) -> u64 {
    match ty {
        Type::Array(element, len) => size(element) * u64::from(*len),
        Type::Struct(layout) => {
            offset(ty, layout.fields.len() as u32).next_multiple_of(alignment(ty))
        }
        Type::Scalar(_) | Type::Atomic(_) | Type::Matrix(_) => ty.layout().size,
    }
}

/// Where a field or an element starts or, one past the last, where that ends.
fn offset(ty: &Type, position: u32) -> u64 {
    let Type::Struct(layout) = ty else { return ty.part(0).map_or(0, size) * u64::from(position) };
    let earlier = layout.fields.iter().take(position as usize);
    let end = earlier.fold(0_u64, |end, it| end.next_multiple_of(alignment(&it.ty)) + size(&it.ty));
    end.next_multiple_of(ty.part(position).map_or(1, alignment))
}

struct Words {
    array: LocalId,
    /// The first byte of each local that has moved into the array.
    starts: Map<LocalId, u64>,
}

/// A byte of the array, as the sum of three terms.
#[derive(Clone, Copy)]
struct Position {
    words: Operand,
    bytes: Operand,
    fixed_bytes: u64,
}

impl Position {
    fn part(self, ty: &Type, position: u32) -> Self {
        Self { fixed_bytes: self.fixed_bytes + offset(ty, position), ..self }
    }
}

impl Words {
    fn block(&self, editor: &mut Editor, block: Block) {
        for mut stmt in block {
            for inner in stmt.blocks_mut() {
                let source = std::mem::take(inner);
                *inner = editor.nested(|editor| self.block(editor, source));
            }
            match (stmt.place().and_then(|place| self.locate(editor, place)), stmt) {
                (Some((at, ty)), Stmt::Let(value, _)) => {
                    self.load(editor, at, &ty);
                    rename_last(editor, value);
                }
                (Some((at, ty)), Stmt::Store { value, .. }) => self.store(editor, at, &ty, value),
                (_, stmt) => editor.push(stmt),
            }
        }
    }

    fn locate(&self, editor: &mut Editor, place: &Place) -> Option<(Position, Type)> {
        let Root::Local(local) = place.root else { return None };
        let fixed_bytes = *self.starts.get(&local)?;
        let mut at = Position { words: index(0), bytes: index(0), fixed_bytes };
        let mut ty = editor.function.locals[local.index()].ty.clone();
        for step in &place.path {
            let position = query::fixed_step(step);
            let part = ty.part(position.unwrap_or(0)).expect("a step leads to a part").clone();
            match (position, step) {
                (Some(position), _) => at = at.part(&ty, position),
                (None, &Step::Element { index: element, .. }) => {
                    let (sum, stride) = match size(&part) as u32 {
                        stride if stride.is_multiple_of(4) => (&mut at.words, stride / 4),
                        stride => (&mut at.bytes, stride),
                    };
                    let term = editor.binary(Mul, element, index(stride));
                    *sum = editor.binary(Add, *sum, term);
                }
                (None, Step::Field(_) | Step::Run { .. }) => unreachable!("a local has no runs"),
            }
            ty = part;
        }
        Some((at, ty))
    }

    /// The word that holds a byte, and the bit within it at which the byte starts.
    fn cell(&self, editor: &mut Editor, at: Position) -> (Place, Operand) {
        let bytes = editor.binary(Add, at.bytes, index(at.fixed_bytes as u32));
        let words = editor.binary(Shr, bytes, word(2));
        let step = Step::Element { index: editor.binary(Add, at.words, words), window: None };
        let shift = if at.bytes == index(0) {
            word(at.fixed_bytes as u32 % 4 * 8)
        } else {
            let byte = editor.binary(And, bytes, index(3));
            editor.binary(Mul, byte, word(8))
        };
        (Place { path: vec![step], ..editor.whole(self.array) }, shift)
    }

    /// The last statement that it writes defines the result.
    fn load(&self, editor: &mut Editor, at: Position, ty: &Type) -> Operand {
        let Some(scalar) = ty.as_scalar() else {
            let parts: Vec<_> = parts(ty)
                .map(|(position, part)| self.load(editor, at.part(ty, position), part))
                .collect();
            let whole = if parts.is_empty() { Expr::Zero } else { Expr::Construct(parts) };
            return editor.bind(whole, ty.clone());
        };
        let bits = if size(ty) == 8 {
            let [low, high] = halves(at).map(|at| {
                let half = self.load(editor, at, &WORD);
                editor.cast(half, Scalar::U64)
            });
            let high = editor.binary(Shl, high, word(32));
            editor.binary(Or, low, high)
        } else {
            let (cell, shift) = self.cell(editor, at);
            let all = editor.bind(Expr::Load(cell), WORD);
            editor.binary(Shr, all, shift)
        };
        editor.with_bits(bits, scalar)
    }

    fn store(&self, editor: &mut Editor, at: Position, ty: &Type, value: Operand) {
        let Some(scalar) = ty.as_scalar() else {
            for (position, part) in parts(ty) {
                let value = editor.bind(Expr::Extract(value, position), part.clone());
                self.store(editor, at.part(ty, position), part, value);
            }
            return;
        };
        let bits = editor.bits_of(value, scalar);
        if size(ty) == 8 {
            for (at, shift) in halves(at).into_iter().zip([0, 32]) {
                let half = editor.binary(Shr, bits, word(shift));
                let half = editor.cast(half, Scalar::U32);
                self.store(editor, at, &WORD, half);
            }
            return;
        }
        let ((place, shift), mut value) = (self.cell(editor, at), editor.cast(bits, Scalar::U32));
        if size(ty) < 4 {
            let own = editor.binary(Shl, word((1 << (8 * size(ty))) - 1), shift);
            let (old, others) = (editor.bind(Expr::Load(place.clone()), WORD), editor.not(own));
            let (kept, new) = (editor.binary(And, old, others), editor.binary(Shl, value, shift));
            value = editor.binary(Or, kept, new);
        }
        editor.push(Stmt::Store { place, value });
    }
}

fn parts(ty: &Type) -> impl Iterator<Item = (u32, &Type)> {
    (0..ty.part_count().unwrap_or(0)).filter_map(|position| Some((position, ty.part(position)?)))
}

fn halves(at: Position) -> [Position; 2] {
    [at, Position { fixed_bytes: at.fixed_bytes + 4, ..at }]
}

/// Has the statement that was just written define `value`.
fn rename_last(editor: &mut Editor, value: ValueId) {
    let Some(Stmt::Let(last, _)) = editor.function.body.last_mut() else {
        unreachable!("a load ends by defining its result")
    };
    *last = value;
}
