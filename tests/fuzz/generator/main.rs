//! Writes one random, well-typed kernel for each seed in `KERNELGRAPH_FUZZ_SEEDS`, such as `0..200`.
//!
//! With overflow checks off no kernel can panic, and a seed always gives the same kernel.

mod exprs;
mod statements;
mod types;

use std::fmt::Write;
use std::path::Path;
use types::Ty;

const SEEDS: &str = "KERNELGRAPH_FUZZ_SEEDS";

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Ty,
    mutable: bool,
}

struct Helper {
    name: String,
    params: Vec<Ty>,
    result: Ty,
}

struct Generator {
    rng: fastrand::Rng,
    variables: Vec<Variable>,
    /// The labels of the loops that may be left from here.
    loops: Vec<String>,
    /// What `return` takes here, if it may be used.
    returns: Option<Ty>,
    helpers: Vec<Helper>,
    names: usize,
}

impl Generator {
    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())].clone()
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    /// A new variable, which now and then shadows another.
    fn declare(&mut self, ty: &Ty, mutable: bool) -> String {
        let name = match self.rng.u32(..8) {
            0 => self.pick(&["target", "var", "min", "select", "r#loop"]).to_string(),
            _ => self.name("v"),
        };
        self.variables.push(Variable { name: name.clone(), ty: ty.clone(), mutable });
        name
    }

    /// A variable whose name is its own, for a pattern or a parameter list.
    fn bind(&mut self, ty: &Ty) -> String {
        let name = self.name("p");
        self.variables.push(Variable { name: name.clone(), ty: ty.clone(), mutable: false });
        name
    }

    fn visible(&self, wanted: impl Fn(&Variable) -> bool) -> Vec<Variable> {
        let is_shadowed = |at: usize| {
            self.variables[at + 1..].iter().any(|it| it.name == self.variables[at].name)
        };
        (0..self.variables.len())
            .filter(|&at| !is_shadowed(at))
            .map(|at| self.variables[at].clone())
            .filter(wanted)
            .collect()
    }

    fn scoped(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let (variables, loops, returns) =
            (self.variables.clone(), self.loops.clone(), self.returns.clone());
        let text = write(self);
        (self.variables, self.loops, self.returns) = (variables, loops, returns);
        text
    }

    /// Code that neither assigns nor jumps outside itself, so that it may stand beside a borrow.
    fn frozen(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        self.scoped(|this| {
            this.variables.iter_mut().for_each(|variable| variable.mutable = false);
            (this.loops, this.returns) = (Vec::new(), None);
            write(this)
        })
    }

    fn helper(&mut self) -> String {
        let helper = Helper {
            name: self.name("helper"),
            params: vec![self.ty(1), self.integer()],
            result: self.ty(1),
        };
        let text = self.scoped(|this| {
            let params: Vec<_> =
                helper.params.iter().map(|ty| format!("{}: {ty}", this.bind(ty))).collect();
            this.returns = Some(helper.result.clone());
            format!(
                "fn {}({}) -> {} {}\n",
                helper.name,
                params.join(", "),
                helper.result,
                this.block(&helper.result, 1, 2)
            )
        });
        self.helpers.push(helper);
        text
    }

    /// The body ends by mixing every variable into the result, so that little of it is dead.
    fn entry(&mut self) -> String {
        let [a, b] = [(); 2].map(|()| self.bind(&Ty::U32));
        let mut body = format!("let mut state = {a} ^ data[{b} as usize % data.len()];\n");
        self.variables.push(Variable { name: "state".into(), ty: Ty::U32, mutable: true });
        self.returns = Some(Ty::U32);
        for _ in 0..self.rng.usize(3..6) {
            body += &self.statement(2, true);
        }
        let digest = self.visible(|_| true).iter().fold("0u32".to_string(), |sum, it| {
            format!("({sum}) * 31 + {}", it.ty.digest(&it.name))
        });
        format!(
            "pub fn f({a}: u32, {b}: u32, data: &[u32], own: &mut [u32]) -> u32 {{\n{body}{digest}\n}}\n"
        )
    }
}

fn case(seed: u64) -> String {
    let rng = fastrand::Rng::with_seed(seed);
    let mut generator = Generator {
        rng,
        variables: Vec::new(),
        loops: Vec::new(),
        returns: None,
        helpers: Vec::new(),
        names: 0,
    };
    let helpers: String = (0..generator.rng.usize(0..2)).map(|_| generator.helper()).collect();
    format!(
        "#[gpu] mod case_{seed} {{ use crate::shared::*;\n{helpers}{}}}
#[kernel(name = Case{seed})]
fn kernel_{seed}(#[each] pair: [u32; 2], data: &[u32], memory: &mut [u32], #[each] result: &mut u32) {{
    let start = global_index() * OWN;
    *result = case_{seed}::f(pair[0], pair[1], data, &mut memory[start..start + OWN]);
}}\n",
        generator.entry()
    )
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-env-changed={SEEDS}");
    let seeds = std::env::var(SEEDS).unwrap_or_else(|_| "0..200".into());
    let (first, end) = seeds.split_once("..").ok_or("write the seeds as in `0..200`")?;
    let (mut cases, mut table) = (String::new(), String::new());
    for seed in first.parse()?..end.parse()? {
        cases += &case(seed);
        let record = format!(
            "|g, Slots {{ pair, data, memory, result }}| _ = g.map(Case{seed} {{ pair, data, memory, result }})"
        );
        writeln!(table, "Case {{ seed: {seed}, host: case_{seed}::f, record: {record} }},")?;
    }
    let text = format!("{cases}pub const CASES: &[Case] = &[\n{table}];\n");
    Ok(std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join("cases.rs"), text)?)
}
