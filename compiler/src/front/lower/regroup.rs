//! Slices whose elements are grouped otherwise than in memory, by `as_chunks` and `as_flattened`.
//!
//! Such a slice is a window on the innermost elements that it has reached. The window's start counts
//! those, and its length counts the slice's own. An index past that length leads outside all memory,
//! so a stray write is dropped as any other is.

use super::Lowerer;
use super::builder::index;
use super::value::{Address, Place, Regrouping};
use crate::ir::{BinaryOp, Operand, Window};

impl Regrouping {
    pub fn is_none(&self) -> bool {
        self.flattened.is_empty() && self.chunked.is_empty()
    }

    /// How many innermost elements make one of the slice's.
    pub fn stride(&self) -> usize {
        product(&self.chunked)
    }
}

fn product(lengths: &[u32]) -> usize {
    lengths.iter().fold(1, |all: usize, &len| all.saturating_mul(len as usize))
}

impl Lowerer<'_> {
    /// The whole arrays of `size` elements that the slice starts with.
    pub(super) fn chunked(&mut self, place: &Place, size: u32) -> Place {
        self.narrow(place, &|this, address| {
            let (mut address, Window { start, len }) = this.windowed(address);
            let len = this.builder.binary(BinaryOp::Div, len, index(size as usize));
            address.regrouping.chunked.push(size);
            Some(Address { window: Some(Window { start, len }), ..address })
        })
    }

    /// The elements of a slice of arrays of `size`.
    pub(super) fn flattened(&mut self, place: &Place, size: u32) -> Place {
        self.narrow(place, &|this, address| {
            let (mut address, Window { mut start, len }) = this.windowed(address);
            if address.regrouping.chunked.pop().is_none() {
                address.regrouping.flattened.push(size);
                start = this.times(start, size as usize);
            }
            let len = this.times(len, size as usize);
            Some(Address { window: Some(Window { start, len }), ..address })
        })
    }

    pub(super) fn regrouped_element(&mut self, slice: &Address, at: Operand) -> Option<Address> {
        let (Window { start, len }, mut slice) = (slice.window?, slice.clone());
        let is_inside = self.builder.binary(BinaryOp::Lt, at, len);
        let at = self.builder.select(is_inside, at, index(0));
        let offset = self.times(at, slice.regrouping.stride());
        let start = self.builder.binary(BinaryOp::Add, start, offset);
        if let Some(size) = slice.regrouping.chunked.pop() {
            let len = self.builder.select(is_inside, index(size as usize), index(0));
            return Some(Address { window: Some(Window { start, len }), ..slice });
        }
        let lengths = std::mem::take(&mut slice.regrouping.flattened);
        let position = |this: &mut Self, depth: usize| {
            this.builder.binary(BinaryOp::Div, start, index(product(&lengths[depth..]).max(1)))
        };
        let outermost = position(self, 0);
        let outermost = self.builder.select(is_inside, outermost, index(u32::MAX as usize));
        let mut element = Address { window: None, ..slice }.element(outermost)?;
        for (depth, &len) in (1..).zip(&lengths) {
            let within = position(self, depth);
            let within = self.builder.binary(BinaryOp::Rem, within, index(len.max(1) as usize));
            element = element.element(within)?;
        }
        Some(element)
    }

    pub(super) fn times(&mut self, count: Operand, factor: usize) -> Operand {
        if factor == 1 { count } else { self.builder.binary(BinaryOp::Mul, count, index(factor)) }
    }

    fn windowed(&mut self, address: &Address) -> (Address, Window) {
        let len = self.len(&Place::at(address.clone()));
        (address.clone(), address.window.unwrap_or(Window { start: index(0), len }))
    }
}
