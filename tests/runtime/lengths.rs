//! Lengths that the host sets, counts that only the device knows, and the mistakes with both.

use crate::kernels::*;
use crate::support::*;
use kernelgraph::prelude::*;
use kernelgraph::{ErrorKind, Result, wgpu};

/// Reads what `record` gives at each of `lens`, once as a length of the host's and once as a count.
fn either_way(
    device: &Device,
    most: usize,
    lens: &[usize],
    record: impl Fn(&Graph, Length) -> Slot<u32>,
    expected: impl Fn(usize) -> Vec<u32>,
) -> Result<()> {
    for is_counted in [false, true] {
        let g = Graph::new(device);
        let (n, count) = (g.length(most), g.input::<u32>(1));
        let out = g.read(record(&g, if is_counted { count.into() } else { n }));
        let mut plan = g.compile()?;
        for &len in lens {
            plan.set_length(n, len)?;
            plan.write(count, &[len as u32])?;
            assert!(plan.run()?[out] == expected(len), "{len} of {most}:\n{plan}");
        }
    }
    Ok(())
}

fn numbers(len: usize) -> Vec<u32> {
    (0..len as u32).collect()
}

#[kernel]
fn measure(x: &[u32], image: &View<u32, 2>, out: &mut [u32]) {
    let [width, height] = image.shape();
    out[0] = x.len() as u32;
    out[1] = (width * 1000 + height) as u32;
    out[2] = image.clamped([1, i32::MAX]);
}

#[kernel(workgroup = 3)]
fn number_in_threes(y: &mut [u32]) {
    y[group_index() * 3 + local_index()] = global_index() as u32;
}

#[kernel(workgroup = [4, 2])]
fn mark_cells(y: &mut [u32]) {
    let [x, row, _] = global_id();
    y[row * 5 + x] = (grid_size()[1] * 100 + x) as u32;
}

#[test]
fn maps_copies_fills_and_reads_follow() {
    const MOST: usize = 70_001;
    everywhere(|device| {
        let record = |g: &Graph, n: Length| {
            let (x, y) = (g.upload(&numbers(MOST)).first(n), g.scratch(MOST).first(n));
            g.map(Add { amount: 5, x, y });
            g.map(Increment { x: y });
            g.fill(y.slice(..3), 7);
            let z = g.scratch(MOST).first(n);
            g.copy(y, z);
            z.slice(1..)
        };
        let expected = |len| (1..len as u32).map(|i| if i < 3 { 7 } else { i + 6 }).collect();
        either_way(device, MOST, &[MOST, 0, 1, 2, 17, 1024, 4099, MOST - 1, 5], record, expected)
    });
}

#[test]
fn what_lies_past_a_length_is_left_alone_and_never_stale() {
    everywhere(|device| {
        let untouched = |g: &Graph, n: Length| {
            let x = g.upload(&[10; 9]);
            g.map(Increment { x: x.first(n) });
            x
        };
        let expected = |len| (0..9).map(|i| 10 + u32::from(i < len)).collect();
        either_way(device, 9, &[9, 0, 5], untouched, expected)?;
        let unwritten = |g: &Graph, n: Length| {
            let x = g.scratch(30_000);
            g.fill(x.first(n), 1);
            x
        };
        let expected = |len| (0..30_000).map(|i| u32::from(i < len)).collect();
        either_way(device, 30_000, &[30_000, 3, 0], unwritten, expected)
    });
}

#[test]
fn a_kernel_sees_the_length_of_a_slice_and_of_a_view() {
    everywhere(|device| {
        let record = |g: &Graph, n: Length| {
            let (x, out) = (g.upload(&numbers(60)), g.zeros(3));
            g.dispatch(Measure { x: x.first(n * 2), image: x.shaped([3, 20]).first(n), out }, 1);
            out
        };
        let expected = |len| vec![2 * len as u32, 3000 + len as u32, 3 * len as u32 - 2];
        either_way(device, 20, &[20, 1, 7], record, expected)?;
        let shaped_later = |g: &Graph, n: Length| {
            let (x, out) = (g.upload(&numbers(60)), g.zeros(3));
            g.dispatch(
                Measure { x: x.first(2 * n), image: x.first(n * 3).shaped([3, 20]), out },
                1,
            );
            out
        };
        either_way(device, 20, &[4], shaped_later, expected)
    });
}

#[test]
fn grids_follow() {
    everywhere(|device| {
        let rows = |g: &Graph, n: Length| {
            let y = g.scratch(5 * 11).first(n * 5);
            g.dispatch(MarkCells { y }, (5, n));
            y
        };
        let expected = |len| (0..5 * len).map(|i| (len * 100 + i % 5) as u32).collect();
        either_way(device, 11, &[11, 0, 1, 6], rows, expected)?;
        let groups = |g: &Graph, n: Length| {
            let counts = g.zeros(2);
            let (count, highest) = (counts.slice(..1), counts.slice(1..));
            g.dispatch(Census { every: 1, count, highest }, Grid::groups(n));
            count
        };
        either_way(device, 300, &[300, 0, 3], groups, |len| vec![256 * len as u32])
    });
}

#[test]
fn a_slot_that_is_larger_than_a_binding_follows() {
    let limits =
        wgpu::Limits { max_storage_buffer_binding_size: 64 << 10, ..wgpu::Limits::default() };
    let device = Device::options().limits(limits).open_gpu().unwrap();
    let record = |g: &Graph, n: Length| {
        let (x, y) = (g.upload(&numbers(50_000)).first(n), g.scratch(50_000).first(n));
        g.map(Increment { x });
        g.copy(x, y);
        y
    };
    let expected = |len| (1..=len as u32).collect();
    either_way(&device, 50_000, &[50_000, 16_320, 16_321, 40_000, 0], record, expected).unwrap();
}

#[test]
fn a_count_is_read_when_each_node_runs() {
    everywhere(|device| {
        let g = Graph::new(device);
        let (x, count) = (g.zeros(6), g.upload(&[2]));
        let live = x.first(count);
        for _ in 0..3 {
            g.map(Increment { x: live });
            g.map(Increment { x: count });
        }
        assert_eq!(finish(&g, live)?, [3, 3, 2, 1, 0]);
        Ok(())
    });
}

#[test]
fn an_input_is_written_as_far_as_its_length() {
    everywhere(|device| {
        let g = Graph::new(device);
        let n = g.length(100);
        let x = g.input::<u8>(200).first(n);
        let (out, mut plan) = (g.read(x), g.compile()?);
        assert_names(plan.write(x, &[1; 3]), &["3 elements", "100 are needed"]);
        plan.set_length(n, 3)?;
        plan.write(x, &[1, 2, 3])?;
        assert_eq!(plan.run()?[out], [1, 2, 3]);
        plan.set_length(n, 4)?;
        assert_names(plan.run(), &["`input`", "needs 4", "gave it 3"]);
        plan.set_length(n, 2)?;
        assert_eq!(plan.run()?[out], [1, 2]);
        Ok(())
    });
}

#[test]
fn each_run_keeps_its_own_lengths() {
    everywhere(|device| {
        let g = Graph::new(device);
        let n = g.length(5000);
        let x = g.zeros(5000).first(n);
        g.map(Increment { x });
        let (out, mut plan) = (g.read(x), g.compile()?);
        let submit = |len| plan.set_length(n, len).and_then(|()| plan.submit());
        let lens = [5, 5000, 0, 77, 1025];
        for (run, len) in lens.map(submit).into_iter().zip(lens) {
            assert_eq!(run?.wait()?[out], vec![1; len]);
        }
        Ok(())
    });
}

#[test]
fn a_kernel_that_fills_scratch_only_at_some_lengths_leaves_zeros() {
    everywhere(|device| {
        let g = Graph::new(device);
        let (n, m) = (g.length(8), g.length(8));
        let y = g.scratch(8).first(n);
        g.dispatch(LocalIds { size: 4, y }, m);
        let (out, mut plan) = (g.read(y), g.compile()?);
        assert_eq!(plan.run()?[out], [0, 1, 2, 3, 0, 1, 2, 3]);
        let before = plan.summary();
        plan.set_length(m, 3)?;
        assert_eq!(plan.run()?[out], [0, 1, 2, 0, 0, 0, 0, 0]);
        assert_eq!(plan.summary(), before, "the plan was made anew");

        // Only a run finds that a length of 2 cuts the one workgroup short.
        let record = |g: &Graph, n: Length| {
            let y = g.scratch(3).first(n);
            g.dispatch(NumberInThrees { y }, n);
            y
        };
        either_way(device, 3, &[3, 2, 0, 3], record, numbers)
    });
}

#[test]
fn a_count_without_room_is_an_error_and_the_plan_runs_again() {
    type Use = fn(&Graph, Slot<u32>, Slot<u32>);
    let uses: [(&str, Use); 4] = [
        ("`Increment`", |g, x, _| _ = g.map(Increment { x })),
        ("`fill`", |g, x, _| _ = g.fill(x, 1)),
        ("`copy`", |g, x, y| _ = g.copy(y, x)),
        ("`read`", |g, x, _| _ = g.read(x)),
    ];
    everywhere(|device| {
        for ((name, record), len) in uses.into_iter().flat_map(|it| [(it, 4), (it, 100_000)]) {
            let (g, buffer) = (Graph::new(device), device.zeros::<u32>(len)?);
            let count = g.input::<u32>(1);
            record(&g, g.import(&buffer).first(count), g.zeros(2 * len).first(count));
            let mut plan = g.compile()?;
            plan.write(count, &[len as u32 + 1])?;
            let words = [name, &format!("is {}", len + 1), &format!("at most {len}"), file!()];
            assert_eq!(assert_names(plan.run(), &words).kind(), ErrorKind::Invalid);
            assert!(buffer.to_vec()?.iter().all(|&word| word == 0));
            plan.write(count, &[len as u32])?;
            plan.run()?;
        }
        Ok(())
    });
}

#[test]
fn a_copy_from_a_slot_with_no_room_still_compares_its_counts() {
    everywhere(|device| {
        let g = Graph::new(device);
        let (from, to, x) = (g.input::<u32>(1), g.input::<u32>(1), g.upload(&[7_u8; 5]));
        g.copy(g.zeros(0).first(from), x.first(to));
        let (out, mut plan) = (g.read(x), g.compile()?);
        let mut run = |counts: [u32; 2]| {
            plan.write(from, &counts[..1])?;
            plan.write(to, &counts[1..])?;
            plan.run()
        };
        assert_names(run([0, 1]), &["`copy`", "`from` has 0", "`to` has 1"]);
        assert_names(run([3, 3]), &["`copy`", "is 3", "at most 0"]);
        assert_eq!(run([0, 0])?[out], [7; 5]);
        Ok(())
    });
}

#[test]
fn lengths_that_have_to_agree_are_compared_in_each_run() {
    everywhere(|device| {
        let g = Graph::new(device);
        let (n, m, count) = (g.length(9), g.length(9), g.input::<u32>(1));
        let (term, total) = (g.upload(&[2; 9]), g.zeros(9));
        g.map(Accumulate { term: term.first(n), total: total.first(m) });
        g.map(Accumulate { term: term.first(count), total: total.first(m) });
        let (out, mut plan) = (g.read(total), g.compile()?);
        plan.write(count, &[3])?;
        plan.set_length(n, 2)?;
        assert_names(plan.run(), &["`Accumulate`", "`term` has 2", "`total` has 9"]);
        plan.set_length(m, 2)?;
        assert_names(plan.run(), &["`Accumulate`", "`term` has 3", "`total` has 2"]);
        plan.write(count, &[2])?;
        assert_eq!(plan.run()?[out][..3], [4, 4, 0]);
        Ok(())
    });
}

#[test]
fn a_refused_length_leaves_the_plan_as_it_was() {
    everywhere(|device| {
        let g = Graph::new(device);
        let (n, whole) = (g.label(g.length(4), "points"), g.length(4));
        let x = g.upload(&[1, 2, 3, 4]);
        g.copy(x.first(whole), g.zeros(4));
        let (out, mut plan) = (g.read(x.first(n)), g.compile()?);
        plan.set_length(n, 2)?;
        assert_names(plan.set_length(n, 5), &["points", "5", "at most 4", file!()]);
        assert_names(plan.set_length(whole, 3), &["`copy`", "`from` has 3", "`to` has 4"]);
        assert_names(plan.set_length(n * 2, 1), &["`set_length`", "no multiple"]);
        assert_names(plan.set_length(Graph::new(device).length(4), 1), &["another graph"]);
        assert_names(plan.set_length(g.length(4), 1), &["after this plan was compiled"]);
        assert_eq!(plan.run()?[out], [1, 2]);
        Ok(())
    });
}

#[test]
fn mistakes_with_first_name_their_line() {
    let device = &Device::cpu();
    let foreign = Graph::new(device).length(4);
    assert_refused(device, &["`slot`", "another graph"], |g| {
        g.read(g.zeros::<u32>(4).first(foreign))
    });
    assert_refused(device, &["`grid`", "another graph"], |g| {
        g.dispatch(Increment { x: g.zeros(4) }, foreign)
    });
    assert_refused(device, &["slot of 4", "as much as 6"], |g| {
        g.read(g.zeros::<u32>(4).first(g.length(3) * 2))
    });
    assert_refused(device, &["`slot` follows a count", "of 2", "exactly one"], |g| {
        g.read(g.zeros::<u32>(4).first(g.zeros::<u32>(2)))
    });
    assert_refused(device, &["elements of 4 bytes"], |g| {
        g.read(g.zeros::<u8>(8).first(g.length(8)).cast::<u32>())
    });
    assert_refused(device, &["`image`", "`n * 3`"], |g| {
        let x = g.zeros(6);
        g.dispatch(Measure { x, image: x.first(g.length(6)).shaped([3, 2]), out: g.zeros(3) }, 1)
    });
    assert_refused(device, &["no earlier node writes"], |g| {
        g.read(g.zeros::<u32>(4).first(g.scratch::<u32>(1)))
    });
}

#[test]
fn parts_of_a_buffer_are_written_and_read_at_any_byte() {
    everywhere(|device| {
        let (mut host, mut random) = (vec![0_u8; 600_003], fastrand::Rng::with_seed(1));
        let buffer = device.upload(&host)?;
        for (start, len) in [(0, 0), (1, 1), (2, 2), (3, 6), (8, 4), (600_002, 1), (5, 500_002)] {
            random.fill(&mut host[start..start + len]);
            buffer.write_at(start, &host[start..start + len])?;
            let (around, mut found) = (start.saturating_sub(5), vec![0; len + 1]);
            buffer.read_at(around, &mut found)?;
            assert!(found == host[around..][..len + 1], "{len} bytes at {start}");
        }
        assert_names(buffer.write_at(600_002, &[1, 2]), &["2 elements", "600002", "600003"]);
        assert_names(buffer.read_at(usize::MAX, &mut [0]), &["do not fit"]);
        assert!(buffer.to_vec()? == host);
        Ok(())
    });
}
