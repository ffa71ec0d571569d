//! An `#[each]` kernel that is bound by memory, against a shader that moves `vec4`s.

use crate::harness::{Bench, Figures, Result, Setup, Shader, device_time, ensure, noise};
use kernelgraph::prelude::*;

#[kernel]
fn saxpy(a: f32, #[each] x: f32, #[each] y: &mut f32) {
    *y += a * x;
}

const BY_HAND: &str = "
@group(0) @binding(0) var<storage, read> x: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> y: array<vec4f>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let i = id.y * 262144u + id.x;
    if i < arrayLength(&y) {
        y[i] += 2.0 * x[i];
    }
}";

pub fn rows(bench: &mut Bench) {
    bench.row("saxpy", measure);
}

fn measure(setup: &Setup) -> Result<Figures> {
    let len = setup.size(1 << 26, 1 << 20);
    let (host_x, host_y) = (noise(len, 1), noise(len, 2));
    let (x, y) = (setup.device.upload(&host_x)?, setup.device.upload(&host_y)?);
    // Doubling is exact, so a fused multiply-add gives the same bits.
    let expected: Vec<f32> = host_x.iter().zip(&host_y).map(|(x, y)| y + 2.0 * x).collect();

    let g = Graph::new(&setup.device);
    g.map(Saxpy { a: 2.0, x: g.import(&x), y: g.import(&y) });
    let mut plan = g.compile()?;
    plan.run()?;
    ensure(y.to_vec()? == expected, "the kernel's result is wrong")?;

    y.write(&host_y)?;
    // SAFETY: it has no loop, tests its index against `y`, and `x` is as long.
    let shader = unsafe { Shader::new(setup, BY_HAND, &[&x, &y], [1024, len >> 20]) }?;
    shader.submit();
    ensure(y.to_vec()? == expected, "the shader's result is wrong")?;

    let (time, baseline) = (device_time(&mut plan)?, shader.time()?);
    Ok(Figures {
        work: format!("y += a·x, 2^{} f32", len.ilog2()),
        time,
        baseline: Some(baseline),
        note: format!("{:.0} GB/s", 12e-9 * len as f64 / time.as_secs_f64()),
    })
}
