//! The derivative of a sum, a minimum or a maximum. Among equal extremes, the first takes the slope.

use super::kernels::{FindWinners, RowLayout, Spread};
use super::rule::{Channel, Rule};
use super::slopes::{Back, sized_zeros, widened};
use crate::algo::Matrix;
use crate::error::Problem;
use crate::info::Precision;
use crate::recording::{ElementType, SlotRef};
use crate::{Graph, Kernel, Slot, bf16};
use bytemuck::Pod;

/// What was reduced.
#[derive(Clone, Copy)]
pub struct Rows {
    data: SlotRef,
    layout: RowLayout,
}

impl Rows {
    pub fn whole<T>(x: Slot<T>) -> Self {
        let layout = RowLayout { len: x.len(), stride: x.len(), is_transposed: false };
        Self { data: x.erased(), layout }
    }

    pub fn of<T: Copy>(x: Matrix<T>) -> Self {
        let (len, is_transposed) = (x.lines.len, !x.has_contiguous_rows());
        let stride = if x.lines.count > 1 { x.lines.stride } else { len };
        let data = x.data.slice(..x.extent() as usize).erased();
        Self { data, layout: RowLayout { len, stride, is_transposed } }
    }
}

/// The type of an element that is one float.
pub fn precision_of(element: ElementType) -> Precision {
    match element.size {
        4 => Precision::F32,
        8 => Precision::F64,
        _ if element == ElementType::of::<bf16>() => Precision::Bf16,
        _ => Precision::F16,
    }
}

/// Gives the reduction of floats that was just recorded its derivative.
pub fn derive(g: &Graph, rows: Rows, totals: SlotRef, is_extreme: bool) {
    let precision = precision_of(totals.element);
    let mut channel = Channel::computing(rows.data, totals, precision);
    if rows.layout.stride < rows.layout.len {
        channel.obstacle = Some(Problem::GradientThrough { what: "rows that overlap" });
    }
    let back = move |back: &mut Back| {
        let (g, Rows { data, layout }, slopes) = (back.g, rows, back.slope(totals));
        let extremes = is_extreme.then_some([data, totals]);
        match precision {
            Precision::F32 => {
                back.give(data, |g, to| spread::<f32>(g, layout, extremes, [slopes, to]))
            }
            Precision::F64 => {
                back.give(data, |g, to| spread::<f64>(g, layout, extremes, [slopes, to]))
            }
            Precision::F16 | Precision::Bf16 => {
                let widen = |narrow| widened(g, narrow, precision).erased();
                let (extremes, share) =
                    (extremes.map(|it| it.map(widen)), sized_zeros(g, data.size()));
                spread::<f32>(g, layout, extremes, [widen(slopes), share.erased()]);
                back.add_wide(data, share);
            }
        }
    };
    Rule { reads_results: is_extreme, ..Rule::new(vec![channel], back) }.attach(g);
}

/// `extremes` has the elements and the results, unless those are sums.
fn spread<T: Pod + Default + PartialEq>(
    g: &Graph,
    rows: RowLayout,
    extremes: Option<[SlotRef; 2]>,
    [totals, slope]: [SlotRef; 2],
) where
    Spread<T>: Kernel,
    FindWinners<T>: Kernel,
{
    let winners = extremes.map(|[x, extremes]| {
        let winners = sized_zeros(g, extremes.size());
        g.fill(winners, u32::MAX);
        g.map(FindWinners::<T> { x: x.cast(), extremes: extremes.cast(), rows, winners });
        winners
    });
    g.map(Spread::<T> { totals: totals.cast(), winners, rows, slope: slope.cast() });
}
