//! What a kernel can do with textures, and what happens when it strays.

use crate::support::{assert_names, everywhere, finish, on_gpus};
use crate::{AddLeft, Increment, added_left, indices, noise, on_all, texels_of};
use kernelgraph::prelude::*;
use kernelgraph::{FaultKind, texture::*};

#[test]
fn a_map_has_a_thread_for_each_texel() {
    on_all(|device| {
        for [width, height] in [[1, 1], [96, 3], [17, 33]] {
            let (g, texels) = (Graph::new(device), noise(width * height, 1));
            let to = g.scratch_texture([width, height]);
            g.map(AddLeft { from: g.upload_texture([width, height], &texels), to });
            assert_eq!(texels_of(&g, to)?, added_left(&texels, width));
        }
        Ok(())
    });
}

#[kernel(workgroup = [4, 4, 2])]
fn restack(volume: &Texture<R32Sint, D3>, stack: &mut Texture<Rg32Sint, D2Array>) {
    let [x, y, z] = global_id();
    let near = [x as i32 - 2, y as i32 + 1, z as i32 - 1];
    stack.store([y, x, z], ivec2(volume.clamped(near), volume.wrapped(near)));
}

#[kernel]
fn unstack(#[each] layers: &Texel<Rg32Sint, D2Array>, #[each] volume: &mut Texel<R32Sint, D3>) {
    let ([.., layer], depth) = (layers.position(), volume.shape()[2]);
    assert!(layers.center().1 == layer && (volume.center().z * depth as f32) as usize == layer);
    volume.store(layers.load().x ^ layers.load().y);
}

#[test]
fn volumes_and_layers_are_loaded_and_stored() {
    let texels = noise::<i32>(5 * 3 * 4, 2);
    let at = |x: i32, y: i32, z: i32| texels[(x + 5 * (y + 3 * z)) as usize];
    let expected: Vec<_> = indices([3, 5, 4])
        .map(|[y, x, z]| (x as i32 - 2, y as i32 + 1, z as i32 - 1))
        .map(|(x, y, z)| [at(x.max(0), y.min(2), z.max(0)), at((x + 5) % 5, y % 3, (z + 4) % 4)])
        .collect();
    on_all(|device| {
        let g = Graph::new(device);
        let (stack, volume) = (g.scratch_texture([3, 5, 4]), g.scratch_texture([3, 5, 4]));
        g.dispatch(Restack { volume: g.upload_texture([5, 3, 4], &texels), stack }, [5, 3, 4]);
        g.map(Unstack { layers: stack, volume });
        assert_eq!(texels_of(&g, stack)?, expected);
        assert_eq!(texels_of(&g, volume)?, Vec::from_iter(expected.iter().map(|[a, b]| a ^ b)));
        Ok(())
    });
}

#[kernel]
fn brighten_some(#[each] colour: &mut Texel<Rgba8UnormSrgb>, #[each] count: &mut Texel<R32Uint>) {
    if colour.position()[0].is_multiple_of(2) {
        colour.store(vec4(1.0, 0.0, 1.0, 1.0 - colour.load().w));
    }
    for _ in 0..count.load() % 4 {
        count.store(count.load() / 2);
    }
}

#[test]
fn a_thread_sees_its_own_stores_and_leaves_the_rest() {
    let (colours, counts) = (noise::<[u8; 4]>(30, 3), noise::<u32>(30, 4));
    on_all(|device| {
        let g = Graph::new(device);
        let (colour, count) =
            (g.upload_texture([6, 5], &colours), g.upload_texture([6, 5], &counts));
        g.map(BrightenSome { colour, count });
        let (mut expected, mut plan) = (colours.clone(), (g.read_texture(colour), g.compile()?));
        expected.iter_mut().step_by(2).for_each(|it| *it = [255, 0, 255, 255 - it[3]]);
        for _ in 0..2 {
            assert_eq!(plan.1.run()?[plan.0], expected);
        }
        assert_eq!(texels_of(&g, count)?, Vec::from_iter(counts.iter().map(|it| it >> (it % 4))));
        Ok(())
    });
}

#[test]
fn a_smaller_grid_takes_the_texels_in_its_corner() {
    on_all(|device| {
        let g = Graph::new(device);
        let texel = g.zeros_texture([3, 3]);
        g.dispatch(Increment { by: 7, texel }, [2, 2]);
        assert_eq!(texels_of(&g, texel)?, [7, 7, 0, 7, 7, 0, 0, 0, 0]);
        Ok(())
    });
}

#[gpu(slots = PairSlots)]
struct Pair<'a> {
    even: &'a Texture<R32Uint>,
    odd: &'a Texture<R32Uint>,
}

#[gpu]
fn last_of(image: &Texture<R32Uint>) -> u32 {
    image.load(image.shape().map(|side| side - 1))
}

/// It has more buffers than a plain device can bind, and they come after its textures.
#[kernel(workgroup = threads)]
#[allow(clippy::too_many_arguments)]
fn choose(
    pair: Pair<'_>,
    #[spec] threads: u32,
    a: &u32,
    b: &u32,
    c: &u32,
    d: &u32,
    e: &u32,
    f: &u32,
    g: &u32,
    #[each] out: &mut u32,
) {
    let image = if global_index().is_multiple_of(2) { pair.even } else { pair.odd };
    *out = [*a, *b, *c, *d, *e, *f, *g]
        .into_iter()
        .fold(last_of(image), |sum, digit| 10 * sum + digit);
}

#[test]
fn textures_pass_through_structs_helpers_and_branches_beside_many_buffers() {
    on_all(|device| {
        let graph = Graph::new(device);
        let (even, odd) =
            (graph.upload_texture([2, 1], &[0, 8]), graph.upload_texture([1, 3], &[0, 0, 9]));
        let ([a, b, c, d, e, f, g], out) =
            ([1, 2, 3, 4, 5, 6, 7].map(|it| graph.upload(&[it])), graph.scratch(3));
        graph.map(Choose { pair: PairSlots { even, odd }, threads: 2, a, b, c, d, e, f, g, out });
        assert_eq!(finish(&graph, out)?, [81_234_567, 91_234_567, 81_234_567]);
        Ok(())
    });
}

#[kernel(workgroup = 8)]
fn sum_rows(from: &Texture<R32Uint>, to: &mut Texture<R32Uint>, #[shared] sums: &mut [u32; 8]) {
    let ([width, height], x) = (from.shape(), local_index());
    for y in 0..height {
        sums[x] = if x < width { from.load([x, y]) } else { 0 };
        barrier();
        if x < width {
            to.store([x, y], sums[..=x].iter().sum());
        }
        barrier();
    }
}

#[test]
fn threads_cooperate_in_a_loop_over_a_texture() {
    on_all(|device| {
        let g = Graph::new(device);
        let (from, to) = (g.upload_texture([3, 2], &[1, 2, 3, 4, 5, 6]), g.scratch_texture([3, 2]));
        g.dispatch(SumRows { from, to }, Grid::covering(3));
        assert_eq!(texels_of(&g, to)?, [1, 3, 6, 4, 9, 15]);
        Ok(())
    });
}

#[gpu]
const SQUARES: [u32; 1024] = {
    let (mut squares, mut at) = ([0; 1024], 0);
    while at < 1024 {
        squares[at] = (at * at) as u32;
        at += 1;
    }
    squares
};

/// The table and the large local each take a binding, one before the textures' and one after.
#[kernel]
fn look_up(from: &Texture<R32Uint>, #[each] to: &mut Texel<R32Uint>, #[each] copy: &mut u32) {
    let (key, mut marks) = (from.load(to.position()) as usize % 1024, [0; 3000]);
    marks[2 * key] = SQUARES[key];
    to.store(marks[2 * key] + marks[key / 2]);
    *copy = to.load();
}

#[test]
fn textures_share_a_kernel_with_tables_and_large_locals() {
    let keys: Vec<u32> = (1..=40 * 30).map(|at| at % 1000 + 1).collect();
    let expected: Vec<_> = keys.iter().map(|key| key * key).collect();
    on_all(|device| {
        let g = Graph::new(device);
        let (to, copy) = (g.scratch_texture([40, 30]), g.scratch(keys.len()));
        g.map(LookUp { from: g.upload_texture([40, 30], &keys), to, copy });
        let (to, copy, results) = (g.read_texture(to), g.read(copy), g.run()?);
        assert!(results[to] == expected && results[copy] == expected);
        Ok(())
    });
}

#[kernel]
fn stray(from: &Texture<R32Uint, D2Array>, to: &mut Texture<R32Uint>, at: [usize; 6]) {
    let [x, y, level, layer, to_x, to_y] = at;
    let loaded = from.load_level([x, y, 0], level);
    to.store([to_x, to_y], loaded + from.sample((Vec2::ZERO, layer), Sampler::NearestClamp));
}

fn run_stray(
    device: &Device,
    at: [usize; 6],
    to: &TextureBuffer<R32Uint>,
) -> kernelgraph::Result<()> {
    let g = Graph::new(device);
    let from = g.upload_texture(TextureShape::with_levels([4, 2, 2], 2), &[1; 20]);
    g.dispatch(Stray { from, to: g.import_texture(to), at }, 1);
    g.run().map(drop)
}

const FAR: usize = u32::MAX as usize;

const STRAYS: [([usize; 6], &str); 6] = [
    ([2, 0, 1, 0, 0, 0], "the shape is [2, 1, 2] but the index is [2, 0, 0]"),
    ([0, FAR, 0, 0, 0, 0], "the shape is [4, 2, 2] but the index is [0, 4294967295, 0]"),
    ([0, 0, 40, 0, 0, 0], "the texture has 2 but the level is 40"),
    ([0, 0, 0, 2, 0, 0], "the texture has 2 but the layer is 2"),
    ([0, 0, 0, 0, 3, 0], "the shape is [3, 2] but the index is [3, 0]"),
    ([0, 0, 0, 0, 0, FAR], "the shape is [3, 2] but the index is [0, 4294967295]"),
];

#[test]
fn an_access_out_of_range_is_a_fault_in_a_debug_build_and_on_the_cpu() {
    everywhere(|device| {
        let to = device.zeros_texture([3, 2])?;
        for (at, message) in STRAYS {
            let result = run_stray(device, at, &to);
            if cfg!(debug_assertions) || device.as_wgpu().is_none() {
                let error = assert_names(result, &[message, file!()]);
                assert_eq!(error.fault().map(|fault| fault.kind()), Some(FaultKind::Bounds));
            } else {
                result?;
            }
        }
        Ok(())
    });
}

#[test]
fn on_a_gpu_a_stray_load_stays_within_its_texture_and_a_stray_store_is_dropped() {
    on_gpus(|device| {
        for (at, _) in STRAYS {
            let to = device.zeros_texture([3, 2])?;
            assert_eq!(run_stray(device, at, &to).is_err(), cfg!(debug_assertions));
            let first = if at[4..] == [0, 0] { 2 } else { 0 };
            assert_eq!(to.to_vec()?, [first, 0, 0, 0, 0, 0], "at {at:?}");
        }
        Ok(())
    });
}

#[kernel]
fn halve_index(to: &mut Texture<R32Uint>) {
    to.store([global_index() / 2, 0], global_index() as u32);
}

#[test]
fn the_sanitizer_finds_races_and_unwritten_texels() {
    let run = |threads: usize| {
        let g = Graph::new(&Device::sanitizer());
        let (from, to) = (g.scratch_texture([2, 1]), g.scratch_texture([2, 1]));
        g.dispatch(HalveIndex { to: from }, threads);
        g.map(AddLeft { from, to });
        g.run()
    };
    let kind = |error: kernelgraph::Error| error.fault().map(|fault| fault.kind());
    assert_eq!(
        kind(assert_names(run(4), &["texel [0, 0] of `to`", file!()])),
        Some(FaultKind::Race)
    );
    assert_names(run(1), &["texel [1, 0] of `from`", "nothing wrote"]);
}
