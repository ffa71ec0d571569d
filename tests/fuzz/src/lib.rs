//! Runs random kernels on each device, and compares them with rustc's build of the same code.
//!
//! `KERNELGRAPH_FUZZ_SEEDS=1000..1500 cargo test -p kernelgraph-test-fuzz` tries other seeds. The
//! kernels' text is `cases.rs` in the build script's output folder.
#![cfg(test)]

use kernelgraph::prelude::*;

/// How many words of the writable buffer each thread has to itself.
#[gpu]
const OWN: usize = 8;

#[gpu]
mod shared {
    #[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
    pub struct Point {
        pub x: i16,
        pub y: u32,
    }

    impl Point {
        pub fn digest(&self) -> u32 {
            self.x as u32 * 17 + self.y
        }
    }

    impl core::ops::Add for Point {
        type Output = Self;

        fn add(self, other: Self) -> Self {
            Self { x: self.x + other.x, y: self.y * 3 + other.y }
        }
    }

    #[derive(Clone, Copy, PartialEq, PartialOrd)]
    pub enum Shape {
        Empty,
        Dot(u8),
        Line { to: Point, width: u8 },
    }

    impl Shape {
        pub fn of(bits: u32) -> Self {
            match bits % 3 {
                0 => Self::Empty,
                1 => Self::Dot((bits >> 2) as u8),
                _ => Self::Line { to: Point { x: bits as i16, y: bits >> 5 }, width: bits as u8 },
            }
        }

        pub fn digest(self) -> u32 {
            match self {
                Self::Empty => 1,
                Self::Dot(size) => u32::from(size) + 2,
                Self::Line { to, width } => to.digest() ^ u32::from(width),
            }
        }
    }

    pub fn choose<T>(first: bool, a: T, b: T) -> T {
        if first { a } else { b }
    }
}

#[derive(Clone, Copy)]
struct Slots {
    pair: Slot<[u32; 2]>,
    data: Slot<u32>,
    memory: Slot<u32>,
    result: Slot<u32>,
}

struct Case {
    seed: u64,
    host: fn(u32, u32, &[u32], &mut [u32]) -> u32,
    record: fn(&Graph, Slots),
}

#[allow(warnings, arithmetic_overflow, unconditional_panic, clippy::all, reason = "random code")]
mod cases {
    use super::*;
    include!(concat!(env!("OUT_DIR"), "/cases.rs"));
}

fn inputs(rng: &mut fastrand::Rng) -> Vec<[u32; 2]> {
    let edges = [0, 1, 31, 128, 0xffff, 0x7fff_ffff, 0x8000_0000, u32::MAX];
    let pairs = edges.into_iter().flat_map(|a| edges.map(|b| [a, b]));
    pairs.chain((0..64).map(|_| [rng.u32(..), rng.u32(..) >> rng.u32(..32)])).collect()
}

/// What went wrong, if anything did.
fn compare(device: &Device, case: &Case) -> kernelgraph::Result<Option<String>> {
    let mut rng = fastrand::Rng::with_seed(case.seed);
    let pairs = inputs(&mut rng);
    let mut noise = |len| (0..len).map(|_| rng.u32(..)).collect::<Vec<_>>();
    let (data, mut memory) = (noise(19), noise(pairs.len() * OWN));

    let g = Graph::new(device);
    let slots = Slots {
        pair: g.upload(&pairs),
        data: g.upload(&data),
        memory: g.upload(&memory),
        result: g.zeros(pairs.len()),
    };
    (case.record)(&g, slots);
    let (result, changed) = (g.read(slots.result), g.read(slots.memory));
    let results = g.run()?;

    let found = results[result].iter().zip(results[changed].chunks(OWN));
    Ok(pairs.iter().zip(memory.chunks_mut(OWN)).zip(found).find_map(|((&[a, b], own), found)| {
        let expected = (case.host)(a, b, &data, own);
        (found != (&expected, &*own))
            .then(|| format!("f({a}, {b}) gives {found:?}, rustc {:?}", (expected, own)))
    }))
}

fn assert_all_match(device: &Device) {
    let failure = |case: &Case| {
        let what = compare(device, case).unwrap_or_else(|error| Some(error.to_string()))?;
        Some(format!("seed {}: {what}", case.seed))
    };
    let failures: Vec<_> = cases::CASES.iter().filter_map(failure).collect();
    assert!(!cases::CASES.is_empty(), "the range of seeds is empty");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn random_kernels_match_rustc_on_the_gpu() {
    assert_all_match(&Device::gpu().expect("these tests need a wgpu adapter"));
}

#[test]
fn random_kernels_match_rustc_on_the_cpu() {
    assert_all_match(&Device::cpu());
}
