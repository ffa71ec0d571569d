//! std's `ControlFlow`.

pub enum ControlFlow<B, C = ()> {
    Continue(C),
    Break(B),
}

impl<B, C> ControlFlow<B, C> {
    fn is_break(&self) -> bool {
        matches!(self, Self::Break(_))
    }
    fn is_continue(&self) -> bool {
        matches!(self, Self::Continue(_))
    }
    fn break_value(self) -> Option<B> {
        Try::branch(self).err()
    }
    fn continue_value(self) -> Option<C> {
        Try::branch(self).ok()
    }
}

impl<B, C> Try for ControlFlow<B, C> {
    type Output = C;
    type Failure = B;
    fn branch(self) -> Result<C, B> {
        match self {
            Self::Continue(value) => Ok(value),
            Self::Break(value) => Err(value),
        }
    }
    fn from_output(output: C) -> Self {
        Self::Continue(output)
    }
}
impl<B, C> FromFailure<B> for ControlFlow<B, C> {
    fn from_failure(failure: B) -> Self {
        Self::Break(failure)
    }
}
impl<B: Clone, C: Clone> Clone for ControlFlow<B, C> {
    fn clone(&self) -> Self {
        match self {
            Self::Continue(value) => Self::Continue(Clone::clone(value)),
            Self::Break(value) => Self::Break(Clone::clone(value)),
        }
    }
}
impl<B: PartialEq, C: PartialEq> PartialEq for ControlFlow<B, C> {
    fn eq(&self, other: &Self) -> bool {
        Try::branch(*self) == Try::branch(*other)
    }
}
