//! Declares a memory, and reads and writes its words in every variant.
//!
//! A slot that starts in the middle of a word is reached through two functions, which show it as if
//! it did not.

use super::{Address, Memory, Narrow, Shift, Space};
use crate::ir::Scalar;
use crate::memory::Cells;
use crate::wgsl::text::{Code, Reads};
use crate::wgsl::writer::{Feature, Writer};
use kernelgraph_abi::markup::{Choice, SUFFIX};

pub const LANES: [&str; 4] = ["x", "y", "z", "w"];

impl Memory {
    /// The type of its words.
    pub fn lane(&self) -> Scalar {
        if let Cells::Words(lane) = self.cells { lane } else { Scalar::U32 }
    }

    pub(super) fn has_vectors(&self) -> bool {
        matches!(self.cells, Cells::Words(_) | Cells::HalfVectors) && self.unit > 4
    }

    pub(super) fn scalar_bytes(&self) -> u64 {
        if self.has_vectors() { 4 } else { self.unit }
    }

    fn straddle(&self) -> Option<&Shift> {
        self.shift.as_ref().filter(|shift| shift.straddles)
    }

    fn is_written(&self) -> bool {
        self.space != Space::Storage { written: false }
    }

    /// A name for a function that serves it.
    pub(super) fn key(&self, job: &str) -> String {
        format!("{}_{job}", self.name.trim_end_matches(SUFFIX))
    }

    /// Its type in WGSL. Only workgroup memory has a `size`, in bytes.
    pub fn declared_type(&self, w: &mut Writer, size: Option<u64>) -> String {
        let array = |element: &str, bytes: u64| match size {
            Some(_) if let Some(len) = self.pipeline_len(bytes) => {
                format!("array<{element}, {len}>")
            }
            Some(size) => {
                format!("array<{element}, {}>", size.max(1).next_multiple_of(self.unit) / bytes)
            }
            None => format!("array<{element}>"),
        };
        let plain = match self.cells {
            Cells::Halves => {
                w.features.insert(Feature::F16);
                array("f16", 2)
            }
            Cells::HalfVectors => {
                w.features.insert(Feature::F16);
                Choice::ScalarCells.either(&array("f16", 2), &array(self.half_type(), self.unit))
            }
            Cells::Atomics(_) => array(&format!("atomic<{}>", self.atomic_type(w)), self.unit),
            Cells::Words(lane) if self.unit == 4 => array(lane.name(), 4),
            Cells::Words(lane) => {
                let wide = array(&self.vector_type(), self.unit);
                self.split
                    .as_ref()
                    .map_or(wide.clone(), |split| split.either(&array(lane.name(), 4), &wide))
            }
        };
        let in_words = match self.straddle().filter(|_| self.is_written()) {
            Some(shift) => shift.choice.either("array<atomic<u32>>", &plain),
            None => plain,
        };
        self.shorts().map_or(in_words.clone(), |shorts| shorts.either("array<u16>", &in_words))
    }

    /// How many parts of `bytes` it has, if the pipeline decides that.
    pub(super) fn pipeline_len(&self, bytes: u64) -> Option<Code> {
        Some(Code::atom(self.units.as_ref()?).by("*", self.unit / bytes))
    }

    pub(super) fn in_smaller_units(&self, unit: u64) -> Self {
        Self { unit, units: self.pipeline_len(unit).map(|len| len.to_string()), ..self.clone() }
    }

    /// The passes know only the most that such memory could hold, so here it guards itself. That
    /// also spares a constant index, which WGSL refuses past the end even where it is never reached.
    fn within_pipeline_len(&self, index: Code, bytes: u64) -> Code {
        match self.pipeline_len(bytes) {
            Some(len) => Code::call("min", &[index, len.by("-", 1)]),
            None => index,
        }
    }

    pub(super) fn half_type(&self) -> &'static str {
        if self.unit == 4 { "vec2h" } else { "vec4h" }
    }

    /// What vectors of halves are under [`Choice::ScalarCells`]. `None` for any other cells.
    pub(super) fn as_halves(&self) -> Option<Self> {
        let is_in_vectors = self.cells == Cells::HalfVectors;
        is_in_vectors.then(|| Self { cells: Cells::Halves, ..self.in_smaller_units(2) })
    }

    /// Writes words in each form that the array can have. `usual` does so for its own cells.
    fn write_halves_or(
        &self,
        w: &mut Writer,
        (address, at): (&Address, u64),
        words: &[Code],
        usual: impl FnOnce(&mut Writer),
    ) {
        let Some(halves) = self.as_halves() else { return usual(w) };
        w.out.when(Choice::ScalarCells);
        for (at, word) in (at..).step_by(4).zip(words) {
            halves.write_own_word(w, address, at, word);
        }
        w.out.when_not();
        usual(w);
        w.out.end_when();
    }

    /// Words as the array holds them.
    fn as_cell(&self, words: Code) -> Code {
        match self.cells {
            Cells::HalfVectors => words.apply(&format!("bitcast<{}>", self.half_type())),
            _ => words,
        }
    }

    pub(super) fn vector_type(&self) -> String {
        format!("vec{}{}", self.unit / 4, &self.lane().name()[..1])
    }

    fn element(&self, index: Code, overhangs: bool) -> Code {
        let own = self.element_of(&self.name, index.clone(), overhangs);
        let Some((is_bundled, bundle)) = &self.bundle else { return own };
        let word = self.element_of(bundle, index, overhangs);
        let word = match self.lane() {
            Scalar::U32 => word,
            lane => word.apply(&format!("bitcast<{}>", lane.name())),
        };
        Code::either(*is_bundled, &word, &own)
    }

    fn element_of(&self, array: &str, index: Code, overhangs: bool) -> Code {
        let (array, wanted) = (Code::atom(array), index.clone());
        let last = || array.unary("&").apply("arrayLength").by("-", 1);
        let index = if overhangs { Code::call("min", &[index, last()]) } else { index };
        let index = match self.absent {
            Some(is_absent) => Code::either(is_absent, &Code::number(0), &index),
            None => index,
        };
        // Even a read-only load stays ahead of stores and barriers, where it may hide its latency.
        let reads = if self.space == Space::Own { Reads::NOTHING } else { Reads::MEMORY };
        self.loaded_or(&wanted, array.index(&index)).reading(reads)
    }

    /// The slot's element at `index`, in an array whose elements have `bytes` each.
    pub(super) fn in_slot(&self, index: Code, bytes: u64, overhangs: bool) -> Code {
        let index = match self.shift.as_ref().filter(|shift| !shift.straddles) {
            Some(Shift { choice, start, .. }) => index.plus_when(*choice, start.by("/", bytes)),
            None => self.within_pipeline_len(index, bytes),
        };
        self.element(index, overhangs)
    }

    /// The element of the array of scalars that lies `at` bytes on.
    pub(super) fn scalar(&self, address: &Address, at: u64) -> Code {
        let bytes = self.scalar_bytes();
        self.in_slot(address.plus(at).count(bytes), bytes, address.overhangs && at > 0)
    }

    pub(super) fn vector(&self, address: &Address, at: u64) -> Code {
        let (index, overhangs) =
            (address.plus(at).count(self.unit), address.overhangs && at >= self.unit);
        // What can be split is split whenever it is shifted.
        match self.split {
            Some(_) => {
                self.element_of(&self.name, self.within_pipeline_len(index, self.unit), overhangs)
            }
            None => self.in_slot(index, self.unit, overhangs),
        }
    }

    pub(super) fn split_or(&self, scalars: impl FnOnce() -> Code, vectors: Code) -> Code {
        match self.split {
            Some(split) => Code::either(split, &scalars(), &vectors),
            None => vectors,
        }
    }

    /// A word, as a place.
    pub(super) fn word(&self, address: &Address, at: u64) -> Code {
        if !self.has_vectors() {
            return self.scalar(address, at);
        }
        let vector = self.vector(address, at);
        let lane = match address.plus(at).within(self.unit, 4) {
            Ok(lane) => vector.member(LANES[lane as usize]),
            Err(lane) => vector.index(&lane),
        };
        self.split_or(|| self.scalar(address, at), lane)
    }

    /// `read` turns each place that it needs into its value.
    pub(super) fn read_word(
        &self,
        w: &mut Writer,
        (address, at): (&Address, u64),
        read: impl Fn(&mut Writer, Code) -> Code,
    ) -> Code {
        let word = match (self.cells, self.as_halves()) {
            (Cells::Halves, _) => {
                join_halves([at, at + 2].map(|at| read(w, self.scalar(address, at))))
            }
            (_, Some(halves)) => {
                let in_vector = read(w, self.word(address, at)).apply("bitcast<u32>");
                Code::either(Choice::ScalarCells, &halves.two_halves(address, at), &in_vector)
            }
            (_, None) => read(w, self.word(address, at)),
        };
        let word = self.straddled_or(w, address, at, word);
        self.two_shorts_or(w, &address.plus(at), word)
    }

    fn two_halves(&self, address: &Address, at: u64) -> Code {
        join_halves([at, at + 2].map(|at| self.scalar(address, at)))
    }

    fn straddled_or(&self, w: &mut Writer, address: &Address, at: u64, word: Code) -> Code {
        let Some(shift) = self.straddle() else { return word };
        let function = w.support_function(&self.key("word"), |_, name| {
            self.unless_shorts(self.define_word(name, shift))
        });
        Code::either(shift.choice, &address.plus(at).count(4).apply(&function), &word)
    }

    pub(super) fn read_unit(&self, w: &mut Writer, address: &Address, at: u64) -> Code {
        let scalars = || {
            let offsets = (at..at + self.unit).step_by(4);
            let words =
                offsets.map(|at| self.straddled_or(w, address, at, self.scalar(address, at)));
            Code::call(&self.vector_type(), &words.collect::<Vec<_>>())
        };
        let vector = self.split_or(scalars, self.vector(address, at));
        let Some(halves) = self.as_halves() else { return vector };
        let words = Code::call("vec2u", &[at, at + 4].map(|at| halves.two_halves(address, at)));
        Code::either(Choice::ScalarCells, &words, &vector.apply("bitcast<vec2u>"))
    }

    pub(super) fn write_word(&self, w: &mut Writer, address: &Address, at: u64, word: &Code) {
        let usual = |w: &mut Writer| self.write_own_word(w, address, at, word);
        self.write_halves_or(w, (address, at), std::slice::from_ref(word), usual);
    }

    fn write_own_word(&self, w: &mut Writer, address: &Address, at: u64, word: &Code) {
        let statement = match self.cells {
            Cells::Halves => {
                let halves = w.bind(None, &word.clone().apply("bitcast<vec2h>"));
                w.out.line(format!("{} = {halves}.x;", self.scalar(address, at)));
                format!("{} = {halves}.y", self.scalar(address, at + 2))
            }
            Cells::Atomics(_) => {
                Code::call("atomicStore", &[self.word(address, at).unary("&"), word.clone()])
                    .to_string()
            }
            Cells::Words(_) | Cells::HalfVectors => {
                self.word(address, at).assign(&self.as_cell(word.clone()))
            }
        };
        self.write_straddled_or(w, address, at, word, statement);
    }

    fn write_straddled_or(
        &self,
        w: &mut Writer,
        address: &Address,
        at: u64,
        word: &Code,
        plain: String,
    ) {
        let (address, whole) = (address.plus(at), [Code::mask(u32::MAX), word.clone()]);
        let statement = match self.straddle() {
            Some(shift) => shift.choice.either(&self.merge(w, &address, whole.clone()), &plain),
            None => plain,
        };
        let statement = self.merge_shorts_or(w, &address, whole, statement);
        w.out.line(statement + ";");
    }

    pub(super) fn write_unit(&self, w: &mut Writer, address: &Address, at: u64, words: &[Code]) {
        if let Some(split) = self.split {
            w.out.when(split);
            for (at, word) in (at..).step_by(4).zip(words) {
                let plain = format!("{} = {word}", self.scalar(address, at));
                self.write_straddled_or(w, address, at, word, plain);
            }
            w.out.when_not();
        }
        let vector = self.as_cell(Code::call(&self.vector_type(), words));
        let usual =
            |w: &mut Writer| w.out.line(format!("{} = {vector};", self.vector(address, at)));
        self.write_halves_or(w, (address, at), words, usual);
        if self.split.is_some() {
            w.out.end_when();
        }
    }

    /// A statement that sets the bits of `mask` in the word at `address`, and no others.
    pub(super) fn merge(
        &self,
        w: &mut Writer,
        address: &Address,
        [mask, bits]: [Code; 2],
    ) -> String {
        if self.space == Space::Own {
            let word = self.word(address, 0);
            return format!("{word} = {}", word.binary("&", &mask.unary("~")).binary("|", &bits));
        }
        let function = w.support_function(&self.key("merge"), |_, name| {
            self.unless_shorts(self.define_merge(name))
        });
        Code::call(&function, &[self.within_pipeline_len(address.count(4), 4), mask, bits])
            .to_string()
    }

    fn define_word(&self, name: &str, Shift { choice: shifted, start, .. }: &Shift) -> String {
        let [low, high] = ["_at", "_at + 1u"].map(|index| {
            let word = self.element(Code::atom(index), true);
            if self.is_written() { word.unary("&").apply("atomicLoad") } else { word }
        });
        shifted.when(&format!(
            "fn {name}(_index: u32) -> u32 {{
    let _at = {start} / 4u + _index;
    let _shift = {start} % 4u * 8u;
    if _shift == 0u {{
        return {low};
    }}
    return ({low} >> _shift) | ({high} << (32u - _shift));
}}\n\n"
        ))
    }

    fn define_merge(&self, name: &str) -> String {
        let array = &self.name;
        let merge = |index: &str, mask: &str, bits: &str| {
            format!(
                "    if {mask} == 0xffffffffu {{
        atomicStore(&{array}[{index}], {bits});
    }} else if {mask} != 0u {{
        atomicAnd(&{array}[{index}], ~{mask});
        atomicOr(&{array}[{index}], {bits});
    }}\n"
            )
        };
        let mut body = format!(
            "    atomicAnd(&{array}[_index], ~_mask);\n    atomicOr(&{array}[_index], _bits);\n"
        );
        if let Some(Shift { choice: shifted, start, .. }) = &self.shift {
            let both_words = format!(
                "    let _at = {start} / 4u + _index;
    let _shift = {start} % 4u * 8u;
    let _low = vec2(_mask, _bits) << vec2(_shift);
    let _high = (vec2(_mask, _bits) >> vec2(1u)) >> vec2(31u - _shift);\n{}{}",
                merge("_at", "_low.x", "_low.y"),
                merge("_at + 1u", "_high.x", "_high.y"),
            );
            body = shifted.either(&both_words, &body);
        }
        let function = format!("fn {name}(_index: u32, _mask: u32, _bits: u32) {{\n{body}}}\n\n");
        match self.straddle().filter(|s| s.is_certain || !matches!(self.cells, Cells::Atomics(_))) {
            Some(shift) => shift.choice.when(&function),
            // A fused map's elements may have no buffer.
            None if let Some(Narrow::Halves(field) | Narrow::Bytes(field)) = self.narrow => {
                Choice::Bound(field).when(&function)
            }
            None => function,
        }
    }
}

/// Two of WGSL's `f16`s as a word.
fn join_halves(halves: [Code; 2]) -> Code {
    Code::call("vec2h", &halves).apply("bitcast<u32>")
}
