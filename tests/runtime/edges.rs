//! Valid graphs at the edges: aliasing, empty slots, odd bytes and odd grids.

use crate::kernels::*;
use crate::support::*;
use kernelgraph::DeviceKind;
use kernelgraph::prelude::*;

#[test]
fn each_slots_may_be_the_same_range_or_disjoint_slices() {
    everywhere(|device| {
        let g = Graph::new(device);
        let (same, halves) = (g.upload(&[1., 2., 3.]), g.upload(&[1., 2., 3., 10., 20., 30.]));
        g.map(Saxpy { a: 2., x: same, y: same });
        g.map(Saxpy { a: 2., x: halves.slice(0..3), y: halves.slice(3..6) });
        assert_eq!(finish(&g, same)?, [3., 6., 9.]);
        assert_eq!(finish(&g, halves)?, [1., 2., 3., 12., 24., 36.]);
        Ok(())
    });
}

#[test]
fn atomics_may_overlap() {
    everywhere(|device| {
        let g = Graph::new(device);
        let both = g.upload(&[100]);
        g.dispatch(Census { every: 1, count: both, highest: both }, 10);
        if cfg!(target_family = "wasm") && device.as_wgpu().is_some() {
            assert_names(finish(&g, both), &["`Census`", "update the same bytes"]);
        } else {
            assert_eq!(finish(&g, both)?, [110]);
        }
        Ok(())
    });
}

#[test]
fn a_copy_may_overlap_itself() {
    everywhere(|device| {
        let g = Graph::new(device);
        let (words, bytes) =
            (g.upload(&[0u32, 1, 2, 3, 4, 5, 6, 7]), g.upload(&[0u8, 1, 2, 3, 4, 5, 6, 7]));
        g.copy(words.slice(0..6), words.slice(2..8));
        g.copy(bytes.slice(0..6), bytes.slice(2..8));
        assert_eq!(finish(&g, words)?, [0, 1, 0, 1, 2, 3, 4, 5]);
        assert_eq!(finish(&g, bytes)?, [0, 1, 0, 1, 2, 3, 4, 5]);
        Ok(())
    });
}

#[kernel]
fn length(x: &[u32], len: &mut u32) {
    *len = x.len() as u32;
}

#[test]
fn everything_takes_a_length_of_zero() {
    everywhere(|device| {
        assert!(Graph::new(device).run().is_ok());
        let (g, buffer) = (Graph::new(device), device.upload::<u32>(&[])?);
        let (len, kept) = (g.upload(&[9u32]), g.upload(&[7u32; 3]));
        let empties = [
            g.upload(&[]),
            g.zeros(0),
            g.scratch(0),
            g.input(0),
            g.import(&buffer),
            kept.slice(3..),
        ];
        let reads = empties.map(|empty| {
            g.map(Add { amount: 1, x: empties[0], y: empty });
            g.copy(empties[1], empty);
            g.fill(empty, 1);
            g.dispatch(Length { x: empty, len }, 1);
            g.read(empty)
        });
        g.dispatch(Store { i: 0, y: kept }, 0);
        g.dispatch(Store { i: 0, y: kept }, [4, 0]);
        g.dispatch(BlockEnergy { x: g.zeros(0), sums: g.zeros(0) }, Grid::covering(0));
        let (len, kept, results) = (g.read(len), g.read(kept), g.run()?);
        assert!(reads.iter().all(|&read| results[read].is_empty()));
        assert_eq!((&results[len], &results[kept]), (&[0][..], &[7; 3][..]));
        assert!(buffer.to_vec()?.is_empty());
        Ok(())
    });
}

#[kernel]
fn add_hundred(#[each] x: &mut u8) {
    *x += 100;
}

#[kernel]
fn number_bytes(y: &mut [u8]) {
    y[global_index()] = global_index() as u8;
}

#[test]
fn narrow_elements_leave_their_neighbours_alone() {
    everywhere(|device| {
        let g = Graph::new(device);
        let bytes = g.upload(&std::array::from_fn::<u8, 11, _>(|i| i as u8));
        g.map(AddHundred { x: bytes.slice(1..6) });
        assert_eq!(finish(&g, bytes)?, [0, 101, 102, 103, 104, 105, 6, 7, 8, 9, 10]);

        let halves = g.upload(&[0., 1., 2., 3., 4., 5., 6.].map(f16::from_f32));
        g.fill(halves.slice(1..4), f16::from_f32(9.));
        assert_eq!(finish(&g, halves.slice(3..6))?, [9., 4., 5.].map(f16::from_f32));
        assert_eq!(finish(&g, halves)?, [0., 9., 9., 9., 4., 5., 6.].map(f16::from_f32));

        let y = g.scratch(1_000_003);
        g.dispatch(NumberBytes { y }, y.len());
        assert!(finish(&g, y)?.iter().enumerate().all(|(i, &byte)| byte == i as u8));
        Ok(())
    });
}

#[test]
fn copies_and_fills_work_at_every_alignment() {
    everywhere(|device| {
        let (g, source) = (Graph::new(device), std::array::from_fn::<u8, 16, _>(|i| i as u8 + 1));
        let (from, mut checks) = (g.upload(&source), Vec::new());
        for (offset, start, len) in
            (0..4).flat_map(|a| (0..5).flat_map(move |b| [1, 3, 4, 6, 9].map(|len| (a, b, len))))
        {
            let (to, mut expected) = (g.upload(&[0xee_u8; 14]), [0xee; 14]);
            g.copy(from.slice(offset..offset + len), to.slice(start..start + len));
            expected[start..start + len].copy_from_slice(&source[offset..offset + len]);
            checks.push((g.read(to), expected));
            if len % 3 == 0 {
                g.fill(to.slice(start..start + len).cast(), [7u8, 8, 9]);
                expected[start..start + len].as_chunks_mut().0.fill([7, 8, 9]);
                checks.push((g.read(to), expected));
            }
        }
        let results = g.run()?;
        checks.into_iter().for_each(|(read, expected)| assert_eq!(results[read], expected));
        Ok(())
    });
}

#[test]
fn a_cast_slot_is_the_same_bytes() {
    everywhere(|device| {
        let g = Graph::new(device);
        let bytes = g.upload(&[0u8, 0, 0, 0, 255, 1, 0, 0]);
        g.map(Increment { x: bytes.slice(4..).cast() });
        assert_eq!(finish(&g, bytes)?, [0, 0, 0, 0, 0, 2, 0, 0]);
        assert_eq!(finish(&g, bytes.cast::<[u16; 2]>())?, [[0, 0], [512, 0]]);
        Ok(())
    });
}

fn census(device: &Device, every: usize, grid: impl Into<Grid>) -> kernelgraph::Result<Vec<u32>> {
    let g = Graph::new(device);
    let found = g.zeros(2);
    g.dispatch(Census { every, count: found.slice(..1), highest: found.slice(1..) }, grid);
    finish(&g, found)
}

#[test]
fn grids_go_past_65535_workgroups() {
    on(&[Device::cpu(), gpu()], |device| {
        assert_eq!(census(device, 1, 16_776_961)?, [16_776_961, 16_776_960]);
        assert_eq!(census(device, 1, [1, 1, 70_000])?, [70_000, 69_999]);
        Ok(())
    });
}

#[test]
fn a_grid_can_have_three_billion_threads() {
    if gpu().kind() != DeviceKind::Gpu {
        return skips::cannot_run(format!("{} is a software GPU", gpu()));
    }
    assert_eq!(census(&gpu(), 1 << 20, 3_000_000_000u32).unwrap(), [2862, 2_999_999_999]);
}

#[test]
fn each_spec_value_has_its_own_workgroup() {
    everywhere(|device| {
        let g = Graph::new(device);
        let y = g.scratch(12);
        g.dispatch(LocalIds { size: 2, y: y.slice(..4) }, Grid::groups(2));
        g.dispatch(LocalIds { size: 4, y: y.slice(4..) }, Grid::covering(5));
        assert_eq!(finish(&g, y)?, [0, 1, 0, 1, 0, 1, 2, 3, 0, 1, 2, 3]);
        Ok(())
    });
}

#[kernel]
fn classify(x: &[f32], y: &mut [u32]) {
    y[0] = x[0] as i32 as u32;
    y[1] = x[1] as u32;
    y[2] = x[0].is_nan() as u32;
}

#[test]
fn nan_and_large_floats_follow_rust() {
    everywhere(|device| {
        let g = Graph::new(device);
        let (x, y, copy) =
            (g.upload(&[f32::from_bits(0x7fc1_2345), 1e20]), g.scratch(3), g.scratch(1));
        g.dispatch(Classify { x, y }, 1);
        g.copy(x.slice(..1), copy);
        assert_eq!(finish(&g, y)?, [0, u32::MAX, 1]);
        assert_eq!(finish(&g, copy)?[0].to_bits(), 0x7fc1_2345);
        Ok(())
    });
}
