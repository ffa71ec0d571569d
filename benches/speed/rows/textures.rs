//! A blur of nine linear samples, against the same shader written by hand.

use crate::harness::{Bench, Figures, Result, Setup, Shader, device_time, ensure};
use kernelgraph::{prelude::*, texture::*, wgpu};

/// Each sample lies between two texels on an axis, so the nine weigh 5 x 5 of them.
#[kernel]
fn blur(image: &Texture<Rgba8Unorm>, reach: Vec2, #[each] out: &mut Texel<Rgba8Unorm>) {
    let (center, mut sum) = (out.center(), Vec4::ZERO);
    for (y, y_weight) in [(-1.0, 0.3125), (0.0, 0.375), (1.0, 0.3125)] {
        for (x, x_weight) in [(-1.0, 0.3125), (0.0, 0.375), (1.0, 0.3125)] {
            let at = center + reach * vec2(x, y);
            sum += image.sample(at, Sampler::LinearClamp) * (x_weight * y_weight);
        }
    }
    out.store(sum);
}

const BY_HAND: &str = "
@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var out: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(2) var linear: sampler;

fn row(at: vec2f, reach: f32) -> vec4f {
    return 0.3125 * textureSampleLevel(image, linear, vec2f(at.x - reach, at.y), 0.0)
        + 0.375 * textureSampleLevel(image, linear, at, 0.0)
        + 0.3125 * textureSampleLevel(image, linear, vec2f(at.x + reach, at.y), 0.0);
}

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(out);
    if any(id.xy >= size) {
        return;
    }
    let texel = 1.0 / vec2f(size);
    let at = (vec2f(id.xy) + 0.5) * texel;
    let reach = 1.2 * texel;
    let sum = 0.3125 * row(vec2f(at.x, at.y - reach.y), reach.x)
        + 0.375 * row(at, reach.x)
        + 0.3125 * row(vec2f(at.x, at.y + reach.y), reach.x);
    textureStore(out, id.xy, sum);
}";

pub fn rows(bench: &mut Bench) {
    bench.row("sampled-blur", measure);
}

fn measure(setup: &Setup) -> Result<Figures> {
    let (device, side) = (&setup.device, setup.size(4096, 256));
    let mut texels = vec![[0; 4]; side * side];
    fastrand::Rng::with_seed(1).fill(texels.as_flattened_mut());
    let image = device.upload_texture([side; 2], &texels)?;
    let (ours, theirs) = (device.zeros_texture([side; 2])?, device.zeros_texture([side; 2])?);

    let g = Graph::new(device);
    let reach = Vec2::splat(1.2 / side as f32);
    g.map(Blur { image: g.import_texture(&image), reach, out: g.import_texture(&ours) });
    let mut plan = g.compile()?;
    plan.run()?;
    ensure(is_blurred(&ours.to_vec()?, &texels, side), "the kernel's result is wrong")?;

    let shader = by_hand(setup, [&image, &theirs], side)?;
    shader.submit();
    ensure(is_blurred(&theirs.to_vec()?, &texels, side), "the shader's result is wrong")?;

    let (time, baseline) = (device_time(&mut plan)?, shader.time()?);
    Ok(Figures {
        work: format!("blur of 9 linear samples, {side}² Rgba8Unorm"),
        time,
        baseline: Some(baseline),
        note: format!("{:.1} G samples/s", 9e-9 * texels.len() as f64 / time.as_secs_f64()),
    })
}

fn by_hand(
    setup: &Setup,
    textures: [&TextureBuffer<Rgba8Unorm>; 2],
    side: usize,
) -> Result<Shader> {
    let (device, _) = setup.device.as_wgpu().ok_or("the device is no GPU")?;
    let [Some(image), Some(out)] = textures.map(TextureBuffer::as_wgpu) else {
        return Err("the textures are not on a GPU".into());
    };
    let [image, out] = [image, out].map(|texture| texture.create_view(&Default::default()));
    let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        ..Default::default()
    });
    let resources = vec![
        wgpu::BindingResource::TextureView(&image),
        wgpu::BindingResource::TextureView(&out),
        wgpu::BindingResource::Sampler(&sampler),
    ];
    // SAFETY: it has no loop, tests its index against `out`, and only samples `image`.
    unsafe { Shader::with_resources(setup, BY_HAND, resources, [side.div_ceil(16); 2]) }
}

/// Checks the corners, and random texels, against the binomial weights that the samples come to.
fn is_blurred(blurred: &[[u8; 4]], texels: &[[u8; 4]], side: usize) -> bool {
    const WEIGHTS: [f32; 5] = [0.0625, 0.25, 0.375, 0.25, 0.0625];
    let mut random = fastrand::Rng::with_seed(2);
    let places = (0..2000).map(|_| random.usize(..texels.len())).chain([0, texels.len() - 1]);
    places.into_iter().all(|at| {
        let near = |index: usize, tap: usize| (index + tap).saturating_sub(2).min(side - 1);
        let taps = (0..25).map(|tap| {
            let texel = texels[near(at % side, tap % 5) + side * near(at / side, tap / 5)];
            Vec4::from(texel.map(f32::from)) * WEIGHTS[tap % 5] * WEIGHTS[tap / 5]
        });
        taps.sum::<Vec4>().abs_diff_eq(blurred[at].map(f32::from).into(), 3.0)
    })
}
