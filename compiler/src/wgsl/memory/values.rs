//! Moves whole values to and from memory, in as few accesses as their alignment allows.

use super::cells::LANES;
use super::{Address, Memory};
use crate::ir::{Scalar, Type};
use crate::memory::{Cells, Layout, WIDEST, gcd, is_large};
use crate::wgsl::text::{Code, Reads};
use crate::wgsl::types::{Value, bits, held_part, holder, low_bits, pack, packing, unpack};
use crate::wgsl::writer::Writer;
use std::collections::BTreeMap;
use std::rc::Rc;

/// A scalar of a value, and its offset in bytes.
type Leaf = (u64, Scalar, Code);

/// Takes a piece of a large value: its address, its type, and the places of its [`Value::Parts`].
type Visit<'a> = dyn FnMut(&mut Writer, &Address, &Type, &[Code]) + 'a;

/// Builds a value of `ty` from the scalar that `leaf` gives for each offset. A packed array is
/// asked for as words where `is_word_aligned` holds for its offset.
pub fn assemble(
    w: &mut Writer,
    layout: Layout,
    (ty, at): (&Type, u64),
    is_word_aligned: &impl Fn(u64) -> bool,
    leaf: &mut impl FnMut(&mut Writer, u64, Scalar) -> Code,
) -> Value {
    if let Type::Scalar(scalar) | Type::Atomic(scalar) = *ty {
        return Value::Whole(leaf(w, at, scalar));
    }
    if let Some((.., words)) = packing(ty)
        && is_word_aligned(at)
    {
        let word = |index| Value::Whole(leaf(w, at + 4 * index, Scalar::U32));
        return Value::Parts((0..u64::from(words)).map(word).collect());
    }
    let parts = parts(layout, ty)
        .map(|(_, part, offset)| assemble(w, layout, (part, at + offset), is_word_aligned, leaf));
    let parts = parts.collect();
    w.construct(parts, ty)
}

/// The number, type and offset of each field or element. An array of empty ones has none.
fn parts(layout: Layout, ty: &Type) -> impl Iterator<Item = (u32, &Type, u64)> {
    let count = if ty.leaf_count() == 0 { 0 } else { ty.part_count().unwrap_or(0) };
    (0..count).filter_map(move |index| Some((index, ty.part(index)?, layout.offset(ty, index))))
}

impl Memory {
    fn is_word_aligned(&self, address: &Address, at: u64) -> bool {
        self.layout == Layout::Host && address.plus(at).within(4, 1).is_ok_and(|byte| byte == 0)
    }

    fn is_sub_word(&self, scalar: Scalar) -> bool {
        self.layout == Layout::Host && bits(scalar) < 32
    }

    /// Makes the index safe to repeat, if an access of `ty` will repeat it.
    fn settle(&self, w: &mut Writer, address: &Address, ty: &Type) -> Address {
        let is_one_word =
            self.layout.size(ty) == 4 && !matches!(self.cells, Cells::Halves | Cells::HalfVectors);
        let is_direct = address.alignment() >= self.unit;
        let is_one_unit = self.layout.size(ty) == self.unit && ty.leaf_count() > 0;
        address.map(|index| {
            let is_steady = is_one_word || is_one_unit && !index.reads.overlaps(Reads::MEMORY);
            if is_steady && is_direct && !index.has_choices() { index } else { w.stable(index) }
        })
    }

    pub fn load(&self, w: &mut Writer, address: &Address, ty: &Type) -> Value {
        self.load_with(w, address, ty, false)
    }

    /// A load between barriers, whose result WGSL counts as uniform.
    pub fn load_uniform(&self, w: &mut Writer, address: &Address, ty: &Type) -> Value {
        self.load_with(w, address, ty, true)
    }

    fn load_with(&self, w: &mut Writer, address: &Address, ty: &Type, uniform: bool) -> Value {
        let address = self.settle(w, address, ty);
        if is_large(ty) {
            let name = w.type_name(ty);
            let variable = w.variable(None, &name);
            self.in_pieces(w, &address, ty, &variable, &mut |w, address, ty, places| {
                let value = self.load_with(w, address, ty, uniform);
                for (index, place) in (0..).zip(places) {
                    let part = w.held(&value, ty, index);
                    let part = w.whole(part, &held_part(ty, index));
                    w.out.line(format!("{place} = {part};"));
                }
            });
            return Value::Whole(variable);
        }
        let size = self.layout.size(ty);
        let is_single = size <= 4 && ty.leaf_count() == 1;
        let mut reader = Reader {
            memory: self,
            address: &address,
            size,
            uniform,
            is_single,
            read: BTreeMap::new(),
        };
        let is_word_aligned = |at| self.is_word_aligned(&address, at);
        assemble(w, self.layout, (ty, 0), &is_word_aligned, &mut |w, at, scalar| {
            reader.leaf(w, at, scalar)
        })
    }

    pub fn store(&self, w: &mut Writer, address: &Address, ty: &Type, value: Value) {
        let address = self.settle(w, address, ty);
        if is_large(ty) {
            let whole = w.whole(value, ty);
            // Only a variable can be indexed without a copy for each access.
            let variable = if whole.is_variable { whole } else { w.opaque(None, &whole) };
            return self.in_pieces(w, &address, ty, &variable, &mut |w, address, ty, places| {
                let parts = places.iter().cloned().map(Value::Whole).collect();
                self.store(w, address, ty, Value::Parts(parts));
            });
        }
        let mut leaves = Vec::new();
        self.flatten(w, &address, (ty, 0), value, &mut leaves);
        if leaves.len() > 1 {
            for (.., code) in &mut leaves {
                if code.reads.overlaps(Reads::MEMORY) || code.has_choices() {
                    *code = w.bind(None, code);
                }
            }
        }
        self.store_leaves(w, &address, self.layout.size(ty), leaves);
    }

    fn flatten(
        &self,
        w: &mut Writer,
        address: &Address,
        (ty, at): (&Type, u64),
        value: Value,
        out: &mut Vec<Leaf>,
    ) {
        if let Type::Scalar(scalar) | Type::Atomic(scalar) = *ty {
            return out.push((at, scalar, w.whole(value, ty)));
        }
        let value = match value {
            Value::Whole(code) if code.weight > 0 => Value::Whole(w.bind(None, &code)),
            value => value,
        };
        if let Some((.., words)) = packing(ty)
            && self.is_word_aligned(address, at)
        {
            for index in 0..words {
                let word = w.held(&value, ty, index);
                self.flatten(w, address, (&held_part(ty, 0), at + 4 * u64::from(index)), word, out);
            }
            return;
        }
        for (index, part, offset) in parts(self.layout, ty) {
            let value = w.extract(&value, ty, index);
            self.flatten(w, address, (part, at + offset), value, out);
        }
    }

    fn store_leaves(&self, w: &mut Writer, address: &Address, size: u64, leaves: Vec<Leaf>) {
        // Both count bytes from the word-aligned address at or before the value.
        let mut words = BTreeMap::new();
        let mut fields = BTreeMap::<u64, Vec<_>>::new();
        let lead = address.within(4, 1).unwrap_or(0);
        for (at, scalar, code) in leaves {
            if !self.is_sub_word(scalar) {
                words.extend((lead + at..).step_by(4).zip(self.to_words(w, code, scalar)));
            } else if address.alignment() < 4 || self.cells == Cells::Halves {
                self.store_narrow(w, &address.plus(at), scalar, &code);
            } else {
                let byte = (lead + at) % 4;
                fields.entry(lead + at - byte).or_default().push((8 * byte as u32, scalar, code));
            }
        }
        let address = &address.plus(lead.wrapping_neg());
        for (at, fields) in fields {
            let (word, mask) = pack(&fields);
            // Padding within the value may be overwritten.
            if at >= lead && at + 4 <= lead + size {
                words.insert(at, w.bitcast(word, Scalar::U32, self.lane()));
            } else {
                let (address, change) = (address.plus(at), [Code::mask(mask), word]);
                let merge = self.merge(w, &address, change.clone());
                let merge = self.merge_shorts_or(w, &address, change, merge);
                w.out.line(merge + ";");
            }
        }
        while let Some((at, word)) = words.pop_first() {
            let rest = (at + 4..at + self.unit).step_by(4);
            let starts_unit = address.plus(at).within(self.unit, 1).is_ok_and(|byte| byte == 0);
            if self.has_vectors() && starts_unit && rest.clone().all(|at| words.contains_key(&at)) {
                let rest = rest.filter_map(|at| words.remove(&at));
                let unit: Vec<_> = [word].into_iter().chain(rest).collect();
                let store = |w: &mut Writer| self.write_unit(w, address, at, &unit);
                self.store_cell(w, &address.plus(at), &unit, store);
            } else {
                let store = |w: &mut Writer| self.write_word(w, address, at, &word);
                self.store_cell(w, &address.plus(at), std::slice::from_ref(&word), store);
            }
        }
    }

    fn to_words(&self, w: &mut Writer, code: Code, scalar: Scalar) -> Vec<Code> {
        if holder(scalar) == self.lane() {
            return vec![code];
        }
        let words = w.words(code, scalar);
        words.into_iter().map(|word| w.bitcast(word, Scalar::U32, self.lane())).collect()
    }

    /// Stores a scalar whose place in its word is not known now.
    fn store_narrow(&self, w: &mut Writer, address: &Address, scalar: Scalar, code: &Code) {
        let field = low_bits(code, scalar);
        if self.cells == Cells::Halves {
            let half = field.apply("bitcast<vec2h>").member("x");
            return w.out.line(format!("{} = {half};", self.scalar(address, 0)));
        }
        let shift = w.stable(bit_shift(address));
        let mask = Code::mask(if bits(scalar) == 16 { 0xffff } else { 0xff });
        let merge = self.merge(w, address, [&mask, &field].map(|it| it.binary("<<", &shift)));
        let store = self.store_directly_or(w, address, (&field, bits(scalar)), merge);
        w.out.line(store + ";");
    }

    /// Cuts a large value, which `variable` holds, into small arrays, in loops.
    fn in_pieces(
        &self,
        w: &mut Writer,
        address: &Address,
        ty: &Type,
        variable: &Code,
        visit: &mut Visit,
    ) {
        let (element, len) = match ty {
            _ if !is_large(ty) => {
                let wrapped = Type::Array(Rc::new(ty.clone()), 1);
                return visit(w, address, &wrapped, std::slice::from_ref(variable));
            }
            Type::Array(element, len) => (element, u64::from(*len)),
            _ => {
                for (index, part, offset) in parts(self.layout, ty) {
                    let field = w.held(&Value::Whole(variable.clone()), ty, index);
                    let field = w.whole(field, part);
                    self.in_pieces(w, &address.plus(offset), part, &field, visit);
                }
                return;
            }
        };
        let size = self.layout.size(element);
        let per_place = packing(ty).map_or(1, |(_, per_word, _)| per_word.into());
        let piece = |len: u64| Type::Array(element.clone(), len as u32);
        // Rust's layout serves for both, since it never has the larger elements.
        let wide = WIDEST / gcd(size.min(element.layout().size), WIDEST);
        let is_held_alike = packing(&piece(wide)).is_some() == packing(ty).is_some();
        let step = if is_held_alike && !is_large(&piece(wide)) { wide } else { 1 };
        let k = w.open_loop(len / step);
        let first = address.indexed(&k, step * size);
        if is_large(element) {
            self.in_pieces(w, &first, element, &variable.index(&k), visit);
        } else {
            let place = |at| variable.index(&k.by("*", step / per_place).by("+", at));
            visit(w, &first, &piece(step), &(0..step / per_place).map(place).collect::<Vec<_>>());
        }
        w.out.close();
        for at in (len - len % step..len).step_by(per_place as usize) {
            let place = variable.index(&Code::number(at / per_place));
            visit(w, &address.plus(at * size), &piece(per_place), &[place]);
        }
    }
}

/// The bits from the start of a word to `address`.
fn bit_shift(address: &Address) -> Code {
    address.within(4, 1).map_or_else(|byte| byte.by("*", 8), |byte| Code::number(8 * byte))
}

/// Reads each word or unit of one value once.
struct Reader<'a> {
    memory: &'a Memory,
    address: &'a Address,
    size: u64,
    uniform: bool,
    /// The value is one scalar in one word, so the read need not be named.
    is_single: bool,
    /// By offset from the value, which wraps for a word that starts before it.
    read: BTreeMap<u64, Code>,
}

impl Reader<'_> {
    fn leaf(&mut self, w: &mut Writer, at: u64, scalar: Scalar) -> Code {
        let (memory, lane) = (self.memory, self.memory.lane());
        if memory.is_sub_word(scalar) {
            if memory.cells == Cells::Halves {
                let half = self.read_cell(w, memory.scalar(self.address, at));
                let half = self.named(w, half);
                let word = Code::call("vec2h", &[half, Code::atom("0h")]).apply("bitcast<u32>");
                return w.bitcast(word, Scalar::U16, scalar);
            }
            let address = self.address.plus(at);
            let word = self.word(w, at.wrapping_sub(address.within(4, 1).unwrap_or(0)));
            let in_word = unpack(&w.bitcast(word, lane, Scalar::U32), &bit_shift(&address), scalar);
            let Some(shorts) = memory.shorts() else { return in_word };
            let short = unpack(&memory.short(&address).apply("u32"), &Code::number(0), scalar);
            return self.named(w, Code::either(shorts, &short, &in_word));
        }
        let word = self.word(w, at);
        match bits(scalar) {
            64 => {
                let high = self.word(w, at + 4);
                let [low, high] = [word, high].map(|word| w.bitcast(word, lane, Scalar::U32));
                w.join_words(low, high, scalar)
            }
            1 => word.binary("!=", &Code::number(0)),
            _ => w.bitcast(word, lane, holder(scalar)),
        }
    }

    fn word(&mut self, w: &mut Writer, at: u64) -> Code {
        if let Some(word) = self.read.get(&at) {
            return word.clone();
        }
        let (memory, address) = (self.memory, self.address);
        let lead = address.plus(at).within(memory.unit, 1).ok().filter(|_| memory.has_vectors());
        let start = lead.and_then(|lead| at.checked_sub(lead));
        if let Some(start) = start.filter(|start| start.saturating_add(memory.unit) <= self.size) {
            let unit = memory.read_unit(w, address, start);
            let unit = w.bind(None, &unit);
            let offsets = (start..start + memory.unit).step_by(4);
            self.read.extend(offsets.zip(LANES).map(|(at, lane)| (at, unit.member(lane))));
        } else {
            let word = memory.read_word(w, (address, at), |w, cell| self.read_cell(w, cell));
            let word = self.named(w, word);
            self.read.insert(at, word);
        }
        self.read[&at].clone()
    }

    fn read_cell(&self, w: &mut Writer, cell: Code) -> Code {
        match self.memory.cells {
            _ if self.uniform => w.bind(None, &cell.unary("&").apply("workgroupUniformLoad")),
            Cells::Atomics(_) => cell.unary("&").apply("atomicLoad"),
            _ => cell,
        }
    }

    fn named(&self, w: &mut Writer, code: Code) -> Code {
        if self.is_single { code } else { w.stable(code) }
    }
}
