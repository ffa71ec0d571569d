//! The front end's IR, interpreted, against rustc's build of the same source.
//!
//! No pass, shader or device takes part, so a failure here is the front end's own.

use super::compiled;
use crate::ir::eval::{self, Stop};
use crate::ir::{
    Constant, Expr, Function, FunctionId, Literal, Module, Operand, Scalar, Stmt, Type, ValueId,
    Variable, constant,
};
use std::panic::catch_unwind;

const INPUTS: [u32; 12] = [0, 1, 2, 3, 5, 8, 31, 100, 255, 1000, 1 << 31, u32::MAX];

/// Declares tests, each of some items with a `fn f(a: u32, b: u32) -> u64` among them.
macro_rules! agree {
    ($($name:ident { $($items:tt)* })*) => {$(
        #[test]
        #[allow(clippy::all, unused, reason = "the programs are odd on purpose")]
        fn $name() {
            $($items)*
            compare(stringify!($($items)*), f);
        }
    )*};
}

/// What the evaluator of constants makes of `f(a, b)`.
fn as_constant(module: &Module, args: [u32; 2]) -> Result<Constant, constant::Stop> {
    let index = module.functions.iter().position(|helper| helper.name == "f").unwrap();
    let args = args.map(|arg| Operand::Literal(Literal::integer(Scalar::U32, arg.into()))).into();
    let (call, ty) =
        (Expr::Call { function: FunctionId(index as u32), args }, Type::Scalar(Scalar::U64));
    let caller = Function {
        result: Some(ty.clone()),
        values: vec![Variable { name: None, ty }],
        body: vec![Stmt::Let(ValueId(0), call), Stmt::Return(Some(Operand::Value(ValueId(0))))],
        ..Function::default()
    };
    constant::evaluate(&caller, &module.functions, &module.tables)
}

/// For every pair of inputs, both give one value or both panic.
fn compare(items: &str, native: fn(u32, u32) -> u64) {
    let text =
        format!("#[kernel] fn k(a: u32, b: u32, out: &mut u64) {{ {items} *out = f(a, b); }}");
    let module = compiled(&text).module;
    let f = module.functions.iter().find(|helper| helper.name == "f").expect("`f` is a helper");
    let scalar = |scalar, bits| Constant::Scalar(Literal { scalar, bits });
    let mut values = 0;
    for (a, b) in INPUTS.into_iter().flat_map(|a| INPUTS.map(|b| (a, b))) {
        let args = [a, b].map(|arg| scalar(Scalar::U32, arg.into()));
        let found = eval::run(f, &args, &module.functions, &module.tables);
        let as_constant = as_constant(&module, [a, b]);
        match &found {
            Ok(value) => assert_eq!(as_constant.ok(), *value, "f({a}, {b}) as a constant"),
            Err(Stop::Failed(..)) => assert_eq!(as_constant, Err(constant::Stop::Panicked)),
            Err(_) => {}
        }
        match (catch_unwind(|| native(a, b)), found) {
            (Ok(expected), Ok(found)) => {
                assert_eq!(found, Some(scalar(Scalar::U64, expected)), "f({a}, {b})");
                values += 1;
            }
            (Err(_), Err(Stop::Failed(..))) => {}
            // Without overflow checks, rustc's build wraps where the IR has a check.
            (Ok(_), Err(Stop::Failed(..))) if !cfg!(debug_assertions) => {}
            (expected, found) => panic!("f({a}, {b}) is {found:?}, not {:?}", expected.ok()),
        }
    }
    assert!(values >= INPUTS.len(), "it panics nearly always");
}

// Syntax: the sugar that is spelt out.
agree! {
    loops_labels_and_jumps {
        fn f(a: u32, b: u32) -> u64 {
            let (mut sum, mut left) = (0, a % 9);
            'outer: for i in 0..=b % 6 {
                while left > 0 {
                    left -= 1;
                    if left == i { continue 'outer; }
                    if left + i == 7 { break 'outer; }
                    sum = sum * 3 + left;
                }
            }
            let last = 'block: { if sum > 50 { break 'block 1; } loop { break 2; } };
            u64::from(sum * 10 + last)
        }
    }
    question_marks_let_else_and_let_chains {
        fn halve(x: u32) -> Result<u32, u8> { if x % 2 == 0 { Ok(x / 2) } else { Err(x as u8) } }
        fn quarter(x: u32) -> Result<u32, u64> { Ok(halve(halve(x)?)?) }
        fn f(a: u32, b: u32) -> u64 {
            let Ok(first) = quarter(a) else { return 99 };
            if let Err(odd) = quarter(b) && odd > 2 && let Some(less) = first.checked_sub(1) {
                return odd + u64::from(less);
            }
            first.into()
        }
    }
    patterns {
        const HUNDRED: u32 = 100;
        enum Shape { Dot, Line(u32), Box { sides: [u32; 3] } }
        fn f(a: u32, b: u32) -> u64 {
            let shape = match a {
                0 | HUNDRED => Shape::Dot,
                small @ 1..=5 if small != b => Shape::Line(small),
                _ => Shape::Box { sides: [a, 7, b] },
            };
            let found = match &shape {
                Shape::Line(n @ 2) | Shape::Box { sides: [.., n @ ..9] } => *n,
                Shape::Box { sides: [first, rest @ ..] } => first ^ rest[1],
                other => 40 + matches!(other, Shape::Dot) as u32,
            };
            found.into()
        }
    }
    destructuring_assignment_and_update_syntax {
        #[derive(Clone, Copy, Default)]
        struct Point { x: u32, y: u32, z: u32 }
        fn f(a: u32, b: u32) -> u64 {
            let (mut x, mut y, z);
            [x, _, y] = [a, 0, b];
            (x, y) = (y, x ^ y);
            Point { z, .. } = Point { z: x / 2, ..Default::default() };
            u64::from(x) + 3 * u64::from(y) + 7 * u64::from(z)
        }
    }
    derives {
        #[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
        enum Rank { Low(u8), #[default] Middle, High { by: (u32, bool) } }
        fn rank(x: u32) -> Rank {
            match x % 3 { 0 => Rank::Low(x as u8), 1 => Rank::default(), _ => Rank::High { by: (x / 64, x > 2) } }
        }
        fn f(a: u32, b: u32) -> u64 {
            (rank(a).cmp(&rank(b).clone()) as i64 + 1) as u64 + 4 * (rank(a) == rank(b)) as u64
        }
    }
    shadowing_modules_and_imports {
        mod outer {
            pub const STEP: u32 = 3;
            pub mod inner {
                pub use super::STEP as STRIDE;
                pub enum Turn { Left = 4, Right }
                pub fn min(a: u32, b: u32) -> u32 { a ^ b ^ super::STEP }
            }
        }
        use outer::inner::{Turn::*, *};
        fn f(a: u32, b: u32) -> u64 {
            let a = { const STRIDE: u32 = 9; a % STRIDE };
            let turn = if min(a, b) > std::cmp::min(a, b) { Left } else { Right };
            turn as u64 + u64::from(a * STRIDE)
        }
    }
}

// Inference: a wrong choice of type or `impl` shows in the value.
agree! {
    a_literal_takes_its_type_from_later_use_or_the_default {
        fn bits<T>(_: T) -> u64 { size_of::<T>() as u64 * 8 }
        fn f(a: u32, b: u32) -> u64 {
            let (narrow, plain, real) = (200, 1, 0.1);
            let sum = (a as u8).wrapping_add(narrow);
            bits(narrow) + 100 * bits(plain) + 10_000 * bits(real) + ((sum as u64) << 32) + (3_000_000_000 as u64)
        }
    }
    methods_by_value_by_reference_and_inherent_first {
        struct Meter(u32);
        trait Read { fn read(self) -> u64; fn kind(&self) -> u64 { 1 } }
        impl Read for Meter { fn read(self) -> u64 { 1 } }
        impl Read for &Meter { fn read(self) -> u64 { self.0.into() } }
        impl Meter { fn kind(&self) -> u64 { 2 } }
        fn generic<T: Read>(it: &T) -> u64 { it.kind() }
        fn f(a: u32, b: u32) -> u64 {
            let meter = Meter(a);
            (&&meter).read() * 1000 + meter.kind() * 100 + generic(&meter) * 10 + meter.read()
        }
    }
    associated_types_constants_and_const_generics {
        trait Widen { type Wide: Into<u64>; const BIAS: u64; fn widen(self) -> Self::Wide; }
        impl Widen for u8 { type Wide = u16; const BIAS: u64 = 1; fn widen(self) -> u16 { u16::from(self) << 8 } }
        impl Widen for u32 { type Wide = u64; const BIAS: u64 = 2; fn widen(self) -> u64 { u64::from(self) << 9 } }
        fn total<T: Widen + Copy, const N: usize>(all: [T; N]) -> u64 {
            all.iter().map(|it| Into::<u64>::into(it.widen()) + T::BIAS).sum::<u64>() + N as u64
        }
        fn f(a: u32, b: u32) -> u64 { total([a as u8; 3]) + total([a, b]) }
    }
    operators_select_their_impl_by_both_sides {
        use std::ops::{AddAssign, Index, Mul, Neg};
        #[derive(Clone, Copy)]
        struct Pair(i64, i64);
        impl Mul<i64> for Pair { type Output = Pair; fn mul(self, k: i64) -> Pair { Pair(self.0 * k, self.1 * k) } }
        impl Mul for Pair { type Output = i64; fn mul(self, o: Pair) -> i64 { self.0 * o.1 - self.1 } }
        impl Neg for Pair { type Output = Pair; fn neg(self) -> Pair { Pair(self.1, -self.0) } }
        impl AddAssign<u32> for Pair { fn add_assign(&mut self, n: u32) { self.0 += n as i64 } }
        impl Index<bool> for Pair { type Output = i64; fn index(&self, at: bool) -> &i64 { if at { &self.1 } else { &self.0 } } }
        fn f(a: u32, b: u32) -> u64 {
            let mut pair = Pair(a as i64 % 999, 5);
            pair += b % 77;
            (pair * 3 * -pair + pair[a > b]) as u64
        }
    }
    closures_and_impl_trait {
        fn adder(by: u32) -> impl Fn(u32) -> u32 { move |x| x.wrapping_add(by) }
        fn twice(mut step: impl FnMut()) { step(); step(); }
        fn evens(below: u32) -> impl Iterator<Item = u64> { (0..below).filter(|n| n % 2 == 0).map(u64::from) }
        fn f(a: u32, b: u32) -> u64 {
            let (mut state, add) = (a, adder(b));
            twice(|| state = add(state));
            evens(b % 12).fold(state.into(), |sum, n| sum * 3 + n)
        }
    }
}

// Lowering: order, references, constants and panics.
agree! {
    operands_are_evaluated_in_rust_s_order {
        fn next(count: &mut u32) -> u32 { *count += 1; *count }
        fn f(a: u32, b: u32) -> u64 {
            let (mut count, mut cells, mut x) = (0, [0; 4], a % 50);
            cells[next(&mut count) as usize] = next(&mut count);
            x += { x = 7; b % 3 };
            let sum = x + { x = 100; x };
            let both = a > b && next(&mut count) > 0;
            u64::from(cells[2] + 10 * count + 100 * sum) + both as u64
        }
    }
    references_chosen_at_run_time_and_changed_in_loops {
        fn f(a: u32, b: u32) -> u64 {
            let (mut left, mut right) = ([1, 2, 3], [4, 5, 6, 7]);
            let mut rest: &mut [u64] = if a > b { &mut left } else { &mut right[1..] };
            while let [first, tail @ ..] = rest {
                *first += tail.len() as u64 * u64::from(a);
                rest = tail;
            }
            left.iter().chain(&right).fold(0, |sum, n| sum * 3 + n)
        }
    }
    constants_are_evaluated_at_build_time {
        const fn squares<const N: usize>() -> [u64; N] {
            let (mut all, mut at) = ([0; N], 0);
            while at < N { all[at] = (at * at) as u64; at += 1; }
            all
        }
        const SQUARES: [u64; 2 + 3 * 2] = squares();
        const PAIR: (Option<u8>, f32) = (Some(9), 1.0 / 3.0);
        fn f(a: u32, b: u32) -> u64 {
            SQUARES[a as usize % SQUARES.len()] + PAIR.0.unwrap() as u64 + PAIR.1.to_bits() as u64
        }
    }
    casts_extend_truncate_and_saturate {
        fn f(a: u32, b: u32) -> u64 {
            let real = a as f32 - b as f32 * 1.5;
            (a as i8 as u64) ^ (b as i32 as i64 >> 3) as u64 ^ (real as u8 as u64) << 8 ^ (real as i32 as u64) << 20
        }
    }
    arithmetic_panics_where_rust_s_does {
        fn f(a: u32, b: u32) -> u64 {
            match a % 5 {
                0 => (a - b).into(),
                1 => (a << b).into(),
                2 => (a * b + 1).into(),
                3 => (a as i32 / b as i32) as u64,
                _ => -(b as i32) as u64,
            }
        }
    }
    an_operand_that_panics_has_no_type_of_its_own {
        fn f(a: u32, b: u32) -> u64 {
            let mut sum = u64::from(b);
            match a {
                1 => for i in 0..unreachable!() { sum += i as u8 as u64 },
                2 => sum += (b as u8 == { panic!(); 0 }) as u64,
                3 => sum += { todo!(); 1 },
                5 => sum = panic!() as u64,
                _ => {}
            }
            sum
        }
    }
    indices_slices_and_assertions_panic_where_rust_s_do {
        fn f(a: u32, b: u32) -> u64 {
            let cells = [3, 1, 4, 1, 5, 9, 2, 6];
            assert_ne!(b, 2, "b is {b}");
            let part = &cells[a as usize % 4..b as usize % 11];
            part[0] + part.last().copied().filter(|&n| n != 9).expect("no nine")
        }
    }
}
