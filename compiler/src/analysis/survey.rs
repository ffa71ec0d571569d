//! All that memory planning and printing need to know of an optimised module.

use super::barriers::{BufferOrder, buffer_orders};
use super::traits::{Traits, called, traits};
use super::uniformity::steering_loads;
use crate::ir::{Module, Stmt, ValueId};
use std::collections::{HashMap, HashSet};

pub struct Survey {
    pub kernel: Traits,
    pub helpers: Vec<Traits>,
    /// Whether each helper is ever called.
    pub called: Vec<bool>,
    /// The kernel's barriers that have to order buffers too, by the address of their statement.
    pub buffer_orders: HashMap<*const Stmt, BufferOrder>,
    /// The kernel's loads on which a barrier depends.
    pub steering_loads: HashSet<ValueId>,
}

impl Survey {
    pub fn of(module: &Module) -> Self {
        let (helpers, kernel) = traits(module);
        let buffer_orders = buffer_orders(&module.kernel);
        let steering_loads = steering_loads(module).into_iter().collect();
        Self { steering_loads, kernel, helpers, called: called(module), buffer_orders }
    }
}
