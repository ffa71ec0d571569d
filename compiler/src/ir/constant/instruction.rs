//! The instructions that a constant's IR is assembled into.
//!
//! Their operands are the numbers of cells. A cell holds one scalar as a [`Literal`] does, or else an
//! address, which is the number of another cell.

use crate::ir::{BinaryOp, Literal, MathFn, Scalar, UnaryOp, fold};

/// Why a constant has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Panicked,
    /// It takes too long, or too much memory.
    TooCostly,
    /// It needs a device or a thread, or it prints.
    NotConstant,
}

pub enum Instruction {
    Move {
        to: usize,
        from: usize,
    },
    Copy {
        to: usize,
        from: usize,
        len: usize,
    },
    /// On unsigned integers or `bool`s whose greatest value is `mask`.
    Unsigned {
        op: BinaryOp,
        to: usize,
        a: usize,
        b: usize,
        mask: u64,
    },
    UnsignedOverflows {
        op: BinaryOp,
        to: usize,
        a: usize,
        b: usize,
        mask: u64,
    },
    Truncate {
        to: usize,
        from: usize,
        mask: u64,
    },
    /// Any other operation on scalars.
    Fold {
        to: usize,
        operation: Operation,
        operands: Vec<(usize, Scalar)>,
    },
    Select {
        to: usize,
        condition: usize,
        then: usize,
        otherwise: usize,
    },
    /// The address `index * stride` cells on from `base`, or a stray one unless `index < len`.
    Index {
        to: usize,
        base: usize,
        index: usize,
        len: usize,
        stride: u64,
    },
    /// From `offset` cells past an address. At a stray one, it does nothing.
    Read {
        to: usize,
        address: usize,
        offset: usize,
        len: usize,
    },
    Write {
        address: usize,
        offset: usize,
        from: usize,
        len: usize,
    },
    Jump(usize),
    JumpUnless {
        condition: usize,
        target: usize,
    },
    /// Panics unless it holds.
    Require(usize),
    Call(usize),
    Return,
    NeedsDevice,
}

pub enum Operation {
    Unary(UnaryOp),
    Binary(BinaryOp),
    Overflows(BinaryOp),
    Cast(Scalar),
    Bitcast(Scalar),
    Math(MathFn),
}

impl Operation {
    pub fn apply(&self, operands: &[Literal]) -> Option<Literal> {
        match *self {
            Self::Unary(op) => fold::unary(op, operands[0]),
            Self::Binary(op) => fold::binary(op, operands[0], operands[1]),
            Self::Overflows(op) => fold::overflows(op, operands[0], operands[1]),
            Self::Cast(to) => fold::cast(operands[0], to),
            Self::Bitcast(to) => fold::bitcast(operands[0], to),
            Self::Math(function) => fold::math(function, operands),
        }
    }
}
