//! What only a browser brings: errors that come late, loops without blocking, and a narrow host.

use crate::awaiting::counting;
use crate::kernels::*;
use crate::support::*;
use kernelgraph::prelude::*;
use kernelgraph::{DeviceKind, ErrorKind, Result};
use pollster::block_on;
use std::task::{Context, Waker};

/// While it lives, a JavaScript function has a statement run first, which can change its `args`.
struct Patch(&'static str);

impl Patch {
    fn before(function: &'static str, statement: &str) -> Self {
        let patched =
            format!("function (...args) {{ {statement}; return real.apply(this, args); }}");
        js_sys::eval(&format!("window.real = {function}; {function} = {patched}")).unwrap();
        Self(function)
    }

    /// The browser refuses each shader that has all of `words`.
    fn refusing(words: &[&str]) -> Self {
        let spoil =
            format!("if ({words:?}.every(w => args[0].code.includes(w))) args[0].code = 'spoilt'");
        Self::before("GPUDevice.prototype.createShaderModule", &spoil)
    }
}

impl Drop for Patch {
    fn drop(&mut self) {
        js_sys::eval(&format!("{} = real", self.0)).unwrap();
    }
}

#[test]
fn a_refused_shader_is_blamed_on_its_node() -> Result<()> {
    let _patch = Patch::refusing(&["fn reverse"]);
    let record = |g: &Graph| {
        let y = g.zeros(2);
        g.dispatch(Reverse { x: g.upload(&[1, 2]), y }, 2);
        g.read(y);
    };
    let device = fresh_gpu();
    let error = assert_refused(&device, &["`Reverse`", "spoilt"], |g| {
        g.dispatch(Reverse { x: g.upload(&[1, 2]), y: g.import(&device.zeros(2).unwrap()) }, 2);
    });
    assert_eq!(error.kind(), ErrorKind::Backend);
    assert_eq!(device.upload(&[5_u32])?.to_vec()?, [5]);

    // Without the browser's verdict it compiles, and then no run gives results.
    let g = Graph::new(&fresh_gpu());
    record(&g);
    let mut plan = g.compile()?;
    assert_names(plan.run(), &["spoilt"]);
    assert_names(plan.run(), &["wgpu refused"]);
    Ok(())
}

#[test]
fn maps_whose_fusion_is_refused_run_one_by_one() -> Result<()> {
    let dispatches = |device: &Device| {
        let g = Graph::new(device);
        let (x, y) = (g.zeros(2), g.scratch(2));
        g.map(Increment { x });
        g.map(Add { amount: 5, x, y });
        let (out, mut plan) = (g.read(y), block_on(g.compile_async())?);
        assert_eq!(plan.run()?[out], [6, 6]);
        Result::<_>::Ok(plan.summary().dispatches)
    };
    assert_eq!(dispatches(&fresh_gpu())?, 1);
    let _patch = Patch::refusing(&["fn increment", "fn add"]);
    assert_eq!(dispatches(&fresh_gpu())?, 2);
    Ok(())
}

#[test]
fn a_buffer_that_the_browser_did_not_make_is_never_used_again() -> Result<()> {
    let device = fresh_gpu();
    let round_trip = || {
        let g = Graph::new(&device);
        finish(&g, g.upload(&[1_u32, 2]))
    };
    let patch = Patch::before("GPUDevice.prototype.createBuffer", "args[0].usage = 0");
    assert_names(round_trip(), &["wgpu refused"]);
    drop(patch);
    assert_eq!(round_trip()?, [1, 2]);
    Ok(())
}

#[test]
fn the_failure_of_a_run_that_nobody_awaits_goes_to_the_next_call() -> Result<()> {
    let device = fresh_gpu();
    let (doomed, other) = (device.zeros::<u32>(1)?, device.upload(&[3_u32])?);
    let g = Graph::new(&device);
    g.map(Increment { x: g.import(&doomed) });
    let mut plan = block_on(g.compile_async())?;
    doomed.as_wgpu().unwrap().destroy();
    drop(plan.submit()?);
    assert_names(other.to_vec(), &["destroyed"]);
    assert_eq!(other.to_vec()?, [3]);
    Ok(())
}

#[test]
fn submit_asks_nothing_and_refuses_a_loop_that_is_too_long_for_that() -> Result<()> {
    let shared = gpu().zeros::<u32>(1)?;
    let (mut plan, out) = counting(&shared, 60, 200)?;
    for _ in 0..3 {
        let pending = plan.submit()?;
        // The whole run is in the queue, so this comes after it.
        shared.write(&[1000])?;
        assert_eq!((pending.wait()?[out][0], shared.to_vec()?[0]), (60, 1000));
    }
    let (mut plan, out) = counting(&shared, 60, 1 << 30)?;
    assert_eq!(assert_names(plan.submit(), &["`run_async`"]).kind(), ErrorKind::Unsupported);
    assert_eq!(plan.run()?[out], [60]);

    let g = Graph::new(&gpu());
    let out = g.read(g.upload(&Vec::from_iter(0..200_000_u32)).first(g.upload(&[3_u32])));
    assert_eq!(g.compile()?.submit()?.wait()?[out], [0, 1, 2]);
    Ok(())
}

#[test]
fn a_run_holds_its_imports_while_it_awaits_an_answer() -> Result<()> {
    let (shared, other) = (gpu().zeros::<u32>(1)?, gpu().zeros::<u32>(1)?);
    let ((mut long, out), (mut short, _)) =
        (counting(&shared, 300, 1 << 30)?, counting(&shared, 1, 1)?);
    for is_dropped in [false, true] {
        let mut run = Box::pin(long.run_async());
        assert!(run.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
        assert_names(shared.write(&[9]), &["await it first"]);
        assert_names(short.submit(), &["await it first"]);
        other.write(&[4])?;
        assert_eq!(other.to_vec()?, [4]);
        if is_dropped {
            drop(run);
        } else {
            assert_eq!(block_on(run)?[out], [300]);
        }
        shared.write(&[9])?;
        assert_eq!(shared.to_vec()?, [9]);
    }
    assert_eq!(long.run()?[out], [300]);
    Ok(())
}

#[kernel]
fn greet() {
    println!("hello from {}", global_index());
}

/// The lines that `work` gives to a method of the console.
fn logged(method: &'static str, work: impl FnOnce() -> Result<()>) -> Result<String> {
    js_sys::eval("window.heard = []").unwrap();
    let _patch = Patch::before(method, "heard.push(args[0])");
    work()?;
    Ok(js_sys::eval("heard.join('|')").unwrap().as_string().unwrap())
}

#[test]
fn kernels_print_to_the_console() {
    everywhere(|device| {
        let g = Graph::new(device);
        g.dispatch(Greet {}, 2);
        assert_eq!(logged("console.log", || g.run().map(drop))?, "hello from 0|hello from 1");
        Ok(())
    });
}

#[kernel]
fn widen(#[each] x: u32, #[each] out: &mut [u32; 3]) {
    let shifted = (x as usize).wrapping_mul(1 << 20);
    *out = [(shifted >> 16 >> 16) as u32, shifted.leading_zeros(), usize::BITS];
}

#[test]
fn a_kernels_usize_has_64_bits_though_the_hosts_has_32() {
    everywhere(|device| {
        let g = Graph::new(device);
        let out = g.scratch(1);
        g.map(Widen { x: g.upload(&[0x1234_5678]), out });
        assert_eq!(finish(&g, out)?, [[0x1_2345, 15, 64]]);
        Ok(())
    });
}

/// The runner starts a browser that has no WebGPU for a module of this name.
mod without_webgpu {
    use super::*;

    #[test]
    fn the_cpu_executor_takes_over_and_says_so() -> Result<()> {
        let error = assert_names(block_on(Device::gpu_async()), &["a browser that has WebGPU"]);
        assert_eq!(error.kind(), ErrorKind::NoDevice);
        let warning = logged("console.warn", || {
            let device = block_on(Device::new_async())?;
            assert_eq!(device.kind(), DeviceKind::Cpu);
            let g = Graph::new(&device);
            let sums = g.zeros(2);
            g.dispatch(BlockEnergy { x: g.upload(&[2.0; GROUP + 1]), sums }, 2 * GROUP);
            assert_eq!(finish(&g, sums)?, [4.0 * GROUP as f32, 4.0]);
            Ok(())
        })?;
        assert!(warning.contains("running on the CPU executor"), "{warning}");
        Ok(())
    }
}

#[test]
fn a_read_fails_after_a_refused_run_that_nobody_has_awaited() -> Result<()> {
    let device = fresh_gpu();
    let (g, x) = (Graph::new(&device), device.zeros::<u32>(1)?);
    g.map(Increment { x: g.import(&x) });
    let mut plan = block_on(g.compile_async())?;
    let spoilt =
        Patch::before("GPUComputePassEncoder.prototype.dispatchWorkgroups", "args[0] = 1e9");
    let pending = plan.submit()?;
    drop(spoilt);
    assert_names(x.to_vec(), &["wgpu refused"]);
    assert_names(pending.wait(), &["wgpu refused"]);
    assert_eq!(x.to_vec()?, [0]);
    Ok(())
}
