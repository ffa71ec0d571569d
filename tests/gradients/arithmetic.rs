//! Float functions, glam, the user's types and derivatives, and singular points.

use crate::common::*;
use crate::support::finish;
use kernelgraph::bytemuck::{Pod, Zeroable};
use kernelgraph::glam::Quat;
use kernelgraph::ops::{detach, fast};
use kernelgraph::{algo, bf16, prelude::*};

/// Gives each expression a thread and a pair of inputs. The kept function gives the differences.
macro_rules! functions {
    ($name:ident: $float:ty, |$x:ident, $y:ident| [$($number:literal => $value:expr,)*]) => {
        #[kernel(grad)]
        fn $name(#[each] which: u32, #[each] pair: [$float; 2], #[each] out: &mut $float) {
            let [$x, $y] = pair;
            *out = match which {
                $($number => $value,)*
                _ => $x,
            };
        }
    };
}

functions!(exact: f64, |x, y| [
    0 => x.exp(), 1 => x.exp2(), 2 => x.exp_m1(), 3 => x.ln(), 4 => x.log2(), 5 => x.log10(),
    6 => x.ln_1p(), 7 => x.log(y), 8 => x.powf(y), 9 => x.cbrt(), 10 => x.hypot(y), 11 => x.sin(),
    12 => x.cos(), 13 => x.tan(), 14 => x.asin(), 15 => x.acos(), 16 => x.atan(), 17 => x.atan2(-y),
    18 => x.sinh(), 19 => x.cosh(), 20 => x.tanh(), 21 => x.asinh(), 22 => y.acosh(),
    23 => x.atanh(), 24 => x.min(y), 25 => x.max(y), 26 => x.copysign(-y), 27 => x.signum() * y,
    28 => y.round() * x, 29 => x.next_up() + y.next_down(), 30 => x.midpoint(y), 31 => y % x,
    32 => (-y).rem_euclid(x), 33 => y.div_euclid(x) * x, 34 => x.sqrt(), 35 => x.recip(),
    36 => x.mul_add(y, x), 37 => x.powi(5) + y.powi(-3), 38 => y.fract() + y.floor(),
    39 => (x - y).abs(), 40 => y.clamp(0.0, x) + x.clamp(0.0, y), 41 => -x / y,
    42 => x.to_degrees() / 50.0,
]);

#[test]
fn every_float_function_agrees_with_differences_of_std() -> kernelgraph::Result<()> {
    let g = Graph::new(&Device::cpu());
    let (which, pair) = (g.upload(&Vec::from_iter(0..43)), g.upload(&[[0.6, 1.7]; 43]));
    let out = g.scratch(43);
    g.map(Exact { which, pair, out });
    let found = finish(&g, g.gradient(algo::reduce(&g, out, algo::Sum), pair))?;
    for (which, slopes) in (0..).zip(found) {
        for (axis, slope) in slopes.into_iter().enumerate() {
            let [above, below] = [1e-6, -1e-6].map(|step| {
                let (mut pair, mut out) = ([0.6, 1.7], 0.0);
                pair[axis] += step;
                exact(which, pair, &mut out);
                out
            });
            let expected = (above - below) / 2e-6;
            assert!((slope - expected).abs() < 1e-7, "{which}, {axis}: {slope} for {expected}");
        }
    }
    Ok(())
}

functions!(single: f32, |x, y| [
    0 => fast::div(x, y), 1 => fast::sqrt(x), 2 => fast::rsqrt(x), 3 => fast::exp(x),
    4 => fast::exp2(x), 5 => fast::ln(x), 6 => fast::log2(x), 7 => fast::powf(x, y),
    8 => fast::sin(x), 9 => fast::cos(x), 10 => x.tanh() * y.exp(), 11 => x.sin().max(y.ln()),
]);

#[test]
fn fast_functions_have_derivatives() {
    check(&[0.6, 1.7].repeat(12), |g, x| {
        let out = g.scratch(12);
        g.map(Single { which: g.upload(&Vec::from_iter(0..12)), pair: x.cast(), out });
        weighted_sum(g, out)
    });
}

functions!(singular: f32, |x, y| [
    0 => x.sqrt(), 1 => vec2(x, y).length(), 2 => x.abs(), 3 => x.max(y), 4 => x.min(y),
    5 => if x > 0.0 { x.ln() } else { y }, 6 => [1.0 / x, y][usize::from(x == 0.0)],
    7 => x.recip(), 8 => vec2(x, y).normalize_or_zero().x,
]);

#[test]
fn singular_points_take_the_branch_that_ran() {
    on_all(|g| {
        let mut pairs = [[0.0; 2]; 10];
        (pairs[7], pairs[9]) = ([1.0 / 16384.0, 0.0], [1e-12, 0.0]);
        let (which, pair) = (g.upload(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 0]), g.upload(&pairs));
        let out = g.scratch(10);
        g.map(Singular { which, pair, out });
        let none = [0.0; 2];
        let (first, second, steep) = ([1.0, 0.0], [0.0, 1.0], [-16384.0 * 16384.0, 0.0]);
        let expected = [none, none, none, first, first, second, second, steep, none, [5e5, 0.0]];
        expect(g, sum(g, out), pair.cast(), expected.as_flattened())
    });
}

#[gpu]
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Body {
    at: Vec3,
    kind: u32,
    spin: [f32; 6],
}

#[gpu]
trait Field {
    fn strength(&self, at: Vec3) -> f32;
}

#[gpu]
impl Field for Body {
    fn strength(&self, at: Vec3) -> f32 {
        let turn = Quat::from_rotation_y(self.spin[self.kind as usize]);
        let frame = Mat3::from_cols(turn * self.at, at, Vec3::from_slice(&self.spin[3..]));
        frame.determinant() + self.at.cross(at).normalize().dot(frame.y_axis.zxy())
    }
}

#[gpu]
fn twice<T: Copy>(x: T, f: impl Fn(T) -> T) -> T {
    f(f(x))
}

#[kernel(grad, instances = [Body])]
fn probe<F: Field + Copy>(fields: &[F], #[each] own: F, #[each] out: &mut f32) {
    let next = fields[(global_index() + 1) % fields.len()];
    *out = twice(0.5, |it| own.strength(vec3(it, -1.0, next.strength(Vec3::Z) * 0.1)) * 0.5);
}

#[kernel(grad)]
fn make_body(#[each] numbers: [f32; 9], #[each] body: &mut Body) {
    let [x, y, z, spin @ ..] = numbers;
    *body = Body { at: vec3(x, y, z), kind: global_index() as u32, spin };
}

#[test]
fn structs_traits_closures_and_glam_have_derivatives() {
    check(&numbers(27, 1), |g, x| {
        let (body, out) = (g.scratch(3), g.scratch(3));
        g.map(MakeBody { numbers: x.cast(), body });
        g.map(Probe { fields: body, own: body, out });
        weighted_sum(g, out)
    });
}

#[test]
fn the_integers_of_an_element_get_zeros() {
    on_all(|g| {
        let body = g.upload(&[Body { at: vec3(1.0, 2.0, 3.0), kind: 2, spin: [0.5; 6] }]);
        let out = g.scratch(1);
        g.map(Probe { fields: body, own: body, out });
        let slope = finish(g, g.gradient(out, body))?[0];
        assert!(slope.kind == 0 && slope.spin[0] == 0.0 && slope.spin[2] != 0.0);
        Ok(())
    });
}

#[gpu(derivative = halve_slope)]
fn halve(x: f32) -> f32 {
    f32::from_bits(x.to_bits() - (1 << 23))
}

#[gpu]
fn halve_slope(_x: f32, slope: f32) -> f32 {
    0.5 * slope
}

#[gpu]
mod supplied {
    use kernelgraph::prelude::*;

    #[gpu(derivative = stretch_slopes)]
    pub fn stretch(mut v: Vec2, by: f32, times: u32) -> Vec2 {
        if times == 0 {
            return v;
        }
        v *= by;
        v
    }

    /// Not the true ones, so that the test sees that they are used.
    fn stretch_slopes(v: Vec2, _by: f32, times: u32, slope: Vec2) -> (Vec2, f32, u32) {
        (slope * times as f32, 100.0 * v.dot(slope), 0)
    }
}

#[kernel(grad)]
fn with_supplied(#[each] x: &mut [f32; 5]) {
    let stretched = supplied::stretch(vec2(x[2], x[3]), x[4], 7);
    let (rough, held) = (f32::from_bits(x[1].to_bits() & !0xff), detach(vec2(x[1], x[0])));
    *x = [halve(x[0]), x[1] * held.x + detach(rough), stretched.x, 2.0 * stretched.y, 0.0];
}

#[test]
fn a_derivative_can_be_supplied_or_stopped() {
    assert_eq!((halve(6.0), supplied::stretch(Vec2::ONE, 3.0, 1)), (3.0, Vec2::splat(3.0)));
    on_all(|g| {
        let x = g.upload(&[6.0, 3.0, 1.0, 2.0, 4.0]);
        g.map(WithSupplied { x: x.cast() });
        expect(g, sum(g, x), x, &[0.5, 3.0, 7.0, 14.0, 500.0])
    });
}

#[kernel(grad)]
fn with_own_derivative(#[each] x: &mut f32) {
    #[gpu(derivative = halve_slope)]
    fn steps(x: f32) -> f32 {
        x.floor()
    }
    *x = steps(*x);
}

#[test]
fn a_function_within_a_kernel_can_have_a_derivative() {
    on_all(|g| {
        let x = g.upload(&[2.5]);
        g.map(WithOwnDerivative { x });
        expect(g, x, x, &[0.5])
    });
}

#[kernel(grad)]
fn in_halves(table: &[f16], brains: &[bf16], #[each] a: f16, #[each] b: &mut bf16) {
    let looked_up = table[global_index() / 2].to_f32() * brains[0].to_f32();
    *b = -*b * bf16::from_f32((-a * a).to_f32() + looked_up);
}

#[kernel(grad)]
fn widen_brain(#[each] x: bf16, #[each] wide: &mut f32) {
    *wide = x.to_f32();
}

#[test]
fn sixteen_bit_floats_have_slopes_of_their_own_type() {
    on_all(|g| {
        let (table, a) = (
            g.upload(&[2.0, 3.0].map(f16::from_f32)),
            g.upload(&[1.0, 2.0, 3.0].map(f16::from_f32)),
        );
        let (brains, b) =
            (g.upload(&[bf16::from_f32(0.5)]), g.upload(&[4.0, 5.0, 6.0].map(bf16::from_f32)));
        let wide = g.scratch(3);
        g.map(InHalves { table, brains, a, b });
        g.map(WidenBrain { x: b, wide });
        // The sum of b * (a * a - table * brain).
        let loss = sum(g, wide);
        let halves = [table, a].map(|x| g.read(g.gradient(loss, x)));
        let others = [brains, b].map(|x| g.read(g.gradient(loss, x)));
        let results = g.run()?;
        assert_eq!(results[halves[0]], [-4.5, -3.0].map(f16::from_f32));
        assert_eq!(results[halves[1]], [8.0, 20.0, 36.0].map(f16::from_f32));
        assert_eq!(results[others[0]], [bf16::from_f32(-36.0)]);
        assert_eq!(results[others[1]], [0.0, 3.0, 7.5].map(bf16::from_f32));
        Ok(())
    });
}

functions!(tied: f32, |x, y| [
    0 => fast::powf(x, 1.0), 1 => vec2(x, x).min(vec2(y, y)).x, 2 => vec2(x, x).max(vec2(y, y)).x,
    3 => vec2(x, y).max_element(), 4 => vec2(x, y).min_element(),
    5 => vec2(x, y).clamp(Vec2::ZERO, Vec2::ONE).x, 6 => vec2(x, y).clamp(Vec2::NEG_ONE, Vec2::ZERO).x,
]);

#[test]
fn vectors_break_ties_as_numbers_do_and_a_first_power_is_linear() {
    on_all(|g| {
        let (which, pair, out) = (g.upload(&Vec::from_iter(0..7)), g.zeros(7), g.scratch(7));
        g.map(Tied { which, pair, out });
        expect(g, sum(g, out), pair.cast(), &[1.0, 0.0].repeat(7))
    });
}
