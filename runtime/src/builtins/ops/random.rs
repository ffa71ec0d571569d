//! A counter-based random generator. It is marked code, so the host and kernels share one source.
//!
//! Every float operation here is exact or rounded as Rust says, and no inexact product feeds a
//! sum but through `mul_add`. That is why all devices give the same bits.

pub use device::Philox;

#[crate::gpu]
mod device {
    /// The random generator Philox 4x32-10, of Salmon, Moraes, Dror and Shaw.
    ///
    /// Its numbers depend only on a seed and a stream, so threads keep no state between dispatches.
    /// They are the same, bit for bit, on the host and on every device. They are not fit for secrets.
    ///
    /// ```
    /// use kernelgraph::{ops::Philox, prelude::*};
    ///
    /// #[kernel]
    /// fn noise(seed: u64, #[each] x: &mut f32) {
    ///     *x = Philox::new(seed, global_index() as u64).normal();
    /// }
    ///
    /// fn main() -> kernelgraph::Result<()> {
    ///     let g = Graph::new(&Device::new()?);
    ///     let x = g.scratch(100);
    ///     g.map(Noise { seed: 1, x });
    ///     let x = g.read(x);
    ///     assert_eq!(g.run()?[x][42], Philox::new(1, 42).normal());
    ///     Ok(())
    /// }
    /// ```
    #[derive(Clone, Copy, Debug)]
    pub struct Philox {
        key: [u32; 2],
        counter: [u32; 4],
        /// The first `left` of these are still to be given.
        words: [u32; 4],
        left: u32,
    }

    impl Philox {
        /// Starts one of the 2^64 streams of a seed. Give each thread its own.
        ///
        /// The seed is the key of [`block`](Self::block), low word first. The counter has the number
        /// of the block in its first two words, and the stream in the others.
        #[must_use]
        pub fn new(seed: u64, stream: u64) -> Self {
            let key = [seed as u32, (seed >> 32) as u32];
            let counter = [0, 0, stream as u32, (stream >> 32) as u32];
            Self { key, counter, words: [0; 4], left: 0 }
        }

        /// The four random words for a counter and a key.
        #[must_use]
        pub fn block(counter: [u32; 4], key: [u32; 2]) -> [u32; 4] {
            let ([mut a, mut b, mut c, mut d], [mut first, mut second]) = (counter, key);
            for _ in 0..10 {
                let (left, right) = (product(a, 0xd251_1f53), product(c, 0xcd9e_8d57));
                (a, b, c, d) = (right.0 ^ b ^ first, right.1, left.0 ^ d ^ second, left.1);
                first = first.wrapping_add(0x9e37_79b9);
                second = second.wrapping_add(0xbb67_ae85);
            }
            [a, b, c, d]
        }

        /// The next word of the stream.
        pub fn next_u32(&mut self) -> u32 {
            if self.left == 0 {
                (self.words, self.left) = (Self::block(self.counter, self.key), 4);
                self.counter[0] = self.counter[0].wrapping_add(1);
                self.counter[1] = self.counter[1].wrapping_add(u32::from(self.counter[0] == 0));
            }
            // Moving them up keeps them in registers, where an index would not.
            let [word, b, c, d] = self.words;
            (self.words, self.left) = ([b, c, d, 0], self.left.wrapping_sub(1));
            word
        }

        /// The next two words, the low one first.
        pub fn next_u64(&mut self) -> u64 {
            let low = u64::from(self.next_u32());
            low | u64::from(self.next_u32()).wrapping_shl(32)
        }

        /// A multiple of 2^-24 in `0.0..1.0`, each as likely as any other. It takes one word.
        pub fn uniform(&mut self) -> f32 {
            (self.next_u32() >> 8) as f32 * (1.0 / 16_777_216.0)
        }

        /// A normal number of mean 0 and variance 1, within ±6.4. It takes one word.
        pub fn normal(&mut self) -> f32 {
            normal_of(self.next_u32())
        }
    }

    /// The high word and the low one.
    fn product(a: u32, b: u32) -> (u32, u32) {
        let whole = u64::from(a).wrapping_mul(u64::from(b));
        ((whole >> 32) as u32, whole as u32)
    }

    /// The inverse of the normal distribution function, to a relative error of 2e-6. The last bit of
    /// `word` is the sign, and the others are the chance of a number that is farther from zero.
    ///
    /// With `x = 1 - chance` it is `x` times a smooth function of `-log2(1 - x²)`, as Giles notes in
    /// "Approximating the erfinv function".
    fn normal_of(word: u32) -> f32 {
        let unit = 1.0 / 4_294_967_296.0;
        let (chance, x) = ((word | 1) as f32 * unit, (!word | 1) as f32 * unit);
        let depth = -binary_logarithm(chance.mul_add(x, chance));
        let factor =
            if depth < 8.0 { horner(depth - 4.0, MIDDLE) } else { horner(depth - 20.0, TAIL) };
        f32::from_bits((x * factor).to_bits() | word << 31)
    }

    /// Of a normal float that is at most about 1.
    fn binary_logarithm(x: f32) -> f32 {
        let exponent = (x.to_bits() as i32).wrapping_sub(0.75f32.to_bits() as i32) >> 23;
        let excess = f32::from_bits(x.to_bits().wrapping_sub((exponent << 23) as u32)) - 1.0;
        horner(excess, LOGARITHM).mul_add(excess, exponent as f32)
    }

    /// The highest power comes first.
    fn horner(x: f32, [first, rest @ ..]: [f32; 10]) -> f32 {
        rest.into_iter().fold(first, |sum, coefficient| sum.mul_add(x, coefficient))
    }

    // Each polynomial interpolates its function at the Chebyshev nodes of its range.

    /// `log2(1 + x) / x`, from -0.25 to 0.5.
    #[rustfmt::skip]
    const LOGARITHM: [f32; 10] = [
        -6.2924445e-2, 1.4902276e-1, -1.8988062e-1, 2.0925249e-1, -2.4020918e-1,
        2.8838092e-1, -3.6067256e-1, 4.8090076e-1, -7.213476e-1, std::f32::consts::LOG2_E,
    ];

    /// The factor for depths from 0 to 8.
    #[rustfmt::skip]
    const MIDDLE: [f32; 10] = [
        -3.7163855e-10, 4.737813e-10, 5.157654e-8, -4.062928e-7, -2.2196261e-6,
        6.797704e-5, -4.8027435e-4, -3.46931e-3, 2.3928216e-1, 2.2179198,
    ];

    /// The factor for depths from 8 to 31.
    #[rustfmt::skip]
    const TAIL: [f32; 10] = [
        -3.1501467e-13, 3.4625772e-12, 6.947022e-11, -1.5784956e-9, 3.3581145e-8,
        -1.1323261e-6, 3.9367973e-5, -1.633534e-3, 1.3276541e-1, 5.0354095,
    ];
}
