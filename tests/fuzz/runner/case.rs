//! Runs one random kernel, and compares every byte that it leaves with what rustc's build leaves.
//!
//! Each buffer lies at a random offset among random bytes, the canaries, which must not change.

#[cfg(target_family = "wasm")]
use blocking::{BlockingBuffer, BlockingGraph};
use kernelgraph::bytemuck::{Pod, cast_slice, cast_slice_mut};
use kernelgraph::prelude::*;
use kernelgraph::{AtomicScalar, DeviceKind, FaultKind};
use std::ops::Range;

const BUFFERS: [&str; 6] = ["words", "reals", "data", "memory", "cell", "result"];

pub struct Case {
    pub seed: u64,
    pub family: &'static str,
    pub file: &'static str,
    /// Whether it is worth running on a device without 64-bit integers too.
    pub has_wide_integers: bool,
    pub has_strays: bool,
    /// In the order of [`BUFFERS`].
    pub buffers: [Extent; 6],
    pub record: fn(&Graph, [Slot<u8>; 6]),
    pub host: fn([&mut [u8]; 6]),
}

/// The size of a buffer.
#[derive(Clone, Copy)]
pub struct Extent {
    element_size: usize,
    alignment: usize,
    len: usize,
}

impl Extent {
    pub const fn of<T>(len: usize) -> Self {
        Self { element_size: size_of::<T>(), alignment: align_of::<T>(), len }
    }
}

/// A buffer among its canaries.
#[derive(Clone)]
struct Guarded {
    /// Held as `u64`s for their alignment.
    content: Vec<u64>,
    /// The bytes of the buffer.
    inside: Range<usize>,
}

impl Guarded {
    fn random(extent: Extent, rng: &mut fastrand::Rng) -> Self {
        // An aligned buffer gets another variant of the shader.
        let start = if rng.u32(..3) == 0 { 256 } else { rng.usize(9..40) * extent.alignment };
        let inside = start..start + extent.len * extent.element_size;
        Self { content: (0..inside.end / 8 + 16).map(|_| rng.u64(..)).collect(), inside }
    }

    fn buffer(&mut self) -> &mut [u8] {
        &mut cast_slice_mut(&mut self.content)[self.inside.clone()]
    }
}

fn inputs(case: &Case, rng: &mut fastrand::Rng) -> [Guarded; 6] {
    let mut inputs = case.buffers.map(|extent| Guarded::random(extent, rng));

    // The first threads get every pair of edges.
    let edges = [0, 1, 31, 128, 0xffff, 0x7fff_ffff, 0x8000_0000, u32::MAX];
    let mut pairs = edges.into_iter().flat_map(|a| edges.map(|b| [a, b]));
    cast_slice_mut(inputs[0].buffer())
        .fill_with(|| pairs.next().unwrap_or_else(|| [rng.u32(..), rng.u32(..) >> rng.u32(..32)]));

    let edges = [0.0, 1.0, -2.5, 1e8, f32::MAX, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
    let mut pairs: Vec<_> = edges.into_iter().flat_map(|x| edges.map(|y| [x, y])).collect();
    let reals = cast_slice_mut(inputs[1].buffer());
    pairs.resize_with(reals.len(), || [random_real(rng), random_real(rng)]);
    rng.shuffle(&mut pairs);
    reals.copy_from_slice(&pairs);
    inputs
}

/// Far enough from the subnormals for `generator/floats.rs`.
fn random_real(rng: &mut fastrand::Rng) -> f32 {
    let exponent = match rng.u32(..4) {
        0 => return f32::from(rng.i8(..)) * 0.5,
        1 => rng.u32(30..255),
        _ => rng.u32(115..160),
    };
    f32::from_bits((rng.u32(..) & 0x807f_ffff) | (exponent << 23))
}

/// What is wrong with the results, if anything is.
pub fn compare(device: &Device, case: &Case) -> kernelgraph::Result<Option<String>> {
    let mut rng = fastrand::Rng::with_seed(case.seed);
    let inputs = inputs(case, &mut rng);
    let mut expected = inputs.clone();
    (case.host)(expected.each_mut().map(Guarded::buffer));

    // Slots that share a buffer are bound in another way.
    let per_buffer = if rng.u32(..4) == 0 { inputs.len() } else { 1 };
    let g = Graph::new(device);
    let (mut buffers, mut slots) = (Vec::new(), Vec::new());
    for neighbours in inputs.chunks(per_buffer) {
        let content: Vec<_> = neighbours.iter().flat_map(|it| it.content.clone()).collect();
        let buffer = device.upload(&content)?;
        let mut rest = g.import(&buffer).cast::<u8>();
        for input in neighbours {
            slots.push(rest.slice(input.inside.clone()));
            rest = rest.slice(size_of_val(&input.content[..])..);
        }
        buffers.push(buffer);
    }
    (case.record)(&g, std::array::from_fn(|at| slots[at]));

    // The CPU executor reports a stray access in any build, and then only the canaries are known.
    let may_fault = case.has_strays && device.kind() == DeviceKind::Cpu;
    let has_finished = match g.run() {
        Ok(_) => true,
        Err(error) => match error.fault() {
            Some(fault) if may_fault && fault.kind() == FaultKind::Bounds => false,
            Some(fault) => {
                let (line, thread, message) = (fault.line(), fault.thread(), fault.message());
                return Ok(Some(format!("thread {thread} faults at line {line}: {message}")));
            }
            None => return Err(error),
        },
    };
    let mut found = Vec::new();
    for buffer in buffers {
        found.extend(buffer.to_vec()?);
    }
    Ok(first_difference(case, &expected, cast_slice(&found), has_finished))
}

fn first_difference(
    case: &Case,
    expected: &[Guarded; 6],
    mut all_found: &[u8],
    has_finished: bool,
) -> Option<String> {
    for ((name, extent), guarded) in BUFFERS.into_iter().zip(case.buffers).zip(expected) {
        let (wanted, inside): (&[u8], _) = (cast_slice(&guarded.content), &guarded.inside);
        let found;
        (found, all_found) = all_found.split_at(wanted.len());
        let mut wrong = (0..wanted.len()).filter(|&at| found[at] != wanted[at]);
        if let Some(at) = wrong.clone().find(|at| !inside.contains(at)) {
            return Some(format!("the canary at byte {at} changed; `{name}` has {inside:?}"));
        }
        if has_finished && let Some(at) = wrong.next() {
            let index = (at - inside.start) / extent.element_size;
            let show = |bytes: &[u8]| {
                let element = &bytes[inside.start + index * extent.element_size..];
                in_hex(&element[..extent.element_size], extent.alignment)
            };
            return Some(format!(
                "`{name}[{index}]` is {}, and rustc gives {}; {} bytes differ{}",
                show(found),
                show(wanted),
                1 + wrong.count(),
                thread_inputs(case, expected, index * case.buffers[0].len / extent.len),
            ));
        }
    }
    None
}

fn in_hex(bytes: &[u8], scalar_size: usize) -> String {
    let value = |scalar: &[u8]| scalar.iter().rfold(0, |high, &low| (high << 8) | u64::from(low));
    format!("{:x?}", bytes.chunks(scalar_size).map(value).collect::<Vec<_>>())
}

fn thread_inputs(case: &Case, buffers: &[Guarded; 6], thread: usize) -> String {
    let [mut words, mut reals] = [0, 1].map(|at| buffers[at].clone());
    let [a, b]: [u32; 2] = cast_slice(words.buffer())[thread];
    let mut text = format!("; thread {thread} has a = {a:#x}, b = {b:#x}");
    if case.buffers[1].len > 0 {
        let [x, y]: [f32; 2] = cast_slice(reals.buffer())[thread];
        text += &format!(", x = {x:?}, y = {y:?}");
    }
    text
}

/// One thread on the host, given its index, words and reals, the data, and its memory and cell.
type HostThread = fn(usize, [u32; 2], [f32; 2], &mut [u8], &mut [u8], &mut [u8]) -> [u32; 4];

/// The host's side of a kernel whose threads never meet.
pub fn run_threads([words, reals, data, memory, cells, results]: [&mut [u8]; 6], run: HostThread) {
    let (words, reals, results) = (cast_slice(words), cast_slice(reals), cast_slice_mut(results));
    let owned = memory.chunks_mut(memory.len() / words.len());
    let cells = cells.chunks_mut(cells.len() / words.len());
    for (thread, (own, cell)) in owned.zip(cells).enumerate() {
        results[thread] = run(thread, words[thread], reals[thread], data, own, cell);
    }
}

/// Lets the host update `bytes` as atomics.
pub fn with_atomics<T: AtomicScalar + Pod>(bytes: &mut [u8], update: &mut dyn FnMut(&[Atomic<T>])) {
    let values: &mut [T] = cast_slice_mut(bytes);
    let atomics: Vec<_> = values.iter().copied().map(Atomic::new).collect();
    update(&atomics);
    for (value, atomic) in values.iter_mut().zip(atomics) {
        *value = atomic.load();
    }
}
