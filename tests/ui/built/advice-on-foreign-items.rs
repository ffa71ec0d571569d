use kernelgraph::ops::Philox;
use kernelgraph::prelude::*;
use std::fmt::Write;
use std::slice::Iter;

#[gpu]
struct Counter(u32);

#[gpu]
impl Write for Counter {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.0 += text.len() as u32;
        Ok(())
    }
}

trait Reset {
    fn reset(&mut self);
}

#[gpu]
impl Reset for Counter {
    fn reset(&mut self) {}
}

#[kernel]
fn count(#[each] x: &mut u32) {
    let mut counter = Counter(*x);
    _ = counter.write_str("a"); //~ it belongs to `Write`, which is another crate's, so move the body
    counter.reset(); //~ it belongs to `Reset`, which is not marked, so put `#[gpu]` on that trait
}

#[kernel]
fn step(x: &mut [u32]) {
    let mut items: Iter<'_, u32> = x.iter(); //~ only by its path; write `std::slice::Iter`
    items.next();
}

#[kernel]
fn draw(#[each] random: &mut Philox) { //~ store a `Packed<Philox>`
    random.next_u32();
}

#[kernel]
fn measure(#[each] x: &mut u32) {
    *x = stringify!(a + b).len() as u32; //~ takes it only in a message
}

mod impostors {
    use kernelgraph::prelude::*;

    mod iter {
        pub fn empty<T>() -> [T; 0] {
            []
        }
    }

    macro_rules! line {
        () => { 7 };
    }

    #[kernel]
    fn nothing(#[each] x: &mut u32) {
        *x = iter::empty::<u32>().into_iter().count() as u32; //~ is not the built-in
        *x += line!(); //~ `line` is ambiguous
    }
}

mod out_of_scope {
    use std::hash::Hasher;

    #[kernelgraph::gpu]
    struct Sink(u32);

    #[kernelgraph::gpu]
    impl Hasher for Sink {
        fn finish(&self) -> u64 { 0 }
        fn write(&mut self, _: &[u8]) {}
    }

    trait Other {
        fn hash<H>(&self, _: &mut H) {}
    }
    impl Other for u32 {}

    #[kernelgraph::kernel]
    fn feed(#[each] x: &mut u32) {
        let number = *x;
        number.hash(&mut Sink(0)); //~ is not the built-in
    }
}

fn main() {}
