//! Seeded random graphs in `f64`, against finite differences. `KERNELGRAPH_GRADIENT_SEEDS=240..5000`
//! picks others.

use crate::support::{self, finish};
use fastrand::Rng;
use kernelgraph::{Result, algo, prelude::*};

const LEN: usize = 6;

/// Smooth, and keeps numbers small without forgetting them.
#[gpu]
fn blend(old: f64, a: f64, b: f64) -> f64 {
    0.9 * old + 0.3 * (a + old * b) / (1.0 + a * a + b * b + old * old)
}

#[kernel(grad)]
fn stir(#[each] a: f64, #[each] b: f64, #[each] y: &mut f64) {
    *y = blend(*y, a, b);
}

#[kernel(grad)]
fn replace(#[each] a: f64, #[each] b: f64, #[each] y: &mut f64) {
    *y = blend(a, b, 0.5);
}

#[kernel(grad)]
fn pick(from: &[f64], step: usize, #[each] y: &mut f64) {
    *y = blend(*y, from[global_index() * step % from.len()], from[0]);
}

#[kernel(grad)]
fn stir_last(#[each] a: f64, y: &mut [f64]) {
    let at = y.len() - 1 - global_index();
    y[at] = blend(y[at], a, 1.0);
}

#[kernel(grad)]
fn add_up(x: &[f64], sum: &mut f64) {
    *sum = x.iter().sum();
}

#[kernel]
fn count_down(#[each] left: &mut u32) {
    *left -= 1;
}

struct Recorder<'g> {
    g: &'g Graph,
    rng: Rng,
    slots: Vec<Slot<f64>>,
    /// Changes as the graph runs, and is never above 3.
    count: Slot<u32>,
    /// How often what is being recorded may run.
    passes: u32,
    calls_algo: bool,
}

impl Recorder<'_> {
    fn numbers(&mut self, len: usize) -> Vec<f64> {
        (0..len).map(|_| self.rng.f64() * 2.0 - 1.0).collect()
    }

    /// Parts of two different slots.
    fn parts(&mut self, len: usize) -> [Slot<f64>; 2] {
        self.rng.shuffle(&mut self.slots);
        [0, 1].map(|at| self.slots[at].slice(self.rng.usize(..=LEN - len)..).slice(..len))
    }

    fn nodes(&mut self, depth: u32) {
        (0..self.rng.usize(2..6)).for_each(|_| self.node(depth));
    }

    fn node(&mut self, depth: u32) {
        let (g, len, count) = (self.g, self.rng.usize(3..=LEN), self.count);
        let [a, y] = self.parts(len);
        let b = if self.rng.bool() { a } else { y };
        match self.rng.u32(..if depth < 2 { 19 } else { 15 }) {
            // These take the unoptimised CPU executor a hundred times as long as a map.
            10..=13 if !self.calls_algo || self.rng.u32(..self.passes.max(1)) > 1 => {
                _ = g.map(Stir { a, b, y })
            }
            0 | 1 => _ = g.map(Stir { a, b, y }),
            2 => _ = g.map(Replace { a, b, y }),
            3 => _ = g.dispatch(Replace { a, b: a, y }, len - 1),
            4 => _ = g.map(Pick { from: a, step: self.rng.usize(..4), y }),
            5 => _ = g.map(StirLast { a: a.slice(1..), y }),
            6 => _ = g.copy(b.slice(1..), y.slice(..len - 1)),
            7 => _ = g.fill(y.slice(..1), self.rng.f64()),
            8 => _ = g.map(Stir { a: a.first(count), b: b.first(count), y: y.first(count) }),
            9 => _ = g.fill(count, self.rng.u32(..=3)),
            10 => _ = g.map(Pick { from: algo::reduce(g, b.first(count), algo::Sum), step: 0, y }),
            11 => _ = g.map(Stir { a: algo::inclusive_scan(g, b, algo::Sum), b, y }),
            12 => {
                let flags = g.upload(&Vec::from_iter((0..len).map(|_| self.rng.u32(..2))));
                g.map(Stir { a: algo::compact(g, b, flags).0, b, y });
            }
            13 => {
                let keys = g.upload(&Vec::from_iter((0..len).map(|_| self.rng.u32(..4))));
                g.copy(algo::sort_by_key(g, keys, b).1, y);
            }
            14 => {
                let numbers = self.numbers(LEN);
                let new = if self.rng.bool() { g.zeros(LEN) } else { g.upload(&numbers) };
                g.map(Pick { from: a, step: 1, y: new });
                self.slots.push(new);
            }
            kind => self.repetition(depth + 1, kind >= 17),
        }
    }

    fn repetition(&mut self, depth: u32, has_flag: bool) {
        let (g, outer) = (self.g, self.passes);
        let most = [1, 2, 0, 3, 17, 18][self.rng.usize(..if outer > 3 { 2 } else { 6 })];
        self.passes *= most;
        if has_flag {
            let left = g.upload(&[self.rng.u32(..=most + 1)]);
            g.repeat_while(left, most, |g| {
                g.map(CountDown { left });
                self.nodes(depth);
            });
        } else {
            g.repeat(most, |_| self.nodes(depth));
        }
        self.passes = outer;
    }
}

/// Gives the loss and `x`.
fn record(g: &Graph, seed: u64) -> [Slot<f64>; 2] {
    let mut it = Recorder {
        g,
        rng: Rng::with_seed(seed),
        slots: Vec::new(),
        count: g.upload(&[2]),
        passes: 1,
        calls_algo: seed % 8 == 7,
    };
    let [x, constant] = [(); 2].map(|()| g.upload(&it.numbers(LEN)));
    // A gradient is refused if nothing reads `x`.
    g.map(Stir { a: x, b: x, y: constant });
    it.slots = vec![x, constant, g.zeros(LEN)];
    it.nodes(0);
    it.nodes(0);
    let total = g.upload(&it.numbers(LEN));
    it.slots.iter().for_each(|&a| _ = g.map(Stir { a, b: a, y: total }));
    let loss = g.zeros(1);
    g.dispatch(AddUp { x: total, sum: loss }, 1);
    [loss, x.slice(..if seed.is_multiple_of(2) { LEN } else { 2 })]
}

fn check(seed: u64) -> Result<()> {
    let g = Graph::new(&Device::cpu());
    let [loss, x] = record(&g, seed);
    let worst = g.check_gradient(loss, x)?;
    // Where a loop has forgotten `x`, the differences are only rounding.
    let is_close = worst.error < 1e-6 || (worst.gradient - worst.estimate).abs() < 1e-8;
    assert!(is_close, "seed {seed}: {worst}");

    let other = match seed % 60 {
        0 => support::gpu(),
        _ if seed.is_multiple_of(5) => Device::sanitizer(),
        _ => return Ok(()),
    };
    let (expected, g) = (finish(&g, g.gradient(loss, x))?, Graph::new(&other));
    let [loss, x] = record(&g, seed);
    let found = finish(&g, g.gradient(loss, x))?;
    let agree = found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-9);
    assert!(agree, "seed {seed} on {other}: {found:?} for {expected:?}");
    Ok(())
}

#[test]
fn random_graphs_agree_with_finite_differences() {
    let seeds = std::env::var("KERNELGRAPH_GRADIENT_SEEDS").unwrap_or_else(|_| "0..240".into());
    let ends = seeds.split_once("..").and_then(|(a, b)| Some(a.parse().ok()?..b.parse().ok()?));
    for seed in ends.expect("write the seeds as in `20..30`") {
        check(seed).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    }
}
