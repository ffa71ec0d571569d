//! Fits a few thousand soft blobs to a picture with Adam, and writes the result beside the original.
//!
//! `cargo run --release --example fit_image [-- IMAGE [STEPS]]` takes a PNG or a JPEG, or draws a
//! landscape.

#[path = "../adam.rs"]
mod adam;
mod kernels;
#[path = "../tour/picture.rs"]
mod picture;

use adam::Adam;
use kernelgraph::{algo, prelude::*};
use kernels::{Blob, Compare, Paint, Pixel, ShapeBlob};
use picture::Picture;
use std::{error::Error, path::Path, process::ExitCode};

const BLOBS: f32 = 3000.0;
/// A larger picture is shrunk, since the blobs could not show its detail.
const LONGEST_SIDE: usize = 512;
const STEPS: u32 = 200;
const USAGE: &str =
    "usage: cargo run --release --example fit_image [-- IMAGE [STEPS]], with at least 2 steps";

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let request = match &arguments[..] {
        [] => Some((None, STEPS)),
        [path] if path != "-h" && path != "--help" => Some((Some(Path::new(path)), STEPS)),
        [path, steps] => {
            let steps = steps.to_str().and_then(|it| it.parse().ok()).filter(|&it| it >= 2);
            steps.map(|steps| (Some(Path::new(path)), steps))
        }
        _ => None,
    };
    let outcome = request.map_or(Err(USAGE.into()), |(path, steps)| run(path, steps));
    outcome
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run(path: Option<&Path>, steps: u32) -> Result<(), Box<dyn Error>> {
    let original = path.map(Picture::open).transpose()?.map_or_else(landscape, shrunk);
    let device = Device::new()?;
    println!("device: {}", device.name());
    let fitted = fit(&device, &original, steps)?;

    let [width, height] = original.size;
    let opaque = |&[red, green, blue, _]: &Pixel| [red, green, blue, 255];
    let rows = original.pixels.chunks(width).zip(fitted.chunks(width));
    let pixels = rows.flat_map(|(left, right)| left.iter().chain(right)).map(opaque).collect();
    let output = Path::new("target/fit_image.png");
    Picture { size: [2 * width, height], pixels }.save(output)?;
    println!("wrote {}", output.display());
    Ok(())
}

fn fit(device: &Device, picture: &Picture, steps: u32) -> Result<Vec<Pixel>, Box<dyn Error>> {
    let ([width, height], len) = (picture.size, picture.pixels.len());
    let cell = (len as f32 / BLOBS).sqrt().max(2.0);
    let cells = picture.size.map(|side| (side as f32 / cell).ceil() as usize);
    let blobs: Buffer<Blob> = device.zeros(cells[0] * cells[1])?;
    println!("fitting {} blobs to {width} x {height} pixels", blobs.len());

    let record_painting = |g: &Graph| {
        let (shape, colour) = (g.scratch(blobs.len()), g.scratch(len));
        g.map(ShapeBlob { blob: g.import(&blobs), shape });
        g.map(Paint { shapes: shape.shaped(cells), width, cell, colour });
        colour
    };
    let g = Graph::new(device);
    let (colour, wanted, error) = (record_painting(&g), g.upload(&picture.pixels), g.scratch(len));
    g.map(Compare { share: 1.0 / (3 * len) as f32, colour, wanted, error });
    let loss = algo::reduce(&g, error, algo::Sum);
    let adam = Adam::record(&g, loss, g.import(&blobs).cast())?;
    let loss = g.read(loss);
    let mut plan = g.compile()?;

    let mut losses = Vec::new();
    for step in 0..steps {
        adam.prepare(&mut plan, step, steps, 0.05)?;
        let loss = plan.run()?[loss][0];
        if step % 25 == 0 || step + 1 == steps {
            println!(
                "step {:>4}: mean square error {loss:.6}, {:.1} dB",
                step + 1,
                -10.0 * loss.log10()
            );
        }
        losses.push(loss);
    }
    match losses[..] {
        [first, .., last] if last < first => println!("the loss fell from {first:.6} to {last:.6}"),
        _ => return Err("the loss did not fall".into()),
    }

    let g = Graph::new(device);
    let colours = g.read(record_painting(&g));
    Ok(g.run()?[colours].iter().copied().map(pixel).collect())
}

fn pixel(colour: Vec3) -> Pixel {
    (colour * 255.0).extend(255.0).round().to_array().map(|channel| channel as u8)
}

fn shrunk(picture: Picture) -> Picture {
    let longest = picture.size[0].max(picture.size[1]);
    if longest <= LONGEST_SIDE {
        return picture;
    }
    let [width, height] = picture.size.map(|side| side as u32);
    let whole = image::RgbaImage::from_raw(width, height, picture.pixels.into_flattened());
    let size = picture.size.map(|side| (side * LONGEST_SIDE / longest).max(1));
    let whole = whole.expect("a picture has all of its pixels");
    let small = image::imageops::thumbnail(&whole, size[0] as u32, size[1] as u32);
    Picture { size, pixels: small.as_chunks().0.to_vec() }
}

/// A sun behind ridges.
fn landscape() -> Picture {
    let size @ [width, height] = [384, 256];
    let colour = |at: Vec2| {
        let is_below = |&ridge: &u8| {
            let near = f32::from(ridge);
            let waves = (at.x * (9.0 - near) + 2.0 * near).sin() + 0.3 * (at.x * 31.0 + near).sin();
            at.y > 0.5 + 0.12 * near + 0.045 * waves
        };
        match (0..4).rfind(is_below) {
            Some(ridge) => {
                vec3(0.62, 0.36, 0.5).lerp(vec3(0.06, 0.09, 0.2), f32::from(ridge) / 3.0)
            }
            None if at.distance(vec2(0.95, 0.36)) < 0.14 => vec3(1.0, 0.95, 0.75),
            None => vec3(0.25, 0.35, 0.65).lerp(vec3(1.0, 0.65, 0.35), 1.9 * at.y),
        }
    };
    let at = |index: usize| vec2((index % width) as f32, (index / width) as f32) / height as f32;
    Picture { size, pixels: (0..width * height).map(|index| pixel(colour(at(index)))).collect() }
}
