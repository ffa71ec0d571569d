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

pub(crate) fn zeroed_vec<T: Pod>(len: usize) -> Result<Vec<T>, Problem> {
    bytemuck::try_zeroed_vec(len)
        .map_err(|()| Problem::OutOfMemory { bytes: len.saturating_mul(size_of::<T>()) })
}
