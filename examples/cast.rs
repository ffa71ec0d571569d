//! Casts `i8` through `i64` to `u8`, inside a capture scope and with pipelines cached on disk.
//!
//! `cargo run --example cast [-- CACHE_FOLDER]`

use kernelgraph::prelude::*;
use std::path::PathBuf;

#[kernel]
fn cast(#[each] x: i8, #[each] y: &mut u8) {
    *y = i64::from(x) as u8;
}

fn main() -> kernelgraph::Result<()> {
    let default = || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../target/pipelines");
    let folder = std::env::args_os().nth(1).map_or_else(default, PathBuf::from);
    let device = Device::options().pipeline_cache(folder).open()?;
    println!("device: {}", device.name());
    match device.pipeline_cache() {
        None => println!("this device has no pipeline cache"),
        Some(file) if file.loaded_bytes == 0 => println!("pipeline cache: empty"),
        Some(file) => println!("pipeline cache: reused {} bytes", file.loaded_bytes),
    }

    let x = [-1, -2, -3, -4];
    let g = Graph::new(&device);
    let y = g.scratch(x.len());
    g.map(Cast { x: g.upload(&x), y });
    let y = g.read(y);
    // Started from RenderDoc or Xcode, this leaves a capture of the run.
    let y = device.capture(|| g.run())?.take(y);

    println!("{x:?} gives {y:?}");
    assert_eq!(y, [255, 254, 253, 252]);
    Ok(())
}
