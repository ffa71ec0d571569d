//! Host memory for what a run reads back: a `Vec<T>` that executors fill as bytes.

use crate::error::Problem;
use bytemuck::Pod;
use std::any::Any;

pub(crate) trait HostArray: Any + Send + Sync {
    fn bytes_mut(&mut self) -> &mut [u8];

    /// If it grows, it may lose what it held.
    fn set_len(&mut self, len: usize) -> Result<(), Problem>;
}

/// Spares generic callers the bounds `Send + Sync`, which `Pod` implies in fact but not by name.
pub(crate) struct Array<T: Pod>(pub Vec<T>);

// SAFETY: a `Pod` value is its bytes and nothing more; any thread could make it with a safe cast.
unsafe impl<T: Pod> Send for Array<T> {}
// SAFETY: as above, and `Pod` rules out interior mutability.
unsafe impl<T: Pod> Sync for Array<T> {}

impl<T: Pod> HostArray for Array<T> {
    fn bytes_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.0)
    }

    fn set_len(&mut self, len: usize) -> Result<(), Problem> {
        if len <= self.0.capacity() && size_of::<T>() > 0 {
            self.0.resize(len, T::zeroed());
        } else {
            self.0 = zeroed_vec(len)?;
        }
        Ok(())
    }
}

/// Makes an empty array, of the type that the read was recorded with.
pub(crate) type NewHostArray = fn() -> Box<dyn HostArray>;

pub(crate) fn new_host_array<T: Pod>() -> Box<dyn HostArray> {
    Box::new(Array(Vec::<T>::new()))
}

/// Memory that the caller is about to fill.
pub(crate) fn zeroed_vec<T: Pod>(len: usize) -> Result<Vec<T>, Problem> {
    let mut data = bytemuck::try_zeroed_vec(len)
        .map_err(|()| Problem::OutOfMemory { bytes: len.saturating_mul(size_of::<T>()) })?;
    ask_for_huge_pages(&mut data);
    Ok(data)
}

/// Faulting in small pages takes three times as long as the transfer that fills them.
#[cfg(target_os = "linux")]
fn ask_for_huge_pages<T>(data: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let bytes = data.as_mut_ptr().cast::<u8>();
    let skipped = bytes.addr().next_multiple_of(HUGE_PAGE) - bytes.addr();
    let len = size_of_val(data).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if len > 0 {
        // SAFETY: the range lies within `data`, and this advice changes no byte of it. A kernel
        // that refuses the advice is only slower.
        unsafe { libc::madvise(bytes.add(skipped).cast(), len, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages<T>(_data: &mut [T]) {}
