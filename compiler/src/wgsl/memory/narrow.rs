//! Stores of bytes and halves into a buffer, without the two atomic operations that each would take.
//!
//! WGSL has no array of bytes, and one of 16-bit integers only on some devices. So these are
//! choices: every function here is given the usual text, for when the runtime cannot make them.

use super::{Address, Memory};
use crate::wgsl::text::{Code, Reads};
use crate::wgsl::writer::Writer;
use kernelgraph_abi::markup::Choice;

/// The narrowest stores into the buffer of this field of the binding struct.
#[derive(Clone, Copy, Debug)]
pub enum Narrow {
    Halves(usize),
    Bytes(usize),
}

impl Memory {
    /// The choice by which the runtime makes it an array of 16-bit integers.
    pub(super) fn shorts(&self) -> Option<Choice> {
        let Narrow::Halves(field) = self.narrow? else { return None };
        Some(Choice::Shorts(field))
    }

    /// Text that stands only where it is no such array.
    pub(super) fn unless_shorts(&self, text: String) -> String {
        self.shorts().map_or(text.clone(), |shorts| shorts.either("", &text))
    }

    /// The index of the part of `bytes` at `address`, counted from the start of the binding.
    fn in_binding(&self, address: &Address, bytes: u64) -> Code {
        let index = address.count(bytes);
        match &self.shift {
            Some(shift) => index.plus_when(shift.choice, shift.start.by("/", bytes)),
            None => index,
        }
    }

    /// The 16-bit integer at `address`, as a place.
    pub(super) fn short(&self, address: &Address) -> Code {
        Code::atom(&self.name).index(&self.in_binding(address, 2)).reading(Reads::MEMORY)
    }

    /// The word at `address`, which is `usual` unless it has to be made of two 16-bit integers.
    pub(super) fn two_shorts_or(&self, w: &mut Writer, address: &Address, usual: Code) -> Code {
        let Some(shorts) = self.shorts() else { return usual };
        let function = w.support_function(&self.key("two_shorts"), |_, name| {
            let array = &self.name;
            // The word of a slot's last element may reach past the binding.
            let short = |at| format!("u32({array}[min({at}, arrayLength(&{array}) - 1u)])");
            let [low, high] = ["_at", "_at + 1u"].map(short);
            shorts.when(&format!(
                "fn {name}(_at: u32) -> u32 {{\n    return {low} | ({high} << 16u);\n}}\n\n"
            ))
        });
        Code::either(shorts, &self.first_short(address).apply(&function), &usual)
    }

    /// The index of the 16-bit integer that starts the word of `address`.
    fn first_short(&self, address: &Address) -> Code {
        self.in_binding(&Address::default().indexed(&address.count(4), 4), 2)
    }

    /// A statement that stores the halves of `bits` that `mask` has, in the word at `address`.
    pub(super) fn merge_shorts_or(
        &self,
        w: &mut Writer,
        address: &Address,
        [mask, bits]: [Code; 2],
        usual: String,
    ) -> String {
        let Some(shorts) = self.shorts() else { return usual };
        let function = w.support_function(&self.key("merge_shorts"), |_, name| {
            let array = &self.name;
            shorts.when(&format!(
                "fn {name}(_at: u32, _mask: u32, _bits: u32) {{
    if (_mask & 0xffffu) != 0u {{
        {array}[_at] = u16(_bits & 0xffffu);
    }}
    if _mask > 0xffffu {{
        {array}[_at + 1u] = u16(_bits >> 16u);
    }}
}}\n\n"
            ))
        });
        let call = Code::call(&function, &[self.first_short(address), mask, bits]);
        shorts.either(&call.to_string(), &usual)
    }

    /// A statement that stores the one byte or half in the low bits of `field`.
    pub(super) fn store_directly_or(
        &self,
        w: &mut Writer,
        address: &Address,
        (field, bits): (&Code, u32),
        usual: String,
    ) -> String {
        match (self.narrow, bits) {
            (Some(Narrow::Halves(at)), _) => Choice::Shorts(at)
                .either(&format!("{} = u16({field})", self.short(address)), &usual),
            (Some(Narrow::Bytes(at)), ..16) => {
                let joined = Choice::Joined(at);
                let function = w.support_function(&self.key("join"), |w, name| {
                    joined.when(&self.define_join(w, name))
                });
                let call = Code::call(&function, &[self.in_binding(address, 1), field.clone()]);
                joined.either(&call.to_string(), &usual)
            }
            _ => usual,
        }
    }

    /// A lane is linked if it and the next both run, and the next stores the following byte. Three
    /// links from the start of a word make all of it. Any other byte is stored by itself.
    fn define_join(&self, w: &mut Writer, name: &str) -> String {
        let names = &mut w.names;
        let lane = w.joining_lane.get_or_insert_with(|| names.global("joining_lane"));
        let array = &self.name;
        format!(
            "fn {name}(_at: u32, _byte: u32) {{
    let _linked = subgroupBallot(subgroupShuffleDown(_at, 1u) == _at + 1u).xy;
    let _running = subgroupBallot(true).xy;
    let _links = select(_linked.x & (_running.x >> 1u), _linked.y & (_running.y >> 1u), {lane} >= 32u);
    let _pair = _byte | (subgroupShuffleDown(_byte, 1u) << 8u);
    let _word = _pair | (subgroupShuffleDown(_pair, 2u) << 16u);
    let _first = ({lane} & 31u) - (_at & 3u);
    if ({lane} < 64u) & (_first < 32u) & (((_links >> (_first & 31u)) & 7u) == 7u) {{
        if (_at & 3u) == 0u {{
            atomicStore(&{array}[_at >> 2u], _word);
        }}
    }} else {{
        let _shift = (_at & 3u) << 3u;
        atomicAnd(&{array}[_at >> 2u], ~(0xffu << _shift));
        atomicOr(&{array}[_at >> 2u], _byte << _shift);
    }}
}}\n\n"
        )
    }
}
