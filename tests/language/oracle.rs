//! Runs expressions on the CPU executor and on a GPU, and compares each with rustc's own answer.

#![allow(dead_code, reason = "two test programs share this, and each uses a part")]

use kernelgraph::Kernel;
use kernelgraph::bytemuck::Pod;
use kernelgraph::prelude::*;
use kernelgraph::wgpu::Features;
use std::fmt::Debug;
use std::sync::LazyLock;

/// A GPU that has to make its 64-bit integers of pairs of words.
pub static WITHOUT_INT64: LazyLock<Device> = LazyLock::new(|| {
    let atomics = Features::SHADER_INT64_ATOMIC_MIN_MAX | Features::SHADER_INT64_ATOMIC_ALL_OPS;
    let options = Device::options().without(Features::SHADER_INT64 | atomics);
    options.open_gpu().expect("the tests need a wgpu adapter")
});

pub static DEVICES: LazyLock<[Device; 2]> =
    LazyLock::new(|| [Device::cpu(), Device::gpu().expect("the tests need a wgpu adapter")]);

/// Declares a test that each expression, cast to the result type, has rustc's value for all inputs.
///
/// The inputs are [`pairs`] unless `in` gives others. Floats agree exactly unless `within` gives a
/// tolerance, which is relative above 1 and absolute below it.
macro_rules! agree {
    (
        $name:ident($a:ident: $A:ty, $b:ident: $B:ty) -> $Out:ty
        $(, in $inputs:expr)? $(, within $tolerance:expr)? => { $($expression:expr;)+ }
    ) => {
        #[allow(clippy::all, unused, reason = "the expressions are odd on purpose")]
        mod $name {
            use super::*;
            use kernelgraph::prelude::*;

            #[kernel]
            fn subject(#[each] $a: $A, #[each] $b: $B, width: usize, out: &mut [$Out]) {
                let mut at = global_index() * width;
                $(
                    out[at] = $expression as $Out;
                    at += 1;
                )+
            }

            #[test]
            fn agrees_with_rustc() {
                let texts = [$(stringify!($expression)),+];
                let inputs = $crate::oracle::pairs::<$A, $B>();
                $(let inputs: Vec<($A, $B)> = $inputs;)?
                $crate::oracle::compare(
                    &texts,
                    &inputs,
                    0.0 $(+ $tolerance)?,
                    Subject::WGSL,
                    |$a, $b, out| subject($a, $b, 0, out),
                    |$a, $b, out| Subject { $a, $b, width: texts.len(), out },
                );
            }
        }
    };
}
pub(crate) use agree;

pub trait Number: Pod + Debug + Send + Sync {
    /// The values at which something changes.
    fn edges() -> Vec<Self>;
    fn random(rng: &mut fastrand::Rng) -> Self;
    fn agrees(self, expected: Self, tolerance: f64) -> bool;
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl Number for $ty {
            fn edges() -> Vec<Self> {
                let bits = i64::from(Self::BITS);
                let small = [0, 1, 2, 3, 7, 10, 100, bits - 1, bits, bits + 1, 1 << (bits / 2)];
                let ends = [Self::MAX, Self::MAX - 1, Self::MAX / 2, Self::MAX / 2 + 1];
                let low = small.map(|x| x as Self).into_iter().chain(ends);
                low.flat_map(|x| [x, !x]).collect()
            }
            fn random(rng: &mut fastrand::Rng) -> Self {
                rng.u64(..) as Self >> if rng.bool() { 0 } else { rng.u32(..Self::BITS) }
            }
            fn agrees(self, expected: Self, _: f64) -> bool {
                self == expected
            }
        }
    )*};
}
integers!(u8 u16 u32 u64 i8 i16 i32 i64);

macro_rules! floats {
    ($($ty:ty)*) => {$(
        /// Finite and of moderate size, as arithmetic on other floats is the driver's.
        impl Number for $ty {
            fn edges() -> Vec<Self> {
                let half = 0.5 - Self::EPSILON / 4.0;
                let sizes = [0.0, 1e-3, half, 0.5, 1.0, 1.25, 1.5, 2.0, 2.5, 3.0, 5.5, 100.0];
                sizes.into_iter().flat_map(|x| [x, -x]).collect()
            }
            fn random(rng: &mut fastrand::Rng) -> Self {
                ((rng.f64() - 0.5) * f64::from(1 << rng.u32(..8))) as Self
            }
            fn agrees(self, expected: Self, tolerance: f64) -> bool {
                let (found, expected) = (f64::from(self), f64::from(expected));
                found == expected
                    || found.is_nan() && expected.is_nan()
                    || expected.is_finite()
                        && (found - expected).abs() <= tolerance * expected.abs().max(1.0)
            }
        }
    )*};
}
floats!(f32 f64);

impl<T: Number, const N: usize> Number for [T; N] {
    fn edges() -> Vec<Self> {
        T::edges().windows(N).map(|window| std::array::from_fn(|at| window[at])).collect()
    }
    fn random(rng: &mut fastrand::Rng) -> Self {
        std::array::from_fn(|_| T::random(rng))
    }
    fn agrees(self, expected: Self, tolerance: f64) -> bool {
        self.iter().zip(expected).all(|(found, expected)| found.agrees(expected, tolerance))
    }
}

/// Every pair of edges, then random pairs.
pub fn pairs<A: Number, B: Number>() -> Vec<(A, B)> {
    [grid(&A::edges(), &B::edges()), random_pairs()].concat()
}

pub fn random_pairs<A: Number, B: Number>() -> Vec<(A, B)> {
    let mut rng = fastrand::Rng::with_seed(7);
    (0..1000).map(|_| (A::random(&mut rng), B::random(&mut rng))).collect()
}

pub fn grid<A: Copy, B: Copy>(left: &[A], right: &[B]) -> Vec<(A, B)> {
    left.iter().flat_map(|&a| right.iter().map(move |&b| (a, b))).collect()
}

/// The [`pairs`] that lie in a function's domain.
pub fn pairs_where<A: Number, B: Number>(keep: impl Fn(A, B) -> bool) -> Vec<(A, B)> {
    pairs().into_iter().filter(|&(a, b)| keep(a, b)).collect()
}

pub fn compare<A: Number, B: Number, Out: Number, K: Kernel>(
    texts: &[&str],
    inputs: &[(A, B)],
    tolerance: f64,
    wgsl: &str,
    host: impl Fn(A, B, &mut [Out]),
    bind: impl Fn(Slot<A>, Slot<B>, Slot<Out>) -> K,
) {
    assert!(!inputs.is_empty());
    let width = texts.len();
    let mut expected = vec![Out::zeroed(); inputs.len() * width];
    expected.chunks_mut(width).zip(inputs).for_each(|(row, &(a, b))| host(a, b, row));
    let (left, right): (Vec<A>, Vec<B>) = inputs.iter().copied().unzip();

    let mut mismatches = Vec::new();
    let mut devices = vec![(&DEVICES[0], "CPU"), (&DEVICES[1], "GPU")];
    // There an `f64` is slow to compile, so it has tests of its own.
    let has_pairs = wgsl.contains("alias U64") || wgsl.contains("alias I64");
    let differs = DEVICES[1].capabilities().features.contains(Features::SHADER_INT64);
    if has_pairs && differs && !wgsl.contains("f64") {
        devices.push((&WITHOUT_INT64, "GPU without 64-bit integers"));
    }
    for (device, name) in devices {
        let g = Graph::new(device);
        let out = g.zeros(expected.len());
        g.map(bind(g.upload(&left), g.upload(&right), out));
        let out = g.read(out);
        if !device.capabilities().supports::<K>() && name == "GPU" {
            let lack = g.compile().expect_err("the device does not support it");
            skips::cannot_run(format!("on {device}: {lack}"));
            continue;
        }
        let found = &g.run().unwrap_or_else(|error| panic!("on the {name}: {error}"))[out];
        for (column, text) in texts.iter().enumerate() {
            let mut cells = (column..found.len()).step_by(width);
            if let Some(at) = cells.find(|&at| !found[at].agrees(expected[at], tolerance)) {
                let (input, found, expected) = (inputs[at / width], found[at], expected[at]);
                mismatches
                    .push(format!("{name}: `{text}` of {input:?} is {found:?}, not {expected:?}"));
            }
        }
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}
