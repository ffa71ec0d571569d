//! A crate as strict and as odd as a user's may be. That it builds is most of the test.

#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, missing_debug_implementations, rust_2018_idioms, unused)]
#![deny(unreachable_pub, unused_qualifications, unused_results, unused_lifetimes)]
#![deny(single_use_lifetimes, trivial_casts, trivial_numeric_casts, unnameable_types)]
#![deny(clippy::all, clippy::pedantic, clippy::allow_attributes_without_reason)]

use exports::{mix, Advance};
use kg::bytemuck::{Pod, Zeroable};
use kg::prelude::*;

/// The threads in a workgroup.
#[gpu]
pub const GROUP: usize = 64;

#[gpu]
const ONLY_SIZES_A_WORKGROUP: usize = 8;

/// A buffer's element.
#[gpu]
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Body {
    /// Where it is.
    pub position: Vec3,
    /// How heavy it is.
    pub mass: f32,
}

/// A by-value parameter.
#[gpu]
#[derive(Clone, Copy, Debug)]
pub enum Force {
    /// Leaves a body where it is.
    Nothing,
    /// Moves a body by this much.
    Push(Vec3),
}

#[gpu]
impl Body {
    fn is_heavy(&self) -> bool {
        self.mass > 1.0
    }
}

/// Another crate's struct.
#[gpu(mirror = exports::unmarked::Pair)]
#[derive(Clone, Copy)]
pub struct Masses<A, B = A> {
    /// For a heavy body.
    pub first: A,
    /// For any other.
    pub second: B,
}

/// Uses an impl that stands alone, and a mirror.
#[kernel]
pub fn round_mass(to: Masses<f32>, #[each] body: &mut Body) {
    body.mass = if body.is_heavy() { to.first } else { to.second };
}

/// A module with something of each kind.
#[gpu]
pub mod counting {
    use exports::steps::Step;

    /// Counts down.
    #[repr(C)]
    #[derive(Clone, Copy, Debug, PartialEq, kg::bytemuck::Pod, kg::bytemuck::Zeroable)]
    pub struct Down(pub u32);

    impl Step for Down {
        fn step(self) -> Self {
            Self(inner::less(self.0))
        }
    }

    mod inner {
        pub(super) fn less(x: u32) -> u32 {
            x.saturating_sub(1)
        }
    }
}

kg::instantiate!(Advance<counting::Down, 2>);

kg::instantiate! {
    /// An instance with no argument of this crate's.
    #[derive(Debug)]
    pub struct AdvanceSigned(pub Advance<i32, 1>);
}

/// A public helper.
#[gpu]
#[must_use]
pub fn weigh(body: &Body) -> f32 {
    body.mass * 2.0
}

/// Moves bodies.
#[kernel(workgroup = ONLY_SIZES_A_WORKGROUP)]
pub fn shove(force: Force, #[each] body: &mut Body) {
    if let Force::Push(by) = force {
        body.position += by / weigh(body);
    }
}

/// Takes every form of parameter.
#[kernel(workgroup = [width, 1])]
pub fn everything(
    #[spec] width: u32,
    offset: u32,
    x: &[u32],
    scale: &u32,
    y: &mut [u32],
    last: &mut u32,
    count: &Atomic<u32>,
    #[shared] tile: &mut [u32; GROUP],
) {
    let i = global_index();
    tile[local_index()] = x[i.min(x.len() - 1)];
    barrier();
    y[i] = mix(tile[0] * scale + offset);
    if count.fetch_add(1) == 0 {
        *last = offset;
    }
}

/// Copies elements of any listed type.
#[kernel(instances = [u32, f32])]
pub fn duplicate<T: Copy>(#[each] from: T, #[each] to: &mut T) {
    *to = from;
}

#[kernel]
fn never_launched(#[each] x: &mut u32) {
    *x = 0;
}

/// Gives the prelude's names other meanings.
pub mod shadowed {
    #![allow(dead_code, reason = "they exist to be in the way")]

    struct Result;
    struct Option;
    struct Vec;
    struct Some;
    struct None;
    struct Ok;
    struct Err;
    trait Copy {}
    trait Clone {}
    trait Send {}
    trait Sized {}
    trait Debug {}
    mod core {}
    mod std {}
    fn drop() {}

    /// A by-value parameter.
    #[kg::gpu]
    #[derive(Clone, Copy, Debug)]
    pub enum Change {
        /// Adds this much.
        Add(u32),
        /// Changes nothing.
        Keep,
    }

    /// Applies a change.
    #[kg::kernel]
    pub fn apply(change: Change, x: &mut [u32]) {
        if let (Change::Add(by), true) = (change, kg::global_index() < x.len()) {
            x[kg::global_index()] += by;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::counting::Down;
    use super::{shadowed, Advance, AdvanceSigned, Device, Graph};

    #[test]
    fn kernels_run_under_a_renamed_dependency() -> kg::Result<()> {
        for device in [Device::cpu(), Device::gpu()?] {
            let g = Graph::new(&device);
            let (x, down, signed) = (g.upload(&[1, 2]), g.upload(&[Down(9)]), g.upload(&[1]));
            let _ = g.dispatch(shadowed::Apply { change: shadowed::Change::Add(3), x }, 2);
            let _ = g.map(Advance::<_, 2> { x: down });
            let _ = g.map(AdvanceSigned(Advance { x: signed }));
            let (x, down, signed) = (g.read(x), g.read(down), g.read(signed));
            let results = g.run()?;
            assert_eq!(results[x], [4, 5]);
            assert_eq!(results[down], [Down(7)]);
            assert_eq!(results[signed], [-4]);
        }
        Ok(())
    }
}
