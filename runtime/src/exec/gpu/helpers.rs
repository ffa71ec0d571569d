//! The executor's own small shaders. Each gets the shared layouts that it needs from the ABI, so
//! that none is written twice.

use super::shader::layout;
use kernelgraph_abi::{launch, report};
use std::fmt::Write;
use wgpu::BufferBindingType::{self, Storage, Uniform};

const READ: BufferBindingType = Storage { read_only: true };
const WRITE: BufferBindingType = Storage { read_only: false };

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Helper {
    Blit,
    Counts,
    Gate,
    EndPass,
}

impl Helper {
    pub fn name(self) -> &'static str {
        match self {
            Self::Blit => "copy or fill",
            Self::Counts => "indirect grid",
            Self::Gate => "loop's flag",
            Self::EndPass => "end of a pass",
        }
    }

    /// Its one entry point is `main`.
    pub fn source(self) -> String {
        let mut source = launch::GRID_STRUCT.to_owned();
        for (name, value) in [
            ("AXIS_LIMIT", launch::AXIS_LIMIT as usize),
            ("LOG_LENGTH", report::LOG_LENGTH),
            ("LOG_LENGTH_AT_PASS_END", report::LOG_LENGTH_AT_PASS_END),
            ("FAULTS", report::FAULTS),
            ("FAULT_WORDS", report::FAULT_WORDS),
            ("FIRST_FAULT", report::FIRST_FAULT),
            ("BAD_COUNTS", report::BAD_COUNTS),
            ("LOG", report::LOG),
            ("PASS_END", report::PASS_END as usize),
        ] {
            // Writing to a `String` cannot fail.
            let _ = writeln!(source, "const {name} = {value}u;");
        }
        source
            + match self {
                Self::Blit => include_str!("blit.wgsl"),
                Self::Counts => include_str!("counts.wgsl"),
                Self::Gate => include_str!("gate.wgsl"),
                Self::EndPass => include_str!("end_pass.wgsl"),
            }
    }

    /// In the order in which its source declares the bindings.
    pub fn layout(self) -> Vec<wgpu::BindGroupLayoutEntry> {
        match self {
            Self::Blit => layout([Uniform, READ, WRITE]),
            Self::Counts => layout([READ, READ, READ, READ, READ, READ, WRITE, WRITE]),
            Self::Gate => layout([Uniform, READ, READ, READ, READ, WRITE]),
            Self::EndPass => layout([WRITE]),
        }
    }
}
