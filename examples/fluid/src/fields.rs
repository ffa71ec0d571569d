//! The fluid's state, which stays on the device from step to step.
//!
//! The grid takes its shape from the window but not its size, so a tiny window loses no detail.

use crate::kernels::{AdvectDye, AdvectVelocity};
use kernelgraph::{Result, prelude::*, texture::*};

/// Texels of dye along a cell's side. Dye is cheap, as the solver never sees it.
const DYE_PER_CELL: usize = 4;

/// In a window that is thinner than this, the cells are drawn stretched.
const MOST_ASPECT: f32 = 6.0;

/// A clone is the same memory.
#[derive(Clone)]
pub struct Fields {
    pub velocity: TextureBuffer<Rg32Float>,
    /// Kept as the next step's first guess.
    pub pressure: Buffer<f32>,
    pub dye: TextureBuffer<Rgba16Float>,
    pub picture: TextureBuffer<Rgba8Unorm>,
}

/// A grid of about `detail` squared cells, for a box of any width and height.
pub fn grid_for(width: f32, height: f32, detail: u32) -> [usize; 2] {
    let stretch = (width.max(1.0) / height.max(1.0)).clamp(1.0 / MOST_ASPECT, MOST_ASPECT).sqrt();
    [detail as f32 * stretch, detail as f32 / stretch].map(|cells| cells.round() as usize)
}

impl Fields {
    /// Clear fluid at rest.
    pub fn new(device: &Device, grid: [usize; 2]) -> Result<Self> {
        let texels = grid.map(|cells| cells * DYE_PER_CELL);
        Ok(Self {
            velocity: device.zeros_texture(grid)?,
            pressure: device.zeros(grid[0] * grid[1])?,
            dye: device.zeros_texture(texels)?,
            picture: device.zeros_texture(texels)?,
        })
    }

    pub fn device(&self) -> &Device {
        self.velocity.device()
    }

    pub fn grid(&self) -> [usize; 2] {
        self.velocity.shape()
    }

    /// The same fluid, stretched over another grid. The next step paints its picture.
    pub fn resampled(&self, grid: [usize; 2]) -> Result<Self> {
        let new = Self::new(self.device(), grid)?;
        let g = Graph::new(self.device());
        let (velocity, dye) = (g.import_texture(&self.velocity), g.import_texture(&self.dye));
        g.map(AdvectVelocity { from: velocity, dt: 0.0, to: g.import_texture(&new.velocity) });
        g.map(AdvectDye { velocity, from: dye, dt: 0.0, to: g.import_texture(&new.dye) });
        // The queue runs in order, so nothing has to wait for this.
        g.compile()?.submit()?;
        Ok(new)
    }
}
