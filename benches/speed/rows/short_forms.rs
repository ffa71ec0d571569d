//! Views and workgroup operations, each against a kernel that does the same by hand.

use crate::harness::{Bench, Figures, Result, Setup, device_time, ensure, noise};
use kernelgraph::ops::{group_max, group_sum};
use kernelgraph::prelude::*;

#[kernel(workgroup = [32, 8])]
fn stencil(image: &View<f32, 2>, out: &mut View<f32, 2>) {
    let [x, y, _] = global_id();
    let near = |dx, dy| image.clamped([x as i32 + dx, y as i32 + dy]);
    out[[x, y]] = near(-1, 0) + near(1, 0) + near(0, -1) + near(0, 1) - 4.0 * image[[x, y]];
}

#[kernel(workgroup = [32, 8])]
fn stencil_by_hand(width: usize, height: usize, image: &[f32], out: &mut [f32]) {
    let [x, y, _] = global_id();
    let (left, right) = (x.saturating_sub(1), (x + 1).min(width - 1));
    let (up, down) = (y.saturating_sub(1), (y + 1).min(height - 1));
    let at = |x, y| image[y * width + x];
    out[y * width + x] = at(left, y) + at(right, y) + at(x, up) + at(x, down) - 4.0 * at(x, y);
}

/// Swaps the outer two axes.
#[kernel(workgroup = [32, 4, 2])]
fn gather(volume: &View<f32, 3>, out: &mut View<f32, 3>) {
    let [x, y, z] = global_id();
    out[[x, y, z]] = volume[[x, z, y]];
}

#[kernel(workgroup = [32, 4, 2])]
fn gather_by_hand(width: usize, height: usize, depth: usize, volume: &[f32], out: &mut [f32]) {
    let [x, y, z] = global_id();
    out[(z * height + y) * width + x] = volume[(y * depth + z) * width + x];
}

/// The length of a row, which one workgroup takes.
#[gpu]
const ROW: usize = 256;

#[kernel(workgroup = ROW)]
fn softmax(x: &[f32], out: &mut [f32]) {
    let own = x[global_index()];
    let weight = (own - group_max(own)).exp();
    out[global_index()] = weight / group_sum(weight);
}

#[gpu]
fn tree(cells: &mut [f32; ROW], own: f32, combine: impl Fn(f32, f32) -> f32) -> f32 {
    let me = local_index();
    cells[me] = own;
    for level in 1..=ROW.ilog2() {
        barrier();
        if me < ROW >> level {
            cells[me] = combine(cells[me], cells[me + (ROW >> level)]);
        }
    }
    barrier();
    cells[0]
}

#[kernel(workgroup = ROW)]
fn softmax_by_hand(x: &[f32], out: &mut [f32], #[shared] cells: &mut [[f32; ROW]; 2]) {
    let own = x[global_index()];
    let weight = (own - tree(&mut cells[0], own, f32::max)).exp();
    out[global_index()] = weight / tree(&mut cells[1], weight, |a, b| a + b);
}

pub fn rows(bench: &mut Bench) {
    bench.row("view-stencil", measure_stencil);
    bench.row("view-gather", measure_gather);
    bench.row("group-softmax", measure_softmax);
}

fn measure_stencil(setup: &Setup) -> Result<Figures> {
    let side = setup.size(8192, 256);
    let (shape, input) = ([side; 2], noise(side * side, 1));
    let at = |x: usize, y: usize| input[y.min(side - 1) * side + x.min(side - 1)];
    let expected = Vec::from_iter((0..input.len()).map(|i| {
        let (x, y) = (i % side, i / side);
        let across = at(x.saturating_sub(1), y) + at(x + 1, y);
        across + at(x, y.saturating_sub(1)) + at(x, y + 1) - 4.0 * at(x, y)
    }));
    let short: Record = &|g, image, out| {
        g.dispatch(Stencil { image: image.shaped(shape), out: out.shaped(shape) }, shape);
    };
    let by_hand: Record = &|g, image, out| {
        g.dispatch(StencilByHand { width: side, height: side, image, out }, shape);
    };
    compare(setup, format!("5-point stencil, {side}² f32"), &input, &expected, [short, by_hand])
}

fn measure_gather(setup: &Setup) -> Result<Figures> {
    let (width, height, depth) = (setup.size(512, 64), setup.size(512, 32), setup.size(256, 16));
    let (shape, input) = ([width, height, depth], noise(width * height * depth, 2));
    let expected = Vec::from_iter((0..input.len()).map(|i| {
        let (x, y, z) = (i % width, i / width % height, i / width / height);
        input[(y * depth + z) * width + x]
    }));
    let short: Record = &|g, volume, out| {
        let volume = volume.shaped([width, depth, height]);
        g.dispatch(Gather { volume, out: out.shaped(shape) }, shape);
    };
    let by_hand: Record = &|g, volume, out| {
        g.dispatch(GatherByHand { width, height, depth, volume, out }, shape);
    };
    let work = format!("two axes swapped, {width}×{height}×{depth} f32");
    compare(setup, work, &input, &expected, [short, by_hand])
}

fn measure_softmax(setup: &Setup) -> Result<Figures> {
    let len = setup.size(1 << 26, 1 << 14);
    let input = noise(len, 3);
    let expected = Vec::from_iter(input.chunks(ROW).flat_map(|row| {
        let total: f32 = row.iter().map(|x| x.exp()).sum();
        row.iter().map(move |x| x.exp() / total)
    }));
    let short: Record = &|g, x, out| _ = g.dispatch(Softmax { x, out }, len);
    let by_hand: Record = &|g, x, out| _ = g.dispatch(SoftmaxByHand { x, out }, len);
    let work = format!("softmax of 2^{} rows of {ROW} f32", (len / ROW).ilog2());
    compare(setup, work, &input, &expected, [short, by_hand])
}

/// Records a kernel that reads the first slot and writes the second.
type Record<'a> = &'a dyn Fn(&Graph, Slot<f32>, Slot<f32>);

fn compare(
    setup: &Setup,
    work: String,
    input: &[f32],
    expected: &[f32],
    [short, by_hand]: [Record; 2],
) -> Result<Figures> {
    let input = setup.device.upload(input)?;
    let time = |record: Record, which: &str| {
        let (g, out) = (Graph::new(&setup.device), setup.device.zeros(expected.len())?);
        record(&g, g.import(&input), g.import(&out));
        let mut plan = g.compile()?;
        plan.run()?;
        let is_close = out.to_vec()?.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1e-6);
        ensure(is_close, format!("the result of the {which} is wrong"))?;
        device_time(&mut plan)
    };
    let (time, baseline) = (time(short, "short form")?, time(by_hand, "kernel by hand")?);
    let rate = 8e-9 * expected.len() as f64 / time.as_secs_f64();
    let note = format!("{rate:.0} GB/s; the baseline is a `#[kernel]`");
    Ok(Figures { work, time, baseline: Some(baseline), note })
}
