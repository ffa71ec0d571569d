//! Grids so large that the workgroups of a brief kernel take turns. Every thread runs once.

use kernelgraph::prelude::*;

#[kernel(workgroup = 2)]
fn add_index(x: &mut [u32]) {
    // A kernel that could fault would not be brief in a debug build.
    if let Some(own) = x.get_mut(global_index()) {
        *own = own.wrapping_add(global_index() as u32);
    }
}

#[kernel(workgroup = [2, 2])]
fn add_place(#[each] x: &mut u32) {
    let [column, row, layer] = global_id().map(|it| it as u32);
    *x = x.wrapping_add(column ^ row << 20 ^ layer << 30);
}

#[test]
fn a_line_of_any_length() -> kernelgraph::Result<()> {
    let device = Device::gpu()?;
    // Whole, ragged, and too long for one axis of a dispatch.
    for len in [65_536, 65_541, 131_078, 262_151] {
        let g = Graph::new(&device);
        let x = g.upload(&vec![7; len + 1]);
        g.dispatch(AddIndex { x }, len);
        g.repeat(2, |_| _ = g.dispatch(AddIndex { x }, len));
        let x = g.read(x);
        let expected = Vec::from_iter((0..len as u32).map(|it| 7 + 3 * it).chain([7]));
        assert!(g.run()?[x] == expected, "{len}");
    }
    Ok(())
}

#[test]
fn a_box_of_any_shape() -> kernelgraph::Result<()> {
    let device = Device::gpu()?;
    for sides @ [width, height, depth] in [[512, 256, 1], [35, 1001, 4], [131_075, 3, 1]] {
        let g = Graph::new(&device);
        let x = g.upload(&vec![7; width * height * depth]);
        g.dispatch(AddPlace { x }, sides);
        let x = g.read(x);
        let place = |at| (at % width) ^ (at / width % height) << 20 ^ (at / width / height) << 30;
        let expected = Vec::from_iter((0..width * height * depth).map(|at| 7 + place(at) as u32));
        assert!(g.run()?[x] == expected, "{sides:?}");
    }
    Ok(())
}
