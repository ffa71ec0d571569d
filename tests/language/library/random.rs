//! `ops::Philox` gives the published words, and the same floats everywhere.

use super::expect;
use kernelgraph::ops::Philox;
use kernelgraph::prelude::*;

#[kernel]
fn encrypt(#[each] key: [u32; 2], #[each] words: &mut [u32; 4]) {
    *words = Philox::block(*words, key);
}

/// The known answers of Random123.
#[test]
fn blocks_are_the_published_ones() {
    let counters = [[0; 4], [u32::MAX; 4], [0x243f_6a88, 0x85a3_08d3, 0x1319_8a2e, 0x0370_7344]];
    let keys = [[0; 2], [u32::MAX; 2], [0xa409_3822, 0x299f_31d0]];
    let answers = [
        [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8],
        [0x408f_276d, 0x41c8_3b0e, 0xa20b_c7c6, 0x6d54_51fd],
        [0xd16c_fe09, 0x94fd_cceb, 0x5001_e420, 0x2412_6ea1],
    ];
    expect(&answers, |g| {
        let words = g.upload(&counters);
        g.map(Encrypt { key: g.upload(&keys), words });
        words
    });
}

#[test]
fn a_stream_is_its_blocks_in_order() {
    let mut random = Philox::new(1 << 32 | 2, 3 << 32 | 4);
    let blocks = [0, 1].map(|block| Philox::block([block, 0, 4, 3], [2, 1]));
    assert_eq!([(); 8].map(|()| random.next_u32()), blocks.as_flattened());
}

#[kernel]
fn draw(seed: u64, #[each] stream: u64, #[each] bits: &mut [u32; 8]) {
    let mut random = Philox::new(seed, stream);
    bits[0] = random.uniform().to_bits();
    bits[1] = (random.next_u64() >> 16) as u32;
    for slot in &mut bits[2..] {
        *slot = random.normal().to_bits();
    }
}

#[test]
fn every_device_draws_the_bits_of_the_host() {
    let streams = Vec::from_iter((0..2000).map(|stream| stream << 24));
    let mut expected = vec![[0; 8]; streams.len()];
    streams.iter().zip(&mut expected).for_each(|(&stream, bits)| draw(9, stream, bits));
    expect(&expected, |g| {
        let bits = g.scratch(streams.len());
        g.map(Draw { seed: 9, stream: g.upload(&streams), bits });
        bits
    });
}

/// The chance that a normal number is farther from zero than `x`, by the series for `erf`.
fn chance_beyond(x: f64) -> f64 {
    let terms = (1..200).scan(x, |term, n| {
        *term *= x * x / f64::from(2 * n + 1);
        Some(*term)
    });
    1.0 - (x + terms.sum::<f64>()) * (-x * x / 2.0).exp() * (2.0 / std::f64::consts::PI).sqrt()
}

#[test]
fn floats_have_their_distributions() {
    let mut random = Philox::new(3, 0);
    for _ in 0..20_000 {
        let (uniform, normal) = ({ random }.uniform(), { random }.normal());
        let word = random.next_u32();
        let share = f64::from(word | 1) / 2f64.powi(32);
        assert!((0.0..2f64.powi(-24)).contains(&(share - f64::from(uniform))));
        assert_eq!(normal.is_sign_negative(), word % 2 == 1);
        let around = [1.0 + 2e-6, 1.0 - 2e-6].map(|by| chance_beyond(f64::from(normal.abs()) * by));
        assert!((around[0]..around[1]).contains(&share), "{normal} for {word}");
    }
}
