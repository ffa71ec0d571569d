use kernelgraph::prelude::*;

#[gpu]
struct Commit<'a> {
    to: &'a mut u32,
    value: u32,
}

impl Drop for Commit<'_> {
    fn drop(&mut self) {
        *self.to = self.value;
    }
}

#[kernel]
fn store(#[each] y: &mut u32) {
    let _commit = Commit { to: y, value: 9 }; //~ this type implements `Drop`
}

#[gpu]
pub struct Guard<T: Copy, const N: usize>([T; N]);

impl<T: Copy, const N: usize> Drop for Guard<T, N> {
    fn drop(&mut self) {}
}

#[kernel(instances = [u32])]
fn guarded<T: Copy>(#[each] y: &mut T) {
    *y = Guard([*y; 2]).0[1]; //~ `Guard<u32, 2>` implements `Drop`
}

mod private {
    #[kernelgraph::gpu]
    struct Hidden<T>(T);

    impl<T> Drop for Hidden<T> {
        fn drop(&mut self) {}
    }

    #[kernelgraph::gpu]
    pub fn hold<T>(x: T) {
        let _held = Hidden(x); //~ Hidden<T>` implements `Drop`
    }

    #[kernelgraph::gpu]
    #[derive(Default)]
    enum State {
        #[default]
        Idle,
    }

    impl Drop for State {
        fn drop(&mut self) {}
    }

    #[kernelgraph::gpu]
    pub fn start() {
        let _state = State::default(); //~ this type implements `Drop`
    }
}

#[kernel]
fn elsewhere(#[each] y: &mut u32) {
    private::hold(*y);
    private::start();
}

fn main() {}
