//! A simulation inside an application that has its own wgpu device and its own renderer.
//!
//! `cargo run --release --example particles` keeps a flock on the device from frame to frame, and
//! draws that same buffer into `target/particles.png`.

mod flock;
mod render;

use flock::{Bird, SPEED, fly, pull};
use kernelgraph::{prelude::*, wgpu};
use std::{error::Error, process::ExitCode};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const BIRDS: usize = 12_000;
const FRAMES: usize = 150;

fn main() -> ExitCode {
    run()
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<()> {
    let (name, device, queue) = open_wgpu()?;
    println!("device: {name}");
    let birds = simulate(&Device::from_wgpu(device.clone(), queue.clone()), BIRDS, FRAMES)?;
    println!("{BIRDS} birds flew for {FRAMES} frames; the first and the last match the host's");

    let (path, pixels) = ("target/particles.png", draw(&device, &queue, &birds)?);
    std::fs::create_dir_all("target")?;
    image::save_buffer(path, &pixels, render::SIDE, render::SIDE, image::ColorType::Rgba8)?;
    println!("wrote {path}");
    Ok(())
}

/// The application's device, with WebGPU's default limits and no optional feature.
fn open_wgpu() -> Result<(String, wgpu::Device, wgpu::Queue)> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))
        .map_err(|error| format!("drawing needs a GPU or a software driver: {error}"))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    Ok((adapter.get_info().name, device, queue))
}

/// A flock is chaotic, so a frame is checked from the state that the device began it with.
fn simulate(device: &Device, count: usize, frames: usize) -> Result<Buffer<Bird>> {
    let birds = device.upload(&flock::scattered(count))?;
    let mut plan = flock::frame(&birds)?;
    for frame in 1..=frames {
        let before = (frame == 1 || frame == frames).then(|| birds.to_vec()).transpose()?;
        plan.run()?;
        if let Some(before) = before {
            check(&before, &birds.to_vec()?).map_err(|error| format!("frame {frame}: {error}"))?;
        }
    }
    Ok(birds)
}

/// The host needs no grid: it tries every pair.
fn check(before: &[Bird], after: &[Bird]) -> Result<()> {
    for (index, (&bird, found)) in before.iter().zip(after).enumerate() {
        let expected = fly(bird, before.iter().map(|&other| pull(bird, other)).sum());
        let apart = found.position - expected.position;
        let errors = [apart - apart.round(), found.velocity - expected.velocity];
        if !errors.iter().all(|error| error.length() < 1e-3 * SPEED) {
            return Err(
                format!("bird {index} is {found:?}, but the host makes it {expected:?}").into()
            );
        }
    }
    Ok(())
}

fn draw(device: &wgpu::Device, queue: &wgpu::Queue, birds: &Buffer<Bird>) -> Result<Vec<u8>> {
    let vertices = birds.as_wgpu().ok_or("the flock is not on a wgpu device")?;
    render::draw(device, queue, vertices, birds.len().try_into()?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use kernelgraph::Sanitizer;

    #[test]
    fn the_picture_shows_each_bird_where_the_simulation_left_it() -> Result<()> {
        let (_, device, queue) = open_wgpu()?;
        let birds = simulate(&Device::from_wgpu(device.clone(), queue.clone()), 1500, 10)?;
        let pixels = draw(&device, &queue, &birds)?;
        let is_lit: Vec<bool> = pixels.chunks(4).map(|pixel| pixel[..3] != [0; 3]).collect();
        for bird in birds.to_vec()? {
            let at = (bird.position * render::SIDE as f32).as_uvec2() % render::SIDE;
            assert!(is_lit[(at.x + render::SIDE * at.y) as usize], "{bird:?}");
        }
        assert!(is_lit.iter().filter(|&&lit| lit).count() < 50 * birds.len());
        Ok(())
    }

    #[test]
    fn it_runs_on_the_cpu_and_clean_under_the_sanitizer() -> Result<()> {
        for count in [0, 1, 1500] {
            simulate(&Device::cpu(), count, 3)?;
        }
        for size in [4, 32, 64] {
            let settings = Sanitizer::default().subgroup_size(size).seed(size.into());
            simulate(&Device::sanitizer_with(settings)?, 700, 2)?;
        }
        Ok(())
    }

    #[test]
    fn the_check_notices_birds_that_ignore_their_neighbours() {
        let before = flock::scattered(700);
        let alone: Vec<Bird> = before.iter().map(|&bird| fly(bird, Vec2::ZERO)).collect();
        assert!(check(&before, &alone).is_err());
    }
}
