use kernelgraph::prelude::*;

#[gpu]
mod wrappers {
    pub struct Row(pub [u32; 2]);

    impl std::ops::Deref for Row {
        type Target = [u32; 2];

        fn deref(&self) -> &[u32; 2] {
            &self.0
        }
    }
}
use wrappers::Row;

impl std::ops::Index<usize> for Row {
    type Output = u32;

    fn index(&self, at: usize) -> &u32 {
        &self.0[1 - at]
    }
}

impl std::ops::DerefMut for Row {
    fn deref_mut(&mut self) -> &mut [u32; 2] {
        &mut self.0
    }
}

impl Row {
    fn len(&self) -> usize {
        7
    }
}

#[kernel]
fn index_beats_deref(#[each] x: &mut u32) {
    *x = Row([*x, 1])[0]; //~ an `impl Index` that is not marked
}

#[kernel]
fn method_beats_deref(#[each] x: &mut u32) {
    *x = Row([*x, 1]).len() as u32; //~ Rust calls a method here that is not marked
}

#[kernel]
fn unmarked_deref_mut(#[each] x: &mut u32) {
    let mut row = Row([*x, 1]);
    row.reverse(); //~ a kernel sees no `impl DerefMut for Row`
    *x = row.0[0];
}

#[gpu]
static TABLE: [u32; 2] = [1, 2];

mod shadowed_static {
    pub use super::*;

    static TABLE: [u32; 2] = [3, 4];

    #[kernel]
    fn apply(#[each] x: &mut u32) {
        *x = TABLE[*x as usize]; //~ is_shadowed_by_an_unmarked_item
    }
}

#[gpu]
#[derive(Clone, Copy)]
enum Size {
    Small = 64,
}

#[kernel(workgroup = size)] //~ only an integer `#[spec]` parameter can size the workgroup
fn sized_by_an_enum(#[spec] size: Size, #[each] x: &mut u32) {
    *x = size as u32;
}

fn main() {}
