//! What an expression stands for while it is being lowered.
//!
//! References, closures and the shape of structs are known at build time and leave no trace in the
//! IR; only scalars, arrays and matrices are computed at run time.

use crate::front::ast::{Closure, Name};
use crate::front::context::Typed;
use crate::front::ty::{Instance, Ty};
use crate::ir::{self, Operand, Root, Step, Window};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

#[derive(Clone)]
pub enum Value {
    /// A scalar, an array or a matrix.
    Data(Operand),
    /// A struct, a tuple, or an enum as its variant's index and every variant's fields.
    Fields(Rc<[Value]>),
    Ref(Rc<Place>),
    Callable(Rc<Callable>),
    Text(Name),
    /// Any value will do: an inactive variant's field, or what is left after a panic.
    Absent,
}

impl Value {
    pub fn unit() -> Self {
        Self::Fields(Rc::new([]))
    }

    pub fn reference(to: Place) -> Self {
        Self::Ref(Rc::new(to))
    }

    pub fn field(&self, index: usize) -> Self {
        match self {
            Self::Fields(fields) => fields.get(index).cloned().unwrap_or(Self::Absent),
            _ => Self::Absent,
        }
    }

    /// What it points to.
    pub fn pointee(self) -> Place {
        match self {
            Self::Ref(place) => Rc::unwrap_or_clone(place),
            text @ Self::Text(_) => Place::Fixed(text),
            _ => Place::Fixed(Self::Absent),
        }
    }
}

pub enum Callable {
    Closure(Rc<Closure>, Frame),
    Function(Instance),
    Constructor(Ty, usize),
}

#[derive(Clone)]
pub enum Place {
    Memory(Rc<Address>),
    /// A struct whose fields are kept apart.
    Fields(Rc<[Place]>),
    /// An immutable value, which needs no memory.
    Fixed(Value),
    /// A variable that holds a reference, a closure or a text.
    Holder(Rc<Holder>),
    /// One of several, by a `u32` index.
    Choice(Operand, Rc<[Place]>),
}

#[derive(Clone)]
pub struct Address {
    pub root: Root,
    pub path: Vec<Step>,
    /// For a slice, an array of its elements.
    pub ty: ir::Type,
    pub window: Option<Window>,
    /// Only a window has one.
    pub regrouping: Regrouping,
    /// It never changes, so a copy of it can share its memory.
    pub frozen: bool,
}

/// How a slice's elements differ from those of the array that it lies in.
#[derive(Clone, Default, PartialEq)]
pub struct Regrouping {
    /// The lengths of the nested arrays that were taken apart, outermost first.
    pub flattened: Vec<u32>,
    /// The lengths of the arrays that were then made, innermost first.
    pub chunked: Vec<u32>,
}

pub struct Holder {
    pub ty: Ty,
    /// Everything that it has been given so far.
    pub options: RefCell<Vec<Held>>,
    /// Which of them it holds now.
    pub selector: ir::LocalId,
    /// How many loops enclose its declaration.
    pub loop_depth: usize,
    /// It was read inside a loop, so a new option means lowering that loop again.
    pub read_in_loop: Cell<bool>,
}

#[derive(Clone)]
pub enum Held {
    /// A reference to this address, with each operand of it kept in a local.
    Address(Address, Vec<ir::LocalId>),
    /// A reference to a copy of an immutable value.
    Copy(Place),
    /// A closure that may outlive the values that it has captured, with a copy of those.
    Closure(Rc<Closure>, Frame, Place),
    /// A value that is wholly known at build time.
    Static(Value),
}

/// One activation of a function. A closure keeps a copy of the one in which it was made.
#[derive(Clone)]
pub struct Frame {
    pub typed: Rc<Typed>,
    pub variables: Vec<Option<Place>>,
    pub exits: Vec<Option<Rc<Exit>>>,
    /// The user's call that led into the library.
    pub caller: proc_macro2::Span,
}

/// What a jump can leave.
pub struct Exit {
    /// `None` for the IR function itself.
    pub label: Option<ir::Label>,
    /// How many IR blocks enclose it.
    pub depth: usize,
    pub result: RefCell<Join>,
    /// How many breaks to it were written.
    pub breaks: Cell<usize>,
    pub continues: Cell<usize>,
    /// The value of a break that every path takes, and which so was not written.
    pub certain: RefCell<Option<Value>>,
}

/// Where the values of several paths meet. Its locals are made when the first one arrives.
pub struct Join {
    pub ty: Ty,
    pub place: Option<Place>,
}

impl Join {
    pub fn new(ty: &Ty) -> Self {
        Self { ty: ty.clone(), place: None }
    }
}
