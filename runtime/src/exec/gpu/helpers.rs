//! The executor's own small shaders. Each gets the shared layouts that it needs from the ABI, so
//! that none is written twice.

use super::shader::layout;
use wgpu::BufferBindingType::{self, Storage, Uniform};

const READ: BufferBindingType = Storage { read_only: true };
const WRITE: BufferBindingType = Storage { read_only: false };

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Helper {
    Blit,
    Rows,
    Counts,
    Gate,
    EndPass,
}

impl Helper {
    pub fn name(self) -> &'static str {
        match self {
            Self::Blit => "copy or fill",
            Self::Rows => "copy of rows",
            Self::Counts => "indirect grid",
            Self::Gate => "loop's flag",
            Self::EndPass => "end of a pass",
        }
    }

    /// Its one entry point is `main`.
    pub fn source(self) -> String {
        kernelgraph_abi::layouts_in_wgsl()
            + match self {
                Self::Blit => include_str!("blit.wgsl"),
                Self::Rows => include_str!("rows.wgsl"),
                Self::Counts => include_str!("counts.wgsl"),
                Self::Gate => include_str!("gate.wgsl"),
                Self::EndPass => include_str!("end_pass.wgsl"),
            }
    }

    /// In the order in which its source declares the bindings.
    pub fn layout(self) -> Vec<wgpu::BindGroupLayoutEntry> {
        match self {
            Self::Blit | Self::Rows => layout([Uniform, READ, WRITE]),
            Self::Counts => layout([READ, READ, READ, READ, READ, READ, WRITE, WRITE]),
            Self::Gate => layout([Uniform, READ, READ, READ, READ, WRITE]),
            Self::EndPass => layout([WRITE]),
        }
    }
}
