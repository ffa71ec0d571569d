//! The async forms, natively and in a browser.

use crate::kernels::*;
use crate::support::*;
use kernelgraph::prelude::*;
use kernelgraph::{ErrorKind, Plan, Readback, Result};
use pollster::block_on;
use std::future::poll_fn;
use std::task::Poll;

/// Natively, a future has to be `Send` to be spawned on most executors.
fn sent<F: Future + Send>(future: F) -> F::Output {
    block_on(future)
}

#[kernel]
fn count_down(left: &mut u32) {
    *left -= 1;
}

/// Sets `shared` to zero, and counts it up to `passes` in a loop that may make `most`.
pub fn counting(shared: &Buffer<u32>, passes: u32, most: usize) -> Result<(Plan, Readback<u32>)> {
    let g = Graph::new(shared.device());
    let (x, left) = (g.import(shared), g.upload(&[passes]));
    g.fill(x, 0);
    g.repeat_while(left, most, |g| {
        g.map(Increment { x });
        g.dispatch(CountDown { left }, 1);
    });
    let out = g.read(x);
    Ok((g.compile()?, out))
}

#[test]
fn a_device_opens_and_a_graph_runs() -> Result<()> {
    assert!(!sent(Device::adapters_async()).is_empty());
    for device in [sent(Device::gpu_async())?, sent(Device::new_async())?, Device::cpu()] {
        let g = Graph::new(&device);
        let y = g.upload(&[10.0, 20.0]);
        g.map(Saxpy { a: 2.0, x: g.upload(&[1.0, 2.0]), y });
        let out = g.read(y);
        let (run, plan) = (g.run_async(), g.compile_async());
        // Neither future sees what is recorded after it was made.
        g.copy(y, y.slice(1..));
        assert_eq!(sent(run)?[out], [12.0, 24.0]);
        assert_eq!(sent(sent(plan)?.run_async())?[out], [12.0, 24.0]);
        let error = assert_names(sent(g.compile_async()), &["`copy`", "awaiting.rs"]);
        assert_eq!(error.kind(), ErrorKind::Invalid);
    }
    Ok(())
}

#[test]
fn a_read_follows_what_was_submitted_before_it() {
    // More than two staging buffers hold.
    const LEN: usize = (2 << 20) + 3;
    everywhere(|device| {
        let buffer = device.upload(&Vec::from_iter(0..LEN as u32))?;
        let g = Graph::new(device);
        g.map(Increment { x: g.import(&buffer) });
        g.compile()?.submit()?;
        assert!(sent(buffer.to_vec_async())?.into_iter().eq(1..=LEN as u32));

        let mut part = [0; 2];
        sent(buffer.read_at_async(LEN - 2, &mut part))?;
        assert_eq!(part, [LEN as u32 - 1, LEN as u32]);
        assert_names(sent(buffer.read_at_async(LEN - 1, &mut part)), &["2 elements"]);
        assert_names(sent(buffer.read_into_async(&mut part)), &[&LEN.to_string()]);
        assert!(sent(device.zeros::<u8>(0)?.to_vec_async())?.is_empty());
        Ok(())
    });
}

#[test]
fn runs_that_are_awaited_together_stay_whole() {
    everywhere(|device| {
        let shared = device.zeros::<u32>(1)?;
        let (a, b) = (counting(&shared, 70, 1 << 30)?, counting(&shared, 90, 1 << 30)?);
        let shared = &shared;
        let check = async |(mut plan, out): (Plan, Readback<u32>), passes: u32| {
            assert_eq!(plan.run_async().await.unwrap()[out], [passes]);
            assert!(matches!(shared.to_vec_async().await.unwrap()[..], [70 | 90]));
        };
        let mut runs = vec![Box::pin(check(a, 70)), Box::pin(check(b, 90))];
        block_on(poll_fn(|context| {
            runs.retain_mut(|run| run.as_mut().poll(context).is_pending());
            if runs.is_empty() { Poll::Ready(()) } else { Poll::Pending }
        }));
        Ok(())
    });
}

#[test]
fn a_run_can_be_looked_at_without_waiting() {
    everywhere(|device| {
        let g = Graph::new(device);
        let out = g.read(g.upload(&[7_u32]));
        let (pending, later) = (g.compile()?.submit()?, device.zeros::<u32>(1)?);
        let results = loop {
            match pending.try_wait() {
                Some(results) => break results?,
                // A page hears from its device only while it awaits something.
                None => drop(block_on(later.to_vec_async())?),
            }
        };
        assert_eq!(results[out], [7]);
        assert_names(pending.try_wait().expect("it is over"), &["already taken"]);
        Ok(())
    });
}
