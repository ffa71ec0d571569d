//! Printed plans, DOT, profiles and traces.

use crate::kernels::*;
use crate::support::*;
use kernelgraph::prelude::*;
use kernelgraph::{Result, SpanKind};
use std::time::Duration;

const AWKWARD: &str = "say \"hi\" \\ \n\u{1} <b>";

#[test]
fn a_plan_prints_its_order_fusions_and_buffers() -> Result<()> {
    let g = Graph::new(&gpu());
    let (x, between, y) =
        (g.label(g.upload(&[1; 8]), "x"), g.scratch(8), g.label(g.zeros(16), "y"));
    g.label(g.map(Add { amount: 1, x, y: between }), "first");
    g.map(Add { amount: 2, x: between, y: y.slice(8..) });
    g.fill(g.scratch(1), 0u32);
    let line = line!() - 1;
    g.read(y);
    let expected = format!(
        "plan for {}
steps: 3, barriers: 2, fused maps: 2
    0  clear y; writes y[0..8]
       ---- barrier
    1  first + Add on 8 threads; reads x; writes y[8..16]
       ---- barrier
    2  read y; reads y
dropped, as nothing depends on it: `fill` at {}:{line}
buffers, with a peak of 64 transient bytes:
            32 bytes  upload     x
            64 bytes  transient  y",
        gpu(),
        file!()
    );
    assert_eq!(g.compile()?.to_string(), expected);
    Ok(())
}

#[test]
fn dot_has_the_steps_their_edges_and_labels_as_text() -> Result<()> {
    let g = Graph::new(&Device::cpu());
    let y = g.scratch::<u32>(1);
    g.label(g.fill(y, 1), AWKWARD);
    g.read(y);
    let expected = r#"digraph plan {
    node [shape=box];
    n0 [label="say \"hi\" \\ \\n\\u{1} <b>\nwrites s0", style=rounded];
    n1 [label="read s0\nreads s0", style=rounded];
    n0 -> n1;
}
"#;
    assert_eq!(g.compile()?.to_dot(), expected);
    Ok(())
}

#[test]
fn a_profile_times_each_node_and_transfer() {
    let markers_only = Device::options()
        .features(kernelgraph::wgpu::Features::TIMESTAMP_QUERY)
        .open_gpu()
        .unwrap();
    on(&[Device::cpu(), gpu(), markers_only], |device| {
        const LEN: usize = 3 << 19;
        let g = Graph::new(device);
        g.set_profiling(true);
        let (x, term, y) =
            (g.label(g.upload(&vec![1; LEN]), "x"), g.label(g.input(LEN), "term"), g.scratch(LEN));
        let reverse = g.label(g.dispatch(Reverse { x, y }, LEN), AWKWARD);
        g.map(Accumulate { term, total: y });
        let unread = g.fill(g.scratch(1), 0u32);
        let (out, mut plan) = (g.label(g.read(y), "result"), g.compile()?);
        plan.write(term, &vec![2; LEN])?;
        let results = plan.run()?;
        assert!(results[out] == vec![3; LEN]);

        let profile = results.profile().unwrap();
        let names: Vec<_> = profile.spans().iter().map(|span| span.name.as_str()).collect();
        // A browser stages uploads itself, where they cannot be timed.
        let uploads =
            if cfg!(target_family = "wasm") && device.as_wgpu().is_some() { 0 } else { 2 };
        let all = ["upload x", "upload term", AWKWARD, "Accumulate", "result"];
        assert_eq!(names, all[2 - uploads..]);
        assert!(profile.spans().is_sorted_by_key(|span| span.start), "{profile:?}");
        assert_eq!(profile.total(SpanKind::Upload) > Duration::ZERO, uploads > 0, "{profile}");
        for kind in [SpanKind::Dispatch, SpanKind::Readback] {
            assert!(profile.total(kind) > Duration::ZERO, "{profile}");
        }
        assert_eq!(
            (profile.time_of(reverse), profile.time_of(unread)),
            (Some(profile.spans()[uploads].duration), None)
        );
        assert_eq!(profile.to_string().lines().count(), 5 + uploads, "{profile}");
        let trace: serde_json::Value = serde_json::from_str(&profile.chrome_trace()).unwrap();
        let event = &trace["traceEvents"][1 + uploads];
        assert!(
            event["name"] == AWKWARD && event["ph"] == "X" && event["dur"].as_f64().unwrap() > 0.0,
            "{trace}"
        );

        assert_eq!(plan.run()?.profile().unwrap().total(SpanKind::Upload), Duration::ZERO);
        plan.set_profiling(false);
        assert!(plan.run()?.profile().is_none());
        Ok(())
    });
}

#[test]
fn a_profile_can_have_more_steps_than_a_query_set() -> Result<()> {
    let g = Graph::new(&gpu());
    g.set_profiling(true);
    let x = g.zeros(1);
    (0..2100).for_each(|_| _ = g.dispatch(Increment { x }, 1));
    let (out, results) = (g.read(x), g.run()?);
    assert_eq!((results[out][0], results.profile().unwrap().spans().len()), (2100, 2102));
    Ok(())
}

#[test]
fn a_profile_says_when_there_are_no_timestamps() -> Result<()> {
    let g = Graph::new(&plain_gpu());
    g.set_profiling(true);
    let (out, results) = (g.read(g.upload(&[1u8])), g.run()?);
    let profile = results.profile().unwrap();
    assert!(results[out] == [1] && !profile.has_timestamps() && profile.spans().is_empty());
    assert!(
        profile.to_string().contains("no timestamps")
            && profile.chrome_trace().contains("no timestamps")
    );
    Ok(())
}

#[test]
fn a_capture_scope_runs_its_work_even_when_nested() {
    everywhere(|device| {
        let g = Graph::new(device);
        let x = g.zeros(2);
        g.label(g.map(Increment { x }), AWKWARD);
        assert_eq!(device.capture(|| device.capture(|| finish(&g, x)))?, [1, 1]);
        Ok(())
    });
}
