//! A closure that outlives the block or the pass that made it keeps what it captured there.

use crate::oracle::agree;

#[kernelgraph::gpu]
fn shifted(a: u8, b: u8) -> Option<impl Iterator<Item = u32>> {
    let by = a.checked_add(b)? as u32;
    Some((0..3).map(move |it| it + by))
}

agree!(out_of_blocks_and_loops(a: u8, b: u8) -> u32 => {
    shifted(a, b).map_or(0, |it| it.sum());
    (a > b).then(|| { let gap = a - b; move |x: u8| x ^ gap }).map_or(0, |f| f(3));
    { let mut kept = None; for i in 0..b { let row = [i, a]; if i == 1 { kept = Some(move || row[a as usize % 2]) } } kept.map_or(0, |f| f()) };
    { let (mut kept, mut sum) = (None, 0); for i in 0..b as u32 { if i % 4 == 0 { kept = Some(move || i) } sum += kept.map_or(0, |f| f()) } sum };
    { let all = [(a, b), (b, a)]; let f = if a > 3 { let it = &all[b as usize % 2]; Some(|| it.0) } else { None }; f.map_or(0, |f| f()) };
});
