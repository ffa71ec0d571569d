//! Hides from a driver what an earlier stage of a fused chain made an element from.
//!
//! The passes fence a kernel by itself, and take its `#[each]` elements for plain inputs. So where
//! a parameter does not own its stream, it reads a copy in which each word is fenced.

use crate::ir::Param;
use crate::wgsl::writer::Writer;
use kernelgraph_abi::launch::RUN_TIME_ZERO;
use kernelgraph_abi::markup::{Blank, Choice};

/// Gives the name of the array from which the stage reads this field's stream. That has the first
/// of `words` where a thread takes one element, and the second where it takes a batch.
pub fn fenced_stream(w: &mut Writer, param: &Param, field: usize, words: [u64; 2]) -> String {
    let stream = Blank::Stream(field).to_string();
    if !param.ty.has_floats() {
        return stream;
    }
    let fenced = |word: u64| {
        // Each word of each field and stage has its own key, above those of the passes.
        let key = ((field as u64 + 1) << 20) + (word << 10);
        format!("{stream}[{word}u] + ({key}u + 16u * {}u) * {RUN_TIME_ZERO}", Blank::Stage)
    };
    let copy = w.local_name(Some(&format!("{}_fenced", param.name)));
    let [single, batch] = words.map(|words| {
        let parts: Vec<_> = (0..words).map(fenced).collect();
        format!("array<u32, {words}>({})", parts.join(", "))
    });
    let array = if single == batch { single } else { Choice::Batched.either(&batch, &single) };
    w.out.when(Choice::Owner(field));
    w.out.when_not();
    w.out.line(format!("let {copy} = {array};"));
    w.out.end_when();
    Choice::Owner(field).either(&stream, &copy)
}
