//! A path tracer in ordinary Rust, which runs on the device and is checked on the host.
//!
//! `cargo run --release --example path_tracer [-- WIDTH HEIGHT PASSES]` writes
//! `target/path_tracer.png`. Each pass replays one plan, which adds a sample to every pixel.

mod bvh;
mod camera;
mod check;
mod film;
mod geometry;
mod material;
mod scene;
mod still_life;

use film::{Develop, Expose};
use indicatif::ProgressBar;
use kernelgraph::{DeviceKind, prelude::*};
use std::{error::Error, process::ExitCode, time::Instant};
use still_life::StillLife;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const OUTPUT: &str = "target/path_tracer.png";
const USAGE: &str = "usage: path_tracer [WIDTH HEIGHT PASSES], each from 1 to 65535";

fn main() -> ExitCode {
    run()
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<()> {
    let numbers = std::env::args_os().skip(1).map(|arg| arg.to_str()?.parse().ok());
    let numbers: Vec<u16> = numbers.collect::<Option<_>>().ok_or(USAGE)?;
    let device = Device::new()?;
    let [width, height, passes] = match numbers[..] {
        [] if device.kind() == DeviceKind::Gpu => [1280, 720, 2048],
        [] => [256, 144, 16],
        [width, height, passes] if !numbers.contains(&0) => [width, height, passes].map(u32::from),
        _ => return Err(USAGE.into()),
    };
    let still_life = StillLife::arrange();
    let triangles = still_life.triangles.len();
    println!("{triangles} triangles, {width} x {height} pixels, {passes} passes, on {device}");

    let film = render(&device, &still_life, [width as usize, height as usize], passes)?;

    let g = Graph::new(&device);
    let pixel = g.scratch(film.len());
    g.map(Develop { passes, sum: g.import(&film), pixel });
    let pixels = g.read(pixel);
    save(&g.run()?[pixels], width, height)
        .map_err(|error| format!("cannot write {OUTPUT}: {error}"))?;
    println!("wrote {OUTPUT}");
    Ok(())
}

/// The sum of each pixel's samples. The first pass and the last are checked.
fn render(
    device: &Device,
    still_life: &StillLife,
    size: [usize; 2],
    passes: u32,
) -> Result<Buffer<Vec3>> {
    let sums = device.zeros(size[0] * size[1])?;
    let g = Graph::new(device);
    let (scene, film) = (still_life.upload(&g), g.import(&sums).shaped(size));
    let expose = g.dispatch(Expose { scene, pass: 0, film }, size);
    let mut plan = g.compile()?;

    let snapshot = || sums.to_vec().map(|sums| View::new(size, sums));
    let (progress, start) = (ProgressBar::new(passes.into()), Instant::now());
    for pass in 1..=passes {
        let before = (pass == 1 || pass == passes).then(snapshot).transpose()?;
        plan.set(expose, |kernel| kernel.pass = pass)?;
        plan.run()?;
        if let Some(before) = before {
            let verdict = check::compare(still_life.on_host(), pass, &before, &snapshot()?)?;
            progress.suspend(|| println!("{verdict}"));
        }
        progress.inc(1);
    }
    progress.finish_and_clear();
    println!("{:.1?} a pass, checks included", start.elapsed() / passes);
    Ok(sums)
}

fn save(pixels: &[[u8; 3]], width: u32, height: u32) -> Result<()> {
    std::fs::create_dir_all("target")?;
    let mut encoder = png::Encoder::new(std::fs::File::create(OUTPUT)?, width, height);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    Ok(writer.finish()?)
}
