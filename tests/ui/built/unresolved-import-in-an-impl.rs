use kernelgraph::prelude::*;
use nowhere::Gone; //~ unresolved import

#[gpu]
struct Count(u32);

#[gpu]
impl Count {
    fn next(&self) -> u32 {
        Gone::STEP + self.get()
    }
}

#[gpu]
impl Count {
    fn get(&self) -> u32 {
        self.0
    }
}

#[gpu]
mod outer {
    pub mod inner {
        pub fn same(x: u32) -> u32 {
            crate::Count(x).get()
        }
    }
}

#[kernel]
fn apply(#[each] x: &mut u32) {
    *x = Count(outer::inner::same(*x)).next();
}

fn main() {
    let _ = Apply::WGSL;
}
