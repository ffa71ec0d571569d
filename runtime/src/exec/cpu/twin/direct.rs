//! Calls a kernel's own function, with ordinary references.
//!
//! The macro offers this only for kernels that write nothing but their `#[each]` elements, so the
//! buffers can be split safely: no `&mut` is ever aliased.

use super::memory::{AlignedBlock, Locked};
use super::{invocation::Invocation, pool};
use crate::fault::{Fault, FaultKind};
use crate::lock;
use bytemuck::Pod;
use kernelgraph_abi::{Access, ParamKind, Shape};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::{any::Any, cell::Cell, marker::PhantomData, mem, ops::Range};

/// A loop around the kernel's own function.
#[derive(Clone, Copy, Debug)]
pub struct Direct {
    /// Takes the binding struct.
    pub call: fn(&dyn Any, &mut ThreadChunk<'_>),
    /// The function wraps on an overflow that the sanitizer would report.
    pub wraps: bool,
}

/// The arguments for a run of consecutive threads.
pub struct ThreadChunk<'a> {
    pieces: Vec<ParamBytes<'a>>,
    len: usize,
    /// How many threads had started when the loop ended.
    started: &'a Cell<usize>,
}

#[derive(Default)]
enum ParamBytes<'a> {
    #[default]
    Absent,
    Read(&'a [u8]),
    Write(&'a mut [u8]),
    /// Read-only `#[each]` elements that the parameter at this index writes.
    SameAs(usize),
}

impl<'a> ThreadChunk<'a> {
    pub fn read<T: Pod>(&self, param: usize, _: PhantomData<T>) -> &'a [T] {
        match self.pieces[param] {
            ParamBytes::Read(bytes) if !bytes.is_empty() => bytemuck::cast_slice(bytes),
            _ => &[],
        }
    }

    #[inline]
    pub fn each<T: Pod>(&self, param: usize, element: PhantomData<T>) -> &'a [T] {
        &self.read(param, element)[..self.len]
    }

    #[inline]
    pub fn each_mut<T: Pod>(&mut self, param: usize, _: PhantomData<T>) -> &'a mut [T] {
        let elements = match mem::take(&mut self.pieces[param]) {
            ParamBytes::Write(bytes) => bytemuck::cast_slice_mut(bytes),
            _ => &mut [],
        };
        &mut elements[..self.len]
    }

    #[inline]
    pub fn threads(&self) -> ChunkThreads<'a> {
        ChunkThreads { range: 0..self.len, started: self.started }
    }
}

/// Counts a chunk's threads, and notes where it stopped at no cost to the loop.
pub struct ChunkThreads<'a> {
    range: Range<usize>,
    started: &'a Cell<usize>,
}

impl Iterator for ChunkThreads<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        self.range.next()
    }
}

impl Drop for ChunkThreads<'_> {
    #[inline]
    fn drop(&mut self) {
        self.started.set(self.range.start);
    }
}

/// Hands an element over by value or by reference, whichever the function takes.
pub trait Pass<'a, T> {
    fn pass(element: &'a T) -> Self;
}

impl<T: Copy> Pass<'_, T> for T {
    #[inline(always)]
    fn pass(element: &T) -> T {
        *element
    }
}

impl<'a, T> Pass<'a, T> for &'a T {
    #[inline(always)]
    fn pass(element: &'a T) -> Self {
        element
    }
}

/// `None`, with nothing run, if this dispatch needs the twin.
pub fn try_run(
    invocation: &Invocation,
    direct: Direct,
    watched: bool,
) -> Option<Result<(), Fault>> {
    let locked = &mut invocation.lock_buffers();
    let buffers: Vec<_> = (0..invocation.arguments.len())
        .filter_map(|i| DirectBuffer::new(invocation, locked, i))
        .collect();
    let reads_unwritten = |buffer: &DirectBuffer| {
        buffer.access != Access::Overwrite
            && locked.contents[buffer.memory].first_unwritten(buffer.bytes.clone()).is_some()
    };
    if watched && (direct.wraps || buffers.iter().any(reads_unwritten)) {
        return None;
    }
    let outcome = DirectJob::new(invocation, &buffers, locked)?.run(direct.call);
    for buffer in buffers.iter().filter(|buffer| buffer.access != Access::Read) {
        // The grid may have fewer threads than the slot has elements.
        let end = buffer.bytes.start + invocation.thread_count() * buffer.stride;
        locked.contents[buffer.memory].overwrite(buffer.bytes.start..end);
    }
    Some(outcome)
}

struct DirectBuffer {
    param: usize,
    /// Indexes [`Locked::contents`].
    memory: usize,
    bytes: Range<usize>,
    access: Access,
    /// The size of an element if each thread has its own, else 0.
    stride: usize,
}

impl DirectBuffer {
    fn new(invocation: &Invocation, locked: &Locked, param: usize) -> Option<Self> {
        let (memory, bytes) = invocation.buffer(param)?;
        let ParamKind::Buffer { shape, access, element_size } =
            invocation.kernel.params[param].kind
        else {
            return None;
        };
        let stride = if shape == Shape::Each { element_size } else { 0 };
        Some(Self { param, memory: locked.position(memory), bytes, access, stride })
    }
}

struct DirectJob<'a> {
    invocation: &'a Invocation<'a>,
    strides: Vec<usize>,
    /// The first thread that no worker has taken, and the arguments from it on.
    rest: Mutex<(usize, Vec<ParamBytes<'a>>)>,
}

impl<'a> DirectJob<'a> {
    /// `None` if two parameters write the same elements.
    fn new(
        invocation: &'a Invocation<'a>,
        buffers: &[DirectBuffer],
        locked: &'a mut Locked,
    ) -> Option<Self> {
        let mut pieces: Vec<_> = invocation.arguments.iter().map(|_| ParamBytes::Absent).collect();
        for (memory, contents) in locked.contents.iter_mut().enumerate() {
            let here = buffers.iter().filter(|buffer| buffer.memory == memory);
            split(contents.bytes(), here.collect(), &mut pieces)?;
        }
        let mut strides = vec![0; pieces.len()];
        for buffer in buffers {
            strides[buffer.param] = buffer.stride;
        }
        Some(Self { invocation, strides, rest: Mutex::new((0, pieces)) })
    }

    fn run(&self, call: fn(&dyn Any, &mut ThreadChunk)) -> Result<(), Fault> {
        let lowest = Mutex::new(None::<Fault>);
        pool::spread(&|before_each| {
            let group_size = &crate::builtins::ops::GROUP_SIZE;
            let outer_size =
                group_size.replace(self.invocation.workgroup.map(|side| side as usize));
            let mut copies = vec![Vec::new(); self.strides.len()];
            while let Some((threads, pieces)) = self.take() {
                before_each();
                let pieces = copy_aliased(pieces, &mut copies);
                if let Err(fault) = self.run_chunk(call, threads, pieces) {
                    let mut lowest = lock(&lowest);
                    *lowest = lowest.take().into_iter().chain([fault]).min_by_key(Fault::thread);
                    break;
                }
            }
            group_size.set(outer_size);
        });
        lock(&lowest).take().map_or(Ok(()), Err)
    }

    /// The next threads, and their arguments.
    fn take(&self) -> Option<(Range<usize>, Vec<ParamBytes<'a>>)> {
        let total = self.invocation.thread_count();
        let (next, rest) = &mut *lock(&self.rest);
        let len = (total / (8 * pool::thread_count())).clamp(16, 1 << 15).min(total - *next);
        if len == 0 {
            return None;
        }
        let threads = *next..*next + len;
        *next += len;
        let cut = |(piece, &stride): (&mut ParamBytes<'a>, &usize)| match piece {
            ParamBytes::Absent => Some(ParamBytes::Absent),
            ParamBytes::SameAs(param) => Some(ParamBytes::SameAs(*param)),
            ParamBytes::Read(bytes) if stride == 0 => Some(ParamBytes::Read(bytes)),
            ParamBytes::Read(bytes) => bytes.split_off(..len * stride).map(ParamBytes::Read),
            ParamBytes::Write(bytes) => bytes.split_off_mut(..len * stride).map(ParamBytes::Write),
        };
        let pieces = rest.iter_mut().zip(&self.strides).map(cut).collect::<Option<_>>();
        Some((threads, pieces?))
    }

    /// The function can still panic where a profile sets `overflow-checks` apart from
    /// `debug-assertions`.
    fn run_chunk(
        &self,
        call: fn(&dyn Any, &mut ThreadChunk),
        threads: Range<usize>,
        pieces: Vec<ParamBytes>,
    ) -> Result<(), Fault> {
        let started = Cell::new(0);
        let mut chunk = ThreadChunk { pieces, len: threads.len(), started: &started };
        let invocation = self.invocation;
        catch_unwind(AssertUnwindSafe(|| call(invocation.binding, &mut chunk))).map_err(|panic| {
            let message = panic.downcast_ref::<&str>().map(ToString::to_string);
            let message = message.or_else(|| panic.downcast_ref().cloned()).unwrap_or_default();
            let thread = threads.start + started.get().saturating_sub(1);
            invocation.fault(FaultKind::Panic, invocation.kernel.location, thread, message)
        })
    }
}

/// Shares the bytes of one memory out among the `buffers` that lie in it.
fn split<'a>(
    mut rest: &'a mut [u8],
    buffers: Vec<&DirectBuffer>,
    pieces: &mut [ParamBytes<'a>],
) -> Option<()> {
    let (read, mut written): (Vec<_>, Vec<_>) =
        buffers.into_iter().partition(|buffer| buffer.access == Access::Read);
    written.sort_unstable_by_key(|buffer| buffer.bytes.start);
    let (mut gaps, mut start) = (Vec::new(), 0);
    for buffer in &written {
        let gap: &[u8] = rest.split_off_mut(..buffer.bytes.start.checked_sub(start)?)?;
        gaps.push((start, gap));
        pieces[buffer.param] = ParamBytes::Write(rest.split_off_mut(..buffer.bytes.len())?);
        start = buffer.bytes.end;
    }
    gaps.push((start, rest));
    for DirectBuffer { param, bytes, stride, .. } in read {
        let within = |&(start, gap): &(usize, &'a [u8])| {
            gap.get(bytes.start.checked_sub(start)?..bytes.end - start).map(ParamBytes::Read)
        };
        let writer = written.iter().find(|other| (&other.bytes, other.stride) == (bytes, *stride));
        pieces[*param] =
            gaps.iter().find_map(within).or(writer.map(|w| ParamBytes::SameAs(w.param)))?;
    }
    Some(())
}

/// Gives each parameter that reads what another writes a copy of its own.
fn copy_aliased<'a>(
    mut pieces: Vec<ParamBytes<'a>>,
    copies: &'a mut [Vec<AlignedBlock>],
) -> Vec<ParamBytes<'a>> {
    for (param, copy) in copies.iter_mut().enumerate() {
        if let ParamBytes::SameAs(writer) = pieces[param]
            && let ParamBytes::Write(bytes) = &pieces[writer]
        {
            copy.resize(
                bytes.len().div_ceil(size_of::<AlignedBlock>()),
                bytemuck::Zeroable::zeroed(),
            );
            let copy = &mut bytemuck::cast_slice_mut(copy)[..bytes.len()];
            copy.copy_from_slice(bytes);
            pieces[param] = ParamBytes::Read(copy);
        }
    }
    pieces
}
