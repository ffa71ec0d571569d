//! Writes one function's statements.
//!
//! In the text, `t` is the thread, `g` its global index, `v1` a value and `l1` a local; `p1`, `b1`
//! and `n1` are a parameter's value, view and length.

use super::{Twin, items, scalar};
use crate::ir::{self, Expr, Operand, ParamKind, SiteKind, Stmt, ValueId, visit};
use proc_macro2::Span;
use std::collections::{HashMap, HashSet};

/// Appends formatted text to the function.
macro_rules! put {
    ($writer:expr, $($format:tt)*) => {{
        let text = format!($($format)*);
        $writer.text += &text;
    }};
}
pub(super) use put;

pub struct Writer<'a, 'm> {
    pub twin: &'a mut Twin<'m>,
    pub function: &'m ir::Function,
    pub text: String,
    /// The text that stands for each value that has no `let` of its own.
    pub inlined: HashMap<ValueId, String>,
    /// How often each value is used. A use in a deeper loop counts as many.
    pub uses: Vec<u32>,
    /// The text `a<b` of each value that is such a comparison.
    pub comparisons: HashMap<ValueId, String>,
    /// The comparisons that checks have shown to hold here.
    pub known: HashSet<String>,
    exit: Returning,
}

/// How the function returns.
#[derive(Clone, Copy, PartialEq)]
enum Returning {
    Kernel,
    Value,
    /// With `None` after a fault.
    Option,
}

impl<'a, 'm> Writer<'a, 'm> {
    fn new(twin: &'a mut Twin<'m>, function: &'m ir::Function, exit: Returning) -> Self {
        let mut uses = vec![0; function.values.len()];
        count_uses(&function.body, 0, &mut vec![0; uses.len()], &mut uses);
        let (inlined, comparisons, known) = Default::default();
        Self { twin, function, text: String::new(), inlined, uses, comparisons, known, exit }
    }

    pub fn helper(
        twin: &'a mut Twin<'m>,
        function: &'m ir::Function,
        index: usize,
        can_fail: bool,
    ) -> String {
        let mut writer =
            Self::new(twin, function, if can_fail { Returning::Option } else { Returning::Value });
        let items = &mut writer.twin.items;
        let params = function.params.iter();
        let params = items::list(
            params.map(|v| format!("v{}:{}", v.0, items.name(&function.values[v.index()].ty))),
        );
        let unit = || ("()".to_owned(), "()".to_owned());
        let (result, zero) =
            function.result.as_ref().map_or_else(unit, |ty| (items.name(ty), items.zero(ty)));
        let result = if can_fail { format!("Option<{result}>") } else { result };
        put!(writer, "#[inline] fn helper{index}(t:&Thread<'_>,g:usize,{params})->{result}{{");
        writer.body();
        // rustc may not see that every path has returned.
        writer.leave(&zero);
        writer.text + "}"
    }

    /// The function `run`, as the runtime's `Twin` describes it.
    pub fn kernel(twin: &'a mut Twin<'m>, cooperative: bool) -> String {
        let kernel = &twin.module.kernel;
        let mut writer = Self::new(twin, &kernel.body, Returning::Kernel);
        let (signature, start, end) = if cooperative {
            (
                "<'a>(t:&'a Thread<'a>)->LaneTask<'a>",
                "Box::pin(async move{loop{let g=t.global_index();",
                "t.finish().await}})",
            )
        } else {
            (
                "(t:&Thread<'_>,count:usize)",
                "let mut g=t.global_index();let end=g+count;while g<end{t.enter(g);",
                "g+=1}",
            )
        };
        put!(writer, "fn run{signature}{{");
        kernel.params.iter().enumerate().for_each(|(index, param)| writer.bind(index, param));
        put!(writer, "{start}'thread:{{");
        writer.body();
        put!(writer, "}}{end}}}");
        writer.text
    }

    fn bind(&mut self, index: usize, param: &ir::Param) {
        let region = self.twin.regions[index];
        match param.kind {
            ParamKind::Value | ParamKind::Spec => {
                let value = self.twin.items.argument(&param.ty);
                put!(self, "let p{index}={{let w=&mut t.words({region});{value}}};");
            }
            ParamKind::Slice(_) => {
                put!(self, "let b{index}=t.view({region});let n{index}=t.count({region}) as u64;");
            }
            ParamKind::Texture(_, ir::TextureType { format, dimension, .. }) => {
                let ty = format!("TextureFormat::{format:?},Dimension::{dimension:?}");
                put!(self, "let b{index}=t.texture({region},{ty});");
            }
            _ => put!(self, "let b{index}=t.view({region});"),
        }
    }

    fn body(&mut self) {
        for (index, local) in self.function.locals.iter().enumerate() {
            put!(self, "let mut l{index}={};", self.twin.items.zero(&local.ty));
        }
        self.block(&self.function.body);
    }

    fn block(&mut self, block: &[Stmt]) {
        let mut learnt = Vec::new();
        for stmt in block {
            self.stmt(stmt, &mut learnt);
        }
        for comparison in learnt {
            self.known.remove(&comparison);
        }
    }

    fn stmt(&mut self, stmt: &Stmt, learnt: &mut Vec<String>) {
        match stmt {
            Stmt::Let(value, expr) => self.define(*value, expr),
            Stmt::Store { place, value } => self.store(place, *value),
            Stmt::Call { function, args } => put!(self, "{};", self.call(*function, args)),
            Stmt::If { condition, then, otherwise, .. } => {
                put!(self, "if {}{{", self.operand(*condition));
                self.block(then);
                if !otherwise.is_empty() {
                    self.text += "}else{";
                    self.block(otherwise);
                }
                self.text += "}";
            }
            Stmt::Scope { label, body } => {
                put!(self, "'a{}:{{", label.0);
                self.block(body);
                self.text += "}";
            }
            Stmt::Loop { label, body, .. } => self.open_loop(*label, body),
            Stmt::For(header) => self.counted_loop(header),
            Stmt::Break(label) => put!(self, "break 'a{};", label.0),
            Stmt::Continue(label) => put!(self, "continue 'a{};", label.0),
            Stmt::Return(value) => self.leave(&value.map_or("()".into(), |v| self.operand(v))),
            Stmt::Check { holds, site, operands } => self.check(*holds, *site, operands, learnt),
            Stmt::Print { site, operands } => {
                put!(self, "t.print({},&[{}]);", site.0, self.reported(operands));
            }
            Stmt::Barrier(calls) => self.barrier(calls),
            Stmt::AtomicStore { place, value } => {
                put!(self, "{};", self.atomic(place, "Store", Some(*value)));
            }
            Stmt::TextureStore { texel, lanes } => self.texture_store(texel, lanes),
            Stmt::MatrixStore { tile, value } => {
                let (ty, matrix) = (self.function.type_of(*value), self.operand(*value));
                self.move_matrix("store", tile, &ty, &format!("&{matrix}"));
            }
        }
    }

    fn open_loop(&mut self, label: ir::Label, body: &[Stmt]) {
        put!(self, "'a{}:loop{{", label.0);
        if visit::any(body, &mut |stmt| matches!(stmt, Stmt::Let(_, Expr::Atomic { .. }))) {
            put!(self, "if t.gives_up(){{{}}}", self.abort());
        }
        self.block(body);
        self.text += "}";
    }

    fn counted_loop(&mut self, header: &ir::ForLoop) {
        let [start, end, step] = [header.start, header.end, header.step].map(|o| self.operand(o));
        let (label, v) = (header.label.0, header.counter.0);
        let by_one = header.step.as_literal().is_some_and(|step| step.bits == 1);
        let advance = if by_one { "+=1".into() } else { format!("=v{v}.saturating_add({step})") };
        put!(self, "let mut c{v}={start};let e{v}={end};");
        put!(self, "'a{label}:while c{v}<e{v}{{let v{v}=c{v};c{v}{advance};");
        self.block(&header.body);
        self.text += "}";
    }

    fn check(
        &mut self,
        holds: Operand,
        site: ir::SiteId,
        operands: &[Operand],
        learnt: &mut Vec<String>,
    ) {
        let may_wrap =
            !self.twin.checked && self.twin.module.sites[site.index()].kind == SiteKind::Overflow;
        let when = if may_wrap { "&&t.is_strict()" } else { "" };
        let (condition, operands) = (self.operand(holds), self.reported(operands));
        put!(self, "if !{condition}{when}{{t.fail({},&[{operands}]);{}}}", site.0, self.abort());
        if let Some(comparison) = holds.as_value().and_then(|value| self.comparisons.get(&value))
            && !may_wrap
            && self.known.insert(comparison.clone())
        {
            learnt.push(comparison.clone());
        }
    }

    /// The bits of each operand, as `u64`s.
    fn reported(&self, operands: &[Operand]) -> String {
        let bits = |&operand| scalar::to_bits(self.scalar_of(operand), &self.operand(operand));
        items::list(operands.iter().map(|operand| bits(operand) + " as u64"))
    }

    fn leave(&mut self, value: &str) {
        match self.exit {
            Returning::Kernel => self.text += "break 'thread;",
            Returning::Value => put!(self, "return {value};"),
            Returning::Option => put!(self, "return Some({value});"),
        }
    }

    /// Leaves the function after a fault.
    pub fn abort(&self) -> &'static str {
        if self.exit == Returning::Kernel { "return" } else { "return None" }
    }

    pub fn barrier(&mut self, calls: &[Span]) {
        let span = calls.first().copied().unwrap_or(self.twin.module.kernel.span);
        put!(self, "t.barrier({}).await;", self.point(span));
    }

    /// The arguments that name a new collective operation.
    pub fn point(&mut self, span: Span) -> String {
        self.twin.points += 1;
        format!("{},{}", self.twin.points, self.twin.places.index(span))
    }
}

/// `defined_at` has the loop depth of each value seen so far.
fn count_uses(block: &[Stmt], depth: u32, defined_at: &mut [u32], uses: &mut [u32]) {
    for stmt in block {
        if let Stmt::Let(value, _) = stmt {
            defined_at[value.index()] = depth;
        }
        // A place's operands are written twice: in its guard and in its path.
        let weight = if stmt.place().is_some() { 2 } else { 1 };
        stmt.for_each_operand(&mut |operand| {
            if let Operand::Value(value) = operand {
                uses[value.index()] += weight + depth.saturating_sub(defined_at[value.index()]);
            }
        });
        let depth = depth + u32::from(matches!(stmt, Stmt::Loop { .. } | Stmt::For(_)));
        stmt.blocks().for_each(|inner| count_uses(inner, depth, defined_at, uses));
    }
}
