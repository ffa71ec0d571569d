//! Converts between a texel's channels in memory and the lanes that a kernel sees.

use half::f16;
use kernelgraph_abi::texture::{Channel, TextureFormat};
use std::sync::LazyLock;

/// The bits of an `f32`, a `u32` or an `i32` for each channel, red first. Any others are zero.
pub(crate) type Lanes = [u32; 4];

/// The light that each sRGB byte stands for.
static SRGB: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| match byte as f64 / 255.0 {
        code @ ..=0.04045 => code / 12.92,
        code => ((code + 0.055) / 1.055).powf(2.4),
    } as f32)
});

/// Where a lane lies among the channels, and how it is held there.
#[inline]
fn channel_of(format: TextureFormat, lane: usize) -> (usize, Channel) {
    match (lane, format.channel()) {
        (3, Channel::Srgb8) => (3, Channel::Unorm8),
        (0 | 2, channel) if format.is_reversed() => (2 - lane, channel),
        (_, channel) => (lane, channel),
    }
}

/// `read` gives the bits of the channel that lies so many bytes into the texel.
#[inline]
pub(crate) fn decode(format: TextureFormat, read: impl Fn(usize) -> u32) -> Lanes {
    let mut lanes = [0; 4];
    for (index, lane) in lanes.iter_mut().enumerate().take(format.channel_count()) {
        let (place, channel) = channel_of(format, index);
        let bits = read(place * channel.bytes());
        *lane = match channel {
            Channel::Unorm8 => (bits as f32 / 255.0).to_bits(),
            Channel::Srgb8 => SRGB[bits as usize].to_bits(),
            Channel::Snorm8 => (f32::from(bits as i8) / 127.0).max(-1.0).to_bits(),
            Channel::F16 => f16::from_bits(bits as u16).to_f32().to_bits(),
            Channel::I8 => bits as i8 as u32,
            Channel::I16 => bits as i16 as u32,
            Channel::F32 | Channel::U8 | Channel::U16 | Channel::U32 | Channel::I32 => bits,
        };
    }
    lanes
}

/// `write` takes the byte at which a channel lies, and a word whose low bits are that channel's.
#[inline]
pub(crate) fn encode(format: TextureFormat, lanes: &[u32], mut write: impl FnMut(usize, u32)) {
    for (index, &lane) in lanes.iter().enumerate() {
        let ((place, channel), float) = (channel_of(format, index), f32::from_bits(lane));
        let byte = |code: f32| u32::from((code * 255.0).round_ties_even() as u8);
        let bits = match channel {
            Channel::Unorm8 => byte(float),
            Channel::Srgb8 if float > 0.003_130_8 => byte(1.055 * float.powf(1.0 / 2.4) - 0.055),
            Channel::Srgb8 => byte(12.92 * float),
            Channel::Snorm8 => (float.clamp(-1.0, 1.0) * 127.0).round_ties_even() as i8 as u32,
            Channel::F16 => f16::from_f32(float).to_bits().into(),
            Channel::U8 => lane.min(u8::MAX.into()),
            Channel::U16 => lane.min(u16::MAX.into()),
            Channel::I8 => (lane as i32).clamp(i8::MIN.into(), i8::MAX.into()) as u32,
            Channel::I16 => (lane as i32).clamp(i16::MIN.into(), i16::MAX.into()) as u32,
            Channel::F32 | Channel::U32 | Channel::I32 => lane,
        };
        write(place * channel.bytes(), bits);
    }
}

pub(super) fn decode_bytes(format: TextureFormat, texel: &[u8]) -> Lanes {
    let len = format.channel().bytes();
    decode(format, |at| texel[at..at + len].iter().rfold(0, |bits, &it| bits << 8 | u32::from(it)))
}

/// `value` is the bytes of a kernel's value.
pub(super) fn encode_bytes(format: TextureFormat, value: &[u8], texel: &mut [u8]) {
    let len = format.channel().bytes();
    encode(format, bytemuck::cast_slice(value), |at, bits| {
        texel[at..at + len].copy_from_slice(&bits.to_le_bytes()[..len]);
    });
}
