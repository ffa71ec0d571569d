//! Finds the launch that lands a chain of springs on a target, by the gradient of a whole flight.
//!
//! `cargo run --release --example throw [-- THROWS]`

#[path = "../adam.rs"]
mod adam;
mod flight;

use adam::Adam;
use kernelgraph::prelude::*;
use std::{error::Error, process::ExitCode};

const USAGE: &str =
    "usage: cargo run --release --example throw [-- THROWS], with at least 2 throws";

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let throws = match &arguments[..] {
        [] => Some(150),
        [throws] => throws.to_str().and_then(|it| it.parse().ok()).filter(|&it| it >= 2),
        _ => None,
    };
    let outcome = throws.map_or(Err(USAGE.into()), practise);
    outcome
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn practise(throws: u32) -> Result<(), Box<dyn Error>> {
    let device = Device::new()?;
    println!("device: {}", device.name());
    let launch = device.upload(&[[Vec2::splat(3.0); 2]])?;

    let g = Graph::new(&device);
    let ends = g.import(&launch);
    let loss = flight::fly(&g, ends);
    let adam = Adam::record(&g, loss, ends.cast())?;
    let loss = g.read(loss);
    let mut plan = g.compile()?;

    let mut misses = Vec::new();
    for throw in 0..throws {
        adam.prepare(&mut plan, throw, throws, 0.4)?;
        let miss = plan.run()?[loss][0].sqrt();
        if throw % 10 == 0 || throw + 1 == throws {
            println!("throw {:>4} misses by {miss:7.3} m", throw + 1);
        }
        misses.push(miss);
    }
    let [first, last] = launch.to_vec()?[0];
    println!(
        "launch the first of {} beads at {first:.2} m/s, and the last at {last:.2}",
        flight::BEADS
    );
    match misses[..] {
        [first, .., last] if last < first => {
            println!("the miss fell from {first:.3} m to {last:.3} m");
            Ok(())
        }
        _ => Err("the miss did not fall".into()),
    }
}
