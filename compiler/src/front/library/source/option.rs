//! `Option`, `Result`, and what `?` needs of them.

#[derive(Default, PartialEq, PartialOrd, Ord)]
pub enum Option<T> {
    #[default]
    None,
    Some(T),
}
pub use Option::{None, Some};

impl<T: Clone> Clone for Option<T> {
    fn clone(&self) -> Self {
        match self {
            Some(x) => Some(Clone::clone(x)),
            None => None,
        }
    }
    fn clone_from(&mut self, source: &Self) {
        match (&mut *self, source) {
            (Some(to), Some(from)) => Clone::clone_from(to, from),
            _ => *self = Clone::clone(source),
        }
    }
}

impl<T> Option<T> {
    fn is_some(&self) -> bool {
        matches!(self, Some(_))
    }
    fn is_none(&self) -> bool {
        matches!(self, None)
    }
    fn is_some_and(self, f: impl FnOnce(T) -> bool) -> bool {
        self.map_or(false, f)
    }
    fn is_none_or(self, f: impl FnOnce(T) -> bool) -> bool {
        self.map_or(true, f)
    }
    fn as_ref(&self) -> Option<&T> {
        match self {
            Some(x) => Some(x),
            None => None,
        }
    }
    fn as_mut(&mut self) -> Option<&mut T> {
        match self {
            Some(x) => Some(x),
            None => None,
        }
    }
    fn as_deref(&self) -> Option<&<T as Deref>::Target> {
        match self {
            Some(x) => Some(Deref::deref(x)),
            None => None,
        }
    }
    fn as_deref_mut(&mut self) -> Option<&mut <T as Deref>::Target> {
        match self {
            Some(x) => Some(DerefMut::deref_mut(x)),
            None => None,
        }
    }
    fn unwrap(self) -> T {
        match self {
            Some(x) => x,
            None => panic!("called `Option::unwrap()` on a `None` value"),
        }
    }
    fn expect(self, message: &str) -> T {
        match self {
            Some(x) => x,
            None => panic!("{}", message),
        }
    }
    fn unwrap_or(self, default: T) -> T {
        match self {
            Some(x) => x,
            None => default,
        }
    }
    fn unwrap_or_else(self, f: impl FnOnce() -> T) -> T {
        match self {
            Some(x) => x,
            None => f(),
        }
    }
    fn unwrap_or_default(self) -> T {
        match self {
            Some(x) => x,
            None => Default::default(),
        }
    }
    fn map<U>(self, f: impl FnOnce(T) -> U) -> Option<U> {
        match self {
            Some(x) => Some(f(x)),
            None => None,
        }
    }
    fn map_or<U>(self, default: U, f: impl FnOnce(T) -> U) -> U {
        match self {
            Some(x) => f(x),
            None => default,
        }
    }
    fn map_or_else<U>(self, default: impl FnOnce() -> U, f: impl FnOnce(T) -> U) -> U {
        match self {
            Some(x) => f(x),
            None => default(),
        }
    }
    fn inspect(self, f: impl FnOnce(&T)) -> Self {
        if let Some(x) = &self {
            f(x);
        }
        self
    }
    fn ok_or<E>(self, error: E) -> Result<T, E> {
        match self {
            Some(x) => Ok(x),
            None => Err(error),
        }
    }
    fn ok_or_else<E>(self, error: impl FnOnce() -> E) -> Result<T, E> {
        match self {
            Some(x) => Ok(x),
            None => Err(error()),
        }
    }
    fn and<U>(self, other: Option<U>) -> Option<U> {
        if self.is_some() { other } else { None }
    }
    fn and_then<U>(self, f: impl FnOnce(T) -> Option<U>) -> Option<U> {
        self.map_or(None, f)
    }
    fn filter(self, keep: impl FnOnce(&T) -> bool) -> Self {
        match self {
            Some(x) if keep(&x) => Some(x),
            _ => None,
        }
    }
    fn or(self, other: Self) -> Self {
        if self.is_some() { self } else { other }
    }
    fn or_else(self, f: impl FnOnce() -> Self) -> Self {
        if self.is_some() { self } else { f() }
    }
    fn xor(self, other: Self) -> Self {
        if self.is_none() {
            other
        } else if other.is_none() {
            self
        } else {
            None
        }
    }
    fn zip<U>(self, other: Option<U>) -> Option<(T, U)> {
        match (self, other) {
            (Some(a), Some(b)) => Some((a, b)),
            _ => None,
        }
    }
    fn take(&mut self) -> Self {
        replace(self, None)
    }
    fn replace(&mut self, value: T) -> Self {
        replace(self, Some(value))
    }
    fn insert(&mut self, value: T) -> &mut T {
        *self = Some(value);
        self.as_mut().unwrap()
    }
    fn get_or_insert(&mut self, value: T) -> &mut T {
        self.get_or_insert_with(|| value)
    }
    fn get_or_insert_with(&mut self, f: impl FnOnce() -> T) -> &mut T {
        if self.is_none() {
            *self = Some(f());
        }
        self.as_mut().unwrap()
    }
    fn iter(&self) -> Once<&T> {
        Once(self.as_ref())
    }
}

impl<T> Option<&T> {
    fn copied(self) -> Option<T> {
        match self {
            Some(x) => Some(*x),
            None => None,
        }
    }
    fn cloned(self) -> Option<T> {
        match self {
            Some(x) => Some(Clone::clone(x)),
            None => None,
        }
    }
}
impl<T> Option<&mut T> {
    fn copied(self) -> Option<T> {
        match self {
            Some(x) => Some(*x),
            None => None,
        }
    }
}
impl<T> Option<Option<T>> {
    fn flatten(self) -> Option<T> {
        self.unwrap_or(None)
    }
}
impl<T> From<T> for Option<T> {
    fn from(value: T) -> Self {
        Some(value)
    }
}

impl bool {
    fn then<T>(self, f: impl FnOnce() -> T) -> Option<T> {
        if self { Some(f()) } else { None }
    }
    fn then_some<T>(self, value: T) -> Option<T> {
        if self { Some(value) } else { None }
    }
}

#[derive(PartialEq, PartialOrd, Ord)]
pub enum Result<T, E> {
    Ok(T),
    Err(E),
}
pub use Result::{Err, Ok};

impl<T: Clone, E: Clone> Clone for Result<T, E> {
    fn clone(&self) -> Self {
        match self {
            Ok(x) => Ok(Clone::clone(x)),
            Err(e) => Err(Clone::clone(e)),
        }
    }
    fn clone_from(&mut self, source: &Self) {
        match (&mut *self, source) {
            (Ok(to), Ok(from)) => Clone::clone_from(to, from),
            (Err(to), Err(from)) => Clone::clone_from(to, from),
            _ => *self = Clone::clone(source),
        }
    }
}

impl<T, E> Result<T, E> {
    fn is_ok(&self) -> bool {
        matches!(self, Ok(_))
    }
    fn is_err(&self) -> bool {
        matches!(self, Err(_))
    }
    fn is_ok_and(self, f: impl FnOnce(T) -> bool) -> bool {
        self.map_or(false, f)
    }
    fn is_err_and(self, f: impl FnOnce(E) -> bool) -> bool {
        self.err().map_or(false, f)
    }
    fn ok(self) -> Option<T> {
        match self {
            Ok(x) => Some(x),
            Err(_) => None,
        }
    }
    fn err(self) -> Option<E> {
        match self {
            Ok(_) => None,
            Err(e) => Some(e),
        }
    }
    fn unwrap(self) -> T {
        match self {
            Ok(x) => x,
            Err(_) => panic!("called `Result::unwrap()` on an `Err` value"),
        }
    }
    fn unwrap_err(self) -> E {
        match self {
            Ok(_) => panic!("called `Result::unwrap_err()` on an `Ok` value"),
            Err(e) => e,
        }
    }
    fn expect(self, message: &str) -> T {
        self.ok().expect(message)
    }
    fn unwrap_or(self, default: T) -> T {
        match self {
            Ok(x) => x,
            Err(_) => default,
        }
    }
    fn unwrap_or_else(self, f: impl FnOnce(E) -> T) -> T {
        match self {
            Ok(x) => x,
            Err(e) => f(e),
        }
    }
    fn unwrap_or_default(self) -> T {
        self.ok().unwrap_or_default()
    }
    fn map<U>(self, f: impl FnOnce(T) -> U) -> Result<U, E> {
        match self {
            Ok(x) => Ok(f(x)),
            Err(e) => Err(e),
        }
    }
    fn map_err<F>(self, f: impl FnOnce(E) -> F) -> Result<T, F> {
        match self {
            Ok(x) => Ok(x),
            Err(e) => Err(f(e)),
        }
    }
    fn map_or<U>(self, default: U, f: impl FnOnce(T) -> U) -> U {
        match self {
            Ok(x) => f(x),
            Err(_) => default,
        }
    }
    fn map_or_else<U>(self, default: impl FnOnce(E) -> U, f: impl FnOnce(T) -> U) -> U {
        match self {
            Ok(x) => f(x),
            Err(e) => default(e),
        }
    }
    fn and_then<U>(self, f: impl FnOnce(T) -> Result<U, E>) -> Result<U, E> {
        match self {
            Ok(x) => f(x),
            Err(e) => Err(e),
        }
    }
    fn or_else<F>(self, f: impl FnOnce(E) -> Result<T, F>) -> Result<T, F> {
        match self {
            Ok(x) => Ok(x),
            Err(e) => f(e),
        }
    }
}

trait Try {
    type Output;
    type Failure;
    fn branch(self) -> Result<Self::Output, Self::Failure>;
    fn from_output(output: Self::Output) -> Self;
}
trait FromFailure<F> {
    fn from_failure(failure: F) -> Self;
}

impl<T> Try for Option<T> {
    type Output = T;
    type Failure = ();
    fn branch(self) -> Result<T, ()> {
        self.ok_or(())
    }
    fn from_output(output: T) -> Self {
        Some(output)
    }
}
impl<T> FromFailure<()> for Option<T> {
    fn from_failure(failure: ()) -> Self {
        None
    }
}
impl<T, E> Try for Result<T, E> {
    type Output = T;
    type Failure = E;
    fn branch(self) -> Self {
        self
    }
    fn from_output(output: T) -> Self {
        Ok(output)
    }
}
impl<T, E, F: From<E>> FromFailure<E> for Result<T, F> {
    fn from_failure(failure: E) -> Self {
        Err(<F as From<E>>::from(failure))
    }
}
