//! Items and kernels from another crate.

use super::{DEVICES, agrees, check};
use exports::shapes::{Area, Rect};
use exports::*;
use kernelgraph::prelude::*;

agrees!(items_bring_their_private_parts_and_their_own_cfg, |x| {
    let x: Word = mix(x) ^ renamed_rotate(x) ^ exports::featured(x);
    Rect::new(x, LANES as u32).area()
});

#[test]
fn another_crates_kernel_runs() {
    check(|x| Scramble { x }, scramble);
}

#[kernel]
fn add_area(rect: Rect, #[each] word: &mut u32) {
    *word += rect.area();
}

#[test]
fn a_value_with_private_fields_is_sent() {
    let rect = Rect::new(6, 7);
    check(|word| AddArea { rect, word }, |word| add_area(rect, word));
}

#[kernel]
fn darken(#[each] pixel: &mut Pixel) {
    pixel.colour[1] /= 2;
    pixel.depth += 1.0;
}

#[test]
fn a_pod_struct_needs_no_other_dependency() {
    for device in &*DEVICES {
        let g = Graph::new(device);
        let pixel = g.upload(&[Pixel { colour: [1, 8, 3, 4], depth: 0.5 }]);
        g.map(Darken { pixel });
        let out = g.read(pixel);
        assert_eq!(g.run().unwrap()[out], [Pixel { colour: [1, 4, 3, 4], depth: 1.5 }]);
    }
}

#[kernel]
fn invert(#[each] word: &mut u32) {
    *word = divide(12, *word);
}

#[test]
#[cfg(debug_assertions)]
fn a_fault_names_the_other_crates_file_and_line() {
    for device in &*DEVICES {
        let g = Graph::new(device);
        let word = g.upload(&[0]);
        g.map(Invert { word });
        let _ = g.read(word);
        let message = g.run().map(drop).unwrap_err().to_string().replace('\\', "/");
        assert!(message.contains(&format!("exports/src/lib.rs:{DIVISION_LINE}")), "{message}");
    }
}
