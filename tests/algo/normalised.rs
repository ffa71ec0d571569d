//! Products of a `Normalised` factor, against the same in `f64`.

use crate::matmul::{assert_refused, whole_numbers};
use crate::support::{devices, sanitizers};
use kernelgraph::algo::{Factor, Matrix, Normalised, Product};
use kernelgraph::{bf16, prelude::*};

const EPSILON: f32 = 0.25;

fn numbers<T: From<i8>>(len: usize, seed: u64) -> Vec<T> {
    whole_numbers(len, seed).into_iter().map(T::from).collect()
}

/// Rows that lie `gap` apart, with a mean that is far larger than their spread.
#[derive(Clone, Copy)]
struct Case {
    rows: usize,
    width: usize,
    gap: usize,
    outputs: usize,
}

impl Case {
    fn x(&self) -> Vec<f32> {
        let all = numbers::<f32>(self.rows * (self.width + self.gap), 1);
        all.into_iter().map(|it| 300.0 + it).collect()
    }

    fn expected(&self) -> Vec<f64> {
        let Self { width, gap, outputs, .. } = *self;
        let [gain, shift] = [2, 3].map(|seed| numbers::<f64>(width, seed));
        let (weights, mut results) = (numbers::<f64>(outputs * width, 4), Vec::new());
        for row in self.x().chunks(width + gap) {
            let row = Vec::from_iter(row[..width].iter().map(|&it| f64::from(it)));
            let mean = row.iter().sum::<f64>() / width as f64;
            let variance = row.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / width as f64;
            let spread = (variance + f64::from(EPSILON)).sqrt();
            let normal = |i: usize| (row[i] - mean) / spread * gain[i] + shift[i];
            let dot = |weights: &[f64]| (0..width).map(|i| normal(i) * weights[i]).sum::<f64>();
            results.extend(weights.chunks(width).map(dot));
        }
        results
    }

    /// Gives the printed plan. With several rows, there is room for more.
    #[track_caller]
    fn check<T: Factor + From<i8>>(&self, device: &Device, allows_f16: bool) -> String {
        let (Self { rows, width, gap, outputs }, g) = (*self, Graph::new(device));
        let length = g.length(rows + 2);
        let x = g.upload(&[self.x(), vec![f32::NAN; 2 * (width + gap)]].concat());
        let given = if rows > 1 { length } else { 1.into() };
        let [gain, shift] = [2, 3].map(|seed| g.upload(&numbers(width, seed)));
        let x = Normalised::new(
            Matrix::with_stride(x, given, width, width + gap),
            gain,
            shift,
            EPSILON,
        );
        let weights = Matrix::new(g.upload(&numbers::<T>(outputs * width, 4)), outputs, width);
        let x = if allows_f16 { x.allowing_f16() } else { x };
        let y = g.read(Product::new(x, weights.transposed()).record(&g));
        let mut plan = g.compile().unwrap();
        plan.set_length(length, rows).unwrap();
        let (found, expected) = (plan.run().unwrap().take(y), self.expected());
        let tolerance = if allows_f16 && rows > 1 { 0.05 } else { 0.004 } * (width as f64).sqrt();
        assert_eq!(found.len(), expected.len());
        for (found, expected) in found.into_iter().zip(expected) {
            let error = (f64::from(found) - expected).abs();
            assert!(error < tolerance, "{found} for {expected}, {rows} x {width} on {device}");
        }
        plan.to_string()
    }
}

fn some_devices() -> [Device; 3] {
    [Device::cpu(), sanitizers().nth(1).unwrap(), devices()[1].clone()]
}

#[test]
fn one_row_is_normalised_within_its_product_up_to_a_width() {
    for device in some_devices() {
        for (width, is_joined) in [(8, true), (776, true), (6144, true), (6152, false), (21, false)]
        {
            let plan = Case { rows: 1, width, gap: 3, outputs: 11 }.check::<f16>(&device, true);
            assert_eq!(plan.contains("DotNormalised"), is_joined, "{plan}");
        }
        Case { rows: 1, width: 40, gap: 0, outputs: 70 }.check::<bf16>(&device, false);
        Case { rows: 1, width: 40, gap: 0, outputs: 1 }.check::<f32>(&device, false);
    }
}

#[test]
fn several_rows_are_rounded_only_where_that_is_allowed() {
    let case = Case { rows: 5, width: 264, gap: 1, outputs: 12 };
    for device in some_devices() {
        let plans = [
            case.check::<f16>(&device, true),
            case.check::<f16>(&device, false),
            case.check::<bf16>(&device, true),
        ];
        // Only two factors of `f16` reach the matrix units, which the CPU executor always has.
        if device.as_wgpu().is_none() {
            assert_eq!(plans.map(|plan| plan.contains("Cooperative")), [true, false, false]);
        }
    }
}

#[test]
fn mistakes() {
    let record = |g: &Graph, is_transposed: bool, len: usize| {
        let x = Matrix::new(g.zeros(16), 4, 4);
        let given = if is_transposed { x.transposed() } else { x };
        Product::new(Normalised::new(given, g.zeros(4), g.zeros(len), EPSILON), x)
    };
    assert_refused(&["`a`", "transposed"], |g| record(g, true, 4).record(g));
    assert_refused(&["`shift`", "needs 4", "has 3"], |g| record(g, false, 3).record(g));
}
