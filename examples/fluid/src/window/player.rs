//! Runs the step's plan from a frame's callback.
//!
//! It never waits for results: it submits a step, and picks up its times in a later frame.
//! Natively `submit` itself waits for the end of the solver's loop. In a browser nothing does.

use super::times::Times;
use crate::{fields::Fields, kernels::Strokes, settings::Settings, step::Step};
use kernelgraph::{Graph, Pending, Plan, Result, wgpu};
use std::collections::VecDeque;

/// Enough to keep a GPU busy. A browser would let a slow one fall ever further behind.
const MOST_IN_FLIGHT: usize = 3;

pub struct Player {
    fields: Fields,
    most_passes: u32,
    step: Step,
    plan: Plan,
    in_flight: VecDeque<Pending>,
}

impl Player {
    pub fn new(fields: Fields, most_passes: u32) -> Result<Self> {
        let g = Graph::new(fields.device());
        g.set_profiling(true);
        let step = Step::record(&g, &fields, most_passes);
        Ok(Self { fields, most_passes, step, plan: g.compile()?, in_flight: VecDeque::new() })
    }

    pub fn fields(&self) -> &Fields {
        &self.fields
    }

    pub fn most_passes(&self) -> u32 {
        self.most_passes
    }

    pub fn picture(&self) -> wgpu::TextureView {
        let texture = self.fields.picture.as_wgpu().expect("eframe's device is one of wgpu's");
        texture.create_view(&Default::default())
    }

    pub fn is_behind(&self) -> bool {
        self.in_flight.len() >= MOST_IN_FLIGHT
    }

    /// The step is in the queue ahead of egui's drawing, so this frame shows it.
    pub fn submit(&mut self, settings: &Settings, strokes: Strokes, dt: f32) -> Result<()> {
        self.step.set(&mut self.plan, settings, strokes, dt)?;
        self.in_flight.push_back(self.plan.submit()?);
        Ok(())
    }

    /// Adds the steps that have finished to `times`.
    pub fn collect(&mut self, times: &mut Times) -> Result<()> {
        while let Some(results) = self.in_flight.front().and_then(Pending::try_wait) {
            self.in_flight.pop_front();
            let results = results?;
            times.add_run(results[self.step.passes][0], results.profile());
        }
        Ok(())
    }
}
