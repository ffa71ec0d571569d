//! The state that all parts of the writer share: names, module-scope items and the current lines.

use super::text::{Code, Lines, Namer, Reads};
use crate::ir::Struct;
use kernelgraph_abi::markup::SUFFIX;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

/// The `wgpu::Features` that a kernel can need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feature {
    F16,
    F64,
    Int64,
    Int64AtomicMinMax,
    Int64Atomics,
    Subgroups,
    Matrices,
}

/// A struct as declared.
pub struct StructNames {
    pub name: String,
    pub fields: Vec<String>,
}

#[derive(Default)]
pub struct Writer {
    pub names: Namer,
    pub out: Lines,
    pub features: BTreeSet<Feature>,
    pub structs: HashMap<Rc<Struct>, Rc<StructNames>>,
    /// Structs and tables.
    pub declarations: String,
    /// Functions of the writer's own.
    pub support: String,
    /// The writer added a loop of its own.
    pub has_loops: bool,
    /// It has written a loop that only a device without float atomics gets.
    pub emulates_float_atomics: bool,
    /// The variable that tells a thread its lane, if stores of bytes can be joined.
    pub joining_lane: Option<String>,
    /// The lines are those of the entry point, which fused stages share.
    pub in_entry: bool,
    support_names: HashMap<String, String>,
    temporaries: u32,
}

impl Writer {
    /// The name of a function of the writer's own, which `define` writes on first use, given that
    /// name.
    pub fn support_function(
        &mut self,
        key: &str,
        define: impl FnOnce(&mut Self, &str) -> String,
    ) -> String {
        if let Some(name) = self.support_names.get(key) {
            return name.clone();
        }
        let name = self.names.global(key);
        self.support_names.insert(key.into(), name.clone());
        let text = define(self, &name);
        self.support.push_str(&text);
        name
    }

    pub fn local_name(&mut self, wanted: Option<&str>) -> String {
        self.temporaries += u32::from(wanted.is_none());
        let mut name = match wanted {
            Some(wanted) => self.names.local(wanted),
            None => self.names.local(&format!("t{}", self.temporaries)),
        };
        name.extend(self.in_entry.then_some(SUFFIX));
        name
    }

    /// The body of the function that was being written.
    pub fn end_function(&mut self) -> String {
        self.names.end_function();
        self.temporaries = 0;
        self.out.take()
    }

    /// Evaluates `code` here.
    pub fn bind(&mut self, name: Option<&str>, code: &Code) -> Code {
        let name = self.local_name(name);
        // In a module with overrides, naga loses code round a part taken from a constant `let`.
        let keyword = if code.is_call_of_constants() { "var" } else { "let" };
        self.out.line(format!("{keyword} {name} = {code};"));
        Code::atom(name)
    }

    /// The same value in a form that can be repeated, and used after any store.
    pub fn stable(&mut self, code: Code) -> Code {
        if code.weight == 0 && code.reads == Reads::NOTHING { code } else { self.bind(None, &code) }
    }

    /// The same value in a form that no WGSL compiler evaluates early, and so none can refuse.
    pub fn opaque(&mut self, name: Option<&str>, code: &Code) -> Code {
        let name = self.local_name(name);
        self.out.line(format!("var {name} = {code};"));
        Code::variable(name)
    }

    /// A variable of all zero bits.
    pub fn variable(&mut self, name: Option<&str>, ty: &str) -> Code {
        let name = self.local_name(name);
        self.out.line(format!("var {name}: {ty};"));
        Code::variable(name)
    }

    /// Starts a loop of the writer's own and gives its counter.
    pub fn open_loop(&mut self, passes: u64) -> Code {
        self.has_loops = true;
        let k = self.names.local("k");
        self.out.open(&format!("for (var {k} = 0u; {k} < {passes}u; {k}++)"));
        Code::atom(k)
    }
}
