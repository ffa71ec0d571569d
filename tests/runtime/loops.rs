//! Loops on the device: their passes, what a body makes, their reports, and their mistakes.

use crate::kernels::*;
use crate::support::*;
use kernelgraph::SpanKind;
use kernelgraph::prelude::*;

#[kernel]
fn count_down(left: &mut u32) {
    *left -= 1;
}

#[cfg(debug_assertions)]
#[kernel]
fn tell(stage: u32, pass: &u32) {
    println!("{} {stage} {}", *pass, global_index());
}

#[cfg(debug_assertions)]
#[kernel]
fn insist(below: u32, pass: &u32) {
    assert!(*pass < below, "pass {}", *pass);
}

fn with_sanitizer(test: impl Fn(&Device) -> kernelgraph::Result<()>) {
    on(&[Device::cpu(), Device::sanitizer(), gpu(), plain_gpu()], test);
}

#[test]
fn a_plan_does_not_grow_with_the_bound() {
    everywhere(|device| {
        let compile = |passes: u64| {
            let g = Graph::new(device);
            let x = g.upload(&[0]);
            g.repeat(passes, |g| g.repeat(2, |g| g.map(Increment { x })));
            Ok::<_, kernelgraph::Error>((g.read(x), g.compile()?))
        };
        for passes in [0, 1, 700] {
            let (out, mut plan) = compile(passes)?;
            assert_eq!(plan.run()?[out], [2 * passes as u32]);
        }
        let (huge, text) = (compile(u64::MAX)?.1, compile(3)?.1.to_string());
        assert_eq!(huge.summary(), compile(3)?.1.summary());
        assert!(text.contains("repeat, 3 passes") && text.contains("end of repeat"), "{text}");
        Ok(())
    });
}

#[test]
fn a_loop_ends_at_its_flag_or_its_bound_in_run_after_run() {
    with_sanitizer(|device| {
        for has_tail in [false, true] {
            let g = Graph::new(device);
            let (left, passes) = (g.input(1), g.zeros(1));
            g.repeat_while(left, 300, |g| {
                g.map(Increment { x: passes });
                g.dispatch(CountDown { left }, 1);
            });
            if has_tail {
                g.map(Add { amount: 1000, x: passes, y: passes });
            }
            let (out, mut plan) = (g.read(passes), g.compile()?);
            for wanted in [60, 60, 60, 61, 0, 1, 299, 300, 301, 5, 5, 5] {
                plan.write(left, &[wanted])?;
                assert_eq!(plan.run()?[out], [wanted.min(300) + 1000 * u32::from(has_tail)]);
            }
        }
        Ok(())
    });
}

#[test]
fn a_huge_bound_costs_nothing_and_loops_nest() {
    with_sanitizer(|device| {
        let g = Graph::new(device);
        let (outer, inner, total) = (g.upload(&[30]), g.scratch(1), g.zeros(1));
        g.repeat_while(outer, u64::MAX, |g| {
            g.copy(outer, inner);
            g.repeat_while(inner, u32::MAX, |g| {
                g.repeat(2, |g| g.map(Increment { x: total }));
                g.dispatch(CountDown { left: inner }, 1);
            });
            g.dispatch(CountDown { left: outer }, 1);
        });
        let (out, mut plan) = (g.read(total), g.compile()?);
        (0..3).try_for_each(|_| plan.run().map(|results| assert_eq!(results[out], [30 * 31])))
    });
}

#[test]
fn a_pass_that_does_not_run_copies_fills_and_clears_nothing() {
    with_sanitizer(|device| {
        let g = Graph::new(device);
        let (left, x, y) = (g.upload(&[2]), g.upload(&[1, 2, 3]), g.upload(&[0; 3]));
        let made = g.repeat_while(left, 9, |g| {
            let made = g.zeros(3);
            g.map(Accumulate { term: x, total: made });
            g.copy(x, y);
            g.fill(x.slice(..1), 50);
            g.map(Increment { x });
            g.dispatch(CountDown { left }, 1);
            made
        });
        let reads = [x, y, made].map(|slot| g.read(slot));
        let results = g.run()?;
        assert_eq!(reads.map(|read| &results[read]), [[51, 4, 5], [51, 3, 4], [51, 3, 4]]);
        Ok(())
    });
}

#[test]
fn what_a_body_makes_is_new_in_each_pass() {
    everywhere(|device| {
        let g = Graph::new(device);
        let total = g.zeros(1);
        g.repeat(5, |g| {
            for made in [g.zeros(1), g.upload(&[10])] {
                g.map(Increment { x: made });
                g.map(Accumulate { term: made, total });
            }
        });
        assert_eq!(finish(&g, total)?, [5 * 12]);
        let never = g.repeat_while(g.zeros(1), 3, |g| {
            let made = g.scratch(1);
            g.fill(made, 7);
            made
        });
        assert_eq!(finish(&g, never)?, [0]);
        Ok(())
    });
}

#[test]
fn zeros_that_only_a_dropped_node_of_a_body_uses_are_cleared() {
    everywhere(|device| {
        let g = Graph::new(device);
        let (earlier, passes) = (g.scratch(8), g.zeros(1));
        g.fill(earlier, 99_u32);
        g.copy(earlier.slice(..1), passes);
        let made = g.repeat(2, |g| {
            let made = g.zeros::<u32>(8);
            g.fill(made.slice(..4), 1);
            g.map(Increment { x: passes });
            made
        });
        g.read(passes);
        assert_eq!(finish(&g, made.slice(4..))?, [0; 4]);
        Ok(())
    });
}

#[test]
fn a_count_that_a_body_changes_is_followed() {
    with_sanitizer(|device| {
        let g = Graph::new(device);
        let (left, x) = (g.upload(&[4]), g.zeros(5));
        g.repeat_while(left, 100, |g| {
            g.map(Increment { x: x.first(left) });
            g.dispatch(CountDown { left }, 1);
        });
        assert_eq!(finish(&g, x)?, [4, 3, 2, 1, 0]);
        Ok(())
    });
}

#[test]
fn values_and_imports_in_a_body_can_change() {
    everywhere(|device| {
        let (g, [a, b]) = (Graph::new(device), [device.upload(&[1])?, device.upload(&[100])?]);
        let (x, y) = (g.import(&a), g.import(&b));
        let node = g.repeat_while(g.upload(&[1]), 3, |g| g.map(Add { amount: 1, x, y: x }));
        let mut plan = g.compile()?;
        plan.run()?;
        plan.set(node, |k| k.amount = 10)?;
        plan.swap(x, y)?;
        plan.run()?;
        assert_eq!([a.to_vec()?, b.to_vec()?], [[4], [130]]);
        Ok(())
    });
}

#[test]
fn each_node_of_a_body_can_change_its_values_and_its_grid() {
    everywhere(|device| {
        let g = Graph::new(device);
        let (left, x) = (g.upload(&[3]), g.zeros(12));
        let nodes = g.repeat_while(left, 9, |g| {
            let nodes = [x.slice(..4), x.slice(4..8), x.slice(8..).first(left)]
                .map(|x| g.dispatch(Add { amount: 1, x, y: x }, 1));
            g.dispatch(CountDown { left }, 1);
            nodes
        });
        (0..8).for_each(|_| _ = g.read(left));
        let (out, mut plan) = (g.read(x), g.compile()?);
        for (amount, threads) in [(1, 1), (5, 4), (7, 0), (7, 2), (9, 3)] {
            nodes.iter().try_for_each(|&node| plan.set(node, |k| k.amount = amount))?;
            plan.set_grid(nodes[1], threads)?;
            plan.set_grid(nodes[2], threads % 2)?;
            let runs = |i: usize| i % 4 < [1, threads, threads % 2][i / 4];
            let expected: Vec<_> = (0..12).map(|i| 3 * amount * u32::from(runs(i))).collect();
            assert_eq!(plan.run()?[out], expected[..]);
        }
        Ok(())
    });
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn runs_from_two_threads_stay_whole() {
    everywhere(|device| {
        let shared = device.zeros::<u32>(1)?;
        let work = || {
            let g = Graph::new(device);
            let (x, left) = (g.import(&shared), g.upload(&[50]));
            g.fill(x, 0);
            g.repeat_while(left, 1000, |g| {
                g.map(Increment { x });
                g.dispatch(CountDown { left }, 1);
            });
            g.map(Increment { x });
            let (out, mut plan) = (g.read(x), g.compile().unwrap());
            (0..5).for_each(|_| assert_eq!(plan.run().unwrap()[out], [51]));
        };
        std::thread::scope(|scope| drop([scope.spawn(work), scope.spawn(work)]));
        Ok(())
    });
}

#[test]
#[cfg(debug_assertions)]
fn lines_come_pass_by_pass_and_the_first_fault_is_reported() {
    everywhere(|device| {
        let g = Graph::new(device);
        let pass = g.zeros(1);
        g.repeat(2, |g| {
            g.dispatch(Tell { stage: 0, pass }, 2);
            g.dispatch(Tell { stage: 1, pass }, 1);
            g.map(Increment { x: pass });
        });
        let expected = ["0 0 0", "0 0 1", "0 1 0", "1 0 0", "1 0 1", "1 1 0"];
        assert_eq!(Vec::from_iter(g.run()?.printed().lines()), expected);

        let g = Graph::new(device);
        let pass = g.zeros(1);
        g.repeat_while(g.upload(&[1]), u64::MAX, |g| {
            g.dispatch(Insist { below: 4, pass }, 1);
            g.dispatch(Insist { below: 2, pass }, 1);
            g.map(Increment { x: pass });
        });
        let error = assert_names(g.run(), &["pass 2"]);
        assert_eq!(error.fault().map(|fault| fault.kind()), Some(kernelgraph::FaultKind::Panic));
        Ok(())
    });
}

#[test]
#[cfg(debug_assertions)]
fn the_first_pass_that_fails_is_reported_whether_by_a_count_or_a_fault() {
    everywhere(|device| {
        // Each later node fails in an earlier pass, unless it has room for all of them.
        for (below, room, expected) in [(6, 3, "is 4"), (6, 20, "pass 6"), (20, 3, "is 4")] {
            let g = Graph::new(device);
            let (pass, x) = (g.zeros(1), g.zeros(20));
            g.repeat(12, |g| {
                g.fill(x.slice(..8).first(pass), 1);
                g.dispatch(Insist { below, pass }, 1);
                g.fill(x.slice(..room).first(pass), 2);
                g.map(Increment { x: pass });
            });
            assert_names(finish(&g, x), &[expected]);
        }
        Ok(())
    });
}

#[test]
#[cfg(debug_assertions)]
fn a_fault_before_a_loop_ends_it_even_if_its_body_cannot_fail() {
    everywhere(|device| {
        let (g, passes) = (Graph::new(device), device.zeros(1)?);
        let (goes_on, x) = (g.upload(&[1]), g.import(&passes));
        g.dispatch(Insist { below: 0, pass: goes_on }, 1);
        g.repeat_while(goes_on, 500, |g| g.map(Add { amount: 1, x, y: x }));
        assert_names(g.run(), &["pass 1"]);
        assert_eq!(passes.to_vec()?, [0]);
        Ok(())
    });
}

#[test]
fn a_profile_has_one_span_for_all_passes_of_a_step() {
    on(&[Device::cpu(), gpu()], |device| {
        let g = Graph::new(device);
        g.set_profiling(true);
        let x = g.import(&device.zeros(1000)?);
        let node = g.repeat(40, |g| g.label(g.map(Increment { x }), "counting"));
        let results = g.run()?;
        let profile = results.profile().unwrap();
        let spans: Vec<_> = profile.spans().iter().filter(|it| it.name == "counting").collect();
        assert!(matches!(spans[..], [span] if span.kind == SpanKind::Dispatch), "{profile}");
        assert_eq!(profile.time_of(node), Some(spans[0].duration));
        Ok(())
    });
}

#[test]
fn the_steps_of_a_body_do_not_overlap_in_a_trace() {
    on(&[Device::cpu(), gpu()], |device| {
        let g = Graph::new(device);
        g.set_profiling(true);
        let x = g.import(&device.zeros(1000)?);
        g.repeat(40, |g| (g.map(Increment { x }), g.fill(x.slice(..1), 5)));
        let trace = g.run()?.profile().unwrap().chrome_trace();
        let trace: serde_json::Value = serde_json::from_str(&trace).unwrap();
        let nanos = |event: usize, key| 1e3 * trace["traceEvents"][event][key].as_f64().unwrap();
        assert!(nanos(1, "ts") + nanos(1, "dur") < nanos(2, "ts") + 0.5, "{trace}");
        Ok(())
    });
}

#[test]
fn mistakes_with_loops_name_their_line() {
    let device = &Device::cpu();
    assert_refused(device, &["`read`", "after the loop"], |g| {
        g.repeat(2, |g| g.read(g.zeros::<u32>(1)))
    });
    assert_refused(device, &["`repeat`", "-1 passes"], |g| g.repeat(-1, |_| {}));
    assert_refused(device, &["`flag`", "given 2"], |g| g.repeat_while(g.zeros(2), 1, |_| {}));
    assert_refused(device, &["`flag`", "no earlier node writes"], |g| {
        g.repeat_while(g.scratch(1), 1, |_| {})
    });
    let foreign = Graph::new(device).zeros(1);
    assert_refused(device, &["`flag`", "another graph"], |g| g.repeat_while(foreign, 1, |_| {}));
    assert_refused(device, &["at most 32 deep"], |g| {
        fn nest(g: &Graph, depth: usize) {
            (depth > 0).then(|| g.repeat(1, |g| nest(g, depth - 1)));
        }
        nest(g, 33)
    });
    Graph::new(device).repeat(1, |g| assert_names(g.compile(), &["within a loop"]));
}
