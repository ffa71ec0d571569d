//! `ops::fast`, by every form of path.

use crate::oracle::{agree, pairs_where};
use kernelgraph::ops;
use kernelgraph::ops::fast::{self, rsqrt};

fn positive() -> Vec<(f32, f32)> {
    pairs_where(|a: f32, b: f32| (0.01..3.0).contains(&a) && (0.01..3.0).contains(&b))
}

agree!(functions(a: f32, b: f32) -> f32, in positive(), within 1e-3 => {
    fast::div(a, b); fast::sqrt(a); fast::rsqrt(a); fast::exp(a); fast::exp2(a); fast::ln(a);
    fast::log2(a); fast::powf(a, b); fast::sin(a); fast::cos(a);
});

agree!(paths(a: f32, b: f32) -> f32, in positive(), within 1e-3 => {
    rsqrt(a); ops::fast::exp(a); kernelgraph::ops::fast::ln(a); ::kernelgraph::ops::fast::sin(a);
    { use kernelgraph::ops::fast::cos; cos(a) };
    { use kernelgraph::ops::fast::powf as power; power(a, b) };
    { use kernelgraph::ops::fast as rough; rough::div(a, b) };
    [a, b].map(fast::exp2)[1];
    // These have the same last names, and are std's and glam's.
    f32::exp(a); <f32>::sqrt(a); [a, b].map(f32::ln)[1]; std::ops::Div::div(a, b);
    Vec2::sin(vec2(a, b)).y;
    { let (sin, cos) = a.sin_cos(); sin * cos };
});

mod under_a_glob {
    use super::{agree, positive};
    use kernelgraph::ops::fast::*;

    agree!(bare(a: f32, b: f32) -> f32, in positive(), within 1e-3 => { exp(a); log2(b); });
}

mod with_the_same_names {
    use super::agree;
    use kernelgraph::prelude::*;

    #[gpu]
    fn exp(x: f32) -> f32 {
        x + 1.0
    }

    agree!(marked(a: f32, b: f32) -> f32 => { exp(a); });

    #[test]
    fn a_marked_function_wins_in_a_body() {
        #[gpu]
        fn sqrt(x: u32) -> u32 {
            x.isqrt()
        }

        #[kernel]
        fn root(#[each] x: &mut u32) {
            *x = sqrt(*x);
        }

        for device in crate::oracle::DEVICES.iter() {
            let g = Graph::new(device);
            let x = g.upload(&[17]);
            g.map(Root { x });
            let out = g.read(x);
            assert_eq!(g.run().unwrap()[out], [4]);
        }
    }
}
