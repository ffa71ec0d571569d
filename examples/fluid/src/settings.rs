//! What the sliders set. Each value means the same at any frame rate and in any window.

#[derive(Clone, Copy)]
pub struct Settings {
    /// How strongly eddies are fed, to make up for what the grid smooths away.
    pub swirl: f32,
    /// The rates at which motion and dye die away, per second.
    pub drag: f32,
    pub fade: f32,
    /// The pointer's radius, as a part of the side of a square of the box's area.
    pub brush: f32,
    /// The speed of the jets, in such sides a second. At zero they are off.
    pub jets: f32,
    /// The solver stops once no cell has more divergence than this, per second.
    pub tolerance: f32,
    /// It also stops after this many passes.
    pub most_passes: u32,
    /// The grid has about the square of this in cells, whatever its shape.
    pub detail: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            swirl: 6.0,
            drag: 0.2,
            fade: 0.2,
            brush: 0.05,
            jets: 0.7,
            tolerance: 0.2,
            most_passes: 16,
            detail: 200,
        }
    }
}
