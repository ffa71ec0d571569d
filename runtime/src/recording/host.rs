//! Host memory for what a run reads back: a `Vec<T>` that executors fill as bytes.

use crate::error::Problem;
use bytemuck::Pod;
use std::any::Any;

pub(crate) trait HostArray: Any + Send + Sync {
    fn bytes_mut(&mut self) -> &mut [u8];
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
}

/// Makes an array of the given length, of the type that the read was recorded with.
pub(crate) type NewHostArray = fn(usize) -> Result<Box<dyn HostArray>, Problem>;

pub(crate) fn new_host_array<T: Pod>(len: usize) -> Result<Box<dyn HostArray>, Problem> {
    Ok(Box::new(Array(zeroed_vec::<T>(len)?)))
}

pub(crate) fn zeroed_vec<T: Pod>(len: usize) -> Result<Vec<T>, Problem> {
    bytemuck::try_zeroed_vec(len)
        .map_err(|()| Problem::OutOfMemory { bytes: len.saturating_mul(size_of::<T>()) })
}
