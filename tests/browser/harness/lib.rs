//! The page's half of the browser tests: it lists them, runs one, and lets it block on a future.
//!
//! A test blocks by JavaScript Promise Integration, which parks its stack while the page goes on. So
//! the tests that run natively run here unchanged, on a runtime that knows nothing of that.

#![cfg(target_family = "wasm")]
#![expect(deprecated, reason = "that is how wasm-bindgen marks Promise Integration as new")]

pub use attribute::test;
pub use inventory::submit as list;

use js_sys::{Function, Promise};
use std::cell::Cell;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use wasm_bindgen::prelude::*;

pub struct Test {
    /// It starts with the name of its crate.
    pub path: &'static str,
    pub run: fn(),
}

inventory::collect!(Test);

/// What a test may return.
pub trait Outcome {
    fn expect_success(self);
}

impl Outcome for () {
    fn expect_success(self) {}
}

impl<E: std::fmt::Debug> Outcome for Result<(), E> {
    fn expect_success(self) {
        self.expect("the test gave an error");
    }
}

/// Call this first.
#[wasm_bindgen]
pub fn list_tests() -> Vec<String> {
    unsafe extern "C" {
        safe fn __wasm_call_ctors();
    }
    // That is what fills the list.
    __wasm_call_ctors();
    std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
    inventory::iter::<Test>().map(|test| test.path.to_owned()).collect()
}

/// A panic rejects its promise, and leaves the page unfit for another test.
#[wasm_bindgen(jspi)]
pub fn run_test(path: &str) {
    (inventory::iter::<Test>().find(|test| test.path == path).expect("it was listed").run)();
}

thread_local! {
    /// Settles the promise on which the test is parked.
    static RESUME: Cell<Option<Function>> = const { Cell::new(None) };
}

struct Resume;

impl Wake for Resume {
    fn wake(self: Arc<Self>) {
        if let Some(resume) = RESUME.take() {
            resume.call0(&JsValue::UNDEFINED).expect("settling a promise cannot fail");
        }
    }
}

/// As `pollster`'s function of this name.
pub fn block_on<F: IntoFuture>(future: F) -> F::Output {
    let (mut future, waker) = (std::pin::pin!(future.into_future()), Waker::from(Arc::new(Resume)));
    loop {
        let woken = Promise::new(&mut |resolve, _| RESUME.set(Some(resolve)));
        if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
            return output;
        }
        js_sys::futures::jspi_block_on_promise(&woken).expect("nothing rejects it");
    }
}
