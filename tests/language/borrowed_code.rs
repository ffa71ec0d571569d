//! Habits of code that was written for the CPU.

use crate::oracle::agree;
use kernelgraph::prelude::*;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

#[gpu]
#[derive(Clone, Copy, Default, PartialEq)]
struct Metres;

#[gpu]
#[derive(Clone, Copy, Default, PartialEq)]
struct Distance<Unit> {
    steps: u32,
    unit: PhantomData<Unit>,
}

#[gpu]
impl<Unit> Distance<Unit> {
    #[cfg(debug_assertions)]
    fn new(steps: u32) -> Self {
        Self { steps: steps / 2, unit: PhantomData }
    }

    #[cfg(not(debug_assertions))]
    fn new(steps: u32) -> Self {
        Self { steps: steps / 3, unit: PhantomData }
    }
}

agree!(markers_and_alternatives(a: u32, b: u32) -> u32 => {
    Distance::<Metres>::new(a).steps; Distance::<Metres>::new(a) == Distance::default();
});

#[gpu]
fn bump(cells: Option<&mut [u32]>) {
    if let Some(cells) = cells {
        cells[0] /= 2;
    }
}

agree!(an_optional_slice_is_lent_twice(a: u32, b: u32) -> u32 => {
    {
        let mut cells = [a, b];
        let mut chosen = (a > b).then_some(&mut cells[..]);
        bump(chosen.as_deref_mut());
        bump(chosen.as_deref_mut());
        chosen.as_deref().map_or(7, |cells| cells[0])
    };
});

#[gpu]
struct Counted<'a> {
    cell: &'a mut u32,
    writes: u32,
}

#[gpu]
impl<'a> Deref for Counted<'a> {
    type Target = &'a mut u32;

    fn deref(&self) -> &Self::Target {
        &self.cell
    }
}

#[gpu]
impl DerefMut for Counted<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.writes += 1;
        &mut self.cell
    }
}

agree!(a_store_through_a_reference_in_a_target_calls_deref_mut(a: u32, b: u32) -> u32 => {
    {
        let mut cell = a;
        let mut counted = Counted { cell: &mut cell, writes: 0 };
        **counted = b / 2;
        **counted += 1;
        **counted ^ counted.writes
    };
});
