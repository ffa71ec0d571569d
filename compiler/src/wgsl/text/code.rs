//! An expression's text, with what it takes to nest it and to move it safely.

use crate::ir::Literal;
use kernelgraph_abi::markup::Choice;
use std::fmt;

#[derive(Clone, Debug)]
pub struct Code {
    text: String,
    binds: Binds,
    /// The length of the left operand, if the outermost operator has an assigning form.
    left_len: Option<usize>,
    /// How many operations it holds.
    pub weight: u32,
    pub reads: Reads,
    /// Its value, if it is a literal.
    pub literal: Option<Literal>,
    /// It names a `var`, or a field of one.
    pub is_variable: bool,
}

/// How tightly the outermost operator binds, tightest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Binds {
    Primary,
    Unary,
    Product,
    Sum,
    /// WGSL gives the remaining operators no order among themselves.
    Other,
    /// In a list, `a < b, c > d` would read as a template.
    Less,
}

/// The changeable state that an expression depends on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reads(u64);

impl Reads {
    pub const NOTHING: Self = Self(0);
    pub const MEMORY: Self = Self(1);

    /// Variables may share a bit, which at worst names a value that could have been nested.
    pub fn variable(number: usize) -> Self {
        Self(2 << (number % 63))
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl Code {
    /// A name, or anything else that is as cheap and binds as tightly.
    pub fn atom(text: impl Into<String>) -> Self {
        let text = text.into();
        let binds = if text.starts_with(['-', '*']) { Binds::Unary } else { Binds::Primary };
        Self {
            text,
            binds,
            left_len: None,
            weight: 0,
            reads: Reads::NOTHING,
            literal: None,
            is_variable: false,
        }
    }

    pub fn variable(name: String) -> Self {
        Self { is_variable: true, ..Self::atom(name) }
    }

    /// Stands where the IR breaks its own rules. naga refuses it, which reports a bug of ours.
    pub fn invalid() -> Self {
        Self::atom("_invalid_ir")
    }

    pub fn number(value: u64) -> Self {
        Self::atom(format!("{}u", value as u32))
    }

    pub fn mask(bits: u32) -> Self {
        Self::atom(format!("{bits:#x}u"))
    }

    pub fn reading(mut self, state: Reads) -> Self {
        self.reads = self.reads.and(state);
        self
    }

    fn from_parts<'a>(
        text: String,
        binds: Binds,
        parts: impl IntoIterator<Item = &'a Self>,
    ) -> Self {
        let mut code = Self {
            text,
            binds,
            left_len: None,
            weight: 1,
            reads: Reads::NOTHING,
            literal: None,
            is_variable: false,
        };
        for part in parts {
            code.weight += part.weight;
            code.reads = code.reads.and(part.reads);
        }
        code
    }

    pub fn call(function: &str, args: &[Self]) -> Self {
        let mut text = format!("{function}(");
        for (at, arg) in args.iter().enumerate() {
            text.push_str(if at > 0 { ", " } else { "" });
            arg.nest(Binds::Other, &mut text);
        }
        Self::from_parts(text + ")", Binds::Primary, args)
    }

    /// `function(self)`.
    pub fn apply(self, function: &str) -> Self {
        Self::call(function, &[self])
    }

    pub fn unary(&self, operator: &str) -> Self {
        let mut text = operator.to_owned();
        self.nest(Binds::Primary, &mut text);
        Self::from_parts(text, Binds::Unary, [self])
    }

    /// The opposite `bool`.
    pub fn not(&self) -> Self {
        let Some(operand) = self.text.strip_prefix('!').filter(|_| self.binds == Binds::Unary)
        else {
            return self.unary("!");
        };
        // Text that starts with `(` and ends with `)` here is one parenthesised operation.
        match operand.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')) {
            Some(inner) => Self { text: inner.into(), binds: Binds::Less, ..*self },
            None => Self { text: operand.into(), binds: Binds::Primary, ..*self },
        }
    }

    pub fn binary(&self, operator: &str, right: &Self) -> Self {
        let (binds, left_limit, right_limit) = match operator {
            "*" | "/" | "%" => (Binds::Product, Binds::Product, Binds::Unary),
            "+" | "-" => (Binds::Sum, Binds::Sum, Binds::Product),
            "<" => (Binds::Less, Binds::Sum, Binds::Sum),
            "==" | "!=" | "<=" | ">" | ">=" => (Binds::Other, Binds::Sum, Binds::Sum),
            _ => (Binds::Other, Binds::Unary, Binds::Unary),
        };
        let mut text = String::new();
        self.nest(left_limit, &mut text);
        let compares = operator.ends_with('=') || matches!(operator, "<" | ">");
        let left_len = (!compares).then_some(text.len());
        text.extend([" ", operator, " "]);
        right.nest(right_limit, &mut text);
        Self { left_len, ..Self::from_parts(text, binds, [self, right]) }
    }

    /// `self = value`, or a form such as `self += …`.
    pub fn assign(&self, value: &Self) -> String {
        let halves = value.left_len.map(|len| value.text.split_at(len));
        match halves.and_then(|(left, rest)| Some((left, rest[1..].split_once(' ')?))) {
            Some((left, (operator, right))) if left == self.text => {
                format!("{left} {operator}= {right}")
            }
            _ => format!("{self} = {value}"),
        }
    }

    /// With a `u32` on the right, left out if it would change nothing.
    pub fn by(&self, operator: &str, number: u64) -> Self {
        let neutral = u64::from(matches!(operator, "*" | "/"));
        if number == neutral { self.clone() } else { self.binary(operator, &Self::number(number)) }
    }

    /// `self.name`, which costs nothing.
    pub fn member(&self, name: &str) -> Self {
        let mut text = String::new();
        self.nest(Binds::Primary, &mut text);
        text.extend([".", name]);
        Self { text, binds: Binds::Primary, left_len: None, literal: None, ..*self }
    }

    pub fn index(&self, index: &Self) -> Self {
        let mut text = String::new();
        self.nest(Binds::Primary, &mut text);
        text.extend(["[", &index.text, "]"]);
        let code = Self::from_parts(text, Binds::Primary, [self, index]);
        let is_fixed = index.weight == 0 && index.text.starts_with(|c: char| c.is_ascii_digit());
        Self { weight: code.weight - u32::from(is_fixed), ..code }
    }

    /// One of two expressions, as the runtime chooses.
    pub fn either(choice: Choice, yes: &Self, no: &Self) -> Self {
        let text = choice.either(&yes.text, &no.text);
        let code = Self::from_parts(text, yes.binds.max(no.binds), [yes, no]);
        Self { weight: yes.weight.max(no.weight), ..code }
    }

    /// `term + self` if the runtime so chooses.
    pub fn plus_when(&self, choice: Choice, term: &str) -> Self {
        let mut text = choice.when(&format!("{term} + "));
        self.nest(Binds::Sum, &mut text);
        Self { text, binds: Binds::Sum, left_len: None, literal: None, ..*self }
    }

    /// Whether copying it into both arms of a choice would multiply choices.
    pub fn has_choices(&self) -> bool {
        self.text.contains('?')
    }

    fn nest(&self, limit: Binds, out: &mut String) {
        if self.binds <= limit {
            out.push_str(&self.text)
        } else {
            out.extend(["(", &self.text, ")"])
        }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
