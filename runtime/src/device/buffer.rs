//! Typed device memory that outlives graphs.

use super::Device;
use crate::error::{Problem, Result};
use crate::exec::{Storage, gpu};
use crate::recording::{ElementType, zeroed_vec};
use bytemuck::Pod;
use std::{any::type_name, fmt, marker::PhantomData};

/// Device memory that outlives graphs, from [`Device::upload`] or [`Device::zeros`].
///
/// [`Graph::import`](crate::Graph::import) lets kernels change it in place. A clone is the same
/// memory.
///
/// ```
/// use kernelgraph::prelude::*;
///
/// let device = Device::cpu();
/// let buffer: Buffer<u32> = device.zeros(4)?;
/// buffer.write(&[1, 2, 3, 4])?;
///
/// let g = Graph::new(&device);
/// g.fill(g.import(&buffer).slice(2..), 9);
/// g.run()?;
/// assert_eq!(buffer.to_vec()?, [1, 2, 9, 9]);
/// # Ok::<(), kernelgraph::Error>(())
/// ```
pub struct Buffer<T> {
    pub(crate) device: Device,
    pub(crate) storage: Storage,
    len: usize,
    element: PhantomData<fn() -> T>,
}

impl<T> Buffer<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The wgpu buffer itself, unless this is on the CPU executor.
    ///
    /// One that this crate made can be a vertex, index, uniform, indirect or storage buffer, and
    /// its size is rounded up to 16 bytes.
    pub fn as_wgpu(&self) -> Option<&wgpu::Buffer> {
        match &self.storage {
            Storage::Gpu(storage) => Some(storage.buffer()),
            Storage::Cpu(_) => None,
        }
    }

    pub(crate) fn check_len(&self, given: usize) -> Result<(), Problem> {
        if given == self.len {
            Ok(())
        } else {
            Err(Problem::WrongLength { given, expected: self.len })
        }
    }
}

impl<T: Pod> Buffer<T> {
    pub(super) fn zeroed(device: &Device, len: usize) -> Result<Self> {
        let bytes = ElementType::of::<T>().check_len(len, &device.capabilities().graph_limits)?;
        Ok(Self {
            device: device.clone(),
            storage: device.executor().zeroed(bytes)?,
            len,
            element: PhantomData,
        })
    }

    /// Wraps an application's buffer, with no copy. It holds as many whole `T`s as fit.
    ///
    /// # Errors
    ///
    /// If it belongs to another device, if its size is not a multiple of 4, or if its usage lacks
    /// any of `STORAGE`, `COPY_SRC` and `COPY_DST`.
    pub fn from_wgpu(device: &Device, buffer: wgpu::Buffer) -> Result<Self> {
        let Ok(bytes) = isize::try_from(buffer.size()) else {
            let reason = format!("its {} bytes are more than this host can count", buffer.size());
            return Err(Problem::UnusableBuffer { reason }.into());
        };
        let len = bytes.unsigned_abs().checked_div(size_of::<T>()).unwrap_or(0);
        if !(len * size_of::<T>()).is_multiple_of(4) {
            let reason = format!(
                "its {len} whole elements of {} bytes do not end on a multiple of 4",
                size_of::<T>()
            );
            return Err(Problem::UnusableBuffer { reason }.into());
        }
        let storage =
            gpu::GpuStorage::wrap(device.executor().as_gpu().ok_or(Problem::NotWgpu)?, buffer)?;
        Ok(Self {
            device: device.clone(),
            storage: Storage::Gpu(storage),
            len,
            element: PhantomData,
        })
    }

    /// Replaces its content, after everything that was submitted earlier.
    ///
    /// # Errors
    ///
    /// If `data` has another length, or the device is lost.
    pub fn write(&self, data: &[T]) -> Result<()> {
        self.check_len(data.len())?;
        Ok(self.storage.write(bytemuck::cast_slice(data), false)?)
    }

    /// Waits for everything that was submitted earlier, and gives its content.
    ///
    /// # Errors
    ///
    /// If the host has too little memory, or the device is lost.
    #[cfg(not(target_family = "wasm"))]
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut data = zeroed_vec(self.len)?;
        self.read_into(&mut data)?;
        Ok(data)
    }

    /// As [`Buffer::to_vec`], into memory that the caller has. For large buffers this is faster, as
    /// fresh memory costs a page fault for every few kilobytes.
    ///
    /// # Errors
    ///
    /// If `data` has another length, or the device is lost.
    #[cfg(not(target_family = "wasm"))]
    pub fn read_into(&self, data: &mut [T]) -> Result<()> {
        self.check_len(data.len())?;
        self.read_at(0, data)
    }

    /// Waits for everything that was submitted earlier, and fills `data` with its elements from the
    /// index `offset` on.
    ///
    /// # Errors
    ///
    /// If `data` would pass its end, or the device is lost.
    #[cfg(not(target_family = "wasm"))]
    pub fn read_at(&self, offset: usize, data: &mut [T]) -> Result<()> {
        let start = self.byte_of_range(offset, data.len())?;
        Ok(self.storage.read(start, bytemuck::cast_slice_mut(data))?)
    }

    /// As [`Buffer::to_vec`], without blocking. It follows what was submitted before its first poll.
    ///
    /// # Errors
    ///
    /// Those of [`Buffer::to_vec`].
    pub async fn to_vec_async(&self) -> Result<Vec<T>> {
        let mut data = zeroed_vec(self.len)?;
        self.read_at_async(0, &mut data).await?;
        Ok(data)
    }

    /// As [`Buffer::read_into`], without blocking.
    ///
    /// # Errors
    ///
    /// Those of [`Buffer::read_into`].
    pub async fn read_into_async(&self, data: &mut [T]) -> Result<()> {
        self.check_len(data.len())?;
        self.read_at_async(0, data).await
    }

    /// As [`Buffer::read_at`], without blocking. On a GPU it takes staging for all of `data` at once.
    ///
    /// # Errors
    ///
    /// Those of [`Buffer::read_at`].
    pub async fn read_at_async(&self, offset: usize, data: &mut [T]) -> Result<()> {
        let start = self.byte_of_range(offset, data.len())?;
        Ok(self.storage.read_async(start, bytemuck::cast_slice_mut(data)).await?)
    }

    /// Where `len` elements from `start` on begin, if it has them.
    pub(crate) fn byte_of_range(&self, start: usize, len: usize) -> Result<usize, Problem> {
        match start.checked_add(len) {
            Some(end) if end <= self.len => Ok(start * size_of::<T>()),
            _ => Err(Problem::OutOfBuffer { start, len, room: self.len }),
        }
    }
}

impl<T> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        Self { device: self.device.clone(), storage: self.storage.clone(), ..*self }
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer<{}>({} elements on {})", type_name::<T>(), self.len, self.device)
    }
}
