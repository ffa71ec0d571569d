//! What a run replays: each step of a schedule, reduced to the wgpu calls that carry it out.

use super::constants::ConstantCell;
use super::download::Downloads;
use super::encoding::Encoding;
use super::pipelines::Pipeline;
use crate::error::Problem;
use std::{ops::Range, sync::Arc};

pub(super) struct Command {
    pub action: Action,
    /// For graphics debuggers, if the user gave any.
    pub label: Option<String>,
}

pub(super) enum Action {
    Dispatch(Vec<Call>),
    Copy { from: wgpu::Buffer, bytes: Range<u64>, to: wgpu::Buffer, offset: u64 },
    Clear { buffer: wgpu::Buffer, bytes: Range<u64> },
    Read { from: wgpu::Buffer, bytes: Range<usize>, node: usize },
}

/// One call of `dispatch_workgroups`.
pub(super) struct Call {
    pub pipeline: Arc<Pipeline>,
    pub bindings: wgpu::BindGroup,
    pub workgroups: Workgroups,
    /// The launch words, if they are immediates.
    pub immediates: Vec<u32>,
    /// What it reads from the plan's constants, which it owns.
    pub cells: Vec<ConstantCell>,
}

pub(super) enum Workgroups {
    Fixed([u32; 3]),
    Indirect(wgpu::Buffer),
}

/// Where downloaded bytes go.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Destination {
    Node(usize),
    Report,
    Timestamps,
}

impl Command {
    pub fn calls(&self) -> &[Call] {
        if let Action::Dispatch(calls) = &self.action { calls } else { &[] }
    }

    pub fn encode(
        &self,
        encoding: &mut Encoding,
        downloads: &mut Downloads<Destination>,
    ) -> Result<(), Problem> {
        match (&self.label, &self.action) {
            (None, _) => {}
            (Some(label), Action::Dispatch(_)) => encoding.pass().insert_debug_marker(label),
            (Some(label), _) => encoding.encoder().insert_debug_marker(label),
        }
        match &self.action {
            Action::Dispatch(calls) => calls.iter().for_each(|call| call.encode(encoding)),
            Action::Copy { from, bytes, to, offset } => {
                encoding.encoder().copy_buffer_to_buffer(
                    from,
                    bytes.start,
                    to,
                    *offset,
                    bytes.end - bytes.start,
                );
            }
            Action::Clear { buffer, bytes } => {
                encoding.encoder().clear_buffer(buffer, bytes.start, Some(bytes.end - bytes.start))
            }
            Action::Read { from, bytes, node } => {
                downloads.push(encoding, from, bytes.clone(), Destination::Node(*node))?
            }
        }
        Ok(())
    }
}

impl Call {
    fn encode(&self, encoding: &mut Encoding) {
        let pass = encoding.pass_with(&self.pipeline.pipeline, &self.immediates);
        pass.set_bind_group(0, &self.bindings, &[]);
        match &self.workgroups {
            &Workgroups::Fixed([x, y, z]) => pass.dispatch_workgroups(x, y, z),
            Workgroups::Indirect(grid) => pass.dispatch_workgroups_indirect(grid, 0),
        }
    }
}
