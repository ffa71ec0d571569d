//! All that memory planning and printing need to know of an optimised module.

use super::barriers::{BufferOrder, buffer_orders};
use super::traits::{Traits, called, traits};
use crate::ir::{Module, Stmt};
use std::collections::HashMap;

pub struct Survey {
    pub kernel: Traits,
    pub helpers: Vec<Traits>,
    /// Whether each helper is ever called.
    pub called: Vec<bool>,
    /// The kernel's barriers that have to order buffers too, by the address of their statement.
    pub buffer_orders: HashMap<*const Stmt, BufferOrder>,
}

impl Survey {
    pub fn of(module: &Module) -> Self {
        let (helpers, kernel) = traits(module);
        let buffer_orders = buffer_orders(&module.kernel);
        Self { kernel, helpers, called: called(module), buffer_orders }
    }
}
