//! Multiplies two square matrices with a kernel whose size and workgroup are chosen at run time.
//!
//! ```text
//! cargo run --release --example matmul [-- SIZE [WIDTH HEIGHT]]
//! ```
//!
//! The kernel is as plain as can be. For speed, call `algo::matmul`.

use kernelgraph::SpanKind;
use kernelgraph::prelude::*;
use std::error::Error;
use std::time::Instant;

#[kernel(workgroup = [width, height])]
fn product(
    #[spec] size: u32,
    #[spec] width: u32,
    #[spec] height: u32,
    a: &[f32],
    b: &[f32],
    c: &mut [f32],
) {
    let (n, [column, row, _]) = (size as usize, global_id());
    c[row * n + column] = (0..n).map(|k| a[row * n + k] * b[k * n + column]).sum();
}

fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::new()?;
    let most_threads = device.capabilities().limits.max_compute_invocations_per_workgroup;
    let side = most_threads.isqrt().min(32);
    let numbers: Result<Vec<u16>, _> = std::env::args().skip(1).map(|arg| arg.parse()).collect();
    let [size, width, height] = match numbers.as_deref() {
        Ok([]) => [64, side, side],
        Ok(&[size]) => [size.into(), side, side],
        Ok(&[size, width, height]) => [size, width, height].map(u32::from),
        _ => return Err("usage: matmul [SIZE [WIDTH HEIGHT]], each a number below 65536".into()),
    };
    println!("{size} x {size} in workgroups of {width} x {height} on {device}");

    // Small whole numbers add up exactly, in any order.
    let n = size as usize;
    let [a, b] =
        [7, 11].map(|period| Vec::from_iter((0..n * n).map(|i| (i % period) as f32 - 3.0)));

    let start = Instant::now();
    let g = Graph::new(&device);
    g.set_profiling(true);
    let c = g.scratch(n * n);
    g.dispatch(Product { size, width, height, a: g.upload(&a), b: g.upload(&b), c }, [n, n]);
    let out = g.read(c);
    let results = g.run()?;
    println!("host      {:.1?}, compiling included", start.elapsed());
    match results.profile().filter(|profile| profile.has_timestamps()) {
        Some(profile) => {
            println!("upload    {:.1?}", profile.total(SpanKind::Upload));
            println!("dispatch  {:.1?}", profile.total(SpanKind::Dispatch));
            println!("readback  {:.1?}", profile.total(SpanKind::Readback));
        }
        None => println!("this device has no timestamps"),
    }

    let entry = |at: usize| (0..n).map(|k| a[at / n * n + k] * b[k * n + at % n]).sum::<f32>();
    if let Some(at) = (0..n * n).find(|&at| results[out][at] != entry(at)) {
        return Err(format!("entry {at} is {}, not {}", results[out][at], entry(at)).into());
    }
    println!("all {} entries match the host", n * n);
    Ok(())
}
