//! Lets a thread that has faulted leave its loops.
//!
//! It carries on past a failed check, where Rust would have stopped, so a loop that relies on a
//! panic, or on a bound that wrapped, might keep the fault from ever being reported. Threads that
//! must stay in step leave together, once any of them has faulted, so none is kept from a barrier.

use super::edit::{BOOL, Editor, WORD, word};
use super::inline;
use crate::analysis::query::{self, Map, constant};
use crate::analysis::traits;
use crate::analysis::uniformity::{self, Team};
use crate::ir::{
    BinaryOp, Block, Expr, Function, Kernel, Label, LocalId, Module, Operand, Param, ParamId,
    ParamKind, Place, Root, Scalar, Step, Stmt, SubgroupOp, ThreadValue, Type, visit,
};
use proc_macro2::Span;

/// A `For` with literal bounds no further apart than this ends soon enough.
const FEW_PASSES: i128 = 1024;
/// A workgroup's vote takes barriers, so it is held once in this many passes of all its loops.
const PASSES_BETWEEN_VOTES: u32 = 256;
/// Devices offer workgroup memory in multiples of this many bytes.
const SHARED_MEMORY_STEP: u64 = 16 << 10;
/// Each variable in workgroup memory counts as a multiple of this many bytes.
const SHARED_ALIGNMENT: u64 = 16;

pub fn leave_loops_after_faults(module: &mut Module) -> syn::Result<()> {
    let traits = traits::traits(module).1;
    if !traits.checks || traits.loops == 0 {
        return Ok(());
    }
    // Leaving alone is cheapest, and will do unless a meeting depends on what the loop works out.
    let mut trial = module.clone();
    let in_step = if traits.cooperates { uniformity::loop_teams(module) } else { Map::default() };
    add_exits(&mut trial, &|label, body| {
        let holds = |mut test: fn(&Stmt) -> bool| visit::any(body, &mut test);
        if holds(query::is_barrier) {
            Team::Workgroup
        } else if holds(query::is_matrix_operation) {
            in_step.get(&label).copied().unwrap_or(Team::Thread)
        } else if holds(|stmt| matches!(stmt, Stmt::Let(_, Expr::Subgroup { .. }))) {
            Team::Subgroup
        } else {
            Team::Thread
        }
    });
    if uniformity::check(&trial).is_ok() {
        *module = trial;
        return Ok(());
    }

    // Only the kernel's own body can hold a vote.
    let has_long_loop = |helper: &Function| visit::any(&helper.body, &mut is_long_loop);
    let chosen = inline::helpers_reaching(module, has_long_loop);
    inline::inline_into_kernel(module, &chosen)?;
    let in_step = uniformity::loop_teams(module);
    add_exits(module, &|label, body| {
        if visit::any(body, &mut query::is_barrier) {
            Team::Workgroup
        } else {
            in_step.get(&label).copied().unwrap_or(Team::Thread)
        }
    });
    Ok(())
}

fn is_long_loop(stmt: &Stmt) -> bool {
    match stmt {
        Stmt::Loop { .. } => true,
        Stmt::For(header) => match (constant(header.start), constant(header.end)) {
            (Some(start), Some(end)) => end - start > FEW_PASSES,
            _ => true,
        },
        _ => false,
    }
}

/// Says which threads leave a loop together, given its label and its body.
type Teams<'a> = &'a dyn Fn(Label, &[Stmt]) -> Team;

fn add_exits(module: &mut Module, teams: Teams) {
    let Kernel { params, body, span, .. } = &mut module.kernel;
    for helper in &mut module.functions {
        Exits::add(helper, &mut Vec::new(), *span, &|_, _| Team::Thread);
    }
    Exits::add(body, params, *span, teams);
}

struct Exits<'a> {
    editor: Editor<'a>,
    params: &'a mut Vec<Param>,
    teams: Teams<'a>,
    /// Made for the first loop that a workgroup leaves together.
    poll: Option<Poll>,
}

/// What a workgroup needs in order to vote.
#[derive(Clone)]
struct Poll {
    /// The passes since the last vote that found no fault.
    passes: LocalId,
    /// A scalar in shared memory.
    ballot: Place,
    ty: Type,
    /// The ballot is the user's, and must get its value back.
    is_borrowed: bool,
}

impl<'a> Exits<'a> {
    fn add(function: &'a mut Function, params: &'a mut Vec<Param>, span: Span, teams: Teams<'a>) {
        let (editor, mut body) = Editor::open(function, span);
        let mut exits = Self { editor, params, teams, poll: None };
        visit::walk_mut(&mut body, &mut |stmt| {
            if is_long_loop(stmt)
                && let Some(label) = query::label(stmt)
            {
                stmt.blocks_mut().for_each(|body| exits.add_to(label, body));
            }
        });
        if let Some(poll) = exits.poll {
            exits.editor.set(poll.passes, word(0));
        }
        exits.editor.function.body.append(&mut body);
    }

    fn add_to(&mut self, label: Label, body: &mut Block) {
        let leave = |editor: &mut Editor| editor.push(Stmt::Break(label));
        let exit = match (self.teams)(label, body) {
            Team::Thread => self.editor.nested(|editor| {
                let faulted = editor.bind(Expr::HasFaulted, BOOL);
                editor.when(faulted, leave);
            }),
            Team::Subgroup => self.editor.nested(|editor| {
                let (value, span) = (editor.bind(Expr::HasFaulted, BOOL), editor.span);
                let any = Expr::Subgroup { op: SubgroupOp::Any, value, lane: None, span };
                let any = editor.bind(any, BOOL);
                editor.when(any, leave);
            }),
            Team::Workgroup => {
                self.meet_after_each_pass(label, body);
                let poll = self.poll();
                self.editor.nested(|editor| {
                    let passes = editor.get(poll.passes);
                    let is_due = editor.binary(BinaryOp::Ge, passes, word(PASSES_BETWEEN_VOTES));
                    // After a fault the vote stays due, so each later loop is left at once.
                    editor.when(is_due, |editor| {
                        let any = poll.vote(editor);
                        editor.when(any, leave);
                        editor.set(poll.passes, word(0));
                    });
                    let passes = editor.get(poll.passes);
                    let passes = editor.binary(BinaryOp::Add, passes, word(1));
                    editor.set(poll.passes, passes);
                })
            }
        };
        body.splice(..0, exit);
    }

    /// WGSL lets threads meet again after a scope, but not after a `continue`.
    fn meet_after_each_pass(&mut self, label: Label, body: &mut Block) {
        let (jump, pass) = (Stmt::Continue(label), self.editor.labels(1));
        let mut rest = body.split_off(query::first_jump(body, &jump));
        visit::walk_mut(&mut rest, &mut |stmt| {
            if query::is_same_jump(stmt, &jump) {
                *stmt = Stmt::Break(pass);
            }
        });
        if !rest.is_empty() {
            body.push(Stmt::Scope { label: pass, body: rest });
        }
    }

    fn poll(&mut self) -> Poll {
        let (editor, params) = (&mut self.editor, &mut *self.params);
        let new_poll = || {
            let span = editor.span;
            let borrowed = if may_fill_shared_memory(params) { first_scalar(params) } else { None };
            let is_borrowed = borrowed.is_some();
            let (param, path, ty) = borrowed.unwrap_or_else(|| {
                params.push(Param::new("any_fault".into(), ParamKind::Shared, WORD, span));
                (params.len() - 1, Vec::new(), WORD)
            });
            let ballot = Place { root: Root::Param(ParamId(param as u32)), path, span };
            Poll { passes: editor.local(Some("passes"), WORD), ballot, ty, is_borrowed }
        };
        self.poll.get_or_insert_with(new_poll).clone()
    }
}

impl Poll {
    /// Whether any thread of the workgroup has faulted.
    fn vote(&self, editor: &mut Editor) -> Operand {
        let (Type::Scalar(scalar) | Type::Atomic(scalar)) = self.ty else {
            unreachable!("a ballot is a scalar")
        };
        let [no, yes] = [0, 1].map(|bit| editor.with_bits(word(bit), scalar));
        let saved = self.is_borrowed.then(|| self.read(editor, scalar));
        if self.is_borrowed {
            self.reset(editor, no);
        }
        let faulted = editor.bind(Expr::HasFaulted, BOOL);
        editor.when(faulted, |editor| self.write(editor, yes));
        let outcome = self.read(editor, scalar);
        if let Some(saved) = saved {
            self.reset(editor, saved);
        }
        let bits = editor.bits_of(outcome, scalar);
        let bits = editor.cast(bits, Scalar::U32);
        editor.binary(BinaryOp::Ne, bits, word(0))
    }

    fn read(&self, editor: &mut Editor, scalar: Scalar) -> Operand {
        editor.bind(Expr::UniformLoad(self.ballot.clone(), Vec::new()), Type::Scalar(scalar))
    }

    fn write(&self, editor: &mut Editor, value: Operand) {
        let place = self.ballot.clone();
        editor.push(match self.ty {
            Type::Atomic(_) => Stmt::AtomicStore { place, value },
            _ => Stmt::Store { place, value },
        });
    }

    /// Has one thread write the ballot, and all wait for that.
    fn reset(&self, editor: &mut Editor, value: Operand) {
        let first = query::index(0);
        let lane =
            editor.bind(Expr::Thread(ThreadValue::LocalIndex), editor.function.type_of(first));
        let is_first = editor.binary(BinaryOp::Eq, lane, first);
        editor.when(is_first, |editor| self.write(editor, value));
        editor.push(Stmt::Barrier(Vec::new()));
    }
}

/// Whether one more word could be one more than some device has.
fn may_fill_shared_memory(params: &[Param]) -> bool {
    let shared = params.iter().filter(|param| param.kind == ParamKind::Shared);
    let bytes: u64 =
        shared.map(|param| param.ty.layout().size.next_multiple_of(SHARED_ALIGNMENT)).sum();
    bytes.is_multiple_of(SHARED_MEMORY_STEP) || params.iter().any(|param| !param.len.is_empty())
}

/// A scalar in shared memory, as its parameter, its path and its type. The widest comes first, since
/// a lone store of less than a word makes every access to that memory atomic.
fn first_scalar(params: &[Param]) -> Option<(usize, Vec<Step>, Type)> {
    let shared = params.iter().enumerate().filter(|(_, param)| param.kind == ParamKind::Shared);
    let scalars = shared.filter_map(|(index, param)| {
        let (mut path, mut ty) = (Vec::new(), &param.ty);
        while let Some(count) = ty.part_count() {
            let part =
                (0..count).find(|&part| ty.part(part).is_some_and(|it| it.leaf_count() > 0))?;
            path.push(match ty {
                Type::Struct(_) => Step::Field(part),
                _ => Step::Element { index: query::index(part), window: None },
            });
            ty = ty.part(part)?;
        }
        Some((index, path, ty.clone()))
    });
    scalars.max_by_key(|(_, _, ty)| ty.layout().size)
}
