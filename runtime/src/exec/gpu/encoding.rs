//! A stream of commands that opens and closes passes as they are needed, and is submitted in
//! pieces.

use super::Gpu;
use super::platform::Ticket;
use super::timer::QueryPair;
use crate::error::Problem;
use wgpu::{CommandBuffer, CommandEncoder, ComputePass};

pub(super) struct Encoding<'a> {
    pub gpu: &'a Gpu,
    /// Declared first, as it must end before its encoder does.
    pass: Option<OpenPass>,
    encoder: Option<CommandEncoder>,
    /// What was encoded ahead, and comes before the encoder's commands.
    finished: Option<CommandBuffer>,
    /// How many it has begun.
    pub passes: usize,
    last: Option<Ticket>,
}

/// A pass, and what need not be set in it again.
struct OpenPass {
    pass: ComputePass<'static>,
    pipeline: Option<wgpu::ComputePipeline>,
    immediates: Vec<u32>,
}

impl<'a> Encoding<'a> {
    pub fn new(gpu: &'a Gpu) -> Self {
        Self { gpu, pass: None, encoder: None, finished: None, passes: 0, last: None }
    }

    /// Goes on from what [`Encoding::finish`] gave.
    pub fn after(gpu: &'a Gpu, commands: CommandBuffer) -> Self {
        Self { finished: Some(commands), ..Self::new(gpu) }
    }

    /// Its commands, to be submitted later. It has submitted none.
    pub fn finish(mut self) -> CommandBuffer {
        self.encoder();
        self.encoder.take().expect("there is an encoder now").finish()
    }

    /// The encoder, outside any pass.
    pub fn encoder(&mut self) -> &mut CommandEncoder {
        self.end_pass();
        self.encoder
            .get_or_insert_with(|| self.gpu.device.create_command_encoder(&Default::default()))
    }

    pub fn end_pass(&mut self) {
        self.pass = None;
    }

    pub fn pass(&mut self) -> &mut ComputePass<'static> {
        &mut self.open_pass().pass
    }

    /// The open pass, with this pipeline and these immediates.
    pub fn pass_with(
        &mut self,
        pipeline: &wgpu::ComputePipeline,
        immediates: &[u32],
    ) -> &mut ComputePass<'static> {
        let open = self.open_pass();
        if open.pipeline.as_ref() != Some(pipeline) {
            open.pass.set_pipeline(open.pipeline.insert(pipeline.clone()));
            open.immediates.clear();
        }
        if open.immediates != immediates {
            open.pass.set_immediates(0, bytemuck::cast_slice(immediates));
            immediates.clone_into(&mut open.immediates);
        }
        &mut open.pass
    }

    fn open_pass(&mut self) -> &mut OpenPass {
        let open = self.pass.take().unwrap_or_else(|| self.begin_pass(None));
        self.pass.insert(open)
    }

    fn begin_pass(
        &mut self,
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
    ) -> OpenPass {
        self.passes += 1;
        let pass = self
            .encoder()
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        OpenPass { pass: pass.forget_lifetime(), pipeline: None, immediates: Vec::new() }
    }

    /// Times the dispatches that follow, until the pass ends.
    pub fn begin_timed_pass(&mut self, (queries, first): &QueryPair) {
        self.pass = Some(self.begin_pass(Some(wgpu::ComputePassTimestampWrites {
            query_set: queries,
            beginning_of_pass_write_index: Some(*first),
            end_of_pass_write_index: Some(first + 1),
        })));
    }

    /// Times whatever `work` encodes.
    pub fn timed<R>(&mut self, pair: Option<&QueryPair>, work: impl FnOnce(&mut Self) -> R) -> R {
        let Some((queries, first)) = pair else { return work(self) };
        self.timestamp(queries, *first);
        let result = work(self);
        self.timestamp(queries, first + 1);
        result
    }

    fn timestamp(&mut self, queries: &wgpu::QuerySet, index: u32) {
        if self.gpu.capabilities.features.contains(wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS)
        {
            self.encoder().write_timestamp(queries, index);
        } else {
            self.begin_pass(Some(wgpu::ComputePassTimestampWrites {
                query_set: queries,
                beginning_of_pass_write_index: None,
                end_of_pass_write_index: Some(index),
            }));
        }
    }

    /// Submits what has been encoded, and gives the submission that ends all the work so far.
    pub fn submit(&mut self) -> Result<Ticket, Problem> {
        self.end_pass();
        let gpu = self.gpu;
        let submission = match self.last.take() {
            _ if self.encoder.is_some() || self.finished.is_some() => {
                let receipt = gpu.receipts.issue(gpu, || self.encoder())?;
                let last = self.encoder.take().map(CommandEncoder::finish);
                let submission = self.gpu.submit([self.finished.take(), last])?;
                if let Some(receipt) = receipt {
                    self.gpu.receipts.expect(gpu, receipt, submission.clone());
                }
                submission
            }
            Some(last) => last,
            None => self.gpu.submit([])?,
        };
        Ok(self.last.insert(submission).clone())
    }
}
