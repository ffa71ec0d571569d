//! An expression of WGSL, as a tree, with what it takes to nest it and to move it safely.
//!
//! Every decision about an expression reads the tree. Its text is made last, and nothing reads that.

use crate::ir::Literal;
use kernelgraph_abi::markup::Choice;
use std::fmt;
use std::rc::Rc;

#[derive(Clone, Debug)]
pub struct Code {
    node: Rc<Node>,
    /// How many operations it holds.
    pub weight: u32,
    pub reads: Reads,
    /// Its value, if it is a literal.
    pub literal: Option<Literal>,
    /// It names a `var`, or a field of one.
    pub is_variable: bool,
    has_choices: bool,
}

/// Two are equal if they are the same tree.
impl PartialEq for Code {
    fn eq(&self, other: &Self) -> bool {
        self.node == other.node
    }
}

#[derive(Debug, PartialEq)]
enum Node {
    Atom(String),
    /// A `u32` of the writer's own.
    Number(u32),
    Call(String, Vec<Code>),
    Unary(&'static str, Code),
    Binary(Code, &'static str, Code),
    Member(Code, String),
    Index(Code, Code),
    Either(Choice, Code, Code),
    /// The second alone, or the sum of both if the runtime so chooses.
    PlusWhen(Choice, Code, Code),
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
    /// `operations` counts those of `node` itself.
    fn new(node: Node, operations: u32) -> Self {
        let (mut weight, mut reads) = (operations, Reads::NOTHING);
        let mut has_choices = matches!(node, Node::Either(..) | Node::PlusWhen(..));
        let mut add = |part: &Self| {
            weight += part.weight;
            reads = reads.and(part.reads);
            has_choices |= part.has_choices;
        };
        match &node {
            Node::Atom(_) | Node::Number(_) => {}
            Node::Call(_, args) => args.iter().for_each(add),
            Node::Unary(_, a) | Node::Member(a, _) => add(a),
            Node::Binary(a, _, b)
            | Node::Index(a, b)
            | Node::Either(_, a, b)
            | Node::PlusWhen(_, a, b) => {
                add(a);
                add(b);
            }
        }
        Self { node: Rc::new(node), weight, reads, literal: None, is_variable: false, has_choices }
    }

    /// A name, a literal, or anything else that is as cheap and binds as tightly.
    pub fn atom(text: impl Into<String>) -> Self {
        Self::new(Node::Atom(text.into()), 0)
    }

    pub fn variable(name: String) -> Self {
        Self { is_variable: true, ..Self::atom(name) }
    }

    /// Stands where the IR breaks its own rules. naga refuses it, which reports a bug of ours.
    pub fn invalid() -> Self {
        Self::atom("_invalid_ir")
    }

    pub fn number(value: u64) -> Self {
        Self::new(Node::Number(value as u32), 0)
    }

    pub fn is_number(&self) -> bool {
        self.literal.is_some() || matches!(*self.node, Node::Number(_))
    }

    pub fn mask(bits: u32) -> Self {
        Self::atom(format!("{bits:#x}u"))
    }

    pub fn reading(mut self, state: Reads) -> Self {
        self.reads = self.reads.and(state);
        self
    }

    pub fn call(function: &str, args: &[Self]) -> Self {
        Self::new(Node::Call(function.into(), args.into()), 1)
    }

    /// `function(self)`.
    pub fn apply(self, function: &str) -> Self {
        Self::new(Node::Call(function.into(), vec![self]), 1)
    }

    pub fn unary(&self, operator: &'static str) -> Self {
        Self::new(Node::Unary(operator, self.clone()), 1)
    }

    /// `*self`, which costs nothing.
    pub fn pointee(&self) -> Self {
        Self::new(Node::Unary("*", self.clone()), 0)
    }

    /// The opposite `bool`.
    pub fn not(&self) -> Self {
        match &*self.node {
            Node::Unary("!", operand) => operand.clone(),
            _ => self.unary("!"),
        }
    }

    pub fn binary(&self, operator: &'static str, right: &Self) -> Self {
        Self::new(Node::Binary(self.clone(), operator, right.clone()), 1)
    }

    /// With a `u32` on the right, left out if it would change nothing.
    pub fn by(&self, operator: &'static str, number: u64) -> Self {
        let neutral = u64::from(matches!(operator, "*" | "/"));
        if number == neutral { self.clone() } else { self.binary(operator, &Self::number(number)) }
    }

    /// `self.name`, which costs nothing.
    pub fn member(&self, name: &str) -> Self {
        let member = Self::new(Node::Member(self.clone(), name.into()), 0);
        Self { is_variable: self.is_variable, ..member }
    }

    /// `self[index]`, which at a fixed index costs nothing.
    pub fn index(&self, index: &Self) -> Self {
        let is_fixed = index.is_number();
        Self::new(Node::Index(self.clone(), index.clone()), u32::from(!is_fixed))
    }

    /// One of two expressions, as the runtime chooses.
    pub fn either(choice: Choice, yes: &Self, no: &Self) -> Self {
        let both = Self::new(Node::Either(choice, yes.clone(), no.clone()), 0);
        Self { weight: yes.weight.max(no.weight), ..both }
    }

    /// `term + self` if the runtime so chooses.
    pub fn plus_when(&self, choice: Choice, term: Self) -> Self {
        Self { weight: self.weight, ..Self::new(Node::PlusWhen(choice, term, self.clone()), 0) }
    }

    /// Whether it is a constructor, or another call, of nothing but literals and such calls.
    pub fn is_call_of_constants(&self) -> bool {
        let is_constant = |code: &Self| {
            let is_zero = matches!(&*code.node, Node::Call(_, args) if args.is_empty());
            let is_number = code.is_number();
            is_zero || is_number || code.is_call_of_constants()
        };
        matches!(&*self.node, Node::Call(_, args) if !args.is_empty() && args.iter().all(is_constant))
    }

    /// Whether copying it into both arms of a choice would multiply choices.
    pub fn has_choices(&self) -> bool {
        self.has_choices
    }

    /// Whether it may be written once for each use. A read of memory may not, however simple.
    pub fn is_repeatable(&self) -> bool {
        self.weight == 0 && !self.reads.overlaps(Reads::MEMORY)
    }

    /// `self = value`, or a form such as `self += …`.
    pub fn assign(&self, value: &Self) -> String {
        match &*value.node {
            Node::Binary(left, operator, right) if !is_comparison(operator) && left == self => {
                let [.., right_limit] = bindings(operator);
                format!("{self} {operator}= {}", Within(right, right_limit))
            }
            _ => format!("{self} = {value}"),
        }
    }

    fn binds(&self) -> Binds {
        match &*self.node {
            // To WGSL, the sign of a literal is an operator.
            Node::Atom(text) if text.starts_with('-') => Binds::Unary,
            Node::Atom(_) | Node::Number(_) => Binds::Primary,
            Node::Call(..) | Node::Member(..) | Node::Index(..) => Binds::Primary,
            Node::Unary(..) => Binds::Unary,
            Node::Binary(_, operator, _) => bindings(operator)[0],
            Node::Either(_, yes, no) => yes.binds().max(no.binds()),
            Node::PlusWhen(..) => Binds::Sum,
        }
    }
}

fn is_comparison(operator: &str) -> bool {
    matches!(operator, "==" | "!=" | "<" | "<=" | ">" | ">=")
}

/// How tightly an operator binds, then how loosely its left and its right operand may.
fn bindings(operator: &str) -> [Binds; 3] {
    match operator {
        "*" | "/" | "%" => [Binds::Product, Binds::Product, Binds::Unary],
        "+" | "-" => [Binds::Sum, Binds::Sum, Binds::Product],
        "<" => [Binds::Less, Binds::Sum, Binds::Sum],
        _ if is_comparison(operator) => [Binds::Other, Binds::Sum, Binds::Sum],
        _ => [Binds::Other, Binds::Unary, Binds::Unary],
    }
}

/// Prints an operand, in parentheses if it binds more loosely than the limit.
struct Within<'a>(&'a Code, Binds);

impl fmt::Display for Within<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let &Self(code, limit) = self;
        if code.binds() <= limit { code.fmt(f) } else { write!(f, "({code})") }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.node {
            Node::Atom(text) => f.write_str(text),
            Node::Number(number) => write!(f, "{number}u"),
            Node::Call(function, args) => {
                write!(f, "{function}(")?;
                for (at, arg) in args.iter().enumerate() {
                    write!(f, "{}{}", if at > 0 { ", " } else { "" }, Within(arg, Binds::Other))?;
                }
                f.write_str(")")
            }
            Node::Unary(operator, a) => write!(f, "{operator}{}", Within(a, Binds::Primary)),
            Node::Binary(a, operator, b) => {
                let [_, left_limit, right_limit] = bindings(operator);
                write!(f, "{} {operator} {}", Within(a, left_limit), Within(b, right_limit))
            }
            Node::Member(whole, name) => write!(f, "{}.{name}", Within(whole, Binds::Primary)),
            Node::Index(whole, index) => write!(f, "{}[{index}]", Within(whole, Binds::Primary)),
            Node::Either(choice, yes, no) => {
                write!(f, "{}{yes}{}{no}{}", choice.open(), Choice::OTHERWISE, Choice::CLOSE)
            }
            Node::PlusWhen(choice, term, rest) => {
                let [term, rest] = [term, rest].map(|operand| Within(operand, Binds::Sum));
                write!(f, "{}{term} + {}{rest}", choice.open(), Choice::CLOSE)
            }
        }
    }
}
