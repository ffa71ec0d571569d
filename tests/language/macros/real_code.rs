//! ChaCha20 and SHA-256, written with macros as their users write them, give the published values.

use crate::oracle::DEVICES;
use kernelgraph::prelude::*;

#[gpu]
macro_rules! quarter_round {
    (@ $s:ident, $x:expr, $y:expr, $z:expr, $by:literal) => {
        $s[$x] = $s[$x].wrapping_add($s[$y]);
        $s[$z] = ($s[$z] ^ $s[$x]).rotate_left($by);
    };
    ($s:ident: $([$a:expr, $b:expr, $c:expr, $d:expr])*) => {$(
        quarter_round!(@ $s, $a, $b, $d, 16);
        quarter_round!(@ $s, $c, $d, $b, 12);
        quarter_round!(@ $s, $a, $b, $d, 8);
        quarter_round!(@ $s, $c, $d, $b, 7);
    )*};
}

#[kernel]
fn chacha(#[each] block: &mut [u32; 16]) {
    for (word, bytes) in block.iter_mut().zip(b"expand 32-byte k".chunks_exact(4)) {
        *word = u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]);
    }
    let mut state = *block;
    for _ in 0..10 {
        quarter_round!(state: [0, 4, 8, 12] [1, 5, 9, 13] [2, 6, 10, 14] [3, 7, 11, 15]);
        quarter_round!(state: [0, 5, 10, 15] [1, 6, 11, 12] [2, 7, 8, 13] [3, 4, 9, 14]);
    }
    for (word, mixed) in block.iter_mut().zip(state) {
        *word = word.wrapping_add(mixed);
    }
}

#[test]
fn chacha20_gives_the_first_block_of_a_zero_key() {
    for device in &*DEVICES {
        let g = Graph::new(device);
        let block = g.zeros(1);
        g.map(Chacha { block });
        let out = g.read(block);
        assert_eq!(g.run().unwrap()[out][0][..3], [0xade0_b876, 0x903d_f1a0, 0xe56a_5d40]);
    }
}

#[gpu]
mod sha256 {
    macro_rules! sum {
        ($first:expr $(, $rest:expr)*) => { $first$(.wrapping_add($rest))* };
    }
    macro_rules! sigma {
        ($x:expr, $($by:literal)* $(; $shift:literal)?) => {
            0 $(^ $x.rotate_right($by))* $(^ $x >> $shift)?
        };
    }

    pub fn compress(state: [u32; 8], block: [u32; 16], k: &[u32]) -> [u32; 8] {
        let [mut a, mut b, mut c, mut d, mut e, mut f, mut g, mut h] = state;
        let mut w = block;
        macro_rules! rounds {
            ($i:expr, $_names:tt) => {};
            ($i:expr, [$a:tt $b:tt $c:tt $d:tt $e:tt $f:tt $g:tt $h:tt] $j:tt $($rest:tt)*) => {
                let i = $i + $j;
                if i >= 16 {
                    let (near, far) = (w[(i - 2) % 16], w[(i - 15) % 16]);
                    w[i % 16] = sum!(w[i % 16], sigma!(far, 7 18; 3), w[(i - 7) % 16], sigma!(near, 17 19; 10));
                }
                let t = sum!($h, sigma!($e, 6 11 25), $e & $f ^ !$e & $g, k[i], w[i % 16]);
                $d = sum!($d, t);
                $h = sum!(t, sigma!($a, 2 13 22), $a & $b ^ $a & $c ^ $b & $c);
                rounds!($i, [$h $a $b $c $d $e $f $g] $($rest)*);
            };
        }
        for i in 0..8 {
            rounds!(i * 8, [a b c d e f g h] 0 1 2 3 4 5 6 7);
        }
        let mixed = [a, b, c, d, e, f, g, h];
        std::array::from_fn(|at| sum!(state[at], mixed[at]))
    }
}

#[kernel]
fn hash(k: &[u32], block: &[u32; 16], #[each] state: &mut [u32; 8]) {
    *state = sha256::compress(*state, *block, k);
}

#[test]
fn sha256_hashes_abc() {
    let primes: Vec<_> = (2..312).filter(|&n| (2..n).all(|d| n % d != 0)).map(f64::from).collect();
    let fraction = |root: f64| (root.fract() * 2f64.powi(32)) as u32;
    let k: Vec<_> = primes.iter().map(|prime| fraction(prime.cbrt())).collect();
    let start: [u32; 8] = std::array::from_fn(|at| fraction(primes[at].sqrt()));
    let mut block = [0; 16];
    (block[0], block[15]) = (u32::from_be_bytes(*b"abc\x80"), 24);
    for device in &*DEVICES {
        let g = Graph::new(device);
        let state = g.upload(&[start]);
        g.map(Hash { k: g.upload(&k), block: g.upload(&[block]), state });
        let out = g.read(state);
        assert_eq!(g.run().unwrap()[out][0][..3], [0xba78_16bf, 0x8f01_cfea, 0x4141_40de]);
    }
}
