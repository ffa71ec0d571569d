//! Proof that the device ran a submission to its end.
//!
//! When Metal's watchdog kills a submission, wgpu reports it as finished, and the staging buffers
//! still hold what an earlier run left. So each submission's last command writes its number to a
//! buffer of its own, and the host takes no bytes until it has found every number up to theirs. A
//! missing one loses the device, as an upload or half of an import's update may be missing too.

use super::Gpu;
use super::buffers::{BufferLease, Purpose};
use super::platform::Ticket;
use super::staging::Mapping;
use crate::error::Problem;
use crate::exec::pool::Pool;
use crate::lock;
use std::collections::BTreeMap;
use std::sync::Mutex;
use wgpu::BufferUsages as Usage;

const NUMBER_BYTES: usize = size_of::<u64>();

/// A command can only copy a number from a buffer, so they go to the device this many at a time.
const NUMBERS_PER_PAGE: u64 = 1024;

/// How many buffers for a number are kept for reuse.
const MOST_SPARES: usize = 256;

pub(super) struct Receipts {
    is_needed: bool,
    numbers: Mutex<Numbers>,
    /// By number. Whoever checks them holds the lock, so that no one else overtakes a bad one.
    unchecked: Mutex<BTreeMap<u64, Mapping>>,
    spares: Pool<Purpose>,
}

#[derive(Default)]
struct Numbers {
    /// The first is 1, since a new buffer holds 0.
    latest: u64,
    page: Option<wgpu::Buffer>,
}

/// A number that a command will write, and where.
pub(super) struct Receipt {
    number: u64,
    buffer: BufferLease,
}

impl Receipts {
    pub fn new(backend: wgpu::Backend) -> Self {
        Self {
            is_needed: match backend {
                // Vulkan itself reports a killed submission as a lost device, so there a release
                // build is spared the cost.
                wgpu::Backend::Vulkan => cfg!(any(test, debug_assertions)),
                // WebGPU's specification has the browser report it.
                wgpu::Backend::BrowserWebGpu => false,
                _ => true,
            },
            numbers: Mutex::default(),
            unchecked: Mutex::default(),
            spares: Pool::new(MOST_SPARES * NUMBER_BYTES),
        }
    }

    /// It is at least the number of every submission so far.
    pub fn latest(&self) -> u64 {
        lock(&self.numbers).latest
    }

    /// Adds the last command of a submission. Give the answer to [`Receipts::expect`].
    pub fn issue<'a>(
        &self,
        gpu: &Gpu,
        encoder: impl FnOnce() -> &'a mut wgpu::CommandEncoder,
    ) -> Result<Option<Receipt>, Problem> {
        if !self.is_needed {
            return Ok(None);
        }
        self.check_arrived(gpu)?;
        let buffer = self.spares.lease((Purpose::Download, NUMBER_BYTES), || {
            create(gpu, NUMBER_BYTES as u64, Usage::MAP_READ | Usage::COPY_DST, false)
        })?;
        let numbers = &mut *lock(&self.numbers);
        let (number, index) = (numbers.latest + 1, numbers.latest % NUMBERS_PER_PAGE);
        let page = match &mut numbers.page {
            Some(page) if index > 0 => page,
            used_up => used_up.insert(new_page(gpu, number)?),
        };
        encoder().copy_buffer_to_buffer(
            page,
            index * NUMBER_BYTES as u64,
            &buffer,
            0,
            buffer.size(),
        );
        numbers.latest = number;
        Ok(Some(Receipt { number, buffer }))
    }

    pub fn expect(&self, gpu: &Gpu, Receipt { number, buffer }: Receipt, submission: Ticket) {
        let mapping = Mapping::request(gpu, buffer, wgpu::MapMode::Read, submission);
        lock(&self.unchecked).insert(number, mapping);
    }

    /// Waits for the submissions up to the number `last`, and checks that each ran to its end.
    pub fn check_through(&self, gpu: &Gpu, last: u64) -> Result<(), Problem> {
        self.check_while(gpu, |number, _| number <= last)
    }

    /// Frees the receipts that are back, for a program that never waits.
    fn check_arrived(&self, gpu: &Gpu) -> Result<(), Problem> {
        self.check_while(gpu, |_, mapping| mapping.is_ready())
    }

    fn check_while(
        &self,
        gpu: &Gpu,
        is_due: impl Fn(u64, &Mapping) -> bool,
    ) -> Result<(), Problem> {
        let mut unchecked = lock(&self.unchecked);
        while let Some(oldest) = unchecked.first_entry()
            && is_due(*oldest.key(), oldest.get())
        {
            let (number, mapping) = oldest.remove_entry();
            if !mapping.read(gpu, |bytes| bytes == number.to_le_bytes())? {
                return Err(gpu.lose(
                    "the driver ended some of its work early, as it does when a run takes too long",
                ));
            }
        }
        // Another thread may have found a bad one.
        gpu.check_alive()
    }
}

/// The numbers from `first` on.
fn new_page(gpu: &Gpu, first: u64) -> Result<wgpu::Buffer, Problem> {
    let numbers: Vec<u8> = (first..first + NUMBERS_PER_PAGE).flat_map(u64::to_le_bytes).collect();
    let page = create(gpu, numbers.len() as u64, Usage::COPY_SRC, true)?;
    let view = page.get_mapped_range_mut(..);
    view.map_err(|error| gpu.mapping_failed(&error))?.copy_from_slice(&numbers);
    page.unmap();
    Ok(page)
}

fn create(gpu: &Gpu, size: u64, usage: Usage, is_mapped: bool) -> Result<wgpu::Buffer, Problem> {
    let label = Some("kernelgraph receipt");
    let descriptor = wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: is_mapped };
    gpu.catching(|| Ok(gpu.device.create_buffer(&descriptor)))
}
