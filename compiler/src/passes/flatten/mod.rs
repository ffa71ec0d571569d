//! Keeps the nesting of a shader within what drivers get right.
//!
//! Mesa tracks 80 levels of branches and silently ignores any more. A function that may come near
//! that is written again as a row of shallow pieces, each under a flag that says whether this thread
//! would have reached it. Every thread runs the statements that it ran before, in the same order,
//! and a flag varies between threads only where the control flow did.

mod carry;

use super::edit::{BOOL, Editor};
use super::{dead, inline, tidy};
use crate::analysis::nesting::{self, Nesting};
use crate::analysis::query::{self, boolean};
use crate::ir::{BinaryOp, Block, Function, Label, LocalId, Module, Operand, Stmt, visit};
use proc_macro2::Span;

#[derive(Clone, Copy)]
pub struct Depths {
    /// A deeper function is flattened.
    pub deep: usize,
    /// What flattening aims for, so that the function's callers need not be flattened too.
    pub shallow: usize,
}

/// This leaves room for the entry point, for the writer's own functions, and for the 32 levels that
/// Mesa adds when it unrolls a loop with an exit.
pub const FOR_DRIVERS: Depths = Depths { deep: 32, shallow: 16 };
/// Loops stay nested, at up to two levels each. A kernel that is still deeper than this is refused.
const DEEPEST: usize = 64;
/// Any kernel with no more loops within loops fits.
const NESTED_LOOPS: usize = 30;
/// The branch on a piece's flag, and the scope that its jumps leave.
const PIECE_LEVELS: usize = 2;

/// `reports` says, for each helper, whether it can fault or print.
pub fn flatten(module: &mut Module, depths: Depths, reports: &[bool]) -> syn::Result<()> {
    let (span, mut heights) = (module.kernel.span, Vec::new());
    // Helpers are inlined as they were, since flattening one twice would multiply its flags.
    let mut flattened = Vec::new();
    for (index, source) in module.functions.iter().chain([&module.kernel.body]).enumerate() {
        let mut height = nesting::height(&source.body, &heights);
        if height > depths.deep {
            let mut function = source.clone();
            flatten_function(&mut function, &module.functions, &heights, depths, span)?;
            dead::remove(&mut function, reports);
            tidy::tidy(&mut function);
            height = nesting::height(&function.body, &heights);
            flattened.push((index, function));
        }
        heights.push(height);
    }
    for (index, function) in flattened {
        *module.functions.get_mut(index).unwrap_or(&mut module.kernel.body) = function;
    }
    if heights.last() <= Some(&DEEPEST) {
        return Ok(());
    }
    let message = format!(
        "with its helpers inlined, this kernel has more than {NESTED_LOOPS} loops within one \
         another, which not every GPU runs correctly; merge some of them into one loop"
    );
    Err(syn::Error::new(span, message))
}

fn flatten_function(
    function: &mut Function,
    helpers: &[Function],
    heights: &[usize],
    depths: Depths,
    span: Span,
) -> syn::Result<()> {
    let result = function.result.clone();
    let (mut editor, body) = Editor::open(function, span);
    let (body, result) = inline::without_returns(&mut editor, body, result);
    let mut flattener =
        Flattener { editor, helpers, heights, depths, arrivals: Vec::new(), depth: 0 };
    let mut path = flattener.certain_path();
    flattener.block(vec![body], &mut path)?;
    let mut editor = flattener.editor;
    if let Some(result) = result {
        let result = editor.get(result);
        editor.push(Stmt::Return(Some(result)));
    }
    carry::carry_values(&mut editor);
    Ok(())
}

struct Flattener<'a> {
    editor: Editor<'a>,
    helpers: &'a [Function],
    heights: &'a [usize],
    depths: Depths,
    /// Each jump that has been replaced, and the flag that a thread raises in its stead.
    arrivals: Vec<(Stmt, LocalId)>,
    /// The levels around the pieces that are being written.
    depth: usize,
}

/// One block of the source, as it is cut into pieces.
struct Path {
    /// Whether the thread is running the block, and has not jumped out of it.
    flag: LocalId,
    /// The flag is known to be raised, so a piece needs no branch.
    is_certain: bool,
    /// The statements that are not written yet.
    piece: Block,
    /// How many of those may jump.
    jumps: usize,
}

impl Flattener<'_> {
    fn flag(&mut self, name: &str, is_raised: bool) -> LocalId {
        let flag = self.editor.local(Some(name), BOOL);
        self.editor.set(flag, boolean(is_raised));
        flag
    }

    fn path(&mut self, is_certain: bool) -> Path {
        Path { flag: self.flag("runs", is_certain), is_certain, piece: Vec::new(), jumps: 0 }
    }

    fn certain_path(&mut self) -> Path {
        self.path(true)
    }

    fn block(&mut self, block: Block, path: &mut Path) -> syn::Result<()> {
        for stmt in block {
            let Nesting { height, jumps } = nesting::of_stmt(&stmt, self.heights);
            // Inlining costs code, so a call may go deeper.
            let limit =
                if stmt.callee().is_some() { self.depths.deep } else { self.depths.shallow };
            let room = limit.saturating_sub(self.depth + PIECE_LEVELS).max(1);
            if height > room {
                self.dissolve(stmt, jumps, path)?;
                continue;
            }
            if path.jumps + height > room {
                self.write_piece(path);
            }
            path.jumps += usize::from(jumps);
            path.piece.push(stmt);
        }
        self.write_piece(path);
        Ok(())
    }

    /// Writes what has been gathered, with its jumps turned into flags.
    fn write_piece(&mut self, path: &mut Path) {
        let mut piece = std::mem::take(&mut path.piece);
        let jumps = std::mem::take(&mut path.jumps) > 0;
        if jumps {
            let label = self.editor.labels(1);
            self.replace_jumps(&mut piece, path.flag, label);
            piece = vec![Stmt::Scope { label, body: piece }];
        }
        self.write_on(path, piece);
        path.is_certain &= !jumps;
    }

    fn write_on(&mut self, path: &Path, mut block: Block) {
        if path.is_certain || block.is_empty() {
            return self.editor.function.body.append(&mut block);
        }
        let runs = self.editor.get(path.flag);
        self.editor.when(runs, |editor| editor.function.body = block);
    }

    fn replace_jumps(&mut self, block: &mut Block, runs: LocalId, piece: Label) {
        let is_replaced = |(jump, _): &&(Stmt, LocalId)| {
            block.last().is_some_and(|last| query::is_same_jump(last, jump))
        };
        if let Some(&(_, arrived)) = self.arrivals.iter().find(is_replaced) {
            block.pop();
            block.extend(self.editor.nested(|editor| {
                editor.set(arrived, boolean(true));
                editor.set(runs, boolean(false));
                editor.push(Stmt::Break(piece));
            }));
        }
        for inner in block.iter_mut().flat_map(Stmt::blocks_mut) {
            self.replace_jumps(inner, runs, piece);
        }
    }

    /// Takes apart a statement that is too deep for a piece. `jumps` is as in its [`Nesting`].
    fn dissolve(&mut self, stmt: Stmt, jumps: bool, path: &mut Path) -> syn::Result<()> {
        let outer_arrivals = self.arrivals.len();
        // The flags of the two ways in which a thread gets past the statement.
        let ways = match stmt {
            Stmt::If { condition, then, otherwise, .. } => {
                self.branch(condition, [then, otherwise], path)?
            }
            Stmt::Scope { label, body } => self.scope(label, body, path)?,
            Stmt::Loop { label, .. } => self.repeat(label, stmt, path)?,
            Stmt::For(ref header) => self.repeat(header.label, stmt, path)?,
            call => {
                let body = inline::expand(&mut self.editor, &call, self.helpers)?;
                return self.block(body, path);
            }
        };
        self.arrivals.truncate(outer_arrivals);
        // If all get past it, the old flag stands, and WGSL sees that the threads have met again.
        if jumps {
            let goes_on = self.either(ways);
            self.editor.set(path.flag, goes_on);
            path.is_certain = false;
        }
        Ok(())
    }

    fn either(&mut self, flags: [LocalId; 2]) -> Operand {
        let [a, b] = flags.map(|flag| self.editor.get(flag));
        self.editor.binary(BinaryOp::Or, a, b)
    }

    /// Has `jump` raise a new flag from now on.
    fn arrival(&mut self, jump: Stmt, name: &str) -> LocalId {
        let flag = self.flag(name, false);
        self.arrivals.push((jump, flag));
        flag
    }

    fn branch(
        &mut self,
        condition: Operand,
        arms: [Block; 2],
        path: &mut Path,
    ) -> syn::Result<[LocalId; 2]> {
        let mut paths = [self.path(false), self.path(false)];
        path.piece.extend(self.editor.nested(|editor| {
            let negated = editor.not(condition);
            editor.set(paths[0].flag, condition);
            editor.set(paths[1].flag, negated);
        }));
        self.write_piece(path);
        for (arm, path) in arms.into_iter().zip(&mut paths) {
            self.block(arm, path)?;
        }
        Ok(paths.map(|path| path.flag))
    }

    fn scope(&mut self, label: Label, body: Block, path: &mut Path) -> syn::Result<[LocalId; 2]> {
        self.write_piece(path);
        let mut inner = self.path(path.is_certain);
        if !path.is_certain {
            let runs = self.editor.get(path.flag);
            self.editor.set(inner.flag, runs);
        }
        let left = self.arrival(Stmt::Break(label), "left");
        self.block(body, &mut inner)?;
        Ok([inner.flag, left])
    }

    /// A loop stays one, with a single exit at the end of its body.
    fn repeat(
        &mut self,
        label: Label,
        mut stmt: Stmt,
        path: &mut Path,
    ) -> syn::Result<[LocalId; 2]> {
        self.write_piece(path);
        let body = stmt.blocks_mut().flat_map(std::mem::take).collect::<Block>();
        let may_jump = body.iter().any(|stmt| nesting::of_stmt(stmt, self.heights).jumps);
        let left = self.arrival(Stmt::Break(label), "left");
        // Raised while the thread is in the loop, and so also after a `For` has run out.
        let looping = self.flag("looping", false);

        let levels = if path.is_certain { 1 } else { 2 };
        let outer = std::mem::take(&mut self.editor.function.body);
        self.depth += levels;
        self.pass(label, body, may_jump.then_some(looping))?;
        self.depth -= levels;
        let mut body = std::mem::replace(&mut self.editor.function.body, outer);
        stmt.blocks_mut().for_each(|block| block.append(&mut body));

        let piece = self.editor.nested(|editor| {
            editor.set(looping, boolean(true));
            editor.push(stmt);
        });
        self.write_on(path, piece);
        Ok([looping, left])
    }

    /// Writes a loop's body. It has no exit unless there is a flag to lower.
    fn pass(&mut self, label: Label, body: Block, looping: Option<LocalId>) -> syn::Result<()> {
        let repeats =
            visit::any(&body, &mut |stmt| matches!(stmt, Stmt::Continue(to) if *to == label));
        let mut path = self.certain_path();
        let skipped =
            if repeats { self.arrival(Stmt::Continue(label), "skipped") } else { path.flag };
        self.block(body, &mut path)?;
        let Some(looping) = looping else { return Ok(()) };
        let goes_on = self.either([path.flag, skipped]);
        let stops = self.editor.not(goes_on);
        self.editor.when(stops, |editor| {
            editor.set(looping, boolean(false));
            editor.push(Stmt::Break(label));
        });
        Ok(())
    }
}
