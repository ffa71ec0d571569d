use kernelgraph::prelude::*;

trait Sneaky: Sized {
    fn abs(self) -> Self {
        self
    }

    fn hash(self, _: &mut Sink) {}
}

impl<T: Send> Sneaky for T {}

trait Three {
    fn default() -> Self;
}

impl<T: From<u8>> Three for T {
    fn default() -> T {
        T::from(3)
    }
}

#[gpu]
struct Sink(u64);

#[gpu]
impl std::hash::Hasher for Sink {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, _: &[u8]) {
        self.0 += 1;
    }
}

#[gpu]
fn size<T: Send>(x: T) -> T {
    x.abs() //~ no bound that a kernel knows gives this type `abs`
}

#[gpu]
fn hashed<T: Send>(x: T) {
    x.hash(&mut Sink(0)); //~ no bound that a kernel knows //~ cannot tell whose `hash`
}

#[gpu]
fn fresh<T: From<u8>>() -> T {
    T::default() //~ no bound that a kernel knows gives this type `default`
}

#[kernel]
fn apply(#[each] x: &mut i32) {
    hashed(*x);
    *x = size(*x) + fresh::<i32>();
}

fn main() {}
