use kernelgraph::prelude::*;

#[kernel]
fn by_field(#[each] x: &mut u32) {
    let mut range = *x..5;
    range.by_ref().skip(1).next(); //~ the ends of a borrowed range
    range.by_ref().step_by(2).next(); //~ the ends of a borrowed range
    range.by_ref().rev().nth(1); //~ the ends of a borrowed range
    range.by_ref().take(2).next_back(); //~ the ends of a borrowed range
    range.by_ref().take(2).count();
    range.by_ref().nth(1);
    *x = range.start;
}

#[kernel]
fn by_pattern(#[each] x: &mut u32) {
    let mut range = *x..5;
    range.by_ref().skip(1).next(); //~ the ends of a borrowed range
    std::ops::Range { start: *x, .. } = range;
}

#[kernel]
fn by_comparison(#[each] x: &mut u32) {
    let mut range = *x..5;
    range.by_ref().skip(1).next(); //~ the ends of a borrowed range
    *x = (range != (5..5)) as u32;
}

#[kernel]
fn unseen(#[each] x: &mut u32) {
    let mut range = *x..5;
    range.by_ref().skip(1).next();
    *x = range.next().unwrap_or(0);
}

fn main() {}
