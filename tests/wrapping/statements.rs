//! Traps of a naive translation: order, control flow and names. Each `f` is total once overflow wraps.

use kernelgraph::gpu;

/// The left operand is read before a block on the right changes it.
#[gpu]
pub mod operand_order {
    pub fn f(a: u32, b: u32) -> u32 {
        let mut x = a;
        let y = x + {
            x = x * 3 + b;
            x
        } * 5;
        y ^ x
    }
}

/// Compound assignment runs its right side before reading the place.
#[gpu]
pub mod compound_order {
    fn bump(x: &mut u32, by: u32) -> u32 {
        *x = *x * 2 + by;
        7
    }
    pub fn f(a: u32, b: u32) -> u32 {
        let mut x = a;
        x += bump(&mut x, b);
        x
    }
}

/// Assignment evaluates the value before the index.
#[gpu]
pub mod assign_order {
    fn next(c: &mut u32) -> u32 {
        *c += 1;
        *c
    }
    pub fn f(a: u32, b: u32) -> u32 {
        let mut v = [b; 4];
        let mut c = a;
        v[(next(&mut c) % 4) as usize] = next(&mut c);
        v[0] + v[1] * 3 + v[2] * 5 + v[3] * 7
    }
}

/// && and || skip the side effects on their right.
#[gpu]
pub mod short_circuit {
    fn hit(n: &mut u32, by: u32, r: bool) -> bool {
        *n += by;
        r
    }
    pub fn f(a: u32, b: u32) -> u32 {
        let mut n = 0;
        let r = a & 1 == 0 && hit(&mut n, 2, b & 1 == 0) || hit(&mut n, 4, b > a);
        n + r as u32
    }
}

/// Bitwise, shift and additive operators mixed with no parentheses.
#[gpu]
pub mod precedence_mix {
    pub fn f(a: u32, b: u32) -> u32 {
        a & b + 3 | a >> 2 + (b & 1) ^ b << 1 << 2
    }
}

/// `a < b, c > d` in an argument list looks like a WGSL template list.
#[gpu]
pub mod template_ambiguity {
    fn pick(p: bool, q: bool) -> u32 {
        p as u32 * 2 + q as u32
    }
    pub fn f(a: u32, b: u32) -> u32 {
        let c = a ^ 5;
        let d = b ^ 9;
        pick(a < b, c > d) + 4 * (a < b >> 1) as u32
    }
}

/// An inclusive range that ends at u32::MAX stops.
#[gpu]
pub mod inclusive_to_max {
    pub fn f(a: u32, b: u32) -> u32 {
        let mut s = b;
        for i in u32::MAX - a % 5..=u32::MAX {
            s = s * 3 + i;
        }
        s
    }
}

/// step_by before rev and after rev visit different values.
#[gpu]
pub mod step_by_rev {
    pub fn f(a: u32, b: u32) -> u32 {
        let n = a % 20;
        let mut s = b;
        for i in (0..n).step_by(3).rev() {
            s = s * 7 + i;
        }
        for i in (0..n).rev().step_by(3) {
            s = s * 5 + i;
        }
        s
    }
}

/// Changing the loop variable or the bound does not change the trip count.
#[gpu]
pub mod loop_var_mutation {
    pub fn f(a: u32, b: u32) -> u32 {
        let mut n = a % 9;
        let mut s = b;
        for mut i in 0..n {
            i += 2;
            n -= 1;
            s = s * 3 + i;
        }
        s + n
    }
}

/// continue in a for loop still advances the counter.
#[gpu]
pub mod continue_in_for {
    pub fn f(a: u32, b: u32) -> u32 {
        let mut s = 0;
        for i in 0..32 {
            if a >> i & 1 == 0 {
                continue;
            }
            s += b ^ i;
        }
        s
    }
}

/// break inside a match arm leaves the loop, not the match.
#[gpu]
pub mod break_in_match {
    pub fn f(a: u32, b: u32) -> u32 {
        let mut s = b;
        for i in 0..16u32 {
            match a >> (2 * i) & 3 {
                0 => s += 1,
                1 => continue,
                2 => break,
                _ => s *= 3,
            }
            s ^= i;
        }
        s
    }
}

/// Labeled break and continue across nested loops.
#[gpu]
pub mod labeled_loops {
    pub fn f(a: u32, b: u32) -> u32 {
        let mut s = 0;
        'rows: for i in 0..6u32 {
            for j in 0..6u32 {
                if j > a % 7 {
                    continue 'rows;
                }
                if i * 6 + j == b % 40 {
                    break 'rows;
                }
                s += i * j + 1;
            }
            s += 1000;
        }
        s
    }
}

/// Block, if, match and loop used as values.
#[gpu]
pub mod value_expressions {
    pub fn f(a: u32, b: u32) -> u32 {
        let x = {
            let t = a ^ b;
            t >> 1
        } + if a < b { 1 } else if a == b { 2 } else { 3 };
        let mut k = b % 8;
        let y = loop {
            k += 3;
            if k > 10 {
                break k * 2;
            }
        };
        x * match a % 4 {
            0 | 1 => y,
            _ => 9,
        }
    }
}

/// Match arms with overlapping ranges, guards and bindings; the first wins.
#[gpu]
pub mod match_patterns {
    pub fn f(a: u32, b: u32) -> u32 {
        match a as i8 {
            0 => 1,
            n if n as u32 == b => 2,
            -128..=-100 => 3,
            n @ -110..=10 => (n as i32 * 5) as u32,
            11 | 13 | 127 => b,
            _ => 6,
        }
    }
}

/// Shadowing of parameters, in one scope, in an inner scope and with a new type.
#[gpu]
pub mod shadowing {
    pub fn f(a: u32, b: u32) -> u32 {
        let a = a + 1;
        let x = a;
        let x = x as i16;
        let mut r = 0;
        if b & 1 == 1 {
            let x = x as i32 * 2;
            r += x as u32;
        }
        let b = x < 0;
        r + x as u32 + b as u32
    }
}

/// Locals named after WGSL keywords, reserved words, types and built-ins.
#[gpu]
pub mod reserved_names {
    pub fn f(a: u32, b: u32) -> u32 {
        let target = a;
        let filter = b;
        let var = target ^ filter;
        let min = var + 1;
        let select = min.min(a);
        let array = [select, var];
        let default = array[(b & 1) as usize];
        let vec3 = default * 3;
        vec3 + min
    }
}

/// Raw, double-underscore and non-ASCII identifiers stay distinct.
#[gpu]
pub mod odd_identifiers {
    pub fn f(a: u32, b: u32) -> u32 {
        let r#loop = a + 1;
        let __t = b * 3;
        let _t = a ^ b;
        let größe = r#loop - __t;
        let gr_e = größe >> 3;
        let _ = gr_e;
        größe + gr_e * _t
    }
}

/// A struct with methods; assignment copies it.
#[gpu]
pub mod struct_methods {
    #[derive(Clone, Copy)]
    struct Acc {
        sum: u32,
        count: u32,
    }
    impl Acc {
        fn new(sum: u32) -> Self {
            Self { sum, count: 0 }
        }
        fn push(&mut self, x: u32) {
            self.sum += x;
            self.count += 1;
        }
        fn mean(&self) -> u32 {
            self.sum / self.count.max(1)
        }
    }
    pub fn f(a: u32, b: u32) -> u32 {
        let mut p = Acc::new(a);
        p.push(b);
        let q = p;
        p.push(a);
        p.mean() ^ q.mean()
    }
}

/// Two &mut borrows of disjoint fields of one struct go to one call.
#[gpu]
pub mod disjoint_borrows {
    struct Pair {
        lo: u32,
        hi: u32,
    }
    fn order(x: &mut u32, y: &mut u32) {
        if *x > *y {
            let t = *x;
            *x = *y;
            *y = t;
        }
    }
    pub fn f(a: u32, b: u32) -> u32 {
        let mut p = Pair { lo: a, hi: b };
        order(&mut p.lo, &mut p.hi);
        p.hi - p.lo / 2
    }
}

/// A literal's type comes from a later use; an unconstrained one is i32.
#[gpu]
pub mod literal_inference {
    pub fn f(a: u32, b: u32) -> u32 {
        let mut x = 200;
        x += 50 + (b & 7) as u8;
        let big = 3_000_000_000;
        let neg = -7;
        let late;
        if a > big {
            late = x as u32;
        } else {
            late = (neg / 2) as u32 + x as u32;
        }
        late
    }
}

/// A fieldless enum with explicit discriminants, and tuple destructuring.
#[gpu]
pub mod enum_and_tuple {
    #[derive(Clone, Copy, PartialEq)]
    enum Op {
        Add = 1,
        Sub = 5,
        Xor,
    }
    fn decode(x: u32) -> (Op, u32) {
        let op = match x % 3 {
            0 => Op::Add,
            1 => Op::Sub,
            _ => Op::Xor,
        };
        (op, x / 3)
    }
    pub fn f(a: u32, b: u32) -> u32 {
        let (op, x) = decode(a);
        let r = match op {
            Op::Add => x + b,
            Op::Sub => x - b,
            Op::Xor => x ^ b,
        };
        r * op as u32 + (op == Op::Sub) as u32
    }
}

crate::oracle::agree!(each(a: u32, b: u32) -> u32 => {
    operand_order::f(a, b);
    compound_order::f(a, b);
    assign_order::f(a, b);
    short_circuit::f(a, b);
    precedence_mix::f(a, b);
    template_ambiguity::f(a, b);
    inclusive_to_max::f(a, b);
    step_by_rev::f(a, b);
    loop_var_mutation::f(a, b);
    continue_in_for::f(a, b);
    break_in_match::f(a, b);
    labeled_loops::f(a, b);
    value_expressions::f(a, b);
    match_patterns::f(a, b);
    shadowing::f(a, b);
    reserved_names::f(a, b);
    odd_identifiers::f(a, b);
    struct_methods::f(a, b);
    disjoint_borrows::f(a, b);
    literal_inference::f(a, b);
    enum_and_tuple::f(a, b);
});
