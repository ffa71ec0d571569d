//! `Packed`: a kernel reads and writes the very words that the host does.

use crate::support::*;
use crate::{noise, on_all};
use kernelgraph::bytemuck::{Pod, Zeroable, cast_slice};
use kernelgraph::prelude::*;
use std::cmp::Ordering;
use std::num::{NonZero, Saturating};

#[gpu]
mod types {
    use kernelgraph::prelude::*;

    #[derive(Clone, Copy, Debug, PartialEq)]
    pub enum Material {
        Black,
        Matte(Vec3),
        Glass { index: f32, is_thin: bool },
        Layers([Option<i8>; 2], u64),
    }

    #[derive(Clone, Copy)]
    struct Hidden<T>(T, i16);

    /// Its words mention a private type.
    #[derive(Clone, Copy)]
    pub struct Wrapper<T, const N: usize> {
        hidden: [Hidden<T>; N],
    }
}
use types::{Material, Wrapper};

#[gpu]
type Mixture =
    (Material, Result<usize, (f16, Ordering)>, Wrapper<bool, 2>, isize, Packed<u8>, Others);

#[gpu]
type Others = (
    std::num::Wrapping<u8>,
    i128,
    kernelgraph::bf16,
    kernelgraph::glam::Quat,
    kernelgraph::glam::Affine3A,
);

#[kernel]
fn repack(#[each] from: Packed<Mixture>, #[each] to: &mut Packed<Mixture>) {
    *to = Packed::new(from.get());
}

#[test]
fn any_bits_give_the_value_that_they_give_on_the_host() {
    let mut words = noise::<u32>(200 * size_of::<Packed<Mixture>>() / 4, 5);
    let mut random = fastrand::Rng::with_seed(6);
    for word in &mut words {
        // Small words choose variants. No float is NaN or subnormal, whose bits may change.
        *word = if random.bool() { 0 } else { *word & !0x4000_4000 | 0x2000_2000 };
    }
    let mut from: Vec<Packed<Mixture>> = cast_slice(&words).to_vec();
    for (packed, variant) in from.iter_mut().zip((0..5).cycle()) {
        bytemuck::cast_slice_mut::<_, u32>(std::slice::from_mut(packed))[0] = variant;
    }
    let expected: Vec<_> = from.iter().map(|packed| Packed::new(packed.get())).collect();
    on_all(|device| {
        let g = Graph::new(device);
        let to = g.scratch(from.len());
        g.map(Repack { from: g.upload(&from), to });
        assert_eq!(finish(&g, to.cast::<u32>())?, cast_slice(&expected));
        Ok(())
    });
}

#[gpu]
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Ball {
    radius: f32,
    material: Packed<Material>,
}

#[kernel]
fn polish(fallback: Packed<Material>, #[each] ball: &mut Ball) {
    ball.material = match ball.material.get() {
        Material::Black => fallback,
        Material::Matte(colour) => Packed::new(Material::Glass { index: colour.y, is_thin: true }),
        Material::Glass { index, is_thin: false } => {
            Packed::new(Material::Matte(Vec3::splat(index)))
        }
        Material::Glass { .. } => Packed::new(Material::Black),
        Material::Layers([a, b], n) => Packed::new(Material::Layers([b, a.map(|a| -a)], n + 1)),
    };
}

#[test]
fn a_buffer_holds_an_enum_with_payloads() {
    let materials = [
        Material::Black,
        Material::Matte(vec3(1.0, 2.0, 3.0)),
        Material::Glass { index: 1.5, is_thin: false },
        Material::Glass { index: 1.5, is_thin: true },
        Material::Layers([Some(7), None], u32::MAX.into()),
    ];
    assert_eq!(materials.map(|it| Packed::new(it).get()), materials);
    let fallback = Packed::new(materials[4]);
    let balls = materials.map(|it| Ball { radius: 1.0, material: Packed::new(it) });
    let mut expected = balls;
    expected.iter_mut().for_each(|ball| polish(fallback, ball));
    on_all(|device| {
        let g = Graph::new(device);
        let ball = g.upload(&balls);
        g.map(Polish { fallback, ball });
        assert_eq!(finish(&g, ball.cast::<u32>())?, cast_slice(&expected));
        Ok(())
    });
}

#[test]
fn variants_share_their_words_and_zeros_are_the_first() {
    assert_eq!(size_of::<Packed<Material>>(), 4 + 2 * 8 + 8);
    assert_eq!(Packed::<Material>::zeroed().get(), Material::Black);
    let extremes = (usize::MAX, isize::MIN, i8::MIN, Ordering::Greater, Err::<u8, _>(-0.5f64));
    assert_eq!(Packed::new(extremes).get(), extremes);
}

#[gpu]
type Counts = (NonZero<u8>, NonZero<i128>, Saturating<u16>);

#[kernel]
fn recount(#[each] counts: &mut Packed<Counts>) {
    *counts = Packed::new(counts.get());
}

#[test]
fn bits_that_would_be_zero_give_a_non_zero_of_one() {
    let words = [[256, 0, 0, 0, 0, 7], [3, 0, 0, 0, 8, 0]];
    let counts: &[Packed<Counts>] = cast_slice(&words);
    assert_eq!(counts[0].get(), (NonZero::<u8>::MIN, NonZero::new(1).unwrap(), Saturating(7)));
    on_all(|device| {
        let g = Graph::new(device);
        let counts = g.upload(counts);
        g.map(Recount { counts });
        assert_eq!(finish(&g, counts.cast::<[u32; 6]>())?, [[1, 1, 0, 0, 0, 7], words[1]]);
        Ok(())
    });
}
