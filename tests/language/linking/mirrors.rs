//! Structs of a crate that marks nothing.

use super::{DEVICES, agrees, check};
use kernelgraph::prelude::*;

#[gpu(mirror = exports::unmarked::Pair)]
#[derive(Clone, Copy)]
struct Pair<A, B = A> {
    second: B,
    first: A,
}

#[gpu(mirror = exports::unmarked::Sample)]
#[repr(C)]
#[derive(Clone, Copy)]
struct Sample {
    level: f32,
    channels: [u16; 2],
}

#[gpu]
mod ids {
    #[gpu(mirror = exports::unmarked::Id)]
    pub struct Ticket(pub u32);

    pub fn next(Ticket(number): Ticket) -> Ticket {
        Ticket(number + 1)
    }
}

#[gpu]
trait Total {
    fn total(&self) -> u32;
}

#[gpu]
impl Total for Pair<u32> {
    fn total(&self) -> u32 {
        self.first + 2 * self.second
    }
}

agrees!(a_mirrored_struct_is_made_and_taken_apart, |x| {
    let pair = Pair { first: x, second: ids::next(ids::Ticket(x)).0 };
    Pair { first: 5, ..pair }.total() + pair.first
});

#[kernel]
fn stretch(by: Pair<u32, u8>, #[each] word: &mut u32) {
    *word = *word * by.first + u32::from(by.second);
}

#[test]
fn the_real_struct_is_sent_by_value() {
    let by = exports::unmarked::Pair { first: 3, second: 200 };
    check(|word| Stretch { by, word }, |word| stretch(by, word));
}

#[gpu]
#[derive(Clone, Copy)]
enum Step<T> {
    Skip,
    Stretch([Pair<u32, T>; 2]),
}

#[gpu]
#[derive(Clone, Copy)]
struct Recipe {
    steps: (Step<u8>, Step<u8>),
    last: Option<Pair<Sample, u32>>,
}

#[kernel]
fn follow(recipe: Recipe, #[each] word: &mut u32) {
    if let (Step::Skip, Step::Stretch([a, b])) = recipe.steps {
        *word = *word * a.first + u32::from(a.second) + b.first;
    }
    *word += recipe.last.map_or(0, |last| u32::from(last.first.channels[1]) * last.second);
}

#[test]
fn it_is_sent_within_other_types_too() {
    let (by, sample) = (Pair { first: 3, second: 200 }, Sample { level: 0.5, channels: [3, 9] });
    let steps = (Step::Skip, Step::Stretch([by, Pair { first: 11, ..by }]));
    let recipe = Recipe { steps, last: Some(Pair { first: sample, second: 1000 }) };
    check(|word| Follow { recipe, word }, |word| follow(recipe, word));
}

#[kernel]
fn swap_channels(#[each] sample: &mut Sample) {
    sample.level += f32::from(sample.channels[0]);
    sample.channels.reverse();
}

#[test]
fn a_buffer_holds_the_real_struct() {
    let before = exports::unmarked::Sample { level: 0.5, channels: [3, 9] };
    let mut after = before;
    swap_channels(&mut after);
    for device in &*DEVICES {
        let g = Graph::new(device);
        let sample = g.upload(&[before]);
        g.map(SwapChannels { sample });
        let out = g.read(sample);
        assert_eq!(g.run().unwrap()[out], [after]);
    }
}
