//! Optional buffers, and structs of buffers and values.

use crate::on_all;
use crate::support::*;
use kernelgraph::prelude::*;

#[kernel]
fn masked(mask: Option<&[u8]>, #[each] x: &mut u32, log: Option<&mut View<u32, 1>>) {
    let at = global_index();
    if mask.is_none_or(|mask| mask[at] != 0) {
        *x += 10;
    }
    if let Some(log) = log {
        log[[at]] = *x;
    }
}

#[test]
fn a_buffer_may_be_absent() {
    on_all(|device| {
        let g = Graph::new(device);
        let (x, log, mask) = (g.upload(&[1, 2, 3]), g.scratch(3), g.upload(&[1, 0, 1]));
        g.map(Masked { mask: None, x, log: None });
        g.map(Masked { mask: Some(mask), x, log: Some(log.shaped([3])) });
        g.map(Masked { mask: Some(mask), x, log: None });
        assert_eq!((finish(&g, x)?, finish(&g, log)?), (vec![31, 12, 33], vec![21, 12, 23]));
        Ok(())
    });
}

#[kernel]
fn scale(by: Option<&Vec2>, #[each] x: &mut f32, calls: Option<&Atomic<u32>>) {
    *x *= by.map_or(2.0, |by| by.y);
    if let Some(calls) = calls {
        calls.fetch_add(1);
    }
}

#[test]
fn so_may_one_element() {
    on_all(|device| {
        let g = Graph::new(device);
        let (x, by, calls) =
            (g.upload(&[1.0, 2.0]), g.upload(&[Vec2::ZERO, vec2(3.0, 5.0)]), g.zeros(1));
        g.map(Scale { by: None, x, calls: Some(calls) });
        g.map(Scale { by: Some(by.slice(1..)), x, calls: None });
        assert_eq!((finish(&g, x)?, finish(&g, calls)?), (vec![10.0, 20.0], vec![2]));
        g.map(Scale { by: Some(by), x, calls: None });
        assert_names(finish(&g, x), &["`by`", "[1]"]);
        Ok(())
    });
}

#[kernel]
fn count(extra: u32, items: Option<&[f32]>, total: &Atomic<u32>) {
    total.fetch_add(items.map_or(100, |items| items.len() as u32) + extra);
}

#[test]
fn empty_is_not_absent_and_a_plan_keeps_to_its_choice() {
    on_all(|device| {
        let g = Graph::new(device);
        let (total, empty) = (g.zeros(1), g.zeros(0));
        let absent = g.dispatch(Count { extra: 0, items: None, total }, 1);
        let present = g.dispatch(Count { extra: 0, items: Some(empty), total }, 1);
        let out = g.read(total);
        let mut plan = g.compile()?;
        plan.set(absent, |k| k.extra = 5)?;
        assert_names(plan.set(absent, |k| k.items = Some(empty)), &["`items`"]);
        assert_names(plan.set(present, |k| k.items = None), &["`items"]);
        assert_eq!(plan.run()?[out], [105]);
        Ok(())
    });
}

#[gpu]
mod scene {
    use kernelgraph::prelude::*;

    #[gpu(slots = PaletteSlots)]
    #[derive(Clone, Copy)]
    pub struct Palette<'a, T>(pub &'a View<T, 2>, pub &'a T);

    #[gpu(slots = SceneSlots)]
    #[derive(Clone, Copy)]
    pub struct Scene<'a> {
        pub heights: &'a [f32],
        pub r#type: Option<u8>,
        pub palette: Palette<'a, f32>,
        pub bias: Option<&'a [f32]>,
        pub sun: Vec3,
    }

    impl Scene<'_> {
        pub fn shade(&self, at: usize) -> f32 {
            let Palette(table, gain) = self.palette;
            let row = usize::from(self.r#type.unwrap_or(0));
            let bias = self.bias.map_or(0.0, |bias| bias[at]);
            self.heights[at] * self.sun.y + table[[at, row]] * gain + bias
        }
    }
}
use scene::{Palette, PaletteSlots, Scene, SceneSlots};

#[gpu(slots = FilmSlots)]
struct Film<'a> {
    pixels: &'a mut [f32],
    exposures: &'a Atomic<u32>,
}

#[gpu]
fn expose(film: &mut Film<'_>, at: usize, light: f32) {
    film.pixels[at] = light;
    film.exposures.fetch_add(1);
}

#[kernel]
fn render(scene: Scene<'_>, mut film: Film<'_>) {
    expose(&mut film, global_index(), scene.shade(global_index()));
}

#[kernel(instances = [f32])]
fn look_up<T: Copy>(palette: &Palette<'_, T>, #[each] out: &mut T) {
    *out = palette.0.get([global_index() as i32, 0]).copied().unwrap_or(*palette.1);
}

#[test]
fn buffers_and_values_travel_together() {
    let (heights, table) = ([1.0, 2.0], View::new([2, 2], vec![3.0, 4.0, 5.0, 6.0]));
    let expected = |sun| {
        let palette = Palette(&table, &10.0);
        let scene = Scene { heights: &heights, r#type: Some(1), palette, bias: None, sun };
        [scene.shade(0), scene.shade(1)]
    };
    on_all(|device| {
        let g = Graph::new(device);
        let palette = PaletteSlots(g.upload(table.as_slice()).shaped([2, 2]), g.upload(&[10.0]));
        let heights = g.upload(&heights);
        let scene = SceneSlots { heights, r#type: Some(1), palette, bias: None, sun: Vec3::Y };
        let film = FilmSlots { pixels: g.scratch(2), exposures: g.zeros(1) };
        let node = g.dispatch(Render { scene, film }, 2);
        let out = g.scratch(3);
        g.map(LookUp { palette, out });
        let (pixels, exposures, out) = (g.read(film.pixels), g.read(film.exposures), g.read(out));
        let mut plan = g.compile()?;
        assert_eq!(plan.run()?[pixels], expected(Vec3::Y));
        plan.set(node, |k| k.scene.sun.y = 3.0)?;
        let results = plan.run()?;
        assert_eq!(results[pixels], expected(3.0 * Vec3::Y));
        assert_eq!((results[exposures][0], &results[out]), (2, &[3.0, 4.0, 10.0][..]));
        Ok(())
    });
}

#[test]
fn a_mistake_names_the_field() {
    assert_refused(&Device::cpu(), &["`scene.heights`", "`film.pixels`", "overlap"], |g| {
        let (heights, palette) = (g.zeros(2), PaletteSlots(g.zeros(4).shaped([2, 2]), g.zeros(1)));
        let scene = SceneSlots { heights, r#type: None, palette, bias: None, sun: Vec3::Y };
        g.dispatch(Render { scene, film: FilmSlots { pixels: heights, exposures: g.zeros(1) } }, 2)
    });
}

#[kernel]
fn reset(frames: Option<&mut [Mat2]>, n: usize) {
    if let Some(frames) = frames {
        frames[global_index() % n] = Mat2::IDENTITY;
    }
}

/// An optional buffer brings an override, beside which naga mishandles a constant in a `let`.
#[test]
fn a_constant_struct_is_stored_beside_an_override() {
    on_all(|device| {
        let g = Graph::new(device);
        let frames = g.zeros(2);
        g.dispatch(Reset { frames: Some(frames), n: 2 }, 2);
        assert_eq!(finish(&g, frames)?, [Mat2::IDENTITY; 2]);
        Ok(())
    });
}
