//! Evaluates the function that a `const` is lowered to.
//!
//! A table can take a million passes of a loop to build, and the macro runs unoptimised. So the IR
//! is first assembled into instructions over one flat memory with a cell for each scalar, and those
//! run in a loop that calls almost nothing. No function calls itself, so each variable has fixed
//! cells. Time and memory are bounded, whatever the program.

mod assemble;
mod instruction;
#[cfg(test)]
mod tests;

use super::{BinaryOp, Constant, Function, Literal, Table, Type};
use instruction::Instruction;
use std::rc::Rc;

pub use instruction::Stop;

/// How many instructions one evaluation may run. They take a few seconds.
const FUEL: usize = 150_000_000;

/// Moving this many cells in one piece takes as long as an instruction.
const CELLS_PER_FUEL: usize = 16;

/// Building one part of the result takes as long as this many instructions.
const FUEL_PER_PART: usize = 8;

/// The address of an element that does not exist.
const STRAY: u64 = u64::MAX;

/// `function` has a result and no parameters, and may call `helpers`.
pub fn evaluate(
    function: &Function,
    helpers: &[Function],
    tables: &[Table],
) -> Result<Constant, Stop> {
    let ty = function.result.as_ref().ok_or(Stop::NotConstant)?;
    let assemble::Assembly { code, mut memory, result } =
        assemble::assemble(function, helpers, tables)?;
    let mut fuel = run(&code, &mut memory)?;
    rebuild(ty, &memory, &mut { result }, &mut fuel)
}

/// Starts at the first instruction, and gives the fuel that is left.
fn run(code: &[Instruction], memory: &mut [u64]) -> Result<usize, Stop> {
    let (mut next, mut callers, mut spent) = (0, Vec::new(), 0);
    while spent < FUEL {
        let instruction = &code[next];
        (next, spent) = (next + 1, spent + 1);
        match *instruction {
            Instruction::Move { to, from } => memory[to] = memory[from],
            Instruction::Unsigned { op, to, a, b, mask } => {
                memory[to] = unsigned(op, memory[a], memory[b], mask);
            }
            Instruction::UnsignedOverflows { op, to, a, b, mask } => {
                let (a, b) = (memory[a] as u128, memory[b] as u128);
                memory[to] = match op {
                    BinaryOp::Add => a + b > mask as u128,
                    BinaryOp::Sub => a < b,
                    _ => a * b > mask as u128,
                } as u64;
            }
            Instruction::Truncate { to, from, mask } => memory[to] = memory[from] & mask,
            Instruction::Fold { to, ref operation, ref operands } => {
                let literal = |&(cell, scalar): &(usize, _)| Literal { scalar, bits: memory[cell] };
                let result = match operands[..] {
                    [ref a] => operation.apply(&[literal(a)]),
                    [ref a, ref b] => operation.apply(&[literal(a), literal(b)]),
                    _ => operation.apply(&operands.iter().map(literal).collect::<Vec<_>>()),
                };
                memory[to] = result.ok_or(Stop::NotConstant)?.bits;
                spent += FUEL_PER_PART;
            }
            Instruction::Select { to, condition, then, otherwise } => {
                memory[to] = memory[if memory[condition] != 0 { then } else { otherwise }];
            }
            Instruction::Index { to, base, index, len, stride } => {
                let (base, index) = (memory[base], memory[index]);
                let exists = base != STRAY && index < memory[len];
                memory[to] = if exists { base + index * stride } else { STRAY };
            }
            Instruction::Read { address, .. } | Instruction::Write { address, .. }
                if memory[address] == STRAY => {}
            Instruction::Read { to, address, offset, len } => {
                spent += copy(memory, memory[address] as usize + offset, to, len);
            }
            Instruction::Write { address, offset, from, len } => {
                spent += copy(memory, from, memory[address] as usize + offset, len);
            }
            Instruction::Copy { to, from, len } => spent += copy(memory, from, to, len),
            Instruction::Jump(target) => next = target,
            Instruction::JumpUnless { condition, target } => {
                if memory[condition] == 0 {
                    next = target;
                }
            }
            Instruction::Require(condition) => {
                if memory[condition] == 0 {
                    return Err(Stop::Panicked);
                }
            }
            Instruction::Call(target) => callers.push(std::mem::replace(&mut next, target)),
            Instruction::Return => match callers.pop() {
                Some(caller) => next = caller,
                None => return Ok(FUEL.saturating_sub(spent)),
            },
            Instruction::NeedsDevice => return Err(Stop::NotConstant),
        }
    }
    Err(Stop::TooCostly)
}

/// What [`fold::binary`](super::fold::binary) gives for unsigned integers whose greatest value is `mask`.
fn unsigned(op: BinaryOp, a: u64, b: u64, mask: u64) -> u64 {
    mask & match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::Div if b == 0 => a,
        BinaryOp::Div => a / b,
        BinaryOp::Rem if b == 0 => 0,
        BinaryOp::Rem => a % b,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Shl => a << (b % mask.count_ones() as u64),
        BinaryOp::Shr => a >> (b % mask.count_ones() as u64),
        BinaryOp::Eq => (a == b) as u64,
        BinaryOp::Ne => (a != b) as u64,
        BinaryOp::Lt => (a < b) as u64,
        BinaryOp::Le => (a <= b) as u64,
        BinaryOp::Gt => (a > b) as u64,
        BinaryOp::Ge => (a >= b) as u64,
    }
}

/// Gives the fuel that it takes beyond an instruction's.
fn copy(memory: &mut [u64], from: usize, to: usize, len: usize) -> usize {
    if len == 1 {
        memory[to] = memory[from];
        return 0;
    }
    memory.copy_within(from..from + len, to);
    FUEL_PER_PART + len / CELLS_PER_FUEL
}

/// The value of `ty` in the cells from `next` on, which it moves past them.
fn rebuild(
    ty: &Type,
    memory: &[u64],
    next: &mut usize,
    fuel: &mut usize,
) -> Result<Constant, Stop> {
    let count = ty.part_count().unwrap_or(0) as usize;
    *fuel = fuel.checked_sub(count * FUEL_PER_PART).ok_or(Stop::TooCostly)?;
    let mut parts = Vec::with_capacity(count);
    match ty {
        &(Type::Scalar(scalar) | Type::Atomic(scalar)) => {
            *next += 1;
            return Ok(Constant::Scalar(Literal { scalar, bits: memory[*next - 1] }));
        }
        Type::Array(element, _) if let Type::Scalar(scalar) = **element => {
            let end = *next + count;
            while *next < end {
                parts.push(Constant::Scalar(Literal { scalar, bits: memory[*next] }));
                *next += 1;
            }
        }
        Type::Array(..) | Type::Struct(_) => {
            for part in (0..count as u32).filter_map(|index| ty.part(index)) {
                parts.push(rebuild(part, memory, next, fuel)?);
            }
        }
        Type::Matrix(_) => return Err(Stop::NotConstant),
    }
    Ok(Constant::Composite(Rc::new(parts)))
}
