//! Uploads, reads, copies and fills, at any width and in any part of a texture.

use crate::support::{finish, on_gpus};
use crate::{CountDown, noise, on_all, texels_of};
use kernelgraph::prelude::*;
use kernelgraph::{Result, texture::*};

/// Goes from a slot through two textures to a slot, both at odd offsets, and changes no neighbour.
fn round_trip<F: TexelFormat, D: TextureDimension>(
    device: &Device,
    shape: TextureShape<D>,
) -> Result<()> {
    for margin in [0, 3] {
        let g = Graph::new(device);
        let (first, second) = (g.scratch_texture::<F, D>(shape), g.scratch_texture(shape));
        let inner = margin..margin + first.texel_count();
        let [source, mut target] = [1, 2].map(|seed| noise::<F::Texel>(inner.end + margin, seed));
        let (from, to) = (g.upload(&source), g.upload(&target));
        g.copy_to_texture(from.slice(inner.clone()), first);
        g.copy_texture(first, second);
        g.copy_from_texture(second, to.slice(inner.clone()));
        target[inner.clone()].copy_from_slice(&source[inner.clone()]);
        assert!(finish(&g, to)? == target, "{first:?} with a margin of {margin}");
        let lasting = device.upload_texture::<F, D>(shape, &source[inner.clone()])?;
        assert!(lasting.to_vec()? == source[inner], "{lasting:?}");
    }
    Ok(())
}

#[test]
fn texels_go_to_and_from_slots_at_any_width() {
    on_all(|device| {
        for width in [1, 3, 64, 96, 256, 257] {
            round_trip::<R8Uint, D2>(device, [width, 5].into())?;
            round_trip::<Rgba8UnormSrgb, D2>(device, [width, 2].into())?;
        }
        round_trip::<R16Uint, D2Array>(device, TextureShape::with_levels([13, 6, 3], 4))?;
        round_trip::<R8Unorm, D3>(device, TextureShape::with_levels([5, 3, 9], 4))?;
        round_trip::<Rgba32Uint, D2>(device, TextureShape::with_levels([32, 4], 2))
    });
}

#[test]
fn rows_that_outgrow_a_binding_are_copied_in_pieces() -> Result<()> {
    let limits =
        kernelgraph::wgpu::Limits { max_storage_buffer_binding_size: 4096, ..Default::default() };
    round_trip::<R8Uint, D2>(&Device::options().limits(limits).open_gpu()?, [301, 29].into())
}

#[test]
fn a_level_or_a_layer_changes_alone() {
    let texels = noise::<u8>(3 * (15 + 2 + 1), 3);
    let mut expected = texels.clone();
    expected.copy_within(0..15, 30);
    expected[15..30].fill(7);
    expected[45..51].copy_from_slice(&[1, 2, 3, 4, 5, 6]);
    expected[53] = 9;
    on_all(|device| {
        let g = Graph::new(device);
        let stack: TextureSlot<R8Uint, D2Array> =
            g.upload_texture(TextureShape::with_levels([5, 3, 3], 3), &texels);
        g.copy_texture(stack.layer(0), stack.layer(2));
        g.fill_texture(stack.layer(1), 7);
        g.copy_to_texture(g.upload(&[1, 2, 3, 4, 5, 6]), stack.level(1));
        g.copy_texture(g.upload_texture([1, 1], &[9]), stack.levels(1..).level(1).layer(2));
        assert_eq!((stack.level(1).shape(), stack.levels(1..).level_count()), ([2, 1, 3], 2));
        assert_eq!(texels_of(&g, stack)?, expected);
        Ok(())
    });
}

#[kernel]
fn whiten(#[each] texel: &mut Texel<Rgba8UnormSrgb>) {
    texel.store(Vec4::ONE);
}

#[test]
fn a_loop_that_has_ended_changes_no_texture() {
    on_all(|device| {
        for passes in [0, 1] {
            let g = Graph::new(device);
            let [source, copied, loaded, filled, stored] = [1, 2, 3, 4, 5]
                .map(|byte| g.upload_texture::<Rgba8UnormSrgb, D2>([64, 2], &[[byte; 4]; 128]));
            let (left, slot) = (g.upload(&[passes]), g.upload(&[[6; 4]; 128]));
            g.repeat_while(left, 4, |g| {
                g.copy_texture(source, copied);
                g.copy_to_texture(slot, loaded);
                g.copy_from_texture(source, slot);
                g.fill_texture(filled, [7; 4]);
                g.map(Whiten { texel: stored });
                g.dispatch(CountDown { left }, 1);
            });
            let [a, b, c, d] = [copied, loaded, filled, stored].map(|it| g.read_texture(it));
            let (reads, results) = ([a, b, c, d, g.read(slot)], g.run()?);
            let expected = if passes == 0 { [2, 3, 4, 5, 6] } else { [1, 6, 7, 255, 1] };
            for (read, byte) in reads.into_iter().zip(expected) {
                assert_eq!(results[read], [[byte; 4]; 128], "after {passes} passes");
            }
        }
        Ok(())
    });
}

#[test]
fn a_profiled_run_times_the_copies() {
    on_gpus(|device| {
        let g = Graph::new(device);
        g.set_profiling(true);
        let texel = g.scratch_texture([3, 1]);
        g.map(Whiten { texel });
        let (out, results) = (g.read_texture(texel), g.run()?);
        assert_eq!(results[out], [[255; 4]; 3]);
        let profile = results.profile().expect("it was asked for").to_string();
        let has_clock =
            device.capabilities().features.contains(kernelgraph::wgpu::Features::TIMESTAMP_QUERY);
        assert!(
            !has_clock || profile.contains("Whiten") && profile.contains("read_texture"),
            "{profile}"
        );
        Ok(())
    });
}

#[test]
fn a_texture_is_read_without_blocking() {
    on_all(|device| {
        let texels = noise::<u8>(97 * 3, 1);
        let texture: TextureBuffer<R8Unorm> = device.zeros_texture([97, 3])?;
        let read = texture.to_vec_async();
        texture.write(&texels)?;
        assert_eq!(pollster::block_on(read)?, texels);
        Ok(())
    });
}
