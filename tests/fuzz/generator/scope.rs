//! The generator's state: what the code that is being written may name, change and jump to.

use crate::style::Style;
use crate::types::Ty;

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Ty,
    pub mutable: bool,
}

/// Something to index: a buffer, shared memory, a large array, a table or a part of one.
#[derive(Clone)]
pub struct Memory {
    pub name: String,
    pub element: Ty,
    /// It is never empty, and has at most this many elements.
    pub len: usize,
    /// Whether it has exactly that many.
    pub is_whole: bool,
    pub mutable: bool,
}

/// Atomics that may be updated here, by methods that commute with each other.
#[derive(Clone)]
pub struct Counters {
    pub name: &'static str,
    pub element: Ty,
    pub methods: &'static [&'static str],
}

#[derive(Clone)]
pub struct Helper {
    pub name: String,
    pub params: Vec<Ty>,
    pub result: Ty,
}

#[derive(Clone)]
pub struct Scope {
    pub variables: Vec<Variable>,
    pub memories: Vec<Memory>,
    pub counters: Vec<Counters>,
    /// The labels of the loops that may be left from here.
    pub loops: Vec<String>,
    /// What `return` takes here, if it may be used.
    pub returns: Option<Ty>,
    /// How often the loops around this code may run it.
    pub passes: usize,
}

pub struct Generator {
    pub rng: fastrand::Rng,
    pub style: Style,
    pub scope: Scope,
    pub helpers: Vec<Helper>,
    /// The functions and constants written so far.
    pub items: String,
    names: usize,
}

impl Generator {
    pub fn new(rng: fastrand::Rng, style: Style) -> Self {
        let scope = Scope {
            variables: Vec::new(),
            memories: Vec::new(),
            counters: Vec::new(),
            loops: Vec::new(),
            returns: None,
            passes: 1,
        };
        Self { rng, style, scope, helpers: Vec::new(), items: String::new(), names: 0 }
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())].clone()
    }

    pub fn one_in(&mut self, chances: u32) -> bool {
        self.rng.u32(..chances) == 0
    }

    pub fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    pub fn add_variable(&mut self, name: &str, ty: &Ty, mutable: bool) {
        self.scope.variables.push(Variable { name: name.into(), ty: ty.clone(), mutable });
    }

    pub fn add_memory(&mut self, name: &str, element: &Ty, len: usize, mutable: bool) -> Memory {
        let memory =
            Memory { name: name.into(), element: element.clone(), len, is_whole: true, mutable };
        self.scope.memories.push(memory.clone());
        memory
    }

    /// A new mutable variable, which now and then shadows another.
    pub fn declare(&mut self, ty: &Ty) -> String {
        let name = match self.rng.u32(..8) {
            0 => self.pick(&["target", "var", "min", "select", "r#loop"]).to_string(),
            _ => self.name("v"),
        };
        self.add_variable(&name, ty, true);
        name
    }

    /// `let mut` of a new variable, which the function's result depends on.
    pub fn keep(&mut self, ty: &Ty, value: &str) -> String {
        let name = self.name("v");
        self.add_variable(&name, ty, true);
        format!("let mut {name}: {ty} = {value};\n")
    }

    /// A variable whose name is its own, for a pattern or a parameter list.
    pub fn bind(&mut self, ty: &Ty) -> String {
        let name = self.name("p");
        self.add_variable(&name, ty, false);
        name
    }

    pub fn visible(&self, wanted: impl Fn(&Variable) -> bool) -> Vec<Variable> {
        let all = &self.scope.variables;
        let is_shadowed = |at: usize| all[at + 1..].iter().any(|it| it.name == all[at].name);
        let unshadowed = (0..all.len()).filter(|&at| !is_shadowed(at));
        unshadowed.map(|at| all[at].clone()).filter(wanted).collect()
    }

    /// Whether a loop of this many passes may stand here. Mesa 22 allows a thread 65,535 passes in
    /// all, and some built-ins are loops themselves.
    pub fn has_room_for(&self, passes: usize) -> bool {
        self.scope.passes * passes <= 300
    }

    pub fn scoped(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let outside = self.scope.clone();
        let text = write(self);
        self.scope = outside;
        text
    }

    /// Code that neither assigns nor jumps outside itself, so that it may stand beside a borrow.
    pub fn frozen(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        self.scoped(|this| {
            let scope = &mut this.scope;
            scope.variables.iter_mut().for_each(|variable| variable.mutable = false);
            scope.memories.iter_mut().for_each(|memory| memory.mutable = false);
            (scope.loops, scope.returns) = (Vec::new(), None);
            write(this)
        })
    }
}
