//! The one error type. Its text is in the caller's words and leads to the caller's line.

mod problem;

pub(crate) use problem::Problem;

use crate::fault::Fault;
use std::{fmt, panic::Location, sync::Arc};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong and, where a node or a slot is at fault, the line that recorded it.
///
/// `Debug` prints the same text as `Display`, so that `unwrap` and `main` show a readable message.
///
/// ```
/// use kernelgraph::{FaultKind, prelude::*};
///
/// #[kernel]
/// fn look_up(table: &[u32], #[each] key: &mut u32) {
///     *key = table[*key as usize];
/// }
///
/// let g = Graph::new(&Device::cpu());
/// g.map(LookUp { table: g.upload(&[10, 20]), key: g.upload(&[1, 5]) });
/// let Err(error) = g.run() else { panic!("the table has no element 5") };
/// assert_eq!(error.fault().map(|fault| fault.kind()), Some(FaultKind::Bounds));
/// ```
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    problem: Problem,
    origin: Option<Origin>,
}

/// The broad cause of an [`Error`], for callers that recover from some of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No adapter fits, or it could not be opened.
    NoDevice,
    /// The call or the graph is wrong, on any device.
    Invalid,
    /// This device lacks a feature, or one of its limits is too low.
    Unsupported,
    /// Host or device memory ran out. The device stays usable.
    OutOfMemory,
    /// A kernel panicked, or the sanitizer caught it. The plan can run again.
    Fault,
    /// The time limit of a wait passed. The work goes on.
    TimedOut,
    /// The device is gone, and every later call on it fails.
    DeviceLost,
    /// wgpu, the driver or the operating system refused something.
    Backend,
}

impl Error {
    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.problem.kind()
    }

    /// Where the node or slot at fault was recorded.
    pub fn recorded_at(&self) -> Option<&'static Location<'static>> {
        self.0.origin.as_ref().map(|origin| origin.location)
    }

    /// What happened inside a kernel, for an error of [`ErrorKind::Fault`].
    pub fn fault(&self) -> Option<&Fault> {
        match &self.0.problem {
            Problem::Fault(fault) => Some(fault),
            _ => None,
        }
    }

    pub(crate) fn new(problem: Problem, origin: Option<&Origin>) -> Self {
        Self(Box::new(Details { problem, origin: origin.cloned() }))
    }

    /// Whether the node at fault is an algorithm's, which has another way to its result.
    pub(crate) fn has_fallback(&self) -> bool {
        self.0.origin.as_ref().is_some_and(|origin| origin.has_fallback)
    }

    pub(crate) fn or_blame(mut self, origin: &Origin) -> Self {
        self.0.origin.get_or_insert_with(|| origin.clone());
        self
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::new(problem, None)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0.origin {
            Some(origin) => {
                write!(f, "{origin}, recorded at {}: {}", origin.line(), self.0.problem)
            }
            None => self.0.problem.fmt(f),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// How the user knows a node or a slot.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    /// The kernel's name, or that of the `Graph` method.
    pub what: &'static str,
    /// The `algo` function that recorded it, which errors name instead.
    pub algorithm: Option<&'static str>,
    /// A driver might refuse its kernel, and that function can do without.
    pub has_fallback: bool,
    pub label: Option<Arc<str>>,
    pub location: &'static Location<'static>,
}

impl Origin {
    #[track_caller]
    pub fn here(what: &'static str) -> Self {
        Self {
            what,
            algorithm: None,
            has_fallback: false,
            label: None,
            location: Location::caller(),
        }
    }

    pub fn name(&self) -> &str {
        self.label.as_deref().unwrap_or(self.what)
    }

    pub fn line(&self) -> String {
        format!("{}:{}", self.location.file(), self.location.line())
    }

    pub fn blame(&self, problem: Problem) -> Error {
        Error::new(problem, Some(self))
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.algorithm.unwrap_or(self.what))?;
        self.label.iter().try_for_each(|label| write!(f, " {label:?}"))
    }
}
