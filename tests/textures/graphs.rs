//! Textures in graphs: their order, their memory, loops, and changes between runs.

use crate::support::{everywhere, fresh_gpu};
use crate::{AddLeft, CountDown, Increment, added_left, noise, on_all, texels_of};
use kernelgraph::prelude::*;
use kernelgraph::{Result, texture::*};

#[kernel]
fn shrink(larger: &Texture<R32Float>, #[each] smaller: &mut Texel<R32Float>) {
    smaller.store(larger.sample(smaller.center(), Sampler::LinearClamp));
}

#[test]
fn each_level_can_be_made_from_the_one_before() {
    let mut expected: Vec<_> = noise::<u8>(64, 1).into_iter().map(f32::from).collect();
    for (start, side) in [(0, 8), (64, 4), (80, 2)] {
        for at in 0..side * side / 4 {
            let corner = start + 2 * (at % (side / 2)) + 2 * side * (at / (side / 2));
            expected.push(
                [0, 1, side, side + 1].map(|it| expected[corner + it]).iter().sum::<f32>() / 4.0,
            );
        }
    }
    on_all(|device| {
        let g = Graph::new(device);
        let image = g.scratch_texture(TextureShape::with_levels([8, 8], 4));
        g.copy_to_texture(g.upload(&expected[..64]), image.level(0));
        for level in 1..4 {
            g.map(Shrink { larger: image.level(level - 1), smaller: image.level(level) });
        }
        let found = texels_of(&g, image)?;
        assert!(found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 0.01), "{found:?}");
        Ok(())
    });
}

#[test]
fn a_chain_takes_turns_with_two_textures_and_the_pool_keeps_them() -> Result<()> {
    let (texels, bytes) = (noise::<u32>(64 * 64, 2), 64 * 64 * 4);
    for device in [Device::cpu(), fresh_gpu()] {
        let run = |steps: usize| -> Result<usize> {
            let g = Graph::new(&device);
            let (mut from, mut expected) = (g.upload_texture([64, 64], &texels), texels.clone());
            for _ in 0..steps {
                let to = g.scratch_texture([64, 64]);
                g.map(AddLeft { from, to });
                (from, expected) = (to, added_left(&expected, 64));
            }
            assert_eq!(texels_of(&g, from)?, expected);
            Ok(device.memory().peak)
        };
        let short = run(2)?;
        assert!(short >= 4 * bytes, "{short}");
        assert!(run(12)? < short + bytes);
        let idle = device.memory();
        assert!(idle.pooled >= 4 * bytes && idle.in_use < bytes, "{idle:?}");
        run(12)?;
        assert_eq!(device.memory(), idle);
    }
    Ok(())
}

#[kernel]
fn mark_corner(to: &mut Texture<R32Uint>) {
    to.store([0, 0], 1);
}

#[test]
fn a_recycled_texture_never_shows_what_it_held() {
    everywhere(|device| {
        let g = Graph::new(device);
        let dirty = g.scratch_texture::<R32Uint, D2>([3, 2]);
        g.fill_texture(dirty, 9);
        texels_of(&g, dirty)?;

        let g = Graph::new(device);
        let (to, texel) = (g.scratch_texture([3, 2]), g.zeros_texture([3, 2]));
        g.dispatch(MarkCorner { to }, 1);
        g.map(Increment { by: 2, texel });
        let (marked, counted, mut plan) = (g.read_texture(to), g.read_texture(texel), g.compile()?);
        for _ in 0..3 {
            let results = plan.run()?;
            assert_eq!(
                (&results[marked], &results[counted]),
                (&[1, 0, 0, 0, 0, 0][..], &[2; 6][..])
            );
        }
        Ok(())
    });
}

#[test]
fn a_device_loop_steps_a_texture_and_renews_its_own() {
    let texels = noise::<u32>(7 * 3, 3);
    let step = |texels: Vec<u32>| added_left(&texels, 7);
    on_all(|device| {
        let g = Graph::new(device);
        let (state, left) = (g.upload_texture([7, 3], &texels), g.input(1));
        let count = g.repeat_while(left, 50, |g| {
            let (next, count) = (g.scratch_texture([7, 3]), g.zeros_texture([2, 1]));
            g.map(AddLeft { from: state, to: next });
            g.copy_texture(next, state);
            g.map(Increment { by: 1, texel: count });
            g.dispatch(CountDown { left }, 1);
            count
        });
        let (state, count, mut plan) = (g.read_texture(state), g.read_texture(count), g.compile()?);
        for passes in [5, 1, 9, 9, 3] {
            plan.write(left, &[passes])?;
            let results = plan.run()?;
            assert_eq!(results[state], (0..passes).fold(texels.clone(), |texels, _| step(texels)));
            assert_eq!(results[count], [1, 1]);
        }
        Ok(())
    });
}

#[test]
fn a_plan_swaps_and_rebinds_textures_and_sets_values() {
    on_all(|device| {
        let mut expected = noise::<u32>(5 * 4, 4);
        let (old, new) = (device.upload_texture([5, 4], &expected)?, device.zeros_texture([5, 4])?);
        let g = Graph::new(device);
        let (from, to) = (g.import_texture(&old), g.import_texture(&new));
        assert_eq!(g.import_texture(&old), from);
        g.map(AddLeft { from, to });
        let (adding, mut plan) = (g.map(Increment { by: 0, texel: to }), g.compile()?);
        for by in 0..4 {
            plan.set(adding, |kernel| kernel.by = by)?;
            plan.run()?;
            plan.swap_textures(from, to)?;
            expected = added_left(&expected, 5).into_iter().map(|it| it.wrapping_add(by)).collect();
        }
        assert_eq!(old.to_vec()?, expected);
        plan.rebind_texture(from, &device.upload_texture([5, 4], &[1; 20])?)?;
        plan.run()?;
        assert_eq!(new.to_vec()?, [5; 20]);
        Ok(())
    });
}

#[test]
fn random_graphs_give_what_their_nodes_give_one_by_one() {
    on_all(|device| {
        for seed in 0..6 {
            let (g, mut random) = (Graph::new(device), fastrand::Rng::with_seed(seed));
            let first = noise::<u32>(3 * 6, seed);
            let stack = g.upload_texture::<R32Uint, D2Array>([3, 2, 3], &first);
            let mut slots = Vec::from_iter((0..3).map(|layer| stack.layer(layer)));
            let (mut host, mut reads) =
                (Vec::from_iter(first.chunks(6).map(<[_]>::to_vec)), Vec::new());
            for step in 0..30 {
                let [a, b] = [(); 2].map(|()| random.usize(..slots.len()));
                match random.u8(..6) {
                    0 | 1 if a != b => {
                        g.map(AddLeft { from: slots[a], to: slots[b] });
                        host[b] = added_left(&host[a], 3);
                    }
                    2 => {
                        g.copy_texture(slots[a], slots[b]);
                        host[b] = host[a].clone();
                    }
                    3 => {
                        g.map(Increment { by: step, texel: slots[a] });
                        host[a].iter_mut().for_each(|it| *it = it.wrapping_add(step));
                    }
                    4 => (slots[a], host[a]) = (g.zeros_texture([3, 2]), vec![0; 6]),
                    _ => reads.push((g.read_texture(slots[a]), host[a].clone())),
                }
            }
            reads.extend(slots.into_iter().map(|slot| g.read_texture(slot)).zip(host));
            let results = g.run()?;
            reads
                .iter()
                .for_each(|(read, texels)| assert_eq!(results[*read], **texels, "seed {seed}"));
        }
        Ok(())
    });
}
