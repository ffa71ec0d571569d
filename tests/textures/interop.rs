//! An application's textures in a graph, and a graph's textures in the application.

use crate::support::{assert_names, plain_gpu};
use crate::{AddLeft, added_left, noise};
use kernelgraph::prelude::*;
use kernelgraph::wgpu::{self, TextureUsages as Usage};
use kernelgraph::{Result, texture::*};

const SIZE: wgpu::Extent3d = wgpu::Extent3d { width: 96, height: 2, depth_or_array_layers: 1 };

fn create(
    device: &Device,
    usage: Usage,
    change: impl FnOnce(&mut wgpu::TextureDescriptor),
) -> wgpu::Texture {
    let plain = kernelgraph::texture::wgpu_descriptor(R32Uint::WGPU, usage);
    let mut descriptor = wgpu::TextureDescriptor { size: SIZE, ..plain };
    change(&mut descriptor);
    device.as_wgpu().unwrap().0.create_texture(&descriptor)
}

#[test]
fn a_kernel_reads_and_writes_an_applications_own_textures() -> Result<()> {
    let (device, texels) = (plain_gpu(), noise::<u32>(96 * 2, 1));
    let source = create(&device, Usage::TEXTURE_BINDING | Usage::COPY_DST, |_| {});
    let target = create(&device, Usage::STORAGE_BINDING | Usage::COPY_SRC, |_| {});
    let (from, to) = (
        TextureBuffer::from_wgpu(&device, source.clone())?,
        TextureBuffer::from_wgpu(&device, target.clone())?,
    );
    assert_eq!((to.as_wgpu(), to.shape()), (Some(&target), [96, 2]));
    let g = Graph::new(&device);
    g.map(AddLeft { from: g.import_texture(&from), to: g.import_texture(&to) });
    let mut plan = g.compile()?;

    // The plan was made first, so it can only see these through the texture itself.
    let rows = wgpu::TexelCopyBufferLayout {
        offset: 0,
        bytes_per_row: Some(96 * 4),
        rows_per_image: None,
    };
    device.as_wgpu().unwrap().1.write_texture(
        source.as_image_copy(),
        bytemuck::cast_slice(&texels),
        rows,
        SIZE,
    );
    plan.run()?;
    let again: TextureBuffer<R32Uint> = TextureBuffer::from_wgpu(&device, target)?;
    assert_eq!(again.to_vec()?, added_left(&texels, 96));
    Ok(())
}

#[test]
fn an_application_renders_into_our_texture() -> Result<()> {
    let device = plain_gpu();
    let (raw, queue) = device.as_wgpu().unwrap();
    let ours: TextureBuffer<Rgba8Unorm> = device.zeros_texture([3, 1])?;
    let view = ours.as_wgpu().unwrap().create_view(&Default::default());
    let ops = wgpu::Operations {
        load: wgpu::LoadOp::Clear(wgpu::Color::RED),
        store: wgpu::StoreOp::Store,
    };
    let target = wgpu::RenderPassColorAttachment {
        view: &view,
        depth_slice: None,
        resolve_target: None,
        ops,
    };
    let mut encoder = raw.create_command_encoder(&Default::default());
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(target)],
        ..Default::default()
    });
    queue.submit([encoder.finish()]);
    assert_eq!(ours.to_vec()?, [[255, 0, 0, 255]; 3]);
    Ok(())
}

#[test]
fn a_texture_that_cannot_serve_is_refused_with_the_reason() -> Result<()> {
    let device = plain_gpu();
    let wrap = |texture| TextureBuffer::<R32Uint>::from_wgpu(&device, texture);
    let changed =
        |change: fn(&mut wgpu::TextureDescriptor)| wrap(create(&device, Usage::COPY_SRC, change));
    assert_names(changed(|it| it.format = R32Float::WGPU), &["R32Float, not R32Uint"]);
    assert_names(changed(|it| it.dimension = wgpu::TextureDimension::D3), &["D3, not D2"]);
    assert_names(changed(|it| it.size.depth_or_array_layers = 3), &["3 layers", "`D2Array`"]);
    // A browser objects only later, to the first use.
    #[cfg(not(target_family = "wasm"))]
    assert_names(
        wrap(create(&crate::support::other_plain_gpu(), Usage::COPY_SRC, |_| {})),
        &["another device"],
    );
    let multisampled = create(&device, Usage::RENDER_ATTACHMENT, |it| {
        (it.format, it.sample_count) = (R8Unorm::WGPU, 4)
    });
    assert_names(TextureBuffer::<R8Unorm>::from_wgpu(&device, multisampled), &["multisampled"]);

    let sampled = wrap(create(&device, Usage::TEXTURE_BINDING, |_| {}))?;
    assert_names(sampled.write(&[0; 192]), &["COPY_DST"]);
    assert_names(sampled.to_vec(), &["COPY_SRC"]);
    let g = Graph::new(&device);
    g.map(AddLeft { from: g.zeros_texture([96, 2]), to: g.import_texture(&sampled) });
    assert_names(g.compile(), &["`AddLeft`", "`to`", "STORAGE_BINDING"]);
    Ok(())
}
