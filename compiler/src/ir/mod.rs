//! The typed IR that stands between the front end and the two writers.
//!
//! It is monomorphic, structured and free of references, closures and patterns. Statements run in
//! order, and an [`Expr`] is evaluated exactly where its [`Stmt::Let`] stands. A [`ValueId`] is
//! assigned once and is visible to the rest of its block, nested blocks included; whatever must
//! outlive a block goes through a local.
//!
//! Every operation is total, with the meaning that a release build has on a GPU. Where Rust would
//! panic, a [`Stmt::Check`] comes first, so removing all checks leaves a valid program, and no
//! proof may rest on one.

mod bytes;
pub mod constant;
mod derivative;
#[cfg(test)]
pub mod eval;
pub mod fold;
mod kernel;
mod ops;
#[cfg(any(test, feature = "inspect"))]
pub mod print;
pub mod std_floats;
mod texture;
mod types;
#[cfg(any(test, feature = "inspect"))]
pub mod verify;
pub mod visit;

pub use derivative::*;
pub use kernel::*;
pub use kernelgraph_abi::SiteKind;
pub use ops::*;
pub use texture::*;
pub use types::*;

use kernelgraph_abi::premise::{Premise, Term};
use proc_macro2::Span;
use std::rc::Rc;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids!(
    /// Indexes [`Function::values`].
    ValueId,
    /// Indexes [`Function::locals`].
    LocalId,
    /// Names a loop or a scope; unique within a function.
    Label,
    /// Indexes [`Module::functions`].
    FunctionId,
    /// Indexes [`Module::tables`].
    TableId,
    /// Indexes [`Module::sites`].
    SiteId,
    /// Indexes [`Kernel::params`].
    ParamId
);

/// One kernel with everything that it uses.
#[derive(Clone, Debug)]
pub struct Module {
    pub kernel: Kernel,
    /// Helpers that were not inlined, callees first. They take and return plain values and hold no
    /// [`Root::Param`], barrier, subgroup operation or matrix.
    pub functions: Vec<Function>,
    pub tables: Vec<Table>,
    pub sites: Vec<Site>,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    /// The user's spelling, without `r#`. No name in the IR is unique or safe to print as it is.
    pub name: String,
    pub params: Vec<ValueId>,
    pub result: Option<Type>,
    pub values: Vec<Variable>,
    /// Locals belong to the whole function. One may be read before it is written, as an inactive
    /// variant's field is; that gives some value, and what a loop stores in it lasts to the next pass.
    pub locals: Vec<Variable>,
    pub body: Block,
    /// A Rust path, such as `f32::round`, that computes this function on the host from the same
    /// scalar arguments. The CPU twin calls it in place of the body.
    pub host_equivalent: Option<String>,
    /// The `Loop`s that an earlier pass has proved to end. That is easier while a `usize` is whole.
    pub ending_loops: Vec<Label>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// `None` for a temporary that the user did not name.
    pub name: Option<String>,
    pub ty: Type,
}

/// A `const` array.
#[derive(Clone, Debug)]
pub struct Table {
    pub name: String,
    pub ty: Type,
    pub value: Constant,
}

/// A place in the user's source that can fault or print.
#[derive(Clone, Debug)]
pub struct Site {
    pub span: Span,
    pub kind: SiteKind,
    /// Rust format syntax with one `{}` or `{:spec}` for each operand, in order.
    pub format: String,
    pub operands: Vec<Scalar>,
}

/// How a report names the place of `span`.
pub fn file_and_line(span: Span) -> (String, u32) {
    (span.file(), span.start().line as u32)
}

/// A size that is a multiple of this keeps rows of 32-bit elements aligned to 16 bytes.
pub const ROUND: u32 = 4;

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug)]
pub enum Stmt {
    Let(ValueId, Expr),
    /// Does nothing if an index of the place is out of range.
    Store {
        place: Place,
        value: Operand,
    },
    /// A call of a function with no result.
    Call {
        function: FunctionId,
        args: Vec<Operand>,
    },
    /// The span is the condition's.
    If {
        condition: Operand,
        then: Block,
        otherwise: Block,
        span: Span,
    },
    /// Runs once; `Break` leaves it early.
    Scope {
        label: Label,
        body: Block,
    },
    /// Repeats until a `Break` or a `Return`.
    Loop {
        label: Label,
        body: Block,
        span: Span,
    },
    For(Box<ForLoop>),
    Break(Label),
    Continue(Label),
    Return(Option<Operand>),
    /// Reports a fault unless `holds`. On a GPU the thread then carries on.
    Check {
        holds: Operand,
        site: SiteId,
        operands: Vec<Operand>,
    },
    Print {
        site: SiteId,
        operands: Vec<Operand>,
    },
    /// Orders shared and buffer memory within the workgroup.
    Barrier(CallChain),
    AtomicStore {
        place: Place,
        value: Operand,
    },
    /// Does nothing unless the whole matrix is in range.
    MatrixStore {
        tile: Box<Tile>,
        value: Operand,
    },
    /// There is a lane for each of the format's channels.
    TextureStore {
        texel: Box<TexelAccess>,
        lanes: Vec<Operand>,
    },
}

/// Runs for `counter = start, start + step, …` while it is below `end`, as whole numbers: the
/// counter never wraps. All four have one integer type, and `step` is at least 1.
#[derive(Clone, Debug)]
pub struct ForLoop {
    pub label: Label,
    pub counter: ValueId,
    pub start: Operand,
    pub end: Operand,
    pub step: Operand,
    pub body: Block,
    /// What the loop iterates over.
    pub span: Span,
}

/// Where an operation stands, then each inlined call that led there, innermost first.
pub type CallChain = Vec<Span>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Value(ValueId),
    Literal(Literal),
}

#[derive(Clone, Debug)]
pub enum Expr {
    /// All bits zero, of the type of the value that it defines; a matrix too.
    Zero,
    Unary(UnaryOp, Operand),
    Binary(BinaryOp, Operand, Operand),
    /// Whether `Add`, `Sub` or `Mul` of two integers leaves their type's range.
    Overflows(BinaryOp, Operand, Operand),
    /// Rust's `as`, to the defined value's type. `f16` converts only to and from `f32`, rounding
    /// to nearest even; nothing converts to `bool`.
    Cast(Operand),
    /// The same bits as another scalar type of that width.
    Bitcast(Operand),
    Math(MathFn, Vec<Operand>),
    /// Of scalars only.
    Select {
        condition: Operand,
        then: Operand,
        otherwise: Operand,
    },
    /// A struct from all its fields, or an array from all its elements.
    Construct(Vec<Operand>),
    /// An array of copies.
    Repeat(Operand),
    /// A struct's field, or an array's element at an index that is in range.
    Extract(Operand, u32),
    /// Gives some value if an index of the place is out of range.
    Load(Place),
    /// The element count of a slice parameter, as a `usize`.
    Len(ParamId),
    /// A `Value` or `Spec` parameter.
    Param(ParamId),
    Thread(ThreadValue),
    /// Whether a `Check` has failed in this thread. Only the last pass makes one.
    HasFaulted,
    /// The `bool` operand, or `true` where the runtime has settled the matter for a whole pipeline.
    /// Only the passes make one.
    Settled(Settlement, Operand),
    Call {
        function: FunctionId,
        args: Vec<Operand>,
    },
    /// Relaxed; gives the old value. Out of range it changes nothing and gives some value.
    Atomic {
        place: Place,
        op: AtomicOp,
    },
    /// A barrier, a load from shared memory whose result counts as uniform, and another barrier.
    UniformLoad(Place, CallChain),
    /// `lane` is the `u32` second argument of the shuffles.
    Subgroup {
        op: SubgroupOp,
        value: Operand,
        lane: Option<Operand>,
        span: Span,
    },
    /// Gives some matrix unless the whole of it is in range.
    MatrixLoad(Box<Tile>),
    /// `a * b + c`.
    MatrixMulAdd {
        a: Operand,
        b: Operand,
        c: Operand,
        span: Span,
    },
    /// An array of four lanes, of which those that the format lacks have some value. It is used
    /// only on texels that the dispatch has not yet stored.
    TextureLoad(Box<TexelAccess>),
}

/// What the runtime may know of every thread of a launch.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Settlement {
    /// This `Value` parameter is a multiple of [`ROUND`].
    Round(ParamId),
    Premise(Rc<Premise<Vec<Term>>>),
}

#[derive(Clone, Debug)]
pub struct Place {
    pub root: Root,
    pub path: Vec<Step>,
    /// The access in the user's source.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    Local(LocalId),
    Table(TableId),
    /// A `Slice` parameter, whose path starts with an element; or a `Single`, `Each` or `Shared`
    /// one, whose root is the value itself.
    Param(ParamId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Field(u32),
    /// In range if the `usize` index is below the window's length or, with no window, the length
    /// of the array or slice.
    Element {
        index: Operand,
        window: Option<Window>,
    },
    /// The array of `count` scalar elements from element `index * count` on: 8 or 16 bytes, aligned
    /// to that size within its parameter. Only the passes make one, as the last step. Loaded
    /// directly from a slice it may overhang the end, and those elements give some value.
    Run {
        index: Operand,
        count: u32,
    },
}

/// A sub-slice, within which an index counts from `start`. The front end clamps it, so
/// `start + len` never exceeds the length of what it is cut from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Window {
    pub start: Operand,
    pub len: Operand,
}

/// Where a cooperative matrix lies in a buffer or in shared memory.
#[derive(Clone, Debug)]
pub struct Tile {
    /// Ends in the element at which the matrix starts: a scalar of the matrix's type, or an array
    /// of 2, 4 or 8 of them.
    pub first: Place,
    /// The `usize` number of such elements from one row, or column, to the next.
    pub stride: Operand,
    pub row_major: bool,
}
