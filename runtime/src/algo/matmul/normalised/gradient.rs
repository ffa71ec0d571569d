//! The derivative of layer normalisation.

use super::Normalised;
use crate::algo::gradient::slopes::Back;
use crate::ops::group_sum;
use crate::{Atomic, Grid, Slot, gpu, group_index, kernel, local_index};

#[gpu]
const THREADS: usize = 64;

impl Normalised {
    pub(in crate::algo::matmul) fn is_transposed(self) -> bool {
        self.is_transposed
    }

    /// `slopes` are those of its values, row by row.
    pub(in crate::algo::matmul) fn go_back(self, back: &mut Back, slopes: Slot<f32>) {
        let Self { x, gain, epsilon, .. } = self;
        let [x_slope, gain_slope, shift_slope] =
            self.slots().map(|slot| back.wants(slot).then(|| back.claim(slot).0.cast()));
        let (stride, grid) = (x.lines.stride, Grid::groups(back.g.side(x.count)));
        let x = x.data;
        let kernel =
            ReverseNormalise { x, stride, gain, epsilon, slopes, x_slope, gain_slope, shift_slope };
        back.g.dispatch(kernel, grid);
    }
}

/// A workgroup takes a row.
#[kernel(workgroup = THREADS)]
fn reverse_normalise(
    x: &[f32],
    stride: usize,
    gain: &[f32],
    epsilon: f32,
    slopes: &[f32],
    x_slope: Option<&[Atomic<f32>]>,
    gain_slope: Option<&[Atomic<f32>]>,
    shift_slope: Option<&[Atomic<f32>]>,
) {
    let (width, start) = (gain.len(), group_index() * stride);
    let mine = || (local_index()..width).step_by(THREADS);
    let slope = |column: usize| slopes[group_index() * width + column];
    let mean = group_sum(mine().map(|column| x[start + column]).sum::<f32>()) / width as f32;
    // The variance, and the means of the slope alone and times the distance from the mean.
    let mut sums = glam::Vec3::ZERO;
    for column in mine() {
        let (centred, scaled) = (x[start + column] - mean, slope(column) * gain[column]);
        sums += glam::vec3(centred * centred, scaled, scaled * centred);
    }
    let means = group_sum(sums) / width as f32;
    let scale = 1.0 / (means.x + epsilon).sqrt();
    for column in mine() {
        let normal = (x[start + column] - mean) * scale;
        if let Some(x_slope) = x_slope {
            let own = slope(column) * gain[column] - means.y - normal * scale * means.z;
            x_slope[start + column].fetch_add(own * scale);
        }
        if let Some(gain_slope) = gain_slope {
            gain_slope[column].fetch_add(slope(column) * normal);
        }
        if let Some(shift_slope) = shift_slope {
            shift_slope[column].fetch_add(slope(column));
        }
    }
}
