//! Writes the IR as text, for people: nothing reads it back.
//!
//! It prints malformed IR too, since the verifier quotes it. `%3` is a value, `$3` a local, `@x` a
//! parameter of the kernel, `#3` a table and `'3` a label. The user's name follows the number.

use super::{
    AtomicOp, Constant, Expr, Extent, Function, FunctionId, Literal, Module, Operand, Param,
    ParamId, Place, Root, Scalar, Settlement, Site, SiteId, Step, Stmt, Table, Tile, Type, UnaryOp,
    ValueId, Variable, fold,
};
use std::fmt::{self, Display, Write};

/// A longer table is cut short.
const MOST_PARTS: usize = 16;

/// What a function may refer to outside itself.
#[derive(Clone, Copy)]
pub struct Globals<'a> {
    pub params: &'a [Param],
    pub helpers: &'a [Function],
    pub tables: &'a [Table],
    /// `None` in the midst of the passes, which carry sites along without seeing them.
    pub sites: Option<&'a [Site]>,
}

impl<'a> Globals<'a> {
    pub fn of(module: &'a Module) -> Self {
        let Module { kernel, functions, tables, sites } = module;
        Self { params: &kernel.params, helpers: functions, tables, sites: Some(sites) }
    }
}

/// The tables, the helpers and then the kernel.
pub fn module(module: &Module) -> String {
    let globals = Globals::of(module);
    let mut text = String::new();
    for (number, table) in module.tables.iter().enumerate() {
        text += &format!("table #{number}.{}: {} = {}\n\n", table.name, table.ty, table.value);
    }
    for (number, helper) in module.functions.iter().enumerate() {
        text += &format!("fn {number}.{}\n", function(globals, helper));
    }
    let kernel = &module.kernel;
    for param in &kernel.params {
        text += &format!("param @{}: {:?} of {}\n", param.name, param.kind, param.ty);
    }
    let printer = Printer { globals, function: &kernel.body };
    let sides = kernel.workgroup.map(|side| match side {
        Extent::Fixed(threads) => threads.to_string(),
        Extent::Spec(param) => printer.param(param),
    });
    text + &format!("workgroup [{}]\nkernel {}", sides.join(", "), function(globals, &kernel.body))
}

pub fn function(globals: Globals, function: &Function) -> String {
    let printer = Printer { globals, function };
    let params = list(function.params.iter().map(|&param| printer.declaration(param)));
    let result = function.result.as_ref().map(|ty| format!(" -> {ty}")).unwrap_or_default();
    let mut text = format!("{}({params}){result} {{\n", function.name);

    // The passes leave unused locals in their places.
    let mut is_used = vec![false; function.locals.len()];
    super::visit::walk(&function.body, &mut |stmt| {
        if let Some(&Place { root: Root::Local(local), .. }) = stmt.place()
            && let Some(is_used) = is_used.get_mut(local.index())
        {
            *is_used = true;
        }
    });
    for (number, local) in function.locals.iter().enumerate().filter(|it| is_used[it.0]) {
        text += &format!("    local {}: {}\n", name('$', number, &function.locals), local.ty);
    }
    printer.block(&function.body, 1, &mut text);
    text + "}\n"
}

/// The first line of a statement, without the blocks inside it.
pub fn statement(globals: Globals, function: &Function, stmt: &Stmt) -> String {
    Printer { globals, function }.head(stmt)
}

fn list(items: impl Iterator<Item = impl ToString>) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn name(sigil: char, number: usize, variables: &[Variable]) -> String {
    match variables.get(number).and_then(|variable| variable.name.as_ref()) {
        Some(name) => format!("{sigil}{number}.{name}"),
        None => format!("{sigil}{number}"),
    }
}

struct Printer<'a> {
    globals: Globals<'a>,
    function: &'a Function,
}

impl Printer<'_> {
    fn block(&self, block: &[Stmt], depth: usize, text: &mut String) {
        let indent = "    ".repeat(depth);
        for stmt in block {
            *text += &format!("{indent}{}", self.head(stmt));
            for (position, inner) in stmt.blocks().enumerate() {
                let is_else = position > 0;
                if is_else && inner.is_empty() {
                    continue;
                }
                *text += if is_else { " else {\n" } else { " {\n" };
                self.block(inner, depth + 1, text);
                *text += &format!("{indent}}}");
            }
            text.push('\n');
        }
    }

    fn head(&self, stmt: &Stmt) -> String {
        let of = |operand: &Operand| self.operand(*operand);
        match stmt {
            Stmt::Let(value, expr) => format!("{} = {}", self.declaration(*value), self.expr(expr)),
            Stmt::Store { place, value } => format!("store {} = {}", self.place(place), of(value)),
            Stmt::Call { function, args } => self.call(*function, args),
            Stmt::If { condition, .. } => format!("if {}", of(condition)),
            Stmt::Scope { label, .. } => format!("'{}: scope", label.0),
            Stmt::Loop { label, .. } => format!("'{}: loop", label.0),
            Stmt::For(it) => {
                let (label, counter) = (it.label.0, self.declaration(it.counter));
                let [start, end, step] = [&it.start, &it.end, &it.step].map(of);
                format!("'{label}: for {counter} in {start}..{end} step {step}")
            }
            Stmt::Break(label) => format!("break '{}", label.0),
            Stmt::Continue(label) => format!("continue '{}", label.0),
            Stmt::Return(None) => "return".to_owned(),
            Stmt::Return(Some(result)) => format!("return {}", of(result)),
            Stmt::Check { holds, site, operands } => {
                format!("check {} else {}", of(holds), self.site(*site, operands))
            }
            Stmt::Print { site, operands } => format!("print {}", self.site(*site, operands)),
            Stmt::Barrier(_) => "barrier".to_owned(),
            Stmt::AtomicStore { place, value } => {
                format!("atomic store {} = {}", self.place(place), of(value))
            }
            Stmt::MatrixStore { tile, value } => {
                format!("matrix store {} = {}", self.tile(tile), of(value))
            }
            Stmt::TextureStore { texel, lanes } => {
                format!("texture store {} = {{{}}}", self.texel(texel), list(lanes.iter().map(of)))
            }
        }
    }

    fn expr(&self, expr: &Expr) -> String {
        let of = |operand: &Operand| self.operand(*operand);
        let all = |operands: &[Operand]| list(operands.iter().map(of));
        match expr {
            Expr::Zero => "zero".to_owned(),
            Expr::Unary(UnaryOp::Neg, a) => format!("-{}", of(a)),
            Expr::Unary(UnaryOp::Not, a) => format!("!{}", of(a)),
            Expr::Binary(op, a, b) => format!("{} {} {}", of(a), op.symbol(), of(b)),
            Expr::Overflows(op, a, b) => format!("overflows({} {} {})", of(a), op.symbol(), of(b)),
            Expr::Cast(a) => format!("cast {}", of(a)),
            Expr::Bitcast(a) => format!("bitcast {}", of(a)),
            Expr::Math(function, args) => format!("{function:?}({})", all(args)),
            Expr::Select { condition, then, otherwise } => {
                format!("if {} then {} else {}", of(condition), of(then), of(otherwise))
            }
            Expr::Construct(parts) => format!("{{{}}}", all(parts)),
            Expr::Repeat(part) => format!("repeat {}", of(part)),
            Expr::Extract(whole, index) => format!("part {index} of {}", of(whole)),
            Expr::Load(place) => format!("load {}", self.place(place)),
            Expr::Len(param) => format!("len {}", self.param(*param)),
            Expr::Param(param) => self.param(*param),
            Expr::Thread(value) => format!("{value:?}"),
            Expr::HasFaulted => "HasFaulted".to_owned(),
            Expr::Settled(Settlement::Round(param), a) => {
                format!("{}, settled if {} is round", of(a), self.param(*param))
            }
            Expr::Settled(Settlement::Premise(it), a) => {
                format!("{}, settled if {:?} is in {}..={}", of(a), it.terms, it.least, it.most)
            }
            Expr::Call { function, args } => self.call(*function, args),
            Expr::Atomic { place, op } => {
                let place = self.place(place);
                match op {
                    AtomicOp::Load => format!("atomic load {place}"),
                    AtomicOp::Update(update, a) => format!("atomic {update:?}({place}, {})", of(a)),
                    AtomicOp::CompareExchange { current, new } => {
                        format!("atomic CompareExchange({place}, {}, {})", of(current), of(new))
                    }
                }
            }
            Expr::UniformLoad(place, _) => format!("uniform load {}", self.place(place)),
            Expr::Subgroup { op, value, lane, .. } => {
                format!("subgroup {op:?}({})", list([value].into_iter().chain(lane).map(of)))
            }
            Expr::TextureLoad(texel) => format!("texture load {}", self.texel(texel)),
            Expr::MatrixLoad(tile) => format!("matrix load {}", self.tile(tile)),
            Expr::MatrixMulAdd { a, b, c, .. } => {
                format!("matrix {} * {} + {}", of(a), of(b), of(c))
            }
        }
    }

    fn texel(&self, texel: &super::TexelAccess) -> String {
        let (at, level) =
            (list(texel.at.iter().map(|&it| self.operand(it))), self.operand(texel.level));
        let sampler = texel.sampler.map_or(String::new(), |it| format!(" by {it:?}"));
        format!("{}[{at}] of level {level}{sampler}", self.param(texel.texture))
    }

    fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Value(value) => name('%', value.index(), &self.function.values),
            Operand::Literal(literal) => literal.to_string(),
        }
    }

    fn declaration(&self, value: ValueId) -> String {
        let ty = self.function.values.get(value.index()).map(|it| it.ty.to_string());
        format!("{}: {}", self.operand(Operand::Value(value)), ty.as_deref().unwrap_or("?"))
    }

    fn param(&self, param: ParamId) -> String {
        match self.globals.params.get(param.index()) {
            Some(param) => format!("@{}", param.name),
            None => format!("@{}", param.0),
        }
    }

    fn call(&self, function: FunctionId, args: &[Operand]) -> String {
        let name = self.globals.helpers.get(function.index()).map_or("?", |it| &it.name);
        format!("call {}.{name}({})", function.0, list(args.iter().map(|&arg| self.operand(arg))))
    }

    fn site(&self, site: SiteId, operands: &[Operand]) -> String {
        let operands: String =
            operands.iter().map(|&it| format!(", {}", self.operand(it))).collect();
        match self.globals.sites.and_then(|sites| sites.get(site.index())) {
            Some(site) => format!("{:?}({:?}{operands})", site.kind, site.format),
            None => format!("site {}{operands}", site.0),
        }
    }

    fn place(&self, place: &Place) -> String {
        let mut text = match place.root {
            Root::Local(local) => name('$', local.index(), &self.function.locals),
            Root::Table(table) => {
                let name = self.globals.tables.get(table.index()).map_or("?", |it| &it.name);
                format!("#{}.{name}", table.0)
            }
            Root::Param(param) => self.param(param),
        };
        for step in &place.path {
            text += &match *step {
                Step::Field(field) => format!(".{field}"),
                Step::Element { index, window: None } => format!("[{}]", self.operand(index)),
                Step::Element { index, window: Some(window) } => {
                    let [index, start, len] =
                        [index, window.start, window.len].map(|it| self.operand(it));
                    format!("[{index} of the {len} from {start}]")
                }
                Step::Run { index, count } => format!("[run {} of {count}]", self.operand(index)),
            };
        }
        text
    }

    fn tile(&self, tile: &Tile) -> String {
        let lines = if tile.row_major { "rows" } else { "columns" };
        format!("{}, {lines} {} apart", self.place(&tile.first), self.operand(tile.stride))
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => f.write_str(scalar.name()),
            Self::Atomic(scalar) => write!(f, "Atomic<{}>", scalar.name()),
            Self::Array(element, len) => write!(f, "[{element}; {len}]"),
            Self::Struct(it) => f.write_str(&it.name),
            Self::Matrix(it) => write!(f, "{:?}<{}, {}>", it.role, it.scalar.name(), it.side),
        }
    }
}

impl Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let suffix = self.scalar.name();
        match (self.scalar, fold::to_float(*self)) {
            (Scalar::Bool, _) => write!(f, "{}", self.bits != 0),
            (Scalar::F16, _) => write!(f, "{:#06x}_{suffix}", self.bits),
            (Scalar::F32, Some(number)) => write!(f, "{:?}_{suffix}", number as f32),
            (_, Some(number)) => write!(f, "{number:?}_{suffix}"),
            (_, None) => write!(f, "{}_{suffix}", self.to_integer()),
        }
    }
}

impl Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Scalar(literal) => literal.fmt(f),
            Self::Composite(parts) => {
                write!(f, "{{{}", list(parts.iter().take(MOST_PARTS)))?;
                if parts.len() > MOST_PARTS {
                    f.write_str(", …")?;
                }
                f.write_char('}')
            }
        }
    }
}
