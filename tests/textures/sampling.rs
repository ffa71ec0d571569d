//! Sampling against the textbook's, within the tolerance that the manual states.

use crate::support::finish;
use crate::{indices, noise, on_all};
use kernelgraph::prelude::*;
use kernelgraph::{Kernel, Result, texture::*};

const SAMPLERS: [Sampler; 6] = {
    use Sampler::*;
    [NearestClamp, NearestRepeat, NearestMirror, LinearClamp, LinearRepeat, LinearMirror]
};

fn is_linear(sampler: Sampler) -> bool {
    SAMPLERS[3..].contains(&sampler)
}

/// One channel of one level.
struct Level {
    sides: [usize; 3],
    values: Vec<f64>,
}

impl Level {
    /// The value, and how far apart the texels around the point are.
    fn sample(&self, at: Vec3, sampler: Sampler) -> (f64, f64) {
        let index = |axis: usize, index: i64| {
            let side = self.sides[axis] as i64;
            let turned = index.rem_euclid(2 * side);
            (match sampler {
                Sampler::NearestClamp | Sampler::LinearClamp => index.clamp(0, side - 1),
                Sampler::NearestRepeat | Sampler::LinearRepeat => index.rem_euclid(side),
                _ => turned.min(2 * side - 1 - turned),
            }) as usize
        };
        let (mut sum, mut least, mut most) = (0.0, f64::MAX, f64::MIN);
        for corner in indices([if is_linear(sampler) { 2 } else { 1 }; 3]) {
            let (mut weight, mut offset) = (1.0, 0);
            for axis in (0..3).rev() {
                let mut place = f64::from(at[axis]) * self.sides[axis] as f64;
                if is_linear(sampler) {
                    place -= 0.5;
                    weight *= (1.0 - corner[axis] as f64 - (place - place.floor())).abs();
                }
                offset = offset * self.sides[axis]
                    + index(axis, place.floor() as i64 + corner[axis] as i64);
            }
            let value = self.values[offset];
            (sum, least, most) = (sum + weight * value, least.min(value), most.max(value));
        }
        (sum, most - least)
    }
}

/// Points up to two textures past each edge. The first lie on the seams and the corners.
fn points() -> Vec<Vec3> {
    let mut random = fastrand::Rng::with_seed(3);
    let near = [-1.003, -0.02, 0.011, 0.97, 1.004, 2.001];
    let seams = indices([6; 3]).map(|at| Vec3::from(at.map(|at| near[at])));
    seams.chain((0..400).map(|_| Vec3::from([(); 3].map(|()| 5.0 * random.f32() - 2.0)))).collect()
}

/// `step` is what the format may add, and all values are within 0 to 1.
#[track_caller]
fn assert_near(device: &Device, found: f32, (value, spread): (f64, f64), step: f64, what: &str) {
    let tolerance = if device.as_wgpu().is_some() { spread / 64.0 + step } else { 1e-5 };
    assert!(
        (f64::from(found) - value).abs() <= tolerance,
        "{what}: {found}, not {value} ± {tolerance}"
    );
}

#[kernel(instances = [Rgba8Unorm, Rgba8UnormSrgb, Rgba16Float, Rgba32Float])]
fn probe<F: TexelFormat<Value = Vec4>>(
    image: &Texture<F>,
    sampler: Sampler,
    #[each] at: Vec3,
    #[each] out: &mut f32,
) {
    *out = image.sample(at.xy(), sampler).y;
}

fn check_plane<F: TexelFormat<Value = Vec4>>(device: &Device, step: f64) -> Result<()>
where
    Probe<F>: Kernel,
{
    for [width, height] in [[7, 5], [8, 4], [1, 3]] {
        let len = width * height;
        let mut image = Texture::<F>::new([width, height], noise(len, 0));
        for ([x, y, _], byte) in indices([width, height, 1]).zip(noise::<u8>(len, 4)) {
            image.store([x, y], Vec4::splat(f32::from(byte) / 255.0));
        }
        let values = indices([width, height, 1]).map(|[x, y, _]| image.load([x, y]).y.into());
        let level = Level { sides: [width, height, 1], values: values.collect() };
        let (g, points) = (Graph::new(device), points());
        let (image, at) = (g.upload_texture([width, height], &image.into_vec()), g.upload(&points));
        let outs = SAMPLERS.map(|sampler| {
            let out = g.scratch(points.len());
            g.map(Probe::<F> { image, sampler, at, out });
            g.read(out)
        });
        let results = g.run()?;
        for (sampler, out) in SAMPLERS.into_iter().zip(outs) {
            for (&at, &found) in points.iter().zip(&results[out]) {
                let what = format!("{:?} {sampler:?} at {at}", F::WGPU);
                assert_near(device, found, level.sample(at, sampler), step, &what);
            }
        }
    }
    Ok(())
}

#[test]
fn every_sampler_matches_within_the_tolerance_across_seams_too() {
    on_all(|device| {
        check_plane::<Rgba8Unorm>(device, 2.0 / 255.0)?;
        check_plane::<Rgba8UnormSrgb>(device, 2.0 / 255.0)?;
        check_plane::<Rgba16Float>(device, 1.0 / 1024.0)?;
        check_plane::<Rgba32Float>(device, 1e-6)
    });
}

#[kernel]
fn probe_others(
    volume: &Texture<R32Float, D3>,
    stack: &Texture<R32Float, D2Array>,
    #[spec] sampler: Sampler,
    #[each] at: Vec3,
    #[each] level: f32,
    #[each] out: &mut [f32; 2],
) {
    let layered = (at.xy(), global_index() % stack.shape()[2]);
    *out = [volume.sample_level(at, sampler, level), stack.sample_level(layered, sampler, level)];
}

fn levels(sides: [[usize; 3]; 3], seed: u64) -> ([Level; 3], Vec<f32>) {
    let mut random = fastrand::Rng::with_seed(seed);
    let levels = sides.map(|sides| Level {
        sides,
        values: indices(sides).map(|_| random.f32().into()).collect(),
    });
    let texels = levels.iter().flat_map(|level| &level.values).map(|&value| value as f32).collect();
    (levels, texels)
}

fn sample_levels(levels: &[Level], at: Vec3, sampler: Sampler, level: f32) -> (f64, f64) {
    let level = f64::from(level).clamp(0.0, 2.0);
    let level = if is_linear(sampler) { level } else { level.round() };
    let [low, high] =
        [level.floor(), level.ceil()].map(|it| levels[it as usize].sample(at, sampler));
    (low.0 + (high.0 - low.0) * level.fract(), low.1.max(high.1))
}

#[test]
fn volumes_layers_and_levels_are_sampled_alike() {
    let (volume, volume_texels) = levels([[6, 3, 4], [3, 1, 2], [1, 1, 1]], 5);
    let (stack, stack_texels) = levels([[5, 4, 3], [2, 2, 3], [1, 1, 3]], 6);
    let layer = |level: &Level, layer: usize| {
        let ([width, height, _], mut layers) =
            (level.sides, level.values.chunks(level.values.len() / 3));
        Level { sides: [width, height, 1], values: layers.nth(layer).unwrap().to_vec() }
    };
    let layers = [0, 1, 2].map(|at| stack.each_ref().map(|level| layer(level, at)));
    let points = points();
    let wanted: Vec<_> = (0..points.len()).map(|at| (at % 17) as f32 * 0.2 - 0.6).collect();
    on_all(|device| {
        for sampler in SAMPLERS {
            let g = Graph::new(device);
            let out = g.scratch(points.len());
            g.map(ProbeOthers {
                volume: g.upload_texture(TextureShape::with_levels([6, 3, 4], 3), &volume_texels),
                stack: g.upload_texture(TextureShape::with_levels([5, 4, 3], 3), &stack_texels),
                sampler,
                at: g.upload(&points),
                level: g.upload(&wanted),
                out,
            });
            for (index, found) in finish(&g, out)?.into_iter().enumerate() {
                let (at, level) = (points[index], wanted[index]);
                for (found, levels) in found.into_iter().zip([&volume, &layers[index % 3]]) {
                    let what = format!("{sampler:?} at {at} of level {level}");
                    assert_near(
                        device,
                        found,
                        sample_levels(levels, at, sampler, level),
                        1e-6,
                        &what,
                    );
                }
            }
        }
        Ok(())
    });
}

#[kernel]
fn pick(image: &Texture<R32Uint>, #[each] at: Vec2, #[each] out: &mut [u32; 3]) {
    *out = [
        image.sample(at, Sampler::NearestClamp),
        image.sample(at, Sampler::NearestRepeat),
        image.sample(at, Sampler::NearestMirror),
    ];
}

#[test]
fn every_device_finds_the_same_nearest_texel_and_stays_within_the_texture() {
    let texels: Vec<u32> = (1..=21).collect();
    let image = Texture::<R32Uint>::new([7, 3], texels.clone());
    let borders = (-14..=21).map(|step| vec2(step as f32 / 7.0, step as f32 / 3.0));
    let mut points: Vec<_> =
        borders.flat_map(|at| [at, at.map(f32::next_up), at.map(f32::next_down)]).collect();
    points.retain(|at| !at.x.is_subnormal());
    let finite = points.len();
    points.extend([f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1e30, -1e30].map(Vec2::splat));
    on_all(|device| {
        let g = Graph::new(device);
        let out = g.scratch(points.len());
        g.map(Pick { image: g.upload_texture([7, 3], &texels), at: g.upload(&points), out });
        let found = finish(&g, out)?;
        for (&at, found) in points[..finite].iter().zip(&found) {
            let mut expected = [0; 3];
            pick(&image, at, &mut expected);
            assert_eq!(*found, expected, "at {at}");
        }
        assert!(found.as_flattened().iter().all(|texel| texels.contains(texel)), "{found:?}");
        Ok(())
    });
}

#[test]
fn the_host_samples_as_the_textbook_does() {
    let (volume, texels) = levels([[6, 3, 4], [3, 1, 2], [1, 1, 1]], 7);
    let texture = Texture::<R32Float, D3>::new(TextureShape::with_levels([6, 3, 4], 3), texels);
    for (index, at) in points().into_iter().enumerate() {
        let (sampler, level) = (SAMPLERS[index % 6], (index % 17) as f32 * 0.2 - 0.6);
        let (found, expected) =
            (texture.sample_level(at, sampler, level), sample_levels(&volume, at, sampler, level));
        assert_near(&Device::cpu(), found, expected, 0.0, "the host");
    }
}

#[kernel]
fn sample_clamped(image: &Texture<Rgba8Unorm>, #[each] u: f32, #[each] red: &mut f32) {
    *red = image.sample(vec2(u, 0.5), Sampler::LinearClamp).x;
}

#[test]
fn a_clamped_point_far_outside_takes_the_nearer_edge() {
    on_all(|device| {
        let g = Graph::new(device);
        let (image, red) = (g.upload_texture([2, 1], &[[0; 4], [255; 4]]), g.scratch(2));
        g.map(SampleClamped { image, u: g.upload(&[-1e10, 1e10]), red });
        assert_eq!(finish(&g, red)?, [0.0, 1.0]);
        Ok(())
    });
}
