//! Kernels with more buffers than a device can bind.

use crate::on_all;
use crate::support::*;
use kernelgraph::prelude::*;

#[gpu(slots = SourcesSlots)]
struct Sources<'a> {
    bytes: &'a [u8],
    halves: &'a [f16],
    signed: &'a [i32],
    wide: &'a [u64],
    points: &'a [Vec4],
    rows: &'a View<f32, 2>,
    one: &'a [f32; 3],
    absent: Option<&'a [Mat4]>,
    input: &'a [u32],
    imported: &'a [u32],
}

#[kernel]
fn gather(
    from: Sources<'_>,
    a: &mut [f32],
    b: &mut [f32],
    c: &mut [f32],
    d: &mut [f32],
    e: &mut [f32],
) {
    let at = global_index();
    a[at] = f32::from(from.bytes[at]) + from.halves[at].to_f32() + from.signed[at] as f32;
    b[at] = (from.wide[at] >> 32) as f32 + from.points[at].element_sum();
    c[at] = from.rows[[at, 1]] + from.one[at];
    d[at] = from.absent.map_or(-1.0, |all| all[at].w_axis.w);
    e[at] = (from.input[at] + from.imported[at]) as f32;
}

#[test]
fn read_only_buffers_share_a_binding() {
    on_all(|device| {
        let (first, second) = (device.upload(&[10, 20, 30])?, device.upload(&[40, 50, 60])?);
        let g = Graph::new(device);
        let (input, imported, all) = (g.input(3), g.import(&first), g.scratch(15));
        let from = SourcesSlots {
            bytes: g.upload(&[9, 1, 2, 3]).slice(1..),
            halves: g.upload(&[0.5, 1.5, 2.5].map(f16::from_f32)),
            signed: g.upload(&[-10, -20, -30]),
            wide: g.upload(&[1 << 32, 2 << 32, 3 << 32]),
            points: g.upload(&[Vec4::X, Vec4::ONE, Vec4::NEG_W]),
            rows: g.upload(&[0.0, 0.0, 0.0, 4.0, 5.0, 6.0]).shaped([3, 2]),
            one: g.upload(&[[0.25, 0.5, 0.75]]),
            absent: None,
            input,
            imported,
        };
        let [a, b, c, d, e] = [0, 3, 6, 9, 12].map(|start| all.slice(start..start + 3));
        let node = g.dispatch(Gather { from, a, b, c, d, e }, 1);
        let out = g.read(all.cast::<[f32; 3]>());
        let mut plan = g.compile()?;
        plan.set_grid(node, 3)?;
        plan.write(input, &[1, 2, 3])?;
        let fixed = [[-8.5, -16.5, -24.5], [2.0, 6.0, 2.0], [4.25, 5.5, 6.75], [-1.0; 3]];
        assert_eq!(plan.run()?[out], [&fixed[..], &[[11.0, 22.0, 33.0]]].concat());
        plan.write(input, &[4, 5, 6])?;
        plan.rebind(imported, &second)?;
        assert_eq!(plan.run()?[out], [&fixed[..], &[[44.0, 55.0, 66.0]]].concat());
        Ok(())
    });
}

#[gpu(slots = FourSlots)]
struct Four<'a>(&'a mut u32, &'a mut u32, &'a mut u32, &'a mut u32);

#[kernel]
fn scatter(x: &u32, y: &u32, low: Four<'_>, high: Four<'_>) {
    (*low.0, *low.1, *low.2, *low.3) = (*x, *x, *x, *x);
    (*high.0, *high.1, *high.2, *high.3) = (*y, *y, *y, *y);
}

#[test]
fn written_buffers_cannot() {
    assert!(plain_gpu().capabilities().supports::<Gather>());
    assert!(!plain_gpu().capabilities().supports::<Scatter>());
    assert_refused(&plain_gpu(), &["needs 10", "read-only ones share", "allows 8"], |g| {
        let four = || FourSlots(g.zeros(1), g.zeros(1), g.zeros(1), g.zeros(1));
        g.dispatch(Scatter { x: g.zeros(1), y: g.zeros(1), low: four(), high: four() }, 1)
    });
}

#[gpu(slots = OutputsSlots)]
struct Outputs<'a>(Option<&'a mut [Vec4]>, Option<&'a mut [Vec4]>, Option<&'a mut [Vec4]>);

#[gpu]
fn write_all(Outputs(a, b, c): Outputs<'_>, x: Vec4) {
    let write = |out: Option<&mut [Vec4]>| {
        if let Some(out) = out {
            out[1] += x;
        }
    };
    write(a);
    write(b);
    write(c);
}

#[kernel]
fn fan_out(x: Option<&[f32]>, low: Outputs<'_>, middle: Outputs<'_>, high: Outputs<'_>) {
    let x = x.map_or(Vec4::ONE, |x| vec4(x[0], x[1], x[2], x[3]));
    write_all(low, x);
    write_all(middle, 2.0 * x);
    write_all(high, 3.0 * x);
}

#[test]
fn an_absent_buffer_takes_no_binding() {
    on_all(|device| {
        let g = Graph::new(device);
        let (out, none) = (g.zeros(2), OutputsSlots(None, None, None));
        let middle = OutputsSlots(Some(out), None, None);
        g.dispatch(FanOut { x: None, low: none, middle, high: none }, 1);
        assert_eq!(finish(&g, out)?, [Vec4::ZERO, Vec4::splat(2.0)]);
        Ok(())
    });
    assert_refused(&plain_gpu(), &["needs 10", "allows 8"], |g| {
        let all = || OutputsSlots(Some(g.zeros(2)), Some(g.zeros(2)), Some(g.zeros(2)));
        g.dispatch(FanOut { x: None, low: all(), middle: all(), high: all() }, 1)
    });
}
