//! Each mistake with a texture is an error in the caller's words, with the caller's line.

use crate::support::{assert_names, assert_refused, everywhere, plain_gpu};
use crate::{AddLeft, Increment};
use kernelgraph::prelude::*;
use kernelgraph::{ErrorKind, texture::*};

fn zeros(g: &Graph, shape: impl Into<TextureShape>) -> TextureSlot<R32Uint> {
    g.zeros_texture(shape)
}

#[test]
fn a_shape_that_no_texture_can_have_is_refused() {
    everywhere(|device| {
        assert_refused(device, &["a side of 0"], |g| g.zeros_texture::<R8Uint, D2>([4, 0]));
        assert_refused(device, &["a side of -2"], |g| g.scratch_texture::<R8Uint, D3>([1, 1, -2]));
        assert_refused(device, &["5 x 2 can have 1 to 3 levels, not 4"], |g| {
            g.zeros_texture::<R8Uint, D2>(TextureShape::with_levels([5, 2], 4))
        });
        assert_refused(device, &["3 texels", "2 x 2 has 4"], |g| {
            g.upload_texture::<R8Uint, D2>([2, 2], &[1, 2, 3])
        });
        let wide =
            assert_names(device.zeros_texture::<R8Uint, D2>([1 << 20, 1]), &["texels a side"]);
        assert_eq!(wide.kind(), ErrorKind::Unsupported);
        assert_names(device.zeros_texture::<R8Uint, D2Array>([1, 1, 1 << 20]), &["layers"]);
        assert_names(device.zeros_texture::<R8Uint, D3>([i32::MAX; 3]), &["too many"]);
        assert_names(device.upload_texture::<R8Uint, D2>([2, 2], &[1]), &["1 texels"]);
        Ok(())
    });
}

#[test]
fn a_node_is_given_only_texels_that_it_can_use() {
    let (device, mipped) = (&Device::cpu(), TextureShape::with_levels([4, 4], 2));
    assert_refused(device, &["`texel` is the levels 2..3 of a texture that has 2"], |g| {
        g.map(Increment { by: 1, texel: zeros(g, mipped).level(2) })
    });
    assert_refused(device, &["`texel` is layer 3 of a texture that has 3"], |g| {
        g.map(Increment { by: 1, texel: g.zeros_texture([2, 2, 3]).layer(3) })
    });
    assert_refused(device, &["`texel` has 2 levels", "`level`"], |g| {
        g.map(Increment { by: 1, texel: zeros(g, mipped) })
    });
    assert_refused(device, &["`from` and `to` share texels", "`to` is written"], |g| {
        let image = zeros(g, mipped);
        g.map(AddLeft { from: image, to: image.level(1) })
    });
    assert_refused(device, &["`from`", "no earlier node writes"], |g| {
        g.map(AddLeft { from: g.scratch_texture([2, 2]), to: zeros(g, [2, 2]) })
    });
    assert_refused(device, &["`texel` belongs to another graph"], |g| {
        g.map(Increment { by: 1, texel: zeros(&Graph::new(device), [2, 2]) })
    });
    assert_refused(device, &["another device"], |g| {
        g.import_texture(&plain_gpu().zeros_texture::<R8Uint, D2>([1, 1]).unwrap())
    });
}

#[kernel]
fn sum(#[each] a: &Texel<R32Uint>, #[each] b: &Texel<R32Uint>, #[each] out: &mut u32) {
    *out = a.load() + b.load();
}

#[test]
fn no_thread_is_left_without_a_texel() {
    let device = &Device::cpu();
    assert_refused(device, &["2 x 3 threads", "`texel`", "only 3 x 2"], |g| {
        g.dispatch(Increment { by: 1, texel: zeros(g, [3, 2]) }, [2, 3])
    });
    assert_refused(device, &["any number of threads", "`texel`"], |g| {
        g.dispatch(Increment { by: 1, texel: zeros(g, [3, 2]) }, g.upload(&[1_u32]))
    });
    assert_refused(device, &["`a` is 3 x 2 and `b` is 2 x 3"], |g| {
        g.map(Sum { a: zeros(g, [3, 2]), b: zeros(g, [2, 3]), out: g.scratch(6) })
    });
    assert_refused(device, &["`a` has 6 elements and `out` has 7"], |g| {
        g.map(Sum { a: zeros(g, [3, 2]), b: zeros(g, [3, 2]), out: g.scratch(7) })
    });
    let g = Graph::new(device);
    let node = g.dispatch(Increment { by: 1, texel: zeros(&g, [3, 2]) }, [3, 2]);
    assert_names(g.compile().unwrap().set_grid(node, [4, 1]), &["4 threads", "only 3 x 2"]);
}

#[test]
fn both_ends_of_a_copy_or_a_swap_must_match() -> kernelgraph::Result<()> {
    let device = &Device::cpu();
    assert_refused(device, &["`from` is 3 x 2 and `to` is 2 x 3"], |g| {
        g.copy_texture(zeros(g, [3, 2]), zeros(g, [2, 3]))
    });
    assert_refused(device, &["`from` has 5 elements and `to` has 6"], |g| {
        g.copy_to_texture(g.zeros(5), zeros(g, [3, 2]))
    });
    assert_refused(device, &["cannot follow a length"], |g| {
        g.copy_from_texture(zeros(g, [3, 2]), g.zeros(6).first(g.length(6)))
    });
    let (g, wide, tall) =
        (Graph::new(device), device.zeros_texture([3, 2])?, device.zeros_texture([2, 3])?);
    let [a, b] = [&wide, &tall].map(|it| g.import_texture::<R8Uint, D2>(it));
    let mut plan = g.compile()?;
    assert_names(plan.swap_textures(a, b), &["2 x 3 cannot take the place of one of 3 x 2"]);
    assert_names(plan.rebind_texture(a, &tall), &["2 x 3 cannot take the place of one of 3 x 2"]);
    Ok(())
}
