//! What each format gives a kernel, and keeps of what a kernel stores.

use crate::support::{assert_names, finish};
use crate::{noise, on_all, texels_of};
use bytemuck::{Pod, cast_slice};
use kernelgraph::prelude::*;
use kernelgraph::{ErrorKind, Result, texture::*, wgpu};

/// The test's own account of a channel.
#[derive(Clone, Copy, PartialEq)]
enum Number {
    Unorm,
    Srgb,
    Snorm,
    Half,
    Float,
    Unsigned,
    Signed,
}

use Number::*;

impl Number {
    /// The value of the channel that has these bytes.
    fn decode(self, bytes: &[u8]) -> f64 {
        let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let unused = 64 - 8 * bytes.len();
        let (unsigned, signed) = (bits as f64, ((bits << unused) as i64 >> unused) as f64);
        match self {
            Unorm => unsigned / 255.0,
            Srgb if bits <= 10 => unsigned / 255.0 / 12.92,
            Srgb => ((unsigned / 255.0 + 0.055) / 1.055).powf(2.4),
            Snorm => (signed / 127.0).max(-1.0),
            Half => f16::from_bits(bits as u16).to_f64(),
            Float => f32::from_bits(bits as u32).into(),
            Unsigned => unsigned,
            Signed => signed,
        }
    }

    /// The value of a kernel's lane.
    fn of_lane(self, bits: u32) -> f64 {
        let wide = if matches!(self, Unsigned | Signed) { self } else { Float };
        wide.decode(&bits.to_le_bytes())
    }

    /// What a channel of so many bytes should hold once `value` is stored, and how far off it may be.
    fn stored(self, value: f64, bytes: usize) -> (f64, f64) {
        let count = 256_f64.powi(bytes as i32);
        match self {
            Unorm => (value.clamp(0.0, 1.0), 0.6 / 255.0),
            Snorm => (value.clamp(-1.0, 1.0), 0.6 / 127.0),
            // The curve's slope, times 0.6 of a step.
            Srgb => (
                value.clamp(0.0, 1.0),
                (2.28 * value.clamp(0.0, 1.0).powf(0.583)).max(0.08) / 425.0,
            ),
            Half => (f16::from_f32(value as f32).to_f64(), 0.0),
            Float => (value, 0.0),
            Unsigned => (value.min(count - 1.0), 0.0),
            Signed => (value.clamp(-count / 2.0, count / 2.0 - 1.0), 0.0),
        }
    }
}

/// Each channel of `texels` in a kernel's order, with how it is held.
fn channels<F: TexelFormat>(texels: &[F::Texel], number: Number) -> Vec<(Number, &[u8])> {
    let count = size_of::<F::Value>() / 4;
    let is_reversed = format!("{:?}", F::WGPU).starts_with("Bgra");
    let bytes: Vec<_> = cast_slice::<_, u8>(texels).chunks(size_of::<F::Texel>() / count).collect();
    let channel = |at: usize| match at % 4 {
        3 if number == Srgb => (Unorm, bytes[at]),
        0 if is_reversed => (number, bytes[at + 2]),
        2 if is_reversed => (number, bytes[at - 2]),
        _ => (number, bytes[at]),
    };
    (0..bytes.len()).map(channel).collect()
}

const SHAPE: [usize; 2] = [37, 29];
const LEN: usize = SHAPE[0] * SHAPE[1];

fn check_loads<F: TexelFormat>(device: &Device, number: Number) -> Result<()>
where
    Get<F>: kernelgraph::Kernel,
{
    let (g, texels) = (Graph::new(device), noise::<F::Texel>(LEN, 1));
    let seen = g.scratch(LEN);
    g.map(Get::<F> { texel: g.upload_texture(SHAPE, &texels), seen });
    let seen = finish(&g, seen)?;
    for (&lane, (number, bytes)) in cast_slice(&seen).iter().zip(channels::<F>(&texels, number)) {
        let (found, expected) = (number.of_lane(lane), number.decode(bytes));
        let error = match number {
            Unorm | Snorm => 1e-6,
            Srgb => number.stored(expected, 1).1,
            // A subnormal may be flushed.
            Half | Float if found == 0.0 => {
                if number == Half {
                    6.2e-5
                } else {
                    1.2e-38
                }
            }
            _ => 0.0,
        };
        let is_same = found == expected || found.is_nan() && expected.is_nan();
        assert!(
            is_same || (found - expected).abs() <= error,
            "{:?}: {found} for {expected}",
            F::WGPU
        );
    }
    Ok(())
}

fn values<V: Pod>(number: Number) -> Vec<V> {
    let (mut values, mut random) = (vec![V::zeroed(); LEN], fastrand::Rng::with_seed(2));
    bytemuck::cast_slice_mut(&mut values).fill_with(|| match number {
        Unsigned => random.u32(..) >> random.u32(..32),
        Signed => (random.i32(..) >> random.u32(..32)) as u32,
        Half | Float => {
            // Chromium's software driver stores NaN for what is too large for a half.
            let large = if cfg!(target_family = "wasm") { 6e4 } else { 8e4 };
            ((random.f32() + 0.01) * [-large, -1.0, 1.0, large][random.usize(..4)]).to_bits()
        }
        Unorm | Srgb | Snorm => (random.f32() * 2.4 - 1.2).to_bits(),
    });
    values
}

#[test]
fn a_byte_stores_zero_for_nan() {
    on_all(|device| {
        let g = Graph::new(device);
        let (value, texel) =
            (g.upload(&[vec4(f32::NAN, 1.0, -f32::NAN, 1.0)]), g.scratch_texture([1, 1]));
        g.map(Put::<Rgba8Unorm> { value, texel });
        assert_eq!(texels_of(&g, texel)?, [[0, 255, 0, 255]]);
        Ok(())
    });
}

fn check_stores<F: TexelFormat>(device: &Device, number: Number) -> Result<()>
where
    Put<F>: kernelgraph::Kernel,
{
    let (g, values) = (Graph::new(device), values::<F::Value>(number));
    let texel = g.scratch_texture(SHAPE);
    g.map(Put::<F> { value: g.upload(&values), texel });
    let (texels, features) = (texels_of(&g, texel), device.capabilities().features);
    let offered = F::WGPU.remove_srgb_suffix().guaranteed_format_features(features).allowed_usages;
    let can_store =
        device.as_wgpu().is_none() || offered.contains(wgpu::TextureUsages::STORAGE_BINDING);
    assert_eq!(device.capabilities().supports::<Put<F>>(), can_store);
    if !can_store {
        let error = assert_names(texels, &["`texel`", &format!("cannot store into {:?}", F::WGPU)]);
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        return Ok(());
    }
    for (&lane, (number, bytes)) in cast_slice(&values).iter().zip(channels::<F>(&texels?, number))
    {
        let (found, (expected, error)) =
            (number.decode(bytes), number.stored(number.of_lane(lane), bytes.len()));
        let is_near = found == expected || (found - expected).abs() <= error;
        assert!(is_near, "{:?}: {found} for {expected}", F::WGPU);
    }
    Ok(())
}

macro_rules! formats {
    (loaded: $($loaded:ident $read:ident),*; stored: $($stored:ident $written:ident),*) => {
        #[kernel(instances = [$($loaded),*])]
        fn get<F: TexelFormat>(#[each] texel: &Texel<F>, #[each] seen: &mut F::Value) {
            *seen = texel.load();
        }

        #[kernel(instances = [$($stored),*])]
        fn put<F: TexelFormat>(#[each] value: F::Value, #[each] texel: &mut Texel<F>) {
            texel.store(value);
        }

        #[test]
        fn every_format_loads_what_its_bytes_stand_for() {
            on_all(|device| {
                $(check_loads::<$loaded>(device, $read)?;)*
                Ok(())
            });
        }

        #[test]
        fn a_store_keeps_the_nearest_value_or_is_refused_by_name() {
            on_all(|device| {
                $(check_stores::<$stored>(device, $written)?;)*
                Ok(())
            });
        }
    };
}

formats! {
    loaded:
        R8Unorm Unorm, Rg8Unorm Unorm, Rgba8Unorm Unorm, Rgba8UnormSrgb Srgb, Bgra8Unorm Unorm,
        Bgra8UnormSrgb Srgb, Rgba8Snorm Snorm, R16Float Half, Rg16Float Half, Rgba16Float Half,
        R32Float Float, Rg32Float Float, Rgba32Float Float, R8Uint Unsigned, Rgba8Uint Unsigned,
        R16Uint Unsigned, Rgba16Uint Unsigned, R32Uint Unsigned, Rg32Uint Unsigned,
        Rgba32Uint Unsigned, Rgba8Sint Signed, Rgba16Sint Signed, R32Sint Signed, Rg32Sint Signed,
        Rgba32Sint Signed;
    // One for each way to encode a channel.
    stored:
        R8Unorm Unorm, Rgba8Unorm Unorm, Rgba8UnormSrgb Srgb, Bgra8UnormSrgb Srgb, Rgba8Snorm Snorm,
        Rg16Float Half, Rgba16Float Half, Rg32Float Float, Rgba8Uint Unsigned, Rgba16Uint Unsigned,
        Rgba8Sint Signed, Rgba16Sint Signed, R32Sint Signed
}

#[test]
fn the_host_stores_and_loads_as_a_kernel_does() {
    let mut image: Texture<Bgra8UnormSrgb> = Texture::new([2, 1], vec![[0; 4]; 2]);
    image.store([1, 0], vec4(1.5, 0.2159, -1.0, 0.2));
    assert!(image.load([1, 0]).abs_diff_eq(vec4(1.0, 0.2159, 0.0, 0.2), 1e-4));
    assert_eq!((image.clamped([5, -1]), image.wrapped([-2, 3])), (image.load([1, 0]), Vec4::ZERO));
    assert_eq!(image.into_vec(), [[0; 4], [0, 128, 255, 51]]);
}
