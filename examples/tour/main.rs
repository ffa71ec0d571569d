//! One graph that blurs a picture and equalises its brightness.
//!
//! `cargo run --release --example tour [-- IMAGE]` takes a PNG or a JPEG, or renders a fractal.

mod host;
mod kernels;
mod picture;
#[cfg(test)]
mod tests;

use kernelgraph::{Results, prelude::*};
use kernels::{Blur, Equalise, Fractal, Histogram, LEVELS, Pixel, PrefixSum, RADIUS};
use picture::Picture;
use std::{error::Error, path::Path, process::ExitCode};

const FRACTAL_SIZE: [usize; 2] = [1280, 720];

/// A kernel sees at most this many pixels at once: half of what every device can bind.
const BAND_PIXELS: usize = 1 << 24;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let outcome = match &arguments[..] {
        [] => tour(None),
        [path] if path != "-h" && path != "--help" => tour(Some(Path::new(path))),
        _ => Err("usage: cargo run --release --example tour [-- IMAGE]".into()),
    };
    outcome
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn tour(path: Option<&Path>) -> Result<(), Box<dyn Error>> {
    let given = path.map(Picture::open).transpose()?;
    let device = Device::new()?;
    println!("device: {}", device.name());

    let (result, run) = process(&device, given.as_ref(), BAND_PIXELS)?;
    if let Some(profile) = run.profile() {
        println!("{profile}");
    }
    check(given.as_ref(), &result)?;
    println!("all {} x {} pixels match a plain loop on the host", result.size[0], result.size[1]);

    let output = Path::new("target/tour.png");
    result.save(output)?;
    println!("wrote {}", output.display());
    Ok(())
}

fn process(
    device: &Device,
    given: Option<&Picture>,
    band_pixels: usize,
) -> kernelgraph::Result<(Picture, Results)> {
    let g = Graph::new(device);
    g.set_profiling(true);
    let size = given.map_or(FRACTAL_SIZE, |picture| picture.size);
    let source = given.map_or_else(|| fractal(&g, size), |picture| g.upload(&picture.pixels));
    let (pixels, counts, curve) = (g.scratch(source.len()), g.zeros(LEVELS), g.scratch(LEVELS));
    g.label(pixels, "pixels");
    g.label(counts, "counts");

    // Any but a huge picture is one band.
    let [width, height] = size;
    let band_rows = (band_pixels / width).max(1);
    for top in (0..height).step_by(band_rows) {
        let bottom = height.min(top + band_rows);
        let (above, below) = (top.saturating_sub(RADIUS), height.min(bottom + RADIUS));
        let source = source.slice(above * width..below * width).shaped([width, below - above]);
        let band = pixels.slice(top * width..bottom * width);
        g.dispatch(Blur { first_row: top - above, source, blurred: band }, [width, bottom - top]);
        g.dispatch(Histogram { pixels: band, counts }, Grid::covering(band.len()));
    }
    g.dispatch(PrefixSum { counts, curve }, LEVELS);
    g.map(Equalise { curve, pixel: pixels });
    let pixels = g.read(pixels);

    let mut results = g.run()?;
    Ok((Picture { size, pixels: results.take(pixels) }, results))
}

fn fractal(g: &Graph, size: [usize; 2]) -> Slot<Pixel> {
    let pixel = g.scratch(size[0] * size[1]);
    g.map(Fractal { size, pixel });
    pixel
}

fn check(given: Option<&Picture>, result: &Picture) -> Result<(), String> {
    let expected = match given {
        Some(picture) => host::blur_and_equalise(&picture.pixels, picture.size),
        None => host::blur_and_equalise(&host::fractal(FRACTAL_SIZE), FRACTAL_SIZE),
    };
    match expected.iter().zip(&result.pixels).enumerate().find(|(_, (host, device))| host != device)
    {
        Some((i, (host, device))) => {
            Err(format!("pixel {i} is {device:?}, but the host makes it {host:?}"))
        }
        None => Ok(()),
    }
}
