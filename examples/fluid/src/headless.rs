//! `--headless`: runs the fluid with no window, checks every step, and writes the last picture.
//!
//! The checks share no code with the kernels, and are written so that a NaN fails them.

use crate::fields::{Fields, grid_for};
use crate::settings::Settings;
use crate::step::{Step, divergence_of};
use crate::strokes;
use image::{ColorType, ImageFormat};
use kernelgraph::prelude::*;
use std::{error::Error, fs::File, io::Cursor, ops::Range, path::Path};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const DT: f32 = 1.0 / 30.0;
const STEPS: u32 = 120;
/// The box starts small and of another shape, and is resized after this many steps.
const RESIZE_AT: u32 = 20;

/// How far the device's divergence may lie from the host's, as a part of the largest velocity.
const MOST_MISMATCH: f32 = 1e-6;
/// How much of the largest divergence a projection may leave.
const MOST_LEFT: f32 = 0.05;
/// How much a resize may change the mean of the dye.
const MOST_DYE_CHANGE: f32 = 0.02;

pub fn run(out: &Path) -> Result<()> {
    let cannot_write = |error| format!("cannot write {}: {error}", out.display());
    probe(out).map_err(cannot_write)?;

    let device = Device::new()?;
    println!("device: {device}");
    // Far more passes than the window allows, so that it is the tolerance that ends the solver.
    let settings = Settings { most_passes: 500, detail: 120, ..Settings::default() };
    let small = Fields::new(&device, [91, 67])?;
    simulate(&small, &settings, 0..RESIZE_AT)?;
    let fields = small.resampled(grid_for(16.0, 9.0, settings.detail))?;
    check_resize(&small, &fields)?;
    simulate(&fields, &settings, RESIZE_AT..STEPS)?;

    let [width, height] = fields.picture.shape().map(|side| side as u32);
    let (texels, mut png) = (fields.picture.to_vec()?, Cursor::new(Vec::new()));
    let bytes = texels.as_flattened();
    image::write_buffer_with_format(
        &mut png,
        bytes,
        width,
        height,
        ColorType::Rgba8,
        ImageFormat::Png,
    )?;
    std::fs::write(out, png.into_inner()).map_err(cannot_write)?;
    println!("wrote {}, {width} × {height}", out.display());
    Ok(())
}

/// Finds out before the work whether `out` can be written, and leaves it as it was.
fn probe(out: &Path) -> std::io::Result<()> {
    match File::create_new(out) {
        Ok(_) => std::fs::remove_file(out),
        Err(_) if out.exists() => File::options().append(true).open(out).map(drop),
        Err(error) => Err(error),
    }
}

fn simulate(fields: &Fields, settings: &Settings, steps: Range<u32>) -> Result<()> {
    let grid = fields.grid();
    let g = Graph::new(fields.device());
    let step = Step::record(&g, fields, settings.most_passes);
    let reads = step.velocities.map(|it| (g.read_texture(it), g.read(divergence_of(&g, it))));
    let mut plan = g.compile()?;

    let (mut worst_mismatch, mut worst_left, mut passes) = (0.0_f32, 0.0_f32, 0);
    for n in steps.clone() {
        let strokes = strokes::at(f64::from(n) * f64::from(DT), settings, None);
        step.set(&mut plan, settings, strokes, DT)?;
        let results = plan.run()?;

        let mut peaks = [0.0; 2];
        for ((velocity, on_device), peak) in reads.into_iter().zip(&mut peaks) {
            let (velocity, on_device) = (&results[velocity], &results[on_device]);
            let on_host = divergence(velocity, grid);
            let errors = on_host.iter().zip(on_device).map(|(host, device)| host - device);
            let mismatch = largest(errors) / largest(velocity.iter().flatten().copied());
            require(mismatch <= MOST_MISMATCH, || {
                format!("in step {n}, the divergence is off by {mismatch:e} of the top speed")
            })?;
            worst_mismatch = worst_mismatch.max(mismatch);
            *peak = largest(on_host.into_iter());
        }
        let [before, after] = peaks;
        // The solver's residual is rounded otherwise than the velocities are.
        require(after < MOST_LEFT * before && after < 1.05 * settings.tolerance, || {
            format!("in step {n}, projection only took the divergence from {before} to {after}")
        })?;
        worst_left = worst_left.max(after / before);
        passes += results[step.passes][0];
    }

    let [width, height] = grid;
    println!("{} steps on {width} × {height} cells, {passes} passes of the solver", steps.len());
    println!("  the divergence is the host's to within {worst_mismatch:.1e} of the top speed");
    println!("  projection left at most {:.2}% of it", 100.0 * worst_left);
    Ok(())
}

fn check_resize(old: &Fields, new: &Fields) -> Result<()> {
    let (before, after) = (mean_dye(old)?, mean_dye(new)?);
    require((after - before).abs() < MOST_DYE_CHANGE * before, || {
        format!("the resize took the mean of the dye from {before} to {after}")
    })?;
    println!("the resize kept {:.1}% of the dye", 100.0 * after / before);
    Ok(())
}

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(format!("check failed: {}", otherwise()).into()) }
}

/// What flows out of each cell less what flows in, if nothing passes the walls.
fn divergence(velocity: &[[f32; 2]], [width, height]: [usize; 2]) -> Vec<f32> {
    let mut divergence = Vec::with_capacity(width * height);
    for y in 0..height {
        for x in 0..width {
            let cell = y * width + x;
            let left = if x > 0 { velocity[cell][0] } else { 0.0 };
            let top = if y > 0 { velocity[cell][1] } else { 0.0 };
            let right = if x + 1 < width { velocity[cell + 1][0] } else { 0.0 };
            let bottom = if y + 1 < height { velocity[cell + width][1] } else { 0.0 };
            divergence.push((right - left) + (bottom - top));
        }
    }
    divergence
}

/// The largest magnitude. Unlike `f32::max`, it does not pass over a NaN.
fn largest(values: impl Iterator<Item = f32>) -> f32 {
    values.map(f32::abs).max_by(f32::total_cmp).unwrap_or(0.0)
}

fn mean_dye(fields: &Fields) -> Result<f32> {
    let texels = fields.dye.to_vec()?;
    let sum: f64 = texels.iter().flatten().map(|channel| channel.to_f64()).sum();
    Ok((sum / texels.len() as f64) as f32)
}
