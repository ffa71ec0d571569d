//! An element of a factor, as a kernel loads it.
//!
//! Kernels take a `bf16` as the `f16` of the same bits, and a `#[spec]` value says which it is. So
//! that type adds no instance to users' builds.

use crate::gpu;

pub(super) use device::Stored;

#[gpu]
mod device {
    use crate::f16;
    use bytemuck::Pod;

    pub trait Stored: Pod + Default {
        fn value(self, is_brain: bool) -> f32;
        fn nearest(value: f32) -> Self;
    }

    impl Stored for f32 {
        fn value(self, _is_brain: bool) -> f32 {
            self
        }

        fn nearest(value: f32) -> Self {
            value
        }
    }

    impl Stored for f16 {
        fn value(self, is_brain: bool) -> f32 {
            if is_brain { f32::from_bits(u32::from(self.to_bits()) << 16) } else { self.to_f32() }
        }

        fn nearest(value: f32) -> Self {
            f16::from_f32(value)
        }
    }
}
