//! Marks each sum and product of floats in naga's SPIR-V as one to compute just as it is written.
//!
//! That also forbids fusing, so a product that feeds a sum directly is fused here. Where a kernel
//! needs a product rounded, a call of its fence stands between the two.

use super::words::{HEADER_WORDS, ID_BOUND, instructions, opcode, write};
use spirv::{Capability, Decoration, ExecutionMode, GlslStd450Op, Op};
use std::collections::HashMap;

const FMA: u32 = GlslStd450Op::Fma as u32;

pub(super) fn forbid_regrouping(module: &[u32]) -> Vec<u32> {
    let (header, rest) = module.split_at(HEADER_WORDS);
    let mut marker = Marker { next_id: header[ID_BOUND], ..Marker::default() };
    instructions(rest).for_each(|instruction| marker.take(instruction));

    // SPIR-V keeps each kind of declaration together, and naga writes at least one of each of these.
    let Marker { mut capabilities, mut modes, mut marks, .. } = marker;
    let mut out = header.to_vec();
    out[ID_BOUND] = marker.next_id;
    for instruction in instructions(&marker.out) {
        match opcode(instruction) {
            Some(Op::Capability) => out.append(&mut capabilities),
            Some(Op::ExecutionMode) => out.append(&mut modes),
            Some(Op::Decorate) => out.append(&mut marks),
            _ => {}
        }
        out.extend(instruction);
    }
    out
}

#[derive(Clone, Copy)]
struct Product {
    factors: [u32; 2],
    is_negated: bool,
}

#[derive(Default)]
struct Marker {
    /// The module's own instructions, with products fused.
    out: Vec<u32>,
    /// Declarations to add.
    capabilities: Vec<u32>,
    modes: Vec<u32>,
    marks: Vec<u32>,
    next_id: u32,
    entry_point: u32,
    /// The set of functions that has `fma`. naga imports no other.
    library: u32,
    products: HashMap<u32, Product>,
}

impl Marker {
    fn take(&mut self, instruction: &[u32]) {
        match (opcode(instruction), &instruction[1..]) {
            (Some(Op::ExtInstImport), &[id, ..]) => self.library = id,
            (Some(Op::EntryPoint), &[_, id, ..]) => self.entry_point = id,
            (Some(Op::TypeFloat), &[_, bits]) => self.keep_infinities(bits),
            (Some(Op::FMul), &[_, id, a, b]) => {
                self.mark(id);
                self.products.insert(id, Product { factors: [a, b], is_negated: false });
            }
            (Some(Op::FNegate), &[_, id, operand]) => {
                self.products.extend(self.product(operand, true).map(|it| (id, it)));
            }
            (Some(op @ (Op::FAdd | Op::FSub)), &[ty, id, a, b]) => {
                self.mark(id);
                let subtracts = op == Op::FSub;
                if let Some(product) = self.product(b, subtracts) {
                    return self.fuse([ty, id], product, a);
                } else if let Some(product) = self.product(a, false) {
                    let addend = self.negated_if(subtracts, ty, b);
                    return self.fuse([ty, id], product, addend);
                }
            }
            (Some(Op::ExtInst), &[_, id, _, FMA, ..]) => self.mark(id),
            _ => {}
        }
        self.out.extend(instruction);
    }

    fn mark(&mut self, id: u32) {
        write(&mut self.marks, Op::Decorate, &[id, Decoration::NoContraction as u32]);
    }

    /// Without this a driver may still take `x * 0` for zero.
    fn keep_infinities(&mut self, bits: u32) {
        if self.capabilities.is_empty() {
            let capability = Capability::SignedZeroInfNanPreserve as u32;
            write(&mut self.capabilities, Op::Capability, &[capability]);
        }
        let mode = ExecutionMode::SignedZeroInfNanPreserve as u32;
        write(&mut self.modes, Op::ExecutionMode, &[self.entry_point, mode, bits]);
    }

    fn product(&self, id: u32, negates: bool) -> Option<Product> {
        self.products.get(&id).map(|&it| Product { is_negated: it.is_negated != negates, ..it })
    }

    fn fuse(&mut self, [ty, id]: [u32; 2], product: Product, addend: u32) {
        let [a, b] = product.factors;
        let a = self.negated_if(product.is_negated, ty, a);
        write(&mut self.out, Op::ExtInst, &[ty, id, self.library, FMA, a, b, addend]);
    }

    fn negated_if(&mut self, negates: bool, ty: u32, operand: u32) -> u32 {
        if !negates {
            return operand;
        }
        write(&mut self.out, Op::FNegate, &[ty, self.next_id, operand]);
        self.next_id += 1;
        self.next_id - 1
    }
}
