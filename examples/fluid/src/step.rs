//! The graph of one step in time: move the fluid, solve for its pressure, move the dye, and paint.
//!
//! It is recorded once for a grid and a bound on the solver. All else changes through `Step::set`.

use crate::fields::Fields;
use crate::kernels::*;
use crate::settings::Settings;
use kernelgraph::{Node, Plan, Readback, Result, Shaped, prelude::*, texture::*};

/// Sweeps over the grid between two tests of the residual.
const SWEEPS_PER_PASS: u32 = 4;

pub struct Step {
    /// The velocity before and after projection.
    #[cfg_attr(target_family = "wasm", expect(dead_code, reason = "only `--headless` reads them"))]
    pub velocities: [TextureSlot<Rg32Float>; 2],
    /// How many passes the solver took.
    pub passes: Readback<u32>,
    advect_velocity: Node<AdvectVelocity>,
    apply_forces: Node<ApplyForces>,
    test_residual: Node<TestResidual>,
    advect_dye: Node<AdvectDye>,
    sharpen_dye: Node<SharpenDye>,
    pour_dye: Node<PourDye>,
}

impl Step {
    pub fn record(g: &Graph, fields: &Fields, most_passes: u32) -> Self {
        let grid = fields.grid();
        let velocity = g.import_texture(&fields.velocity);
        let pressure = g.import(&fields.pressure).shaped(grid);
        let (dye, picture) = (g.import_texture(&fields.dye), g.import_texture(&fields.picture));
        // Stand-ins, until `set` is called.
        let (dt, forces, strokes) = (0.0, Forces::default(), Strokes::default());

        let (moved, pushed) = (g.scratch_texture(grid), g.scratch_texture(grid));
        let curl = g.scratch_texture(grid);
        let advect_velocity = g.map(AdvectVelocity { from: velocity, dt, to: moved });
        g.map(FindCurl { velocity: moved, curl });
        let apply_forces = g.map(ApplyForces { from: moved, curl, forces, to: pushed });

        let divergence = divergence_of(g, pushed).shaped(grid);
        let (test_residual, passes) = solve(g, grid, divergence, pressure, most_passes);
        g.map(Project { from: pushed, pressure, to: velocity });

        let (advected, sharp) = (g.scratch_texture(dye.shape()), g.scratch_texture(dye.shape()));
        let advect_dye = g.map(AdvectDye { velocity, from: dye, dt, to: advected });
        let sharpen_dye = g.map(SharpenDye { velocity, before: dye, advected, dt, to: sharp });
        let pour_dye = g.map(PourDye { from: sharp, kept: 1.0, strokes, to: dye });
        g.map(Shade { dye, picture });

        Self {
            velocities: [pushed, velocity],
            passes: g.read(passes),
            advect_velocity,
            apply_forces,
            test_residual,
            advect_dye,
            sharpen_dye,
            pour_dye,
        }
    }

    /// Has the plan's next run advance the fluid by `dt` seconds.
    pub fn set(
        &self,
        plan: &mut Plan,
        settings: &Settings,
        strokes: Strokes,
        dt: f32,
    ) -> Result<()> {
        let kept = |rate: f32| (-rate * dt).exp();
        let forces = Forces { swirl: settings.swirl * dt, kept: kept(settings.drag), strokes };
        plan.set(self.advect_velocity, |k| k.dt = dt)?;
        plan.set(self.apply_forces, |k| k.forces = forces)?;
        plan.set(self.test_residual, |k| k.tolerance = settings.tolerance)?;
        plan.set(self.advect_dye, |k| k.dt = dt)?;
        plan.set(self.sharpen_dye, |k| k.dt = dt)?;
        plan.set(self.pour_dye, |k| (k.kept, k.strokes) = (kept(settings.fade), strokes))
    }
}

pub fn divergence_of(g: &Graph, velocity: TextureSlot<Rg32Float>) -> Slot<f32> {
    let (divergence, grid) = (g.scratch(velocity.texel_count()), velocity.shape());
    g.dispatch(FindDivergence { velocity, divergence: divergence.shaped(grid) }, grid);
    divergence
}

/// Relaxes `pressure` in a loop that the device ends itself. Gives its test, and its count of passes.
fn solve(
    g: &Graph,
    [width, height]: [usize; 2],
    divergence: Shaped<f32, 2>,
    pressure: Shaped<f32, 2>,
    most_passes: u32,
) -> (Node<TestResidual>, Slot<u32>) {
    let (goes_on, passes) = (g.label(g.upload(&[1]), "flag"), g.label(g.zeros(1), "passes"));
    let test = g.repeat_while(goes_on, most_passes, |g| {
        g.repeat(SWEEPS_PER_PASS, |g| {
            for (colour, name) in ["Relax, red cells", "Relax, black cells"].into_iter().enumerate()
            {
                let cells = [width.div_ceil(2), height];
                g.label(g.dispatch(Relax { colour, divergence, pressure }, cells), name);
            }
        });
        g.map(CountPass { passes, goes_on });
        g.dispatch(TestResidual { pressure, divergence, tolerance: 0.0, goes_on }, [width, height])
    });
    (test, passes)
}
